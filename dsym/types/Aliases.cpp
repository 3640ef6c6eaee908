#include "types/Aliases.h"

#include "support/IntegerMap.h"

namespace dsymkit {

void resolveAliases(LinkGraph &link) {
  constexpr Slot ambiguous = noSlot - 1;
  IntegerMap slots;
  for (const UnitGraph *unit : link.units)
    for (auto [name, index, isDefinition] : unit->aliases)
      if (Slot slot = unit->pieces[index].slot;
          isDefinition && slots.findOrAdd(name, [&] { return slot; }) != slot)
        slots.set(name, ambiguous);
  for (UnitGraph *unit : link.units)
    for (auto [name, index, isDefinition] : std::exchange(unit->aliases, {}))
      if (Slot slot = slots.find(name);
          !isDefinition && slot != IntegerMap::absent && slot != ambiguous) {
        unit->pieces[index].slot = slot;
        unit->pieces[index].traits.isDeclaration = true;
      }
}

} // namespace dsymkit
