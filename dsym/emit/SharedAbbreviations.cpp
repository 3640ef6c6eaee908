#include "emit/SharedAbbreviations.h"

#include "emit/Translator.h"
#include "select/Backtraces.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace dsymkit {
namespace {

constexpr uint32_t oneByteCodes = (1 << 7) - 1;
constexpr size_t variants = changesByTargets.size();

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

/// How often each abbreviation of a unit's table is used, in some of the pieces that it writes.
/// Each has a count for each of `changesByTargets`.
std::vector<uint32_t> sampleUses(UnitGraph &unit) {
  constexpr size_t mostPieces = 512;
  constexpr size_t mostDiesOfPiece = 256;
  std::vector<const Piece *> written;
  for (const Piece &piece : llvm::drop_begin(unit.pieces))
    if (piece.fate == Fate::Written)
      written.push_back(&piece);
  size_t step = llvm::divideCeil(written.size() + 1, mostPieces);
  std::vector<uint32_t> uses(variants * unit.input->abbreviations->size());
  for (size_t i = 0; i < written.size(); i += step) {
    Cursor cursor = unit.input->cursorAt(written[i]->offset);
    size_t dies = written[i]->kind == PieceKind::Scope ? 1 : mostDiesOfPiece;
    int depth = 0;
    do {
      InputOffset offset(cursor.offset());
      const Abbreviation *abbreviation = unit.input->readCode(cursor);
      depth += abbreviation ? abbreviation->hasChildren : -1;
      if (abbreviation) {
        // Those that were made for indirect forms are no part of the table.
        if (size_t n = abbreviation->number - unit.input->abbreviations->firstNumber();
            n < uses.size() / variants) {
          unsigned change = unit.source->isLinked
                                ? changeByTargets(unit, {unit.input, abbreviation, cursor}, offset)
                                : 0;
          uses[variants * n + (llvm::find(changesByTargets, change) - changesByTargets.begin())] +=
              step;
        }
        abbreviation->skip(cursor);
      }
    } while (depth > 0 && --dies > 0);
  }
  return uses;
}

/// What the most used abbreviations of a unit's table become, if their DIEs are live.
Votes votesOf(const OutputUnit &output) {
  UnitGraph &unit = *output.graph;
  std::vector<uint32_t> uses = sampleUses(unit);
  std::vector<uint32_t> numbers(uses.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::erase_if(numbers, [&](uint32_t number) { return number % variants && uses[number] == 0; });
  llvm::sort(numbers,
             [&](uint32_t a, uint32_t b) { return std::pair(uses[b], a) < std::pair(uses[a], b); });
  // Several may differ only in forms that the output does not tell apart.
  numbers.resize(std::min<size_t>(numbers.size(), 2 * size_t(oneByteCodes)));

  Translator translator(unit, output.indexesStrings);
  Votes votes;
  for (uint32_t number : numbers) {
    const Abbreviation &input =
        unit.source->info
            ->abbreviations()[unit.input->abbreviations->firstNumber() + number / variants];
    unsigned changes = namesToInherit(unit, input) | changesByTargets[number % variants];
    auto vote = [&](unsigned more) {
      votes.emplace_back(translator.declarationOf(input, changes | more), uses[number]);
    };
    if (!unit.source->keepsOnlyBacktraces) {
      vote(0);
    } else if (isFrameTag(input.tag)) {
      vote(0);
      vote(DropChildren);
    } else if (isClassTag(input.tag)) {
      vote(MakeDeclaration);
    }
  }
  unit.source->release();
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

SharedAbbreviations::SharedAbbreviations(const Workers &workers,
                                         std::span<const OutputUnit> units) {
  if (units.size() < 2)
    return;
  std::vector<const OutputUnit *> sample = sampleOf(units);
  std::vector<Votes> votes(sample.size());
  workers.forEach(sample.size(), [&](size_t i) { votes[i] = votesOf(*sample[i]); });
  llvm::StringMap<uint64_t> totals;
  for (const Votes &ofUnit : votes)
    for (const auto &[declaration, count] : ofUnit)
      totals[declaration] += count;

  std::vector<std::pair<uint64_t, StringRef>> ranking;
  for (const auto &total : totals)
    ranking.emplace_back(total.second, total.first());
  llvm::sort(ranking, std::greater());
  // If some codes must take two bytes, all the units' own should, or they would seldom agree.
  // The stretches of one unit must agree.
  bool hasStretches = llvm::any_of(units, [](auto &unit) { return unit.stretch.continuesUnit(); });
  count = ranking.size() >= oneByteCodes || hasStretches
              ? oneByteCodes
              : llvm::count_if(ranking, [](const auto &total) { return total.first > 0; });
  for (uint32_t code = 1; code <= count; ++code) {
    // Readers are slow on a table with gaps, so an unused abbreviation fills them.
    static constexpr char filler[] = {DW_TAG_base_type, DW_CHILDREN_no, 0, 0};
    StringRef declaration =
        code <= ranking.size() ? ranking[code - 1].second : StringRef(filler, sizeof filler);
    codes.try_emplace(declaration, code);
    declare(commonDeclarations, code, declaration);
  }
}

void SharedAbbreviations::writeTables(std::span<OutputUnit> units) const {
  llvm::DenseMap<StringRef, uint32_t> others;
  uint64_t tableOffset = 0;
  uint64_t sectionSize = 0;
  auto fits = [&](const OutputUnit &unit) {
    if (!unit.stretch.isWholeUnit())
      return unit.stretch.continuesUnit();
    uint32_t next = commonCount() + others.size() + 1;
    for (auto [number, declaration] : llvm::enumerate(unit.ownDeclarations)) {
      uint32_t code = others.lookup(declaration);
      // LLVM's reader misreads a padded code.
      if (llvm::getULEB128Size(code ? code : next++) !=
          llvm::getULEB128Size(commonCount() + number + 1))
        return false;
    }
    return true;
  };
  bool isTableOpen = false;
  for (auto [number, unit] : llvm::enumerate(units)) {
    Buffer &out = unit.parts[Part::Abbrev];
    if (!isTableOpen) {
      tableOffset = sectionSize;
      out.append(commonDeclarations.bytes());
      others.shrink_and_clear();
    }
    if (!unit.stretch.continuesUnit())
      setTableOffset(unit, tableOffset);
    unit.firstOwnCode = commonCount() + 1;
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
    llvm::encodeULEB128(unit.sharedCodes[llvm::decodeULEB128(code) - unit.firstOwnCode], code);
  }
}

} // namespace dsymkit
