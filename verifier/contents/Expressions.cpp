#include "contents/Expressions.h"

#include "contents/References.h"
#include "support/DwarfNames.h"

#include "llvm/ADT/SmallVector.h"
#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {
namespace {

enum class Operand : uint8_t {
  None,
  Fixed1,
  Fixed2,
  Fixed4,
  Fixed8,
  Leb,
  Address,
  AddressIndex,
  Branch,
  Block,
  ShortBlock,
  Expression,
  BaseType,
  BaseTypeOrNone,
  UnitDie2,
  UnitDie4,
  SectionDie,
};

using Operands = std::array<Operand, 2>;

/// DWARF 5, section 7.7.1, and GNU's forerunners. Nothing for any other operator.
std::optional<Operands> operandsOf(uint8_t opcode) {
  using enum Operand;
  if (opcode >= DW_OP_lit0 && opcode <= DW_OP_reg31)
    return Operands{};
  if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31)
    return Operands{Leb};
  // clang-format off
  switch (opcode) {
  case DW_OP_addr:
    return Operands{Address};
  case DW_OP_const1u: case DW_OP_const1s: case DW_OP_pick: case DW_OP_deref_size:
  case DW_OP_xderef_size:
    return Operands{Fixed1};
  case DW_OP_const2u: case DW_OP_const2s:
    return Operands{Fixed2};
  case DW_OP_const4u: case DW_OP_const4s:
    return Operands{Fixed4};
  case DW_OP_const8u: case DW_OP_const8s:
    return Operands{Fixed8};
  case DW_OP_constu: case DW_OP_consts: case DW_OP_plus_uconst: case DW_OP_regx: case DW_OP_fbreg:
  case DW_OP_piece:
    return Operands{Leb};
  case DW_OP_bregx: case DW_OP_bit_piece:
    return Operands{Leb, Leb};
  case DW_OP_skip: case DW_OP_bra:
    return Operands{Branch};
  case DW_OP_call2:
    return Operands{UnitDie2};
  case DW_OP_call4: case DW_OP_GNU_parameter_ref:
    return Operands{UnitDie4};
  case DW_OP_call_ref: case DW_OP_GNU_variable_value:
    return Operands{SectionDie};
  case DW_OP_implicit_value:
    return Operands{Block};
  case DW_OP_implicit_pointer: case DW_OP_GNU_implicit_pointer:
    return Operands{SectionDie, Leb};
  case DW_OP_addrx: case DW_OP_constx: case DW_OP_GNU_addr_index: case DW_OP_GNU_const_index:
    return Operands{AddressIndex};
  case DW_OP_entry_value: case DW_OP_GNU_entry_value:
    return Operands{Expression};
  case DW_OP_const_type: case DW_OP_GNU_const_type:
    return Operands{BaseType, ShortBlock};
  case DW_OP_regval_type: case DW_OP_GNU_regval_type:
    return Operands{Leb, BaseType};
  case DW_OP_deref_type: case DW_OP_xderef_type: case DW_OP_GNU_deref_type:
    return Operands{Fixed1, BaseType};
  case DW_OP_convert: case DW_OP_reinterpret: case DW_OP_GNU_convert: case DW_OP_GNU_reinterpret:
    return Operands{BaseTypeOrNone};
  case DW_OP_deref: case DW_OP_nop: case DW_OP_push_object_address: case DW_OP_form_tls_address:
  case DW_OP_call_frame_cfa: case DW_OP_stack_value: case DW_OP_GNU_push_tls_address:
  case DW_OP_GNU_uninit:
    return Operands{};
  default: // what is left from DW_OP_dup to DW_OP_ne works on the stack alone
    return opcode >= DW_OP_dup && opcode <= DW_OP_ne ? std::optional(Operands{}) : std::nullopt;
  }
  // clang-format on
}

/// Throws InputError at the first fault.
class ExpressionReader {
public:
  ExpressionReader(const Unit &unit, std::string_view bytes, int depth)
      : unit(unit), cursor(bytes, unit.tables.order), depth(depth) {}

  void read() {
    llvm::SmallVector<uint64_t, 16> starts;
    while (!cursor.atEnd()) {
      starts.push_back(cursor.position());
      opcode = cursor.fixed(1);
      std::optional<Operands> operands = operandsOf(opcode);
      if (!operands && opcode >= DW_OP_lo_user) // a vendor's, so the next one cannot be found
        return;
      if (!operands)
        throw InputError("operator ", Hex{opcode}, " is unknown");
      for (Operand operand : *operands)
        readOperand(operand);
    }
    starts.push_back(cursor.position());
    for (uint64_t target : branchTargets)
      if (!std::ranges::binary_search(starts, target))
        throw InputError("a branch leads to no operator");
  }

private:
  void readOperand(Operand operand) {
    switch (operand) {
    case Operand::None:
      return;
    case Operand::Fixed1:
      return cursor.skip(1);
    case Operand::Fixed2:
      return cursor.skip(2);
    case Operand::Fixed4:
      return cursor.skip(4);
    case Operand::Fixed8:
      return cursor.skip(8);
    case Operand::Leb:
      cursor.wideLeb();
      return;
    case Operand::Address:
      return cursor.skip(unit.tables.sizes.address);
    case Operand::AddressIndex:
      unit.tables.indexedAddress(cursor.leb());
      return;
    case Operand::Branch: {
      auto distance = int16_t(cursor.fixed(2));
      return branchTargets.push_back(cursor.position() + distance);
    }
    case Operand::Block:
      return cursor.skip(cursor.leb());
    case Operand::ShortBlock:
      return cursor.skip(cursor.fixed(1));
    case Operand::Expression:
      return readNested(cursor.take(cursor.leb()));
    case Operand::BaseType:
    case Operand::BaseTypeOrNone:
      if (uint64_t offset = cursor.leb(); offset != 0 || operand == Operand::BaseType)
        requireBaseType(offset);
      return;
    case Operand::UnitDie2:
    case Operand::UnitDie4:
      return require(abbreviationAt(unit, cursor.fixed(operand == Operand::UnitDie2 ? 2 : 4)));
    case Operand::SectionDie: {
      // In a .dwp, the offset counts from where the unit's file was put, which is not recorded.
      uint64_t offset = cursor.fixed(unit.tables.sizes.refAddr);
      return require(unit.source.section != UnitSection::Info || mayBeDie(unit, offset));
    }
    }
  }

  void readNested(std::string_view bytes) {
    constexpr int maxDepth = 16; // compilers nest one deep
    if (depth == maxDepth)
      throw InputError("entry values are nested more than ", maxDepth, " deep");
    ExpressionReader(unit, bytes, depth + 1).read();
  }

  void requireBaseType(uint64_t offset) const {
    const DieAbbreviation *type = abbreviationAt(unit, offset);
    if (!type || type->tag != DW_TAG_base_type)
      throw InputError(operatorName(opcode), " leads to ", Hex{unit.offset + offset},
                       ", where no base type starts");
  }

  void require(bool isDie) const {
    if (!isDie)
      throw InputError(operatorName(opcode), " leads to no DIE");
  }

  const Unit &unit;
  Cursor cursor;
  int depth;
  uint8_t opcode = 0;
  llvm::SmallVector<uint64_t, 4> branchTargets;
};

} // namespace

void checkExpression(UnitContext &context, uint16_t attribute, std::string_view expression) try {
  ExpressionReader(context.unit, expression, 0).read();
} catch (const InputError &error) {
  context.report(checkOf(error, Check::Expression), "in an expression of ",
                 AttributeName{attribute}, ", ", error.what());
}

} // namespace dsymkit::verify
