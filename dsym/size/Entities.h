// An entity is a qualified name without template arguments or inline namespaces. Each DIE belongs
// to one:
//
//     namespace std                           std
//       class vector<int>                     std::vector
//         subprogram clear (a declaration)    std::vector
//     pointer_type to vector<int>             std::vector
//     subprogram main                         main
//       variable numbers                      main
//       inlined_subroutine of clear           std::vector::clear
#pragma once

#include "size/DieTable.h"

namespace dsymkit::sizes {

class Entities {
public:
  Entities(const DieTable &dies, Report &report);

  RowId entityOf(DieIndex die) {
    return entities.get(die, [&] { return findEntity(die); });
  }
  RowId namespaceOf(DieIndex die);
  /// Whether the DIE of a function or a class counts as a copy of its entity.
  bool isDefinition(DieIndex index, const Die &die) const;
  /// A hash of the qualified name with its template arguments.
  uint64_t instanceOf(DieIndex die) {
    return instances.get(die, [&] { return findInstance(die); });
  }

private:
  struct Name {
    /// Without arguments.
    std::string text;
    /// With them.
    uint64_t hash;
    bool hasArguments;
  };
  struct Scope {
    RowId nameSpace;
    unsigned depth;
  };

  void noteUser(DieIndex user);
  /// The index in `names`, or IntegerMap::absent.
  uint32_t nameOf(const Die &die);
  RowId findEntity(DieIndex index);
  RowId entityNamedBy(DieIndex index);
  RowId addEntity(RowId scope, StringRef name, const Die &die);
  Scope &scopeOf(RowId entity);
  uint64_t findInstance(DieIndex index);

  const DieTable &dies;
  Report &report;
  /// The entity of a unit's root, which is also the outermost scope.
  RowId root;
  RowId globalNamespace;
  DieMemo<RowId> entities;
  DieMemo<uint64_t> instances;
  std::vector<Name> names;
  /// By entity.
  std::vector<Scope> scopes;
  IntegerMap nameByPlace, entityByScopeAndName;
  /// For a class without a name, the typedef, member or variable whose name it takes.
  IntegerMap users;
  /// By instanceOf(). Not every DIE of such a namespace says that it is inline.
  IntegerMap inlineNamespaces;
  /// Pairs of a template and a parameter of it, in order.
  std::vector<std::pair<DieIndex, DieIndex>> parameters;
};

} // namespace dsymkit::sizes
