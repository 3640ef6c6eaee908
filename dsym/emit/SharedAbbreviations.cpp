#include "emit/SharedAbbreviations.h"

#include "emit/Translator.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace dsymkit {
namespace {

constexpr uint32_t oneByteCodes = (1 << 7) - 1;

using Votes = std::vector<std::pair<std::string, uint64_t>>;

/// Up to 32 shards of one kind from all over the link, each with another input table.
void addSample(std::span<const Shard> shards, Shard::Kind kind,
               std::vector<const Shard *> &sample) {
  constexpr size_t largestSample = 32;
  std::vector<const Shard *> all;
  for (const Shard &shard : shards)
    if (shard.kind == kind && shard.firstPiece == 1)
      all.push_back(&shard);
  llvm::SmallPtrSet<const AbbreviationTable *, largestSample> tables;
  for (size_t i = 0; i < all.size(); i += llvm::divideCeil(all.size(), largestSample))
    if (tables.insert(all[i]->input().abbreviations).second)
      sample.push_back(all[i]);
}

/// By an abbreviation's number and one of the changes by targets.
using Uses = llvm::DenseMap<std::pair<uint32_t, unsigned>, uint32_t>;

/// How often each abbreviation of a unit's table is used, in some of the pieces that it writes.
Uses sampleUses(UnitGraph &unit) {
  constexpr size_t mostPieces = 512;
  constexpr size_t mostDiesOfPiece = 256;
  std::vector<const Piece *> written;
  for (const Piece &piece : llvm::drop_begin(unit.pieces))
    if (piece.disposition == Disposition::Written)
      written.push_back(&piece);
  size_t step = llvm::divideCeil(written.size() + 1, mostPieces);

  Uses uses;
  for (const Abbreviation *abbreviation : unit.input->abbreviations->abbreviations())
    uses[{abbreviation->number, 0}] = 0;
  for (size_t i = 0; i < written.size(); i += step) {
    Cursor cursor = unit.input->cursorAt(written[i]->offset);
    size_t dies = written[i]->kind == PieceKind::Scope ? 1 : mostDiesOfPiece;
    int depth = 0;
    do {
      InputOffset offset(cursor.offset());
      const Abbreviation *abbreviation = unit.input->readCode(cursor);
      depth += abbreviation ? abbreviation->hasChildren : -1;
      if (abbreviation) {
        Die die{unit.input, abbreviation, cursor};
        uses[{abbreviation->number,
              unit.policy.favoursSize ? changeByTargets(unit, die, offset) : 0}] += step;
        abbreviation->skip(cursor);
      }
    } while (depth > 0 && --dies > 0);
  }
  return uses;
}

/// What the most used abbreviations of a unit's table become, if their DIEs are live.
Votes votesOfUnit(UnitGraph &unit, const PrefixMap &prefixMap) {
  Uses sampled = sampleUses(unit);
  std::vector<std::pair<Uses::key_type, uint32_t>> ranking(sampled.begin(), sampled.end());
  llvm::sort(ranking, [](const auto &a, const auto &b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  // Several may differ only in forms that the output does not tell apart.
  ranking.resize(std::min<size_t>(ranking.size(), 2 * size_t(oneByteCodes)));

  Translator translator(unit, prefixMap);
  Votes votes;
  for (const auto &[key, uses] : ranking) {
    const Abbreviation &input = unit.source->info->abbreviations()[key.first];
    unsigned changes = changeForInlining(input) | key.second;
    auto vote = [&](unsigned more) {
      votes.emplace_back(translator.declarationOf(input, changes | more), uses);
    };
    if (unit.policy.keepsData) {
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

Votes votesOfMovedDies(const Shard &shard) {
  Votes votes;
  for (const std::string &declaration : shard.declarations)
    votes.emplace_back(declaration, 0);
  Bytes info = shard.contributions[SectionId::Info].bytes();
  for (const Relocation &relocation : shard.relocations)
    if (relocation.kind == Relocation::MovedCode)
      ++votes[load<uint32_t>(&info[relocation.position])].second;
  return votes;
}

void declare(Buffer &table, uint32_t code, StringRef declaration) {
  table.uleb(code);
  table.append(asBytes(declaration));
}

void setTableOffset(Shard &shard, uint32_t offset) {
  // After the length and the version, and in DWARF 5 the unit's type and address size.
  store(shard.contributions[SectionId::Info].at(shard.input().encoding.version >= 5 ? 8 : 6),
        offset);
}

} // namespace

SharedAbbreviations::SharedAbbreviations(const Workers &workers, std::span<const Shard> shards,
                                         const PrefixMap &prefixMap) {
  auto hasAny = [&](auto test) { return llvm::any_of(shards, test); };
  if (llvm::count_if(shards, [](const Shard &shard) { return shard.kind == Shard::Unit; }) < 2)
    return;
  std::vector<const Shard *> sample;
  addSample(shards, Shard::Unit, sample);
  if (!hasAny([](const Shard &shard) { return shard.kind == Shard::SharedUnit; }))
    addSample(shards, Shard::MovedDies, sample);
  std::vector<Votes> votes(sample.size());
  workers.forEach(sample.size(), [&](size_t i) {
    votes[i] = sample[i]->kind == Shard::Unit ? votesOfUnit(*sample[i]->graph, prefixMap)
                                              : votesOfMovedDies(*sample[i]);
  });

  llvm::StringMap<uint64_t> totals;
  for (const Votes &ofShard : votes)
    for (const auto &[declaration, uses] : ofShard)
      totals[declaration] += uses;
  std::vector<std::pair<uint64_t, StringRef>> ranking;
  for (const auto &total : totals)
    ranking.emplace_back(total.second, total.first());
  llvm::sort(ranking, std::greater());

  // If some codes must take two bytes, all the shards' own should, or they would seldom agree.
  // The shards of one unit must agree.
  count = ranking.size() >= oneByteCodes || hasAny([](auto &shard) { return !shard.closesUnit(); })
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

void SharedAbbreviations::writeTables(std::span<Shard> shards) const {
  // The codes of the open table that are not common.
  llvm::DenseMap<StringRef, uint32_t> others;
  auto keepsSizeOfCodes = [&](const Shard &shard) {
    uint32_t common = commonCountIn(shard);
    uint32_t next = common + others.size() + 1;
    // LLVM's reader misreads a padded code.
    return llvm::all_of(llvm::enumerate(shard.declarations), [&](const auto &own) {
      uint32_t code = others.lookup(own.value());
      return llvm::getULEB128Size(code ? code : next++) ==
             llvm::getULEB128Size(common + own.index() + 1);
    });
  };

  uint64_t tableOffset = 0;
  uint64_t sectionSize = 0;
  Shard *previous = nullptr;
  auto endTable = [&] {
    previous->contributions[SectionId::Abbrev].u8(0);
    tableOffset = ++sectionSize;
    others.shrink_and_clear();
  };
  for (Shard &shard : llvm::make_filter_range(shards, std::mem_fn(&Shard::isInUnit))) {
    bool joinsTable = previous && previous->kind == shard.kind && keepsSizeOfCodes(shard) &&
                      (shard.isWholeUnit() || !shard.opensUnit());
    if (!joinsTable && !shard.opensUnit())
      fail("a unit of " + shard.graph->source->name() + " needs more than 16,383 abbreviations");
    if (previous && !joinsTable)
      endTable();
    previous = &shard;

    Buffer &out = shard.contributions[SectionId::Abbrev];
    if (!joinsTable && commonCountIn(shard) != 0)
      out.append(commonDeclarations.bytes());
    if (shard.opensUnit())
      setTableOffset(shard, tableOffset);
    shard.firstOwnCode = commonCountIn(shard) + 1;
    for (const std::string &declaration : shard.declarations) {
      auto [entry, isNew] = others.try_emplace(declaration, shard.firstOwnCode + others.size());
      if (isNew)
        declare(out, entry->second, declaration);
      // The shard that opens a table has the right codes already, however many.
      if (joinsTable)
        shard.finalCodes.push_back(entry->second);
    }
    sectionSize += out.size();
  }
  if (previous)
    endTable();
}

} // namespace dsymkit
