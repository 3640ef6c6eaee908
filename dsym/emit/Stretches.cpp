#include "emit/Stretches.h"

#include "llvm/ADT/StringSet.h"

namespace dsymkit {
namespace {

/// About where a child of a scope ends. The piece that follows it cannot tell, because chance
/// decides whether the repeats in between were dropped.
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
    if (piece.fate != Fate::Dropped || piece.isHost)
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

std::vector<Stretch> stretchesOf(const UnitGraph &unit, uint64_t size) {
  std::vector<Stretch> stretches{{0, 1, {}, unit.pieces[1].offset},
                                 {1, noPiece, unit.pieces[1].offset}};
  uint64_t filled = 0;
  forEachKeptChild(unit, [&](PieceIndex index, uint64_t bytes) {
    // A stretch that has just opened a scope must put something in it.
    if (filled >= size && canReopenScopesOf(unit, index)) {
      stretches.back().end = index;
      stretches.back().until = unit.pieces[index].offset;
      stretches.push_back({index, noPiece, unit.pieces[index].offset});
      filled = 0;
    }
    filled = bytes == 0 ? std::min(filled, size - 1) : filled + bytes;
  });
  return stretches;
}

uint64_t lowestAddressOf(const UnitGraph &unit) {
  uint64_t lowest = UINT64_MAX;
  for (const CodeRange &code : unit.code.all())
    if (AddressRange range = code.linked(); range.begin < range.end)
      lowest = std::min(lowest, range.begin);
  return lowest == UINT64_MAX ? 0 : lowest;
}

/// A DIE that names a line sequence cannot be written before the line table is. A linked file is
/// being made smaller, and stretches take a little more room.
bool mayBeSplit(const UnitGraph &unit) {
  return !unit.source->isLinked && unit.danglingTargets.empty() &&
         !unit.input->abbreviations->namesLineSequences();
}

/// Ties the loose ends of one unit's stretches.
class Joiner {
public:
  explicit Joiner(std::span<OutputUnit> stretches)
      : stretches(stretches), unit(*stretches[0].input) {}

  void numberFiles(FileTable &files) const {
    llvm::DenseMap<const PortableFile *, uint64_t> numbers;
    for (OutputUnit &stretch : stretches.subspan(1))
      for (auto [position, file] : stretch.looseEnds->files) {
        auto [entry, isNew] = numbers.try_emplace(file);
        if (isNew)
          entry->second = files.numberOf(*file);
        if (!llvm::isUInt<16>(entry->second))
          fail("the unit has too many files to be written in stretches");
        store<uint16_t>(stretch.parts[Part::Info].at(position), entry->second);
      }
  }

  void checkAbbreviations() const {
    llvm::StringSet<> all;
    for (const OutputUnit &stretch : stretches)
      all.insert_range(stretch.ownDeclarations);
    if (all.size() > SharedAbbreviations::twoByteCodes)
      fail("the unit has too many abbreviations to be written in stretches");
  }

  /// The head's .debug_info and address table each begin with the length of all the stretches'.
  void setLengths() {
    uint64_t infoSize = 0;
    uint64_t addressesSize = 0;
    for (OutputUnit &stretch : stretches) {
      stretch.offsetInUnit = infoSize;
      firstAddresses.push_back((std::max<uint64_t>(addressesSize, UnitBuilder::firstTableEntry) -
                                UnitBuilder::firstTableEntry) /
                               unit.encoding.addressSize);
      infoSize += stretch.parts[Part::Info].size();
      addressesSize += stretch.parts[Part::Addr].size();
    }
    store<uint32_t>(stretches[0].parts[Part::Info].at(0), infoSize - 4);
    if (!stretches[0].parts[Part::Addr].empty())
      store<uint32_t>(stretches[0].parts[Part::Addr].at(0), addressesSize - 4);
  }

