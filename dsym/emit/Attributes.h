#pragma once

#include "emit/Expressions.h"
#include "emit/Lists.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Carries out plans: writes one DIE's abbreviation code and values to .debug_info.
class AttributeWriter {
public:
  explicit AttributeWriter(Draft &draft) : draft(draft) {}

  /// Starts a unit. `unitSequences` come from writeLineTable().
  void reset(std::vector<uint32_t> unitSequences) { sequences = std::move(unitSequences); }

  /// Call it before the first DIE of each piece.
  void enter(const Piece &piece) {
    const auto &all = draft.object->graph.linkSlots;
    linksEnd = all.end();
    nextLink = piece.fate == Fate::Written ? all.begin() + piece.firstEdge : linksEnd;
  }

  /// Moves `values` past the DIE. Most of a link's steps are inlined here.
  [[gnu::always_inline]] void write(const Plan &plan, Cursor &values,
                                    const FunctionCode &function) {
    Buffer &out = draft[Part::Info];
    if (plan.isCodeProvisional)
      draft.ownCodeHoles.add(out.size());
    out.sized(plan.encodedCode, plan.codeSize);
    out.sized(values.sized(plan.leadingBytes), plan.leadingBytes);
    for (const Step &step : plan.steps) {
      Value value = readValue(values, step.input);
      if (step.action == Action::SectionReference)
        writeSectionReference(value);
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

  [[gnu::always_inline]] void writeSectionReference(const Value &value) {
    if (Slot slot = takeLink(); slot != noSlot)
      draft.sharedReference(slot);
    else
      draft.ownReference(draft.unit->target(value));
  }
  /// Each attribute that is a link takes one, even if it is left out.
  Slot takeLink() { return nextLink != linksEnd ? *nextLink++ : noSlot; }

  Draft &draft;
  const Slot *nextLink = nullptr;
  const Slot *linksEnd = nullptr;
  std::vector<uint32_t> sequences;
};

} // namespace dsymkit
