#include "emit/Excerpts.h"

#include "select/Sources.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

class ExcerptMaker {
public:
  explicit ExcerptMaker(Donor &donor)
      : donor(donor), graph(*donor.unit), unit(*graph.input), out(donor.bytes) {}

  void add(const Graft &graft) {
    donor.starts.push_back(out.size());
    dies.clear();
    listDies(graft.offset);
    slot = graft.slot;
    uint32_t open = 0;
    for (const ListedDie &listed : dies) {
      for (; open > listed.depth; --open)
        out.u8(0);
      open += writeDie(listed);
    }
    out.zeros(open);
  }

private:
  struct ListedDie {
    InputOffset offset;
    uint32_t depth;
  };

  InputOffset listSubtree(InputOffset first, uint32_t firstDepth) {
    return unit.forEachInSubtree(
        first, [&](const Abbreviation &die, Cursor &cursor, uint32_t depth, InputOffset offset) {
          dies.add({offset, firstDepth + depth});
          die.skip(cursor);
        });
  }

  void listDies(InputOffset first) {
    PieceRef piece = graph.pieceAt(first);
    if (!piece || piece->kind != PieceKind::Class) {
      listSubtree(first, 0);
      return;
    }
    dies.add({first, 0});
    graph.forEachOwnChild(piece.index,
                          [&](InputOffset child, PieceIndex) { return listSubtree(child, 1); });
  }

  Slot slotOf(const ListedDie &listed) const {
    if (listed.depth != 1)
      return listed.depth == 0 ? slot : noSlot;
    auto method = llvm::partition_point(
        graph.winningMethods, [&](const WinningMethod &m) { return m.offset < listed.offset; });
    bool isFound = method != graph.winningMethods.end() && method->offset == listed.offset;
    return isFound ? method->slot : noSlot;
  }

  /// True if children follow.
  bool writeDie(const ListedDie &listed) {
    Die die = unit.dieAt(listed.offset);
    bool hasChildren = &listed + 1 != dies.end() && (&listed)[1].depth > listed.depth;
    Slot won = slotOf(listed);
    out.uleb(die.tag());
    out.u8((hasChildren ? ExcerptHasChildren : 0) | (won != noSlot ? ExcerptHasSlot : 0));
    if (won != noSlot)
      out.u32(won);
    die.forEachValue([&](const Value &value) {
      size_t start = out.size();
      try {
        if (value.spec->name != DW_AT_sibling)
          writeAttribute(value);
      } catch (const Error &error) {
        out.truncate(start);
        graph.warn(WarningId::DamagedAttribute, error.what(), damagedAttributeLoss);
      }
    });
    out.u8(0);
    return hasChildren;
  }

  void begin(const Value &value, ExcerptValue kind) {
    out.uleb(value.spec->name);
    out.write(kind);
  }

  void writeAttribute(const Value &value) {
    switch (value.spec->kind) {
    case ValueKind::Constant:
      return value.spec->name == DW_AT_decl_file ? writeFile(value) : writeConstant(value);
    case ValueKind::String:
      begin(value, ExcerptValue::String);
      return out.string(unit.string(value));
    case ValueKind::Reference:
      return writeReference(value);
    case ValueKind::Expression:
      // Only a method that nothing refers to can have an address here, as a template argument.
      if (!isPlainExpression(value.block()))
        return;
      [[fallthrough]];
    case ValueKind::Block:
      begin(value,
            value.spec->kind == ValueKind::Block ? ExcerptValue::Block : ExcerptValue::Expression);
      out.uleb(value.number);
      return out.append(value.block());
    default:
      unit.rejectDie(unit.offsetOf(value.data), "a method's declaration has an address");
    }
  }

  void writeConstant(const Value &value) {
    begin(value, ExcerptValue::Constant);
    out.u8(value.spec->form == DW_FORM_implicit_const ? uint16_t(DW_FORM_sdata) : value.spec->form);
    out.uleb(value.number);
  }

  void writeFile(const Value &value) {
    if (!lineHeader && !std::exchange(triedLineHeader, true) && unit.lineTable)
      lineHeader.emplace(unit, *unit.lineTable);
    if (!lineHeader || value.number >= lineHeader->files.size() ||
        lineHeader->files[value.number].name.empty())
      return;
    begin(value, ExcerptValue::File);
    out.uleb(fileNumbers.findOrAdd(value.number, [&] {
      donor.files.push_back(portableFile(*graph.source, unit, *lineHeader, value.number));
      return donor.files.size() - 1;
    }));
  }

  void writeReference(const Value &value) {
    InputOffset target = unit.target(value);
    graph.checkTarget(target);
    if (PieceRef piece = graph.pieceAt(target); piece && !piece->isLocal()) {
      begin(value, ExcerptValue::SharedDie);
      return out.uleb(piece->slot);
    }
    const ListedDie *listed =
        llvm::partition_point(dies, [&](const ListedDie &die) { return die.offset < target; });
    if (listed != dies.end() && listed->offset == target) {
      begin(value, ExcerptValue::InternalDie);
      return out.uleb(listed - dies.begin());
    }
    // Marking has already exported a sibling's DIE.
    if (unit.contains(target))
      graph.exports.push_back(target);
    begin(value, ExcerptValue::DonorsDie);
    out.uleb(target.value);
  }

  Donor &donor;
  UnitGraph &graph;
  const Unit &unit;
  Buffer &out;
  Slot slot = noSlot;
  List<ListedDie> dies;
  std::optional<LineHeader> lineHeader;
  bool triedLineHeader = false;
  IntegerMap fileNumbers;
};

} // namespace

Excerpts::Excerpts(const Workers &workers, LinkGraph &link) : donors(link.units.size()) {
  llvm::TimeTraceScope trace("Copy grafts");
  std::vector<UnitGraph *> giving;
  llvm::copy_if(link.units, std::back_inserter(giving),
                [](const UnitGraph *unit) { return !unit->grafts.empty(); });
  forEachUnitReleasing(workers, giving, [&](UnitGraph &unit) {
    Donor &donor = donors[unit.number];
    donor.unit = &unit;
    ExcerptMaker maker(donor);
    for (const Graft &graft : unit.grafts)
      maker.add(graft);
    donor.bytes = donor.bytes.handOver();
  });

  uint32_t groupCount = 0;
  std::vector<std::pair<uint32_t, Excerpt>> all;
  for (UnitGraph *unit : giving)
    for (auto [graft, start] :
         llvm::zip(std::exchange(unit->grafts, {}), donors[unit->number].starts)) {
      bool isMember = graft.owner != noSlot;
      uint64_t key = keyOf(isMember ? graft.owner : graft.slot, isMember);
      all.emplace_back(groupNumbers.findOrAdd(key, [&] { return groupCount++; }),
                       Excerpt{&donors[unit->number], start});
    }
  groups = {groupCount, [&](auto add) {
              for (auto [group, excerpt] : all)
                add(group, excerpt);
            }};
}

} // namespace dsymkit
