// What the checks of one unit's contents share, and what they leave for the checks of the file.
#pragma once

#include "dwarf/DebugInfo.h"
#include "dwarf/LineTable.h"
#include "dwarf/ListReader.h"

namespace dsymkit::verify {

/// A subprogram that has code.
struct Function {
  DieRef die;
  std::vector<AddressRange> pieces; // as listed, so the entry point comes first
  /// Its address looks like one of gold's tombstones, which only a symbol can disprove.
  bool mayBeDiscarded = false;
  /// The compiler says that it made the function up, so that it needs no lines.
  bool isGenerated = false;
};

/// A reference that a debugger follows until it ends, to a DIE that has one too.
struct ChainLink {
  struct Die {
    const Unit *unit;
    uint32_t offset;
    bool operator==(const Die &) const = default;
  };
  Die from;
  Die to;
};

struct UnitFacts {
  /// What the unit DIE claims, if it claims anything.
  std::optional<AddressSet> ranges;
  bool hasUncheckedRanges = false; // and so may have more code than is known
  std::vector<Function> functions;
  AddressSet functionCode;
  AddressSet codeWithLines; // the part of functionCode that the unit's line table describes
  std::vector<ChainLink> links;
};

/// A finding about the DIE at `offset`, named after it, or else after the DIE at `parentOffset`.
Finding describeAt(const Unit &unit, uint32_t offset, uint32_t parentOffset, std::string message);

struct UnitContext {
  const Unit &unit;
  const DebugInfo &debugInfo;
  const Image &program;
  const LineTable *lines; // null if the unit has none
  UnitFacts &facts;
  Findings &findings;
  ListBudget &rangeBudget;
  ListBudget &locationBudget;
  DieCursor die{unit.source};
  uint32_t parentOffset = 0;
  uint16_t attribute = 0; // whose value is being checked, if any
  bool refersToFiles = false;

  uint16_t tag() const { return die.abbreviation()->tag; }

  /// Whether a symbolizer reads the current DIE, and its current attribute.
  bool isInFrames() const;

  /// Adds a finding about the current DIE.
  template <typename... Parts> void report(Check check, const Parts &...message) {
    findings.addLazily(
        check, [&] { return describeAt(unit, die.offset(), parentOffset, concat(message...)); },
        isInFrames());
  }
};

/// An attribute in a message. It is spelled only if the finding is kept.
struct AttributeName {
  uint16_t attribute;
};
void appendTo(std::string &out, AttributeName name);

} // namespace dsymkit::verify
