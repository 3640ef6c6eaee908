#include "emit/SharedLineTables.h"

namespace dsymkit {
namespace {

size_t mostCopies(const Source &source) { return source.isLinked ? 1 : 64; }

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

void share(std::vector<OutputUnit *> sharing, const OutputUnit *firstUnit,
           const Excerpts &excerpts) {
  size_t most = mostCopies(*sharing.front()->source);
  if (sharing.size() > most)
    std::erase_if(sharing, [&](OutputUnit *unit) { return needsOwnTable(*unit->graph, excerpts); });
  if (sharing.size() <= most || !hasSoundHeader(*sharing.front()->input))
    return;
  CodeMap &code = sharing.front()->codeOfSharedLines.emplace();
  for (OutputUnit *unit : sharing) {
    for (const CodeRange &range : unit->graph->code.all())
      code.add(range);
    if (unit != sharing.front())
      unit->lineTableOwner = sharing.front() - firstUnit;
  }
  code.finish();
}

/// The unit whose copy of a table is the only one that needs rows. Null if several do.
OutputUnit *soleWriterOfRows(std::span<OutputUnit *const> users, std::span<OutputUnit> units) {
  OutputUnit *sole = nullptr;
  for (OutputUnit *user : users) {
    OutputUnit *writer = user->lineTableOwner ? &units[*user->lineTableOwner] : user;
    if (user->graph->code.empty())
      continue;
    if (sole && sole != writer)
      return nullptr;
    sole = writer;
  }
  return sole ? sole : users.front();
}

} // namespace

void shareLineTables(std::span<OutputUnit> units, const Excerpts &excerpts) {
  std::map<std::pair<const Source *, uint64_t>, std::vector<OutputUnit *>> usersOfTable;
  for (OutputUnit &unit : units)
    if (unit.input->lineTable && unit.stretch.isWholeUnit() &&
        (unit.source->isLinked || unit.graph->siblings.size() > mostCopies(*unit.source)))
      usersOfTable[{unit.source, *unit.input->lineTable}].push_back(&unit);
  for (const std::vector<OutputUnit *> &users : llvm::make_second_range(usersOfTable)) {
    share(users, units.data(), excerpts);
    if (OutputUnit *sole = soleWriterOfRows(users, units))
      sole->copiesLineSequences =
          sole->source->isLinked && !sole->input->abbreviations->namesLineSequences();
  }
}

} // namespace dsymkit
