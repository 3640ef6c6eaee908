#include "contents/AddressMap.h"

namespace dsymkit::verify {
namespace {

constexpr std::string_view arangesName = ".debug_aranges";

/// What all the sets of one unit list. The offset is that of the first.
struct Listed {
  uint64_t offset = 0;
  std::vector<AddressRange> ranges;
};

class ArangesChecker {
public:
  ArangesChecker(const Image &program, const DebugInfo &debugInfo, const CodeOwners &owners,
                 Findings &findings)
      : program(program), debugInfo(debugInfo), owners(owners), findings(findings) {}

  void check() {
    Cursor section(program.section(arangesName), program.byteOrder);
    uint64_t paddingStart = program.section(arangesName).find_last_not_of('\0') + 1;
    for (uint64_t start = 0; start < paddingStart; start = section.position()) {
      try {
        auto [length, offsetSize] = section.initialLength();
        if (length != 0) // or it is padding
          readSet(section.split(length), start, offsetSize);
      } catch (const InputError &error) {
        return findings.add(Check::Aranges, {arangesName, start},
                            "the set, and all after it, cannot be read: ", error.what());
      }
    }
    for (auto &[unit, listed] : units)
      checkHasFunctions(*unit, listed);
  }

private:
  void readSet(Cursor set, uint64_t start, uint8_t offsetSize) {
    if (uint64_t version = set.fixed(2); version != 2 && version != 3)
      throw InputError("version ", version, " is unknown");
    uint64_t unitOffset = set.fixed(offsetSize);
    uint64_t addressSize = set.fixed(1);
    const Unit *unit = findUnit(debugInfo.infoUnits(), unitOffset);
    if (unit && unit->isUnreadable())
      return;
    if (!unit || unit->offset != unitOffset)
      return findings.add(Check::Aranges, {arangesName, start}, "the set is for a unit at ",
                          Hex{unitOffset}, ", where none starts");
    if (addressSize != unit->source.header.sizes.address || set.fixed(1) != 0)
      throw InputError("its addresses are not of the unit's size");
    uint64_t pairSize = 2 * addressSize;
    set.skip((pairSize - (set.position() - start) % pairSize) % pairSize);

    // Discarded code can look like the terminator, so the length decides where the set ends.
    Listed &listed = units.try_emplace(unit, Listed{start, {}}).first->second;
    while (set.remaining() >= pairSize && program.code.isLinked) {
      Place place{arangesName, set.position()};
      uint64_t low = set.fixed(addressSize);
      AddressRange range{low, low + set.fixed(addressSize)};
      if (program.code.isTombstone(low) || range.size() == 0)
        continue;
      listed.ranges.push_back(range);
      if (low != 0 && owners.belongsElsewhere(low, *unit))
        report(place, *unit, range, " is listed for this unit, but is another's code");
    }
  }

  void checkHasFunctions(const Unit &unit, Listed &listed) {
    AddressSet absent = owners.functionsOf(unit).without(AddressSet(std::move(listed.ranges)));
    if (!absent.empty())
      report({arangesName, listed.offset}, unit, absent.ranges().front(),
             " is the code of a function of this unit, but is not listed");
  }

  void report(Place place, const Unit &unit, AddressRange range, std::string_view what) {
    findings.addLazily(Check::Aranges,
                       [&] { return Finding{place, concat(range, what), unit.name()}; });
  }

  const Image &program;
  const DebugInfo &debugInfo;
  const CodeOwners &owners;
  Findings &findings;
  std::map<const Unit *, Listed> units; // of one array, and so in the file's order
};

} // namespace

CodeOwners::CodeOwners(std::span<const Unit *const> units, std::span<const UnitFacts> facts) {
  std::vector<AddressRange> all;
  for (size_t i = 0; i < units.size(); ++i) {
    std::span<const AddressRange> code = facts[i].functionCode.ranges();
    all.insert(all.end(), code.begin(), code.end());
    if (code.empty() && !facts[i].ranges && !facts[i].hasUncheckedRanges)
      continue;
    // A split unit comes after its skeleton, and has every function that the skeleton has.
    Claims &claim = claims[&units[i]->skeletonOrSelf()];
    claim.functions = facts[i].functionCode;
    claim.ranges = facts[i].hasUncheckedRanges ? AddressSet({{0, UINT64_MAX}})
                                               : facts[i].ranges.value_or(AddressSet());
  }
  functionCode = AddressSet(std::move(all));
}

const AddressSet &CodeOwners::functionsOf(const Unit &unit) const {
  static const AddressSet none;
  auto found = claims.find(&unit);
  return found == claims.end() ? none : found->second.functions;
}

bool CodeOwners::belongsElsewhere(uint64_t address, const Unit &unit) const {
  auto found = claims.find(&unit);
  if (found != claims.end() &&
      (found->second.functions.contains(address) || found->second.ranges.contains(address)))
    return false;
  return functionCode.contains(address);
}

void checkAranges(const Image &program, const DebugInfo &debugInfo, const CodeOwners &owners,
                  Findings &findings) {
  ArangesChecker(program, debugInfo, owners, findings).check();
}

} // namespace dsymkit::verify
