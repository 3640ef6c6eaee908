// Most expressions are copied. The others name an address or a DIE, and may change size when they
// are rewritten, which in turn moves the targets of their branches.
#pragma once

#include "emit/ShardBuilder.h"

namespace dsymkit {

enum class LengthForm : uint8_t { Uleb, TwoBytes };

void writeAnyExpression(ShardBuilder &builder, SectionId section, Bytes expression,
                        LengthForm lengthForm);

/// Appends an expression to `section`, after its length.
[[gnu::always_inline]] inline void writeExpression(ShardBuilder &builder, SectionId section,
                                                   Bytes expression, LengthForm lengthForm) {
  // Nearly all are a few plain bytes, which one store writes faster than a call to memcpy.
  if (lengthForm != LengthForm::Uleb || expression.size() >= sizeof(uint64_t))
    return writeAnyExpression(builder, section, expression, lengthForm);
  uint64_t bytes = expression.size();
  unsigned shift = 0;
  PlainExpressionTest test;
  for (uint8_t byte : expression) {
    bytes |= uint64_t(byte) << (shift += 8);
    test.add(byte);
  }
  if (!test.passes())
    return writeAnyExpression(builder, section, expression, lengthForm);
  builder[section].sized(bytes, expression.size() + 1);
}

} // namespace dsymkit
