#pragma once

#include "emit/Draft.h"

namespace dsymkit {

/// Copies the object's .debug_frame entries for live functions, and the common entries they use.
void copyFrames(Draft &draft);

} // namespace dsymkit
