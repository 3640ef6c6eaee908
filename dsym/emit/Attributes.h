#pragma once

#include "emit/Expressions.h"
#include "emit/Lists.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Carries out plans: writes one DIE's abbreviation code and values to .debug_info.
class AttributeWriter {
public:
  explicit AttributeWriter(UnitBuilder &builder) : builder(builder) {}

  /// Starts a unit. `unitSequences` come from writeLineProgram().
  void reset(std::vector<uint32_t> unitSequences) { sequences = std::move(unitSequences); }

  /// Moves `values` past the DIE. Most of a link's steps are inlined here.
  [[gnu::always_inline]] void write(const Plan &plan, Cursor &values,
                                    const FunctionCode &function) {
    Buffer &out = builder[Part::Info];
    builder.writeCode(plan.code);
    out.sized(values.sized(plan.leadingBytes), plan.leadingBytes);
    for (const Step &step : plan.steps) {
      Value value = readValue(values, step.input);
      if (step.action == Action::SectionReference)
        builder.referenceToAnyCopy(builder.unit->target(value));
      else if (step.action == Action::String)
        builder.writeString(builder.strings.add(*builder.unit, value));
      else if (step.action == Action::Expression)
        writeExpression(builder, Part::Info, value.block(), LengthForm::Uleb);
      else
        writeValue(step, value.number, {value.data, values.position()}, function);
      out.sized(values.sized(step.bytesAfter), step.bytesAfter);
    }
  }

  /// Finds out by trying which of a DIE's attributes cannot be written, and warns of them.
  AttributeSet findDamage(const Die &die, const Translator &translator, unsigned changes,
                          const FunctionCode &function);

private:
  /// `encoded` is the value's bytes, without any length that precedes them.
  void writeValue(const Step &step, uint64_t number, Bytes encoded, const FunctionCode &function);
  void writeAddress(const Value &value, const FunctionCode &function, bool isIndexed);

  UnitBuilder &builder;
  std::vector<uint32_t> sequences;
};

} // namespace dsymkit
