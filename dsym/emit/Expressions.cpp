#include "emit/Expressions.h"

namespace dsymkit {
namespace {

constexpr unsigned maxNesting = 8;

/// Sizes come first, because a length or a branch precedes what it measures.
class Rewriter {
public:
  Rewriter(ShardBuilder &builder, Bytes expression, unsigned nesting = 0)
      : builder(builder), unit(*builder.unit), expression(expression), nesting(nesting) {
    if (nesting > maxNesting)
      fail("an expression nests more than " + Twine(maxNesting) + " deep");
    forEachOperation(expression, unit.encoding,
                     [&](const Operation &operation) { steps.push_back({operation}); });
    dropDeadPieces();
    for (Step &step : steps) {
      step.offset = total;
      total += step.isDropped ? 0 : sizeOf(step.operation);
    }
  }

  uint64_t size() const { return total; }

  void write(SectionId section) const {
    for (const Step &step : steps)
      if (!step.isDropped)
        write(section, step);
  }

private:
  struct Step {
    Operation operation;
    uint64_t offset = 0;
    bool isDropped = false;
  };

  std::optional<uint64_t> linkedAddressIn(const Operation &operation) const {
    return builder.source->linkedAddressIn(operation, unit);
  }

  /// A piece with no operations is one that was optimized out.
  void dropDeadPieces() {
    bool isDead = false;
    for (size_t begin = 0, end = 0; end <= steps.size(); ++end) {
      if (end < steps.size() && steps[end].operation.code != DW_OP_piece &&
          steps[end].operation.code != DW_OP_bit_piece) {
        isDead |= addressIn(steps[end].operation, unit) && !linkedAddressIn(steps[end].operation);
        continue;
      }
      for (; begin < end; ++begin)
        steps[begin].isDropped = isDead;
      begin = end + 1;
      isDead = false;
    }
  }

  Rewriter inner(const Operation &operation) const {
    return {builder, operation.bytes.last(operation.operand), nesting + 1};
  }

  uint64_t sizeOf(const Operation &operation) const {
    switch (operation.kind) {
    case OperandKind::AddressIndex:
      return 1 + unit.encoding.addressSize;
    case OperandKind::BaseType:
      return operation.bytes.size() +
             (operation.operand ? paddedUlebSize - operation.operandBytes.size() : 0);
    case OperandKind::DieInUnit:
      return 1 + 4;
    case OperandKind::DieInSection:
      return operation.bytes.size() - operation.operandBytes.size() +
             builder.sectionReferenceSize();
    case OperandKind::Subexpression: {
      uint64_t size = inner(operation).size();
      return 1 + llvm::getULEB128Size(size) + size;
    }
    default:
      return operation.bytes.size();
    }
  }

  uint16_t displacementOf(const Step &branch) const {
    auto offsetOf = [&](const Step &step) {
      return step.operation.bytes.data() - expression.data();
    };
    constexpr int branchSize = 3;
    int64_t target = offsetOf(branch) + branchSize + int16_t(branch.operation.operand);
    const auto *step = llvm::partition_point(steps, [&](auto &s) { return offsetOf(s) < target; });
    bool isEnd = step == steps.end();
    int64_t moved = int64_t(isEnd ? total : step->offset) - int64_t(branch.offset + branchSize);
    if (target != (isEnd ? int64_t(expression.size()) : offsetOf(*step)) || !llvm::isInt<16>(moved))
      fail("an expression branches to no operation within reach");
    return moved;
  }

  uint8_t codeOf(const Operation &operation) const {
    // Its DIE may move out of the reach of two bytes.
    if (operation.code == DW_OP_call2)
      return DW_OP_call4;
    if (operation.kind != OperandKind::AddressIndex)
      return operation.code;
    if (operation.code == DW_OP_addrx || operation.code == DW_OP_GNU_addr_index)
      return DW_OP_addr;
    return unit.encoding.addressSize == 8 ? DW_OP_const8u : DW_OP_const4u;
  }

  void write(SectionId section, const Step &step) const {
    const Operation &operation = step.operation;
    Buffer &out = builder[section];
    if (operation.kind == OperandKind::None ||
        (operation.kind == OperandKind::BaseType && operation.operand == 0))
      return out.append(operation.bytes);
    out.u8(codeOf(operation));
    if (operation.kind == OperandKind::Subexpression) {
      Rewriter nested = inner(operation);
      out.uleb(nested.size());
      return nested.write(section);
    }
    size_t operandStart = operation.operandBytes.data() - operation.bytes.data();
    out.append(operation.bytes.subspan(1, operandStart - 1));
    writeOperand(section, step);
    out.append(operation.bytes.subspan(operandStart + operation.operandBytes.size()));
  }

  void writeOperand(SectionId section, const Step &step) const {
    const Operation &operation = step.operation;
    size_t size = operation.operandBytes.size();
    switch (operation.kind) {
    case OperandKind::Branch:
      return builder[section].u16(displacementOf(step));
    case OperandKind::BaseType:
      return builder.reference(section, DieForm::InUnitUleb, *dieIn(operation, unit));
    case OperandKind::DieInUnit:
      return builder.reference(section, DieForm::InUnit4, *dieIn(operation, unit));
    case OperandKind::DieInSection:
      builder.reference(section, DieForm::InSection, *dieIn(operation, unit));
      return builder[section].zeros(builder.sectionReferenceSize() - 4);
    default:
      if (section == SectionId::Info)
        builder.noteSymbolUse(section, *addressIn(operation, unit));
      builder[section].sized(*linkedAddressIn(operation),
                             operation.kind == OperandKind::AddressIndex ? unit.encoding.addressSize
                                                                         : size);
    }
  }

  ShardBuilder &builder;
  const Unit &unit;
  Bytes expression;
  unsigned nesting;
  llvm::SmallVector<Step, 8> steps;
  uint64_t total = 0;
};

void writeLength(Buffer &out, uint64_t length, LengthForm form) {
  if (form == LengthForm::Uleb)
    return out.uleb(length);
  if (!llvm::isUInt<16>(length))
    fail("an expression grew too long for a location list");
  out.u16(length);
}

} // namespace

void writeAnyExpression(ShardBuilder &builder, SectionId section, Bytes expression,
                        LengthForm lengthForm) {
  if (isPlainExpression(expression)) {
    writeLength(builder[section], expression.size(), lengthForm);
    return builder[section].append(expression);
  }
  Rewriter rewriter(builder, expression);
  writeLength(builder[section], rewriter.size(), lengthForm);
  rewriter.write(section);
}

} // namespace dsymkit
