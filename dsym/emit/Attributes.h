#pragma once

#include "dwarf/LineTable.h"
#include "emit/Expressions.h"
#include "emit/Lists.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Carries out plans: writes one DIE's abbreviation code and values to .debug_info.
class AttributeWriter {
public:
  explicit AttributeWriter(ShardBuilder &builder) : builder(builder) {}

  /// Starts a shard.
  void reset() {
    movedFiles.reset();
    originFiles.reset();
  }

  /// Moves `values` past the DIE, or if it throws, just past the value that is damaged. Most of a
  /// link's steps are inlined here.
  [[gnu::always_inline]] void write(const Plan &plan, Cursor &values,
                                    const FunctionCode &function) {
    Buffer &out = builder[SectionId::Info];
    builder.writeCode(plan.code);
    out.sized(values.sized(plan.leadingBytes), plan.leadingBytes);
    for (const Step &step : plan.steps) {
      Value value = readValue(values, step.input);
      if (step.action == Action::SectionReference)
        builder.referenceToAnyCopy(builder.unit->target(value));
      else if (step.action == Action::String)
        builder.writeString(builder.strings.add(*builder.unit, value));
      else if (step.action == Action::Expression)
        writeExpression(builder, SectionId::Info, value.block(), LengthForm::Uleb);
      else
        writeValue(step, value.number, {value.data, values.position()}, function);
      out.sized(values.sized(step.bytesAfter), step.bytesAfter);
    }
  }

private:
  /// `encoded` is the value's bytes, without any length that precedes them.
  void writeValue(const Step &step, uint64_t number, Bytes encoded, const FunctionCode &function);
  void writeMovedFile(uint64_t number);
  void writeAddress(const Value &value, const FunctionCode &function, bool isIndexed);

  ShardBuilder &builder;
  /// For moved DIEs: the header of their unit's line table, and by a file's number in that, its
  /// position among the shard's files.
  std::optional<LineHeader> originFiles;
  IntegerMap movedFiles;
};

} // namespace dsymkit
