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
  CopyBytes, // a run of fixed-size values
  CopyValue,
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

struct Step {
  Action action;
  uint16_t byteCount = 0;
  AttributeSpec input;
};

struct Plan {
  uint32_t code;
  llvm::SmallVector<Step, 0> steps;
};

class Planner {
public:
  /// In a unit that shares types, any reference may turn out to leave the unit.
  void reset(Draft &draft, bool sharesTypes);

  /// Valid until the next call. A new output abbreviation is appended to the unit's table.
  const Plan &planFor(const Abbreviation &input, unsigned changes) {
    return plans[numbers.findOrAdd(uint64_t(input.number) << 8 | changes,
                                   [&] { return makePlan(input, changes); })];
  }

private:
  uint32_t makePlan(const Abbreviation &input, unsigned changes);
  std::pair<Action, uint16_t> convert(const AttributeSpec &spec) const;
  Action convertOffset(const AttributeSpec &spec) const;
  void declareAdditions(unsigned changes);
  void declare(uint16_t name, uint16_t form);
  uint16_t offsetForm() const;

  Draft *draft = nullptr;
  uint16_t version = 0;
  bool sharesTypes = false;
  IntegerMap numbers;
  std::vector<Plan> plans;
  llvm::StringMap<uint32_t> codes;
  Buffer declaration;
};

} // namespace dsymkit
