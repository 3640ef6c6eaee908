#include "select/Pieces.h"

namespace dsymkit {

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

} // namespace dsymkit
