#include "compare/Excuses.h"

#include "llvm/Object/MachO.h"

#include <map>

namespace dsymkit::compare {
using namespace llvm;
using namespace llvm::dwarf;
namespace {

void cover(AddressRanges &ranges, uint64_t start, uint64_t end) {
  if (start < end)
    ranges.insert({start, end});
}

AddressRanges sectionsOf(const object::ObjectFile &file) {
  AddressRanges ranges;
  const auto *machO = dyn_cast<object::MachOObjectFile>(&file);
  for (const object::SectionRef &section : file.sections()) {
    // getSize() cuts a Mach-O section to the size of the dSYM, which lacks its contents.
    object::DataRefImpl header = section.getRawDataRefImpl();
    uint64_t size = !machO             ? section.getSize()
                    : machO->is64Bit() ? machO->getSection64(header).size
                                       : machO->getSection(header).size;
    if (!section.isDebugSection() && (machO || section.getAddress() != 0))
      cover(ranges, section.getAddress(), section.getAddress() + size);
  }
  return ranges;
}

DWARFAddressRangesVector rangesOf(DWARFDie function) {
  return expectedToOptional(function.getAddressRanges()).value_or(DWARFAddressRangesVector());
}

std::optional<uint64_t> startOf(DWARFDie function) {
  if (auto low = toAddress(function.find(DW_AT_low_pc)))
    return low;
  DWARFAddressRangesVector ranges = rangesOf(function);
  return ranges.empty() ? std::nullopt : std::optional(ranges.front().LowPC);
}

StringRef symbolOf(DWARFDie function) { return function.getName(DINameKind::LinkageName); }

void forEachDie(DWARFContext &context, Tag tag, function_ref<void(DWARFDie)> visit) {
  for (const auto &unit : context.compile_units())
    for (const DWARFDebugInfoEntry &entry : unit->dies())
      if (entry.getTag() == tag)
        visit({unit.get(), &entry});
}

void forEachFunction(DWARFContext &context, function_ref<void(DWARFDie, uint64_t start)> visit) {
  forEachDie(context, DW_TAG_subprogram, [&](DWARFDie function) {
    if (auto start = startOf(function))
      visit(function, *start);
  });
}

/// AddressRanges is a sorted vector, so ranges must go in by address to take linear time.
AddressRanges joined(DWARFAddressRangesVector ranges) {
  llvm::sort(ranges, [](const auto &a, const auto &b) { return a.LowPC < b.LowPC; });
  AddressRanges all;
  for (const DWARFAddressRange &range : ranges)
    cover(all, range.LowPC, range.HighPC);
  return all;
}

} // namespace

Excuses::Excuses(const Image &reference, const Image &candidate)
    : sections(sectionsOf(*reference.object)), candidateUnits(unitRangesOf(*candidate.dwarf)) {
  findFunctions(reference);
  findVariables(reference);
  DWARFAddressRangesVector sequences, added;
  for (const auto &unit : reference.dwarf->compile_units())
    if (const auto *table = reference.dwarf->getLineTableForUnit(unit.get()))
      for (const DWARFDebugLine::Sequence &sequence : table->Sequences)
        sequences.emplace_back(sequence.LowPC, sequence.HighPC);
  lines = joined(std::move(sequences));
  forEachFunction(*candidate.dwarf, [&](DWARFDie function, uint64_t) {
    if (isGain(function, Side::Candidate))
      append_range(added, rangesOf(function));
  });
  gained = joined(std::move(added));
  for (const AddressRange &range : misplaced)
    candidateUnits.insert(range);
}

void Excuses::findFunctions(const Image &reference) {
  std::set<uint64_t> starts;
  for (const object::SectionRef &section : reference.object->sections())
    if (!section.isDebugSection())
      starts.insert(section.getAddress());
  forEachFunction(*reference.dwarf, [&](DWARFDie function, uint64_t start) {
    functionNames.emplace(start, symbolOf(function));
    if (sections.contains(start))
      starts.insert(start);
  });
  DWARFAddressRangesVector sound, unsound;
  forEachFunction(*reference.dwarf, [&](DWARFDie function, uint64_t start) {
    DWARFAddressRangesVector ranges = rangesOf(function);
    // An ICF thunk runs into its neighbours, since dsymutil gives it the size of the folded code.
    bool isMisplaced = !sections.contains(start) || any_of(ranges, [&](DWARFAddressRange range) {
      auto next = starts.upper_bound(range.LowPC);
      return range.LowPC < range.HighPC && ((next != starts.end() && *next < range.HighPC) ||
                                            !sections.contains({range.LowPC, range.HighPC}));
    });
    append_range(isMisplaced ? unsound : sound, ranges);
    if (isMisplaced)
      misplacedStarts.insert(start);
  });
  functions = joined(std::move(sound));
  misplaced = joined(std::move(unsound));
}

void Excuses::findVariables(const Image &reference) {
  std::set<std::pair<uint64_t, StringRef>> variables;
  std::map<StringRef, std::vector<uint64_t>> symbolsOfDoubled;
  std::set<uint64_t> described;
  forEachDie(*reference.dwarf, DW_TAG_variable, [&](DWARFDie die) {
    if (auto address = addressOf(die)) {
      described.insert(*address);
      if (!variables.emplace(*address, symbolOf(die)).second)
        symbolsOfDoubled.try_emplace(symbolOf(die));
    }
  });
  for (const object::SymbolRef &symbol : reference.object->symbols()) {
    if (unwrap(symbol.getType()) == object::SymbolRef::ST_Debug)
      continue;
    std::pair placed(unwrap(symbol.getAddress()), unwrap(symbol.getName()).substr(1));
    if (auto found = symbolsOfDoubled.find(placed.second); found != symbolsOfDoubled.end())
      found->second.push_back(placed.first);
    if (!described.contains(placed.first))
      undescribed.insert(placed);
  }
  for (const auto &[name, addresses] : symbolsOfDoubled)
    if (addresses.size() > 1)
      for (uint64_t address : addresses)
        namesakes.emplace(address, name);
}

/// dsymutil puts a global at 0 if -x took its symbol, and gives globals of one name one address. It
/// loses a common symbol whose definition has no debug info.
bool Excuses::isGainOfVariable(DWARFDie variable, Side side) const {
  std::optional<uint64_t> address = addressOf(variable);
  if (!address)
    return false;
  std::pair placed(*address, symbolOf(variable));
  return namesakes.contains(placed) ||
         (side == Side::Reference ? *address == 0 && !sections.contains(0)
                                  : undescribed.contains(placed));
}

bool Excuses::isGain(DWARFDie die, Side side) const {
  if (die.getTag() == DW_TAG_variable)
    return isGainOfVariable(die, side);
  std::optional<uint64_t> start = startOf(die);
  if (!start)
    return false;
  bool isMisplaced = misplacedStarts.contains(*start);
  if (side == Side::Reference)
    return isMisplaced;
  if (!sections.contains(*start))
    return false;
  if (functionNames.contains({*start, symbolOf(die)}))
    return isMisplaced;
  // Two functions may share all their code, but one cannot start inside another.
  auto next = functionNames.lower_bound({*start, ""});
  return !functions.contains(*start) || (next != functionNames.end() && next->first == *start);
}

bool Excuses::isLost(uint64_t address) const {
  return sections.contains(address) && (!lines.contains(address) || gained.contains(address));
}

bool Excuses::isGain(const Fact &fact, Side side) const {
  bool isAdded = side == Side::Candidate;
  switch (fact.kind) {
  case FactKind::Code:
  case FactKind::Name:
    // dsymutil indexes a label of assembly code, but drops its address.
    if (fact.die && fact.die.getTag() == DW_TAG_label && fact.kind == FactKind::Name)
      return !sections.contains(toAddress(fact.die.find(DW_AT_low_pc), 0));
    if (fact.die && fact.die.getTag() == DW_TAG_variable && isGain(fact.die, side))
      return true;
    for (DWARFDie outer = fact.die; outer; outer = outer.getParent())
      if (outer.getTag() == DW_TAG_subprogram)
        return isGain(outer, side);
    return false;
  case FactKind::Type:
    return !isAdded && lostEnumerators(fact.die);
  case FactKind::Line:
    return isAdded ? isLost(fact.start)
                   : misplaced.contains(fact.start) || !sections.contains(fact.start);
  case FactKind::AddressRange:
    return isAdded ? sections.contains(fact.start) && sections.contains(fact.end - 1)
                   : candidateUnits.contains({fact.start, fact.end});
  default:
    return false;
  }
}

bool lostEnumerators(DWARFDie type) {
  auto has = [&](Tag tag) {
    return any_of(type.children(), [&](DWARFDie child) { return child.getTag() == tag; });
  };
  return type && type.getTag() == DW_TAG_enumeration_type && has(DW_TAG_subprogram) &&
         !has(DW_TAG_enumerator);
}

bool dependsOnModuleType(DWARFDie die) {
  constexpr int mostHops = 64; // damaged input can hold a loop
  for (int hops = 0; die && hops < mostHops; ++hops) {
    for (DWARFDie outer = die; outer; outer = outer.getParent())
      if (outer.getTag() == DW_TAG_module)
        return true;
    auto type = die.findRecursively(DW_AT_type);
    die = type ? die.getAttributeValueAsReferencedDie(*type) : DWARFDie();
  }
  return false;
}

} // namespace dsymkit::compare
