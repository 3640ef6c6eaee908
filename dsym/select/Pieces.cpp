#include "select/Pieces.h"

namespace dsymkit {
namespace {

PieceKind kindOf(const Abbreviation &abbreviation, bool isInClass) {
  switch (abbreviation.tag) {
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return PieceKind::Class;
  case DW_TAG_template_type_parameter:
  case DW_TAG_template_value_parameter:
  case DW_TAG_GNU_template_template_param:
  case DW_TAG_GNU_template_parameter_pack:
    return isInClass ? PieceKind::TemplateParameter : PieceKind::Subtree;
  case DW_TAG_subprogram:
    return isInClass && abbreviation.has(IsDeclaration) ? PieceKind::Method : PieceKind::Subtree;
  case DW_TAG_variable:
  case DW_TAG_template_alias:
  case DW_TAG_imported_declaration:
    return PieceKind::Subtree;
  default:
    bool isStaticMember = abbreviation.tag == DW_TAG_member && abbreviation.has(IsDeclaration);
    return !isInClass || isStaticMember || isType(Tag(abbreviation.tag)) ? PieceKind::Subtree
                                                                         : PieceKind::Field;
  }
}

/// Appends the pieces of one entry. Their edges are its references, from `firstEdge` on.
void cutEntry(const Marks &marks, const Marks::Entry &entry, bool isShared, uint32_t firstEdge,
              PieceTable &table) {
  const DieTree &tree = marks.tree;
  uint32_t reference = entry.firstReference;
  DieIndex end = entry.isScope ? entry.die + 1 : tree[entry.die].end;
  for (DieIndex die = entry.die; die < end;) {
    PieceIndex index = table.pieces.size();
    Piece &piece = table.pieces.emplace_back();
    piece.offset = tree[die].offset;
    piece.parent = tree[die].parent == noDie ? noPiece : table.placeOf[tree[die].parent].piece;
    piece.end = index + 1;
    piece.firstEdge = firstEdge + (reference - entry.firstReference);
    if (entry.isScope)
      piece.kind = PieceKind::Scope;
    else if (isShared)
      piece.kind = kindOf(marks.abbreviationOf(die), die != entry.die);
    table.dieOf.push_back(die);

    DieIndex stop = piece.holdsPieces() ? die + 1 : tree[die].end;
    table.placeOf[die] = {index, false, piece.kind == PieceKind::Method};
    while (++die < stop)
      table.placeOf[die] = {index, true, false};
    while (reference < entry.endReference && marks.references[reference].from < die)
      ++reference;
  }
}

} // namespace

PieceIndex PieceGraph::find(InputOffset offset) const {
  auto found = llvm::partition_point(pieces, [&](const Piece &p) { return p.offset < offset; });
  return found != pieces.end() && found->offset == offset ? found - pieces.begin() : noPiece;
}

bool hasOneDefinitionRule(const Unit &unit) {
  return isCPlusPlus(SourceLanguage(unit.language)) || unit.language == DW_LANG_ObjC_plus_plus;
}

bool canShareTypes(const Unit &unit, const InputOptions &options) {
  return options.sharesTypes &&
         (hasOneDefinitionRule(unit) || unit.abbreviations->uses(DW_TAG_module));
}

PieceGraph cutIntoPieces(const DebugInfo &info, const InputOptions &options, const Marks &marks,
                         PieceTable &table) {
  if (!llvm::isUInt<30>(marks.tree.size()))
    fail("the object has more than the limit of 2^30 DIEs");
  table.placeOf.resize_for_overwrite(marks.tree.size());
  table.dieOf.clear();
  table.pieces.clear();
  const Unit *unit = &info.units().front();
  bool isShared = false;
  uint32_t edgeCount = 0;
  for (const Marks::Entry &entry : marks.entries) {
    if (marks.tree[entry.die].parent == noDie) {
      unit = &info.unitAt(marks.tree[entry.die].offset, *unit);
      isShared = canShareTypes(*unit, options);
    }
    cutEntry(marks, entry, isShared, edgeCount, table);
    edgeCount += entry.endReference - entry.firstReference;
  }
  for (const Piece &piece : llvm::reverse(table.pieces))
    if (piece.parent != noPiece)
      table.pieces[piece.parent].end = std::max(table.pieces[piece.parent].end, piece.end);
  for (DieIndex root : marks.roots)
    table.pieces[table.placeOf[root].piece].isRoot = true;

  PieceGraph graph{table.pieces, {}, {}};
  graph.edges.reserve(edgeCount);
  for (const Marks::Entry &entry : marks.entries) {
    for (uint32_t i = entry.firstReference; i < entry.endReference; ++i) {
      const Marks::Reference &reference = marks.references[i];
      PieceTable::Place place = table.placeOf[reference.to];
      graph.edges.push_back({place.piece, reference.needsThisCopy || place.isInterior});
      if (place.isMethod)
        graph.pieces[place.piece].isReferenced = true;
    }
  }
  return graph;
}

} // namespace dsymkit
