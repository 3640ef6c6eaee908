// Most expressions are copied. The others name an address or a DIE, and may change size when they
// are rewritten, which in turn moves the targets of their branches.
#pragma once

#include "emit/Draft.h"

namespace dsymkit {

enum class LengthForm : uint8_t { Uleb, TwoBytes };

/// Appends an expression to `part`, after its length.
void writeExpression(Draft &draft, Part part, Bytes expression, LengthForm lengthForm);

} // namespace dsymkit
