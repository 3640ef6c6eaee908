#include "emit/Sharding.h"

namespace dsymkit {
namespace {

/// About where a child of a scope ends. The piece that follows it cannot tell, because chance
/// decides whether the duplicates in between were dropped.
InputOffset endOfChild(const UnitGraph &unit, PieceIndex index) {
  for (; index != noPiece; index = unit.pieces[index].parent)
    if (InputOffset sibling = unit.pieces[index].nextSibling; sibling.value != 0)
      return sibling;
  return unit.input->end;
}

/// Calls `visit(index, bytes)` for each kept scope and child of a scope, with about its input size.
template <typename Visit> void forEachKeptChild(const UnitGraph &unit, Visit visit) {
  const List<Piece> &pieces = unit.pieces;
  for (PieceIndex index = 1, next = 0; index < pieces.size(); index = next) {
    const Piece &piece = pieces[index];
    bool isScope = piece.kind == PieceKind::Scope;
    next = isScope ? index + 1 : piece.end;
    if (piece.disposition != Disposition::Dropped || piece.isHost)
      visit(index, isScope ? 0 : endOfChild(unit, index).value - piece.offset.value);
  }
}

bool canReopenScopesOf(const UnitGraph &unit, PieceIndex index) {
  constexpr int deepest = 16;
  for (int depth = 0; depth < deepest; ++depth) {
    index = unit.pieces[index].parent;
    if (index == 0)
      return true;
    if (isUnitType(Tag(unit.input->dieAt(unit.pieces[index].offset).tag())))
      break;
  }
  return false;
}

uint64_t lowestAddressOf(const UnitGraph &unit) {
  uint64_t lowest = UINT64_MAX;
  for (const CodeRange &code : unit.code.all())
    if (AddressRange range = code.linked(); range.begin < range.end)
      lowest = std::min(lowest, range.begin);
  return lowest == UINT64_MAX ? 0 : lowest;
}

/// Splits the last of `shards`, which is a whole unit.
void split(std::vector<Shard> &shards, uint64_t size) {
  UnitGraph &unit = *shards.back().graph;
  shards.back().baseAddress = lowestAddressOf(unit);
  uint64_t filled = 0;
  forEachKeptChild(unit, [&](PieceIndex index, uint64_t bytes) {
    // A shard that has just opened a scope must put something in it.
    if (filled >= size && canReopenScopesOf(unit, index)) {
      Shard next(Shard::Unit, unit, unit.number);
      next.lineTable = shards.back().lineTable;
      next.baseAddress = shards.back().baseAddress;
      next.firstPiece = shards.back().endPiece = index;
      next.from = shards.back().until = unit.pieces[index].offset;
      shards.push_back(std::move(next));
      filled = 0;
    }
    filled = bytes == 0 ? std::min(filled, size - 1) : filled + bytes;
  });
}

bool isWritten(const UnitGraph &unit) {
  return !unit.pieces.empty() && unit.pieces[0].disposition != Disposition::Dropped;
}

/// By unit, about how large its shards are to be, or 0 if it stays whole. Shards cost some time and
/// space, which only a unit that would hold the others up repays.
std::vector<uint64_t> chooseShardSizes(const Workers &workers, const LinkGraph &link,
                                       uint64_t shardSize) {
  constexpr uint64_t fewestShards = 8, smallestShare = 32, mostShards = 256;
  // All the shards of a unit must fit their abbreviations into codes of two bytes.
  auto mayBeSplit = [&](const UnitGraph *unit) {
    constexpr size_t mostAbbreviations = 2048;
    return unit->input->size() >= fewestShards * shardSize && !unit->policy.favoursSize &&
           unit->input->abbreviations->abbreviations().size() <= mostAbbreviations;
  };
  std::vector<uint64_t> sizes(link.units.size());
  if (llvm::none_of(link.units, mayBeSplit))
    return sizes;
  workers.forEach(sizes.size(), [&](size_t i) {
    forEachKeptChild(*link.units[i], [&](PieceIndex, uint64_t bytes) { sizes[i] += bytes; });
  });
  uint64_t total = std::reduce(sizes.begin(), sizes.end());
  for (auto [unit, size] : llvm::zip(link.units, sizes)) {
    bool isHuge = size >= std::max(fewestShards * shardSize, total / smallestShare);
    size = isHuge && mayBeSplit(unit) ? std::max(shardSize, total / mostShards) : 0;
  }
  return sizes;
}

/// The line tables of a source that serve all their units, by offset. Each has no shard yet.
///
/// Units share a table when LTO goes through assembly. Each normally gets a copy with its own rows,
/// which every reader accepts. But the table lists the files of all, so with many units the copies
/// would grow as the square of their number. A linked file's readers took a shared table already.
std::map<uint64_t, uint32_t> findSharedLineTables(std::span<const UnitGraph> units) {
  size_t mostCopies = units[0].policy.hasFinalAddresses ? 1 : 64;
  std::map<uint64_t, uint32_t> users, shared;
  for (const UnitGraph &unit : units)
    if (isWritten(unit) && unit.input->lineTable && ++users[*unit.input->lineTable] > mostCopies)
      shared[*unit.input->lineTable] = Shard::none;
  return shared;
}

} // namespace

std::vector<Shard> listShards(const Workers &workers, const LinkGraph &link, uint64_t shardSize) {
  std::vector<Shard> shards;
  shards.reserve(2 * link.sharedUnits.size() + 3 * link.units.size());
  auto add = [&](Shard::Kind kind, UnitGraph &unit, uint32_t outputUnit) {
    shards.emplace_back(kind, unit, outputUnit);
    return uint32_t(shards.size() - 1);
  };
  // Shared units come first, so that no specification leads to a later unit. Where the input's
  // units share line tables, so do they. But only a few, as gdb goes through all the files for
  // each.
  size_t unitsPerTable =
      link.sharedUnits.empty() || findSharedLineTables(link.sharedUnits[0]->siblings).empty() ? 1
                                                                                              : 4;
  uint32_t lineTable = Shard::none;
  for (auto [number, model] : llvm::enumerate(link.sharedUnits)) {
    if (number % unitsPerTable == 0 || model->input->encoding != shards.back().input().encoding)
      lineTable = add(Shard::LineTable, *model, link.units.size() + number);
    shards[add(Shard::SharedUnit, *model, link.units.size() + number)].lineTable = lineTable;
  }

  std::map<uint64_t, uint32_t> sharedTables;
  bool needsFrames = false;
  for (auto [unit, size] : llvm::zip(link.units, chooseShardSizes(workers, link, shardSize))) {
    if (unit == &unit->siblings.front()) {
      sharedTables = findSharedLineTables(unit->siblings);
      needsFrames = true;
    }
    if (!unit->movedPieces.empty())
      add(Shard::MovedDies, *unit, unit->number);
    if (!isWritten(*unit))
      continue;

    uint32_t ownTable = Shard::none;
    std::optional<uint64_t> offset = unit->input->lineTable;
    uint32_t &table = offset && sharedTables.contains(*offset) ? sharedTables[*offset] : ownTable;
    if (offset && table == Shard::none)
      table = add(Shard::LineTable, *unit, unit->number);
    Shard &shard = shards[add(Shard::Unit, *unit, unit->number)];
    shard.lineTable = table;
    shard.hasFrames = std::exchange(needsFrames, false);
    if (size != 0)
      split(shards, size);
  }
  return shards;
}

std::vector<ShardGroup> groupByLineTable(std::span<Shard> shards) {
  std::vector<ShardGroup> groups;
  std::vector<uint32_t> groupOfTable(shards.size());
  for (auto [number, shard] : llvm::enumerate(shards)) {
    if (shard.kind == Shard::LineTable) {
      groupOfTable[number] = groups.size();
      groups.push_back({&shard, {}});
    } else if (shard.lineTable != Shard::none) {
      groups[groupOfTable[shard.lineTable]].users.push_back(&shard);
    } else if (shard.isInUnit()) {
      (shard.opensUnit() ? groups.emplace_back() : groups.back()).users.push_back(&shard);
    }
  }
  return groups;
}

} // namespace dsymkit
