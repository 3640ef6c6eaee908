#include "emit/SharedAbbreviations.h"

#include "emit/Translator.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace dsymkit {
namespace {

constexpr uint32_t oneByteCodes = (1 << 7) - 1;
constexpr uint32_t twoByteCodes = (1 << 14) - 1;

using Votes = std::vector<std::pair<std::string, uint64_t>>;

/// Units from all over the link, each with another input table.
std::vector<const OutputUnit *> sampleOf(std::span<const OutputUnit> units) {
  constexpr size_t largestSample = 32;
  llvm::SmallPtrSet<const AbbreviationTable *, largestSample> tables;
  std::vector<const OutputUnit *> sample;
  for (size_t i = 0; i < units.size(); i += llvm::divideCeil(units.size(), largestSample))
    if (tables.insert(units[i].input->abbreviations).second)
      sample.push_back(&units[i]);
  return sample;
}

/// What the most used abbreviations of a unit's table become, if their DIEs are live.
Votes votesOf(const OutputUnit &unit, const InputOptions &options) {
  const std::vector<uint32_t> &uses = unit.object->abbreviationUses;
  std::vector<uint32_t> numbers(unit.input->abbreviations->size());
  std::iota(numbers.begin(), numbers.end(), unit.input->abbreviations->firstNumber());
  llvm::sort(numbers,
             [&](uint32_t a, uint32_t b) { return std::pair(uses[b], a) < std::pair(uses[a], b); });
  // Several may differ only in forms that the output does not tell apart.
  numbers.resize(std::min<size_t>(numbers.size(), 2 * size_t(oneByteCodes)));

  Translator translator(*unit.input, canShareTypes(*unit.input, options), /*hasCode=*/true);
  Votes votes;
  for (uint32_t number : numbers)
    votes.emplace_back(
        translator.declarationOf(unit.object->input.info->abbreviations()[number], 0),
        uses[number]);
  return votes;
}

void declare(Buffer &table, uint32_t code, StringRef declaration) {
  table.uleb(code);
  table.append(asBytes(declaration));
}

void setTableOffset(OutputUnit &unit, uint32_t offset) {
  // After the length and the version, and in DWARF 5 the unit's type and address size.
  store(unit.parts[Part::Info].at(unit.input->encoding.version >= 5 ? 8 : 6), offset);
}

} // namespace

SharedAbbreviations::SharedAbbreviations(const Workers &workers, std::span<const OutputUnit> units,
                                         const InputOptions &options) {
  if (units.size() < 2)
    return;
  std::vector<const OutputUnit *> sample = sampleOf(units);
  std::vector<Votes> votes(sample.size());
  workers.forEach(sample.size(), [&](size_t i) { votes[i] = votesOf(*sample[i], options); });
  llvm::StringMap<uint64_t> totals;
  for (const Votes &ofUnit : votes)
    for (const auto &[declaration, count] : ofUnit)
      totals[declaration] += count;
  // Readers search a table slowly if its codes have a gap, and LLVM's misreads a padded code.
  if (totals.size() < oneByteCodes)
    return;

  std::vector<std::pair<uint64_t, StringRef>> ranking;
  for (const auto &total : totals)
    ranking.emplace_back(total.second, total.first());
  llvm::sort(ranking, std::greater());
  for (uint32_t code = 1; code <= oneByteCodes; ++code) {
    codes[ranking[code - 1].second] = code;
    declare(commonDeclarations, code, ranking[code - 1].second);
  }
}

void SharedAbbreviations::writeTables(std::span<OutputUnit> units) const {
  llvm::DenseMap<StringRef, uint32_t> others;
  uint64_t tableOffset = 0;
  uint64_t sectionSize = 0;
  auto fits = [&](const OutputUnit &unit) {
    return commonCount() > 0 &&
           commonCount() + others.size() + unit.ownDeclarations.size() <= twoByteCodes;
  };
  bool isTableOpen = false;
  for (auto [number, unit] : llvm::enumerate(units)) {
    Buffer &out = unit.parts[Part::Abbrev];
    if (!isTableOpen) {
      tableOffset = sectionSize;
      out.append(commonDeclarations.bytes());
      others.shrink_and_clear();
    }
    setTableOffset(unit, tableOffset);
    for (const std::string &declaration : unit.ownDeclarations) {
      auto [entry, isNew] = others.try_emplace(declaration, commonCount() + others.size() + 1);
      if (isNew)
        declare(out, entry->second, declaration);
      // The unit that opens a table has the right codes already, however many.
      if (isTableOpen)
        unit.sharedCodes.push_back(entry->second);
    }
    isTableOpen = number + 1 < units.size() && fits(units[number + 1]);
    if (!isTableOpen)
      out.u8(0);
    sectionSize += out.size();
  }
}

void renumberAbbreviations(OutputUnit &unit) {
  if (unit.sharedCodes.empty())
    return;
  for (uint32_t position : unit.ownCodeHoles) {
    uint8_t *code = unit.parts[Part::Info].at(position);
    llvm::encodeULEB128(unit.sharedCodes[llvm::decodeULEB128(code) - oneByteCodes - 1], code);
  }
}

} // namespace dsymkit
