#pragma once

#include "reindex/Reindex.h"
