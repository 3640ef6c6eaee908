#include "emit/SharedLineTables.h"

namespace dsymkit {
namespace {

constexpr size_t mostCopies = 64;

/// Grafts add files to a table, and a DIE that names a sequence needs the offsets in it.
bool needsOwnTable(const UnitGraph &unit, const Excerpts &excerpts) {
  return unit.input->abbreviations->namesLineSequences() ||
         llvm::any_of(unit.pieces, [&](const Piece &piece) {
           return piece.isHost && (!piece.isWinner || !excerpts.membersOf(piece.slot).empty());
         });
}

bool hasSoundHeader(const Unit &unit) try {
  LineHeader header(unit, *unit.lineTable);
  return true;
} catch (const Error &) {
  return false; // Each unit reports it.
}

} // namespace

void shareLineTables(std::span<OutputUnit> units, const Excerpts &excerpts) {
  std::map<std::pair<const Source *, uint64_t>, std::vector<OutputUnit *>> users;
  for (OutputUnit &unit : units)
    if (unit.graph->siblings.size() > mostCopies && unit.input->lineTable)
      users[{unit.source, *unit.input->lineTable}].push_back(&unit);
  for (std::vector<OutputUnit *> &sharing : llvm::make_second_range(users)) {
    if (sharing.size() > mostCopies)
      std::erase_if(sharing,
                    [&](OutputUnit *unit) { return needsOwnTable(*unit->graph, excerpts); });
    if (sharing.size() <= mostCopies || !hasSoundHeader(*sharing.front()->input))
      continue;
    CodeMap &code = sharing.front()->codeOfSharedLines.emplace();
    for (OutputUnit *unit : sharing) {
      for (const CodeRange &range : unit->graph->code.all())
        code.add(range);
      if (unit != sharing.front())
        unit->lineTableOwner = sharing.front() - units.data();
    }
    code.finish();
  }
}

} // namespace dsymkit
