#include "contents/UnitContext.h"

#include "support/DwarfNames.h"

#include <utility>

namespace dsymkit::verify {

Finding describeAt(const Unit &unit, uint32_t offset, uint32_t parentOffset, std::string message) {
  DieRef die = findDie(unit, offset);
  if (!die)
    die = findDie(unit, parentOffset);
  std::string name = die ? qualifiedName(die) : "";
  if (!unit.splitFile.empty())
    message += concat(", in ", unit.splitFile);
  return {unit.placeOf(offset), std::move(message), name.empty() ? unit.name() : name};
}

void UnitContext::reportNoLines() {
  // A table that the unit names, and that is not there, has been reported.
  const Unit &owner = unit.skeletonOrSelf();
  if (!owner.tables.lineTableOffset && !std::exchange(hasReportedNoLines, true))
    findings.addLazily(Check::NoLineTable, [&] {
      return describeAt(unit, unit.source.header.size, 0, "the unit names no line table");
    });
}

void appendTo(std::string &out, AttributeName name) { out += attributeName(name.attribute); }

} // namespace dsymkit::verify