  void tie(size_t number) const {
    OutputUnit &stretch = stretches[number];
    for (const PendingReference &reference : stretch.looseEnds->references) {
      // The layout adds the start of the stretch to an offset in the section.
      uint32_t start = reference.form == DieForm::InSection ? stretch.offsetInUnit : 0;
      reference.fill(stretch.parts, offsetInUnitOf(reference.target) - start, unit);
    }
    unsigned size = paddedIndexSize(unit);
    for (auto [position, part] : stretch.looseEnds->addressIndexes) {
      uint8_t *at = stretch.parts[part].at(position);
      uint64_t index = firstAddresses[number] + llvm::decodeULEB128(at);
      if (!llvm::isUIntN(7 * size, index))
        fail("the unit has too many addresses to be written in stretches");
      llvm::encodeULEB128(index, at, size);
    }
  }

private:
  uint32_t offsetInUnitOf(InputOffset die) const {
    const OutputUnit &holder = llvm::partition_point(
        stretches, [&](const OutputUnit &each) { return each.stretch.from <= die; })[-1];
    return holder.offsetInUnit + holder.looseEnds->places.get(die, unit).value;
  }

  std::span<OutputUnit> stretches;
  const Unit &unit;
  /// By stretch, the index in the unit's table of the first address that it adds.
  std::vector<uint64_t> firstAddresses;
};

void writeAndJoin(const Workers &workers, std::span<OutputUnit> stretches, UnitWriter &headWriter,
                  const EmitContext &context, bool carriesFrames) {
  workers.forEachWith<UnitWriter>(stretches.size(), [&](size_t i, UnitWriter &writer) {
    i == 0 ? headWriter.beginHead(stretches[0], context)
           : writer.writeStretch(stretches[i], context);
  });
  Joiner joiner(stretches);
  if (FileTable *files = headWriter.files())
    joiner.numberFiles(*files);
  else if (llvm::any_of(stretches.subspan(1),
                        [](auto &each) { return !each.looseEnds->files.empty(); }))
    fail("the unit has no line table for the files of its grafts");
  headWriter.finish(stretches[0], carriesFrames);
  joiner.checkAbbreviations();
  joiner.setLengths();
  workers.forEach(stretches.size(), [&](size_t i) { joiner.tie(i); });
  for (OutputUnit &stretch : stretches)
    stretch.looseEnds.reset();
}

} // namespace

void splitHugeUnits(const Workers &workers, uint64_t stretchSize, std::vector<OutputUnit> &units) {
  // Stretches cost some time and space, which only a unit that would hold the others up repays.
  constexpr uint64_t fewestStretches = 4, smallestShare = 8, mostStretches = 256;
  auto isLarge = [&](const OutputUnit &unit) {
    return unit.input->size() >= fewestStretches * stretchSize;
  };
  if (llvm::none_of(units, isLarge))
    return;
  std::vector<uint64_t> sizes(units.size());
  workers.forEach(units.size(), [&](size_t i) {
    forEachKeptChild(*units[i].graph, [&](PieceIndex, uint64_t bytes) { sizes[i] += bytes; });
  });
  uint64_t total = std::reduce(sizes.begin(), sizes.end());

  std::vector<OutputUnit> split;
  for (auto [unit, size] : llvm::zip(units, sizes)) {
    bool isHuge = size >= std::max(fewestStretches * stretchSize, total / smallestShare);
    if (!isHuge || !mayBeSplit(*unit.graph)) {
      split.push_back(std::move(unit));
      continue;
    }
    uint64_t baseAddress = lowestAddressOf(*unit.graph);
    for (Stretch stretch : stretchesOf(*unit.graph, std::max(stretchSize, total / mostStretches)))
      split.emplace_back(*unit.graph, stretch).baseAddress = baseAddress;
  }
  units = std::move(split);
}

void writeInStretches(const Workers &workers, std::span<OutputUnit> stretches,
                      UnitWriter &headWriter, const EmitContext &context, bool carriesFrames) try {
  writeAndJoin(workers, stretches, headWriter, context, carriesFrames);
} catch (const Error &) {
  OutputUnit &head = stretches[0];
  head.stretch = {};
  head.looseEnds.reset();
  headWriter.write(head, context, carriesFrames);
  for (OutputUnit &rest : stretches.subspan(1)) {
    rest = OutputUnit(*head.graph, {noPiece, noPiece, head.input->end});
    rest.offsetInUnit = head.parts[Part::Info].size();
  }
}

} // namespace dsymkit
