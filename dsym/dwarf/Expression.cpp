#include "dwarf/Expression.h"

namespace dsymkit {
namespace {

// GCC's spellings from before DWARF 5, which LLVM has no names for.
enum : uint8_t {
  GnuUninit = 0xf0,
  GnuImplicitPointer = 0xf2,
  GnuConstType = 0xf4,
  GnuRegvalType = 0xf5,
  GnuDerefType = 0xf6,
  GnuConvert = 0xf7,
  GnuReinterpret = 0xf9,
  GnuParameterRef = 0xfa,
  GnuVariableValue = 0xfd,
};

/// What follows an operation's code.
enum class Operands : uint8_t { Other, Bare, Byte, Word, Uleb, Sleb, UlebSleb, TwoUlebs };

constexpr std::array<Operands, 256> operandsOf = [] {
  std::array<Operands, 256> table{};
  auto fill = [&](unsigned first, unsigned last, Operands operands) {
    std::fill(&table[first], &table[last] + 1, operands);
  };
  auto set = [&](std::initializer_list<unsigned> codes, Operands operands) {
    for (unsigned code : codes)
      table[code] = operands;
  };
  fill(DW_OP_dup, DW_OP_reg31, Operands::Bare);
  fill(DW_OP_breg0, DW_OP_breg31, Operands::Sleb);
  set({DW_OP_deref, DW_OP_nop, DW_OP_push_object_address, DW_OP_form_tls_address,
       DW_OP_call_frame_cfa, DW_OP_stack_value, DW_OP_GNU_push_tls_address, GnuUninit},
      Operands::Bare);
  set({DW_OP_const1u, DW_OP_const1s, DW_OP_pick, DW_OP_deref_size, DW_OP_xderef_size},
      Operands::Byte);
  set({DW_OP_const2u, DW_OP_const2s}, Operands::Word);
  set({DW_OP_constu, DW_OP_plus_uconst, DW_OP_regx, DW_OP_piece}, Operands::Uleb);
  set({DW_OP_consts, DW_OP_fbreg}, Operands::Sleb);
  set({DW_OP_bregx}, Operands::UlebSleb);
  set({DW_OP_bit_piece}, Operands::TwoUlebs);
  set({DW_OP_bra, DW_OP_skip}, Operands::Other);
  return table;
}();

/// Steps over operands that are plain whatever they hold. False, with nothing read, for others.
[[gnu::always_inline]] inline bool skipPlainOperands(uint8_t code, Cursor &cursor) {
  switch (operandsOf[code]) {
  case Operands::Bare:
    return true;
  case Operands::Byte:
    cursor.skip(1);
    return true;
  case Operands::Word:
    cursor.skip(2);
    return true;
  case Operands::TwoUlebs:
    cursor.uleb();
    [[fallthrough]];
  case Operands::Uleb:
    cursor.uleb();
    return true;
  case Operands::UlebSleb:
    cursor.uleb();
    [[fallthrough]];
  case Operands::Sleb:
    cursor.sleb();
    return true;
  default:
    return false;
  }
}

bool atThreadLocalOperation(Cursor cursor) {
  return !cursor.atEnd() &&
         llvm::is_contained({DW_OP_form_tls_address, DW_OP_GNU_push_tls_address}, cursor.u8());
}

void readOperands(Operation &operation, Cursor &cursor, Encoding encoding) {
  using enum OperandKind;
  constexpr unsigned uleb = 0;
  auto operand = [&](OperandKind kind, unsigned size) {
    const uint8_t *start = cursor.position();
    operation.kind = kind;
    operation.operand = size == uleb ? cursor.uleb() : cursor.sized(size);
    operation.operandBytes = {start, cursor.position()};
  };
  auto address = [&](OperandKind kind, unsigned size) {
    operand(kind, size);
    operation.isThreadLocal = atThreadLocalOperation(cursor);
  };
  auto constant = [&](unsigned size) {
    address(None, size);
    operation.kind = operation.isThreadLocal ? ThreadLocal : None;
  };

  switch (operation.code) {
  case DW_OP_addr:
    return address(Address, encoding.addressSize);
  case DW_OP_addrx:
  case DW_OP_constx:
  case DW_OP_GNU_addr_index:
  case DW_OP_GNU_const_index:
    return address(AddressIndex, uleb);
  case DW_OP_const4u:
  case DW_OP_const4s:
    return constant(4);
  case DW_OP_const8u:
  case DW_OP_const8s:
    return constant(8);
  case DW_OP_bra:
  case DW_OP_skip:
    return operand(Branch, 2);
  case DW_OP_call2:
    return operand(DieInUnit, 2);
  case DW_OP_call4:
  case GnuParameterRef:
    return operand(DieInUnit, 4);
  case DW_OP_call_ref:
  case GnuVariableValue:
    return operand(DieInSection, encoding.refAddrSize());
  case DW_OP_implicit_pointer:
  case GnuImplicitPointer:
    operand(DieInSection, encoding.refAddrSize());
    cursor.sleb();
    return;
  case DW_OP_implicit_value:
    return cursor.skip(cursor.uleb());
  case DW_OP_entry_value:
  case DW_OP_GNU_entry_value:
    operand(Subexpression, uleb);
    return cursor.skip(operation.operand);
  case DW_OP_const_type:
  case GnuConstType:
    operand(BaseType, uleb);
    return cursor.skip(cursor.u8());
  case DW_OP_regval_type:
  case GnuRegvalType:
    cursor.uleb();
    return operand(BaseType, uleb);
  case DW_OP_deref_type:
  case DW_OP_xderef_type:
  case GnuDerefType:
    cursor.skip(1);
    return operand(BaseType, uleb);
  case DW_OP_convert:
  case DW_OP_reinterpret:
  case GnuConvert:
  case GnuReinterpret:
    return operand(BaseType, uleb);
  default:
    if (operation.code < DW_OP_lo_user)
      cursor.reject("unknown operation " + hex(operation.code));
    // Only its vendor knows where such an operation ends, so the rest is passed on as it is.
    cursor.skip(cursor.remaining());
  }
}

} // namespace

Operation readOperation(Cursor &cursor, Encoding encoding) {
  const uint8_t *start = cursor.position();
  Operation operation;
  operation.code = cursor.u8();
  if (!skipPlainOperands(operation.code, cursor))
    readOperands(operation, cursor, encoding);
  operation.bytes = {start, cursor.position()};
  return operation;
}

std::optional<InputOffset> dieIn(const Operation &operation, const Unit &unit) {
  bool isAbsolute = operation.kind == OperandKind::DieInSection;
  if (!isAbsolute && operation.kind != OperandKind::DieInUnit &&
      (operation.kind != OperandKind::BaseType || operation.operand == 0))
    return std::nullopt;
  if (operation.operand >= (isAbsolute ? unit.sections->info.size() : unit.size()))
    fail("an expression names a DIE that is out of bounds");
  return InputOffset(operation.operand + (isAbsolute ? 0 : unit.begin.value));
}

constexpr PlainExpressionTest::States PlainExpressionTest::nextStates = [] {
  // A LEB has a state for each of its first four bytes. A longer one is left to the full decoder.
  constexpr uint8_t lebStates = 4;
  enum : uint8_t { Code, NotPlain, LastByte, TwoBytes, LastLeb, FirstLeb = LastLeb + lebStates };
  // In the order of Operands.
  constexpr uint8_t afterCode[] = {NotPlain, Code,    LastByte, TwoBytes,
                                   LastLeb,  LastLeb, FirstLeb, FirstLeb};
  std::array<std::array<uint8_t, 256>, FirstLeb + lebStates> next{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    next[Code][byte] = afterCode[size_t(operandsOf[byte])];
    next[NotPlain][byte] = NotPlain;
    next[LastByte][byte] = Code;
    next[TwoBytes][byte] = LastByte;
    for (auto [leb, after] : {std::pair(LastLeb, Code), std::pair(FirstLeb, LastLeb)})
      for (uint8_t i = 0; i < lebStates; ++i)
        next[leb + i][byte] = byte < 0x80 ? after : i + 1 < lebStates ? leb + i + 1 : NotPlain;
  }
  return next;
}();

} // namespace dsymkit
