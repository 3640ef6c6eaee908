// A unit has thousands of DIEs for each abbreviation, so what to do with every attribute is worked
// out once: a plan is the output abbreviation, and the steps that turn input values into its own.
#pragma once

#include "emit/Draft.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

/// How one DIE differs from its abbreviation's usual plan.
enum Change : uint8_t {
  DropCode = 1 << 0,
  DropLocation = 1 << 1,
  DropChildren = 1 << 2,
  /// Keep the name only, and end with DW_AT_declaration.
  MakeDeclaration = 1 << 3,
  /// End with DW_AT_low_pc and DW_AT_high_pc, whose values the caller appends.
  AddBounds = 1 << 4,
  /// Likewise, with DW_AT_low_pc and DW_AT_ranges.
  AddRanges = 1 << 5,
  /// For the unit's DIE. In DWARF 5 it ends with DW_AT_str_offsets_base, and if the unit has code,
  /// DW_AT_addr_base.
  ReplaceBases = 1 << 6,
};

enum class Action : uint8_t {
  Copy,
  CopyBlock,
  Skip,
  StringOffset,
  StringIndex,
  LineString,
  UnitReference,
  SectionReference,
  Address,
  AddressIndex,
  Expression,
  RangeList,
  LocationList,
  LineTable,
  LineSequence,
  MacroInfo,
  Macros,
};

/// Neighbouring values of fixed size are copied together, as many as one store writes.
constexpr unsigned maxCopiedBytes = 8;

struct Step {
  Action action;
  /// How many bytes after the value are copied.
  uint8_t bytesAfter = 0;
  AttributeSpec input;
};

struct Plan {
  /// The output abbreviation's code, as a ULEB.
  uint64_t encodedCode = 0;
  uint8_t codeSize = 0;
  /// How many bytes before the first step are copied.
  uint8_t leadingBytes = 0;
  llvm::SmallVector<Step, 0> steps;
};

class Planner {
public:
  /// In a unit that shares types, any reference may turn out to leave the unit.
  void reset(Draft &draft, bool sharesTypes);

  /// A new output abbreviation is appended to the unit's table.
  const Plan &planFor(const Abbreviation &input, unsigned changes) {
    if (changes < usualChanges)
      if (const Plan *plan = usualPlans[input.number][changes]) [[likely]]
        return *plan;
    return findOrMakePlan(input, changes);
  }

private:
  /// No change, or any mix of the first three.
  static constexpr unsigned usualChanges = DropChildren << 1;

  const Plan &findOrMakePlan(const Abbreviation &input, unsigned changes);
  void makePlan(const Abbreviation &input, unsigned changes, Plan &plan);
  std::pair<Action, uint16_t> convert(const AttributeSpec &spec) const;
  Action convertOffset(const AttributeSpec &spec) const;
  void declareAdditions(unsigned changes);
  void declare(uint16_t name, uint16_t form);
  uint16_t offsetForm() const;

  Draft *draft = nullptr;
  uint16_t version = 0;
  bool sharesTypes = false;
  IntegerMap numbers;
  std::deque<Plan> plans;
  /// By abbreviation, of which units may share many, so only those in `planned` are cleared.
  std::vector<std::array<const Plan *, usualChanges>> usualPlans;
  std::vector<uint32_t> planned;
  llvm::StringMap<uint32_t> codes;
  Buffer declaration;
};

} // namespace dsymkit
