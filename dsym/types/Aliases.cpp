// Some declarations cannot be matched to their definitions by their keys. An unnamed one has
// nothing to go by, and under -gsimple-template-names a module spells names in another way than the
// objects that import it. But a typedef that leads to such a declaration has a name. The same
// typedef in the module, or in a unit that defines the unnamed type, leads to the definition, and
// can stand in:
//
//     module:  typedef struct { int x; } T;
//     object:  typedef <an unnamed declaration> T;     takes the slot of the module's T
//
// This runs after colour refinement, and goes by name. It is safe for the reason that a declaration
// is: it only ever replaces a type without contents, and only if its name has one definition.
//
// Likewise, if a scope of a module defines only one unnamed structure, union or enumeration, an
// unnamed declaration of that kind in that scope can mean no other.

#include "support/IntegerMap.h"
#include "types/Passes.h"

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
