#include "dwarf/DieNames.h"

namespace dsymkit {

// Compilers chain at most three DIEs. The limit ends cycles.
constexpr int maxHops = 16;

Die firstDeclarationOf(const DebugInfo &info, Die die) {
  for (int hop = 0; hop < maxHops && die.has(HasOrigin); ++hop) {
    Value origin = die.find(DW_AT_specification, ValueKind::Reference);
    InputOffset target =
        die.unit->target(origin ? origin : die.find(DW_AT_abstract_origin, ValueKind::Reference));
    die = info.unitAt(target, *die.unit).dieAt(target);
  }
  return die;
}

DieNames namesOf(const DebugInfo &info, Die die) {
  DieNames names;
  for (int hop = 0; hop < maxHops; ++hop) {
    Value origin;
    Cursor cursor = die.values;
    for (const AttributeSpec &spec : die.abbreviation->attributes) {
      Value value = readValue(cursor, spec);
      uint16_t name = spec.name;
      if (spec.kind == ValueKind::String) {
        if (name == DW_AT_name && !names.name)
          names.name = {die.unit, value};
        if ((name == DW_AT_linkage_name || name == DW_AT_MIPS_linkage_name) && !names.linkageName)
          names.linkageName = {die.unit, value};
        if (names.name && names.linkageName)
          return names;
      } else if (spec.kind == ValueKind::Reference &&
                 (name == DW_AT_specification || name == DW_AT_abstract_origin)) {
        origin = value;
      }
    }
    if (!origin)
      break;
    InputOffset target = die.unit->target(origin);
    die = info.unitAt(target, *die.unit).dieAt(target);
  }
  return names;
}

} // namespace dsymkit
