// DWARF expressions, decoded just far enough to find the operands that linking changes.
#pragma once

#include "dwarf/Unit.h"

namespace dsymkit {

enum class OperandKind : uint8_t {
  None,
  Address,       // in place
  AddressIndex,  // into .debug_addr
  ThreadLocal,   // a constant in place, which the next operation takes as a thread-local's address
  BaseType,      // a ULEB offset in the unit, or 0 for the generic type
  DieInUnit,     // a fixed-size offset in the unit
  DieInSection,  // a fixed-size offset in .debug_info
  Branch,        // a displacement from the end of the operation
  Subexpression, // a length, and then as many bytes
};

/// Whether an expression has addresses, and whether any of them is in the program.
enum class AddressUse : uint8_t { None, Dead, Live };

/// No operation has more than one operand that needs attention.
struct Operation {
  uint8_t code = 0;
  OperandKind kind = OperandKind::None;
  /// The next operation takes the operand for a thread-local's place.
  bool isThreadLocal = false;
  uint64_t operand = 0;
  /// All of the operation, and the part of it that encodes the operand.
  Bytes bytes, operandBytes;
};

Operation readOperation(Cursor &cursor, Encoding encoding);

/// A quick test that most expressions pass: if so, all operands are of kind None.
class PlainExpressionTest {
public:
  using States = std::array<std::array<uint8_t, 256>, 12>;

  void add(uint8_t byte) { state = nextStates[state][byte]; }
  bool passes() const { return state == 0; }

private:
  static const States nextStates;
  uint8_t state = 0;
};

inline bool isPlainExpression(Bytes expression) {
  PlainExpressionTest test;
  for (uint8_t byte : expression)
    test.add(byte);
  return test.passes();
}

template <typename Visit> void forEachOperation(Bytes expression, Encoding encoding, Visit visit) {
  for (Cursor cursor({"an expression", expression}); !cursor.atEnd();)
    visit(readOperation(cursor, encoding));
}

/// Also visits the operations of subexpressions, which follow their lengths in place.
template <typename Visit>
void forEachNestedOperation(Bytes expression, Encoding encoding, Visit visit) {
  for (Cursor cursor({"an expression", expression}); !cursor.atEnd();) {
    Operation operation = readOperation(cursor, encoding);
    if (operation.kind == OperandKind::Subexpression)
      cursor = Cursor({"an expression", expression}, cursor.offset() - operation.operand);
    visit(operation);
  }
}

/// The DIE that an operation names, if it names one.
std::optional<InputOffset> dieIn(const Operation &operation, const Unit &unit);

} // namespace dsymkit
