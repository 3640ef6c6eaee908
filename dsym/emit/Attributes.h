#pragma once

#include "emit/Expressions.h"
#include "emit/Lists.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Carries out plans: writes one DIE's abbreviation code and values to .debug_info.
class AttributeWriter {
public:
  explicit AttributeWriter(Draft &draft) : draft(draft) {}

  /// Starts a unit, whose pieces begin at `root`. `sequences` come from writeLineTable().
  void reset(PieceIndex root, std::vector<uint32_t> sequences);

  /// Moves `values` past the DIE. Most of a link's steps are inlined here.
  [[gnu::always_inline]] void write(const Plan &plan, Cursor &values,
                                    const FunctionCode &function) {
    Buffer &out = draft[Part::Info];
    if (plan.isCodeProvisional)
      draft.ownCodeHoles.push_back(out.size());
    out.sized(plan.encodedCode, plan.codeSize);
    out.sized(values.sized(plan.leadingBytes), plan.leadingBytes);
    for (const Step &step : plan.steps) {
      Value value = readValue(values, step.input);
      if (step.action == Action::SectionReference)
        writeSectionReference(draft.unit->target(value));
      else if (step.action == Action::StringIndex)
        out.uleb(draft.strings.add(*draft.unit, value));
      else if (step.action == Action::Expression)
        writeExpression(draft, Part::Info, value.block(), LengthForm::Uleb);
      else
        writeValue(step, value.number, {value.data, values.position()}, function);
      out.sized(values.sized(step.bytesAfter), step.bytesAfter);
    }
  }

private:
  /// `encoded` is the value's bytes, without any length that precedes them.
  void writeValue(const Step &step, uint64_t number, Bytes encoded, const FunctionCode &function);
  void writeAddress(const Value &value, const FunctionCode &function, bool isIndexed);
  void writeOtherReference(InputOffset target);

  [[gnu::always_inline]] void writeSectionReference(InputOffset target) {
    if (draft.sectionReferenceSize() == 4) [[likely]] {
      if (uint32_t number = sharedPieces.find(target); number != OffsetIndex::absent)
        return draft.sharedReference(slots[number]);
      if (draft.backReference(target))
        return;
    }
    writeOtherReference(target);
  }

  Draft &draft;
  // The unit's shared pieces. References land anywhere, and their slots alone stay in cache.
  OffsetIndex sharedPieces;
  llvm::SmallVector<Slot, 0> slots;
  std::vector<uint32_t> sequences;
};

} // namespace dsymkit
