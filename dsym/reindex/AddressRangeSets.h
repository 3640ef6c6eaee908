#pragma once

#include "dwarf/LookupTables.h"
