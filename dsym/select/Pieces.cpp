#include "select/Pieces.h"

namespace dsymkit {

bool hasOneDefinitionRule(const Unit &unit) {
  return isCPlusPlus(SourceLanguage(unit.language)) || unit.language == DW_LANG_ObjC_plus_plus;
}

bool canShareTypes(const Unit &unit, const InputOptions &options) {
  return options.sharesTypes &&
         (hasOneDefinitionRule(unit) || unit.abbreviations->uses(DW_TAG_module));
}

} // namespace dsymkit
