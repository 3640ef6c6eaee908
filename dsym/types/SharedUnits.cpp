#include "types/SharedUnits.h"

#include "dwarf/LineTable.h"
#include "support/Groups.h"
#include "support/IntegerMap.h"
#include "types/Claims.h"
#include "types/Colours.h"
#include "types/MemberInstances.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

#include <map>

namespace dsymkit {
namespace {

struct Reach {
  Slot from;
  Slot to;
};

constexpr Slot withBaseTypes = noSlot - 1;

/// Lists what gdb would have to read along with each leader of one unit.
class ReachFinder {
public:
  ReachFinder(UnitGraph &unit, List<Reach> &edges, std::span<Slot> companions)
      : unit(unit), edges(edges), companions(companions) {}

  void findAll() try {
    for (auto [index, piece] : llvm::enumerate(unit.pieces))
      if (piece.isLeader)
        addLeader(index);
    for (const LeadingMethod &method : unit.leadingMethods)
      tie(method.slot, unit.pieces[method.owner].slot);
    for (const MovedPiece &movedPiece : unit.movedPieces)
      if (movedPiece.owner != noSlot &&
          unit.input->dieAt(movedPiece.offset).tag() == DW_TAG_subprogram) {
        tie(movedPiece.slot, movedPiece.owner);
        addTargets(movedPiece.slot, movedPiece.offset);
      }
  } catch (const Error &) {
    return; // The damage is reported when the DIE is written.
  }

private:
  void tie(Slot first, Slot second) {
    edges.add({first, second});
    edges.add({second, first});
  }

  InputOffset addTargets(Slot from, InputOffset offset, bool descends = true) {
    return forEachTarget(
        unit, offset, [&](PieceRef target) { edges.add({from, target->slot}); }, descends);
  }

  void addLeader(PieceIndex index) {
    const Piece &piece = unit.pieces[index];
    size_t edgesBefore = edges.size();
    addTargets(piece.slot, piece.offset, /*descends=*/piece.kind != PieceKind::Class);
    if (piece.kind == PieceKind::Class)
      unit.forEachOwnChild(index, [&](InputOffset child, PieceIndex) {
        return isLeftOutOfMovedClass(unit, child) ? unit.input->endOfSubtree(child)
                                                  : addTargets(piece.slot, child);
      });

    const Piece *owner = unit.ownerOf(piece);
    if (owner && piece.isOutOfClass)
      edges.add({piece.slot, owner->slot});
    else if (owner)
      tie(piece.slot, owner->slot);
    else
      companions[piece.slot] = companionOf(piece, std::span(edges).subspan(edgesBefore));
  }

  /// A pointer, a typedef or an array goes with its target, and all base types go together. Each
  /// adds a few bytes there and little to reach, and would otherwise make a tiny unit.
  Slot companionOf(const Piece &piece, std::span<const Reach> targets) const {
    const Abbreviation &die = *unit.input->dieAt(piece.offset).abbreviation;
    if (piece.traits.isKeyedByName || (die.hasChildren && die.tag != DW_TAG_array_type) ||
        (!die.hasChildren && targets.size() > 1))
      return noSlot;
    return targets.empty() ? withBaseTypes : targets.front().to;
  }

  UnitGraph &unit;
  List<Reach> &edges;
  /// By slot, the one whose unit it joins.
  std::span<Slot> companions;
};

/// Gives each slot that has several users the hash of its last companion.
void joinCompanions(std::span<Slot> companions, List<uint64_t> &hashes) {
  List<Slot> chain;
  for (Slot first = 0; first < companions.size(); ++first) {
    Slot last = first;
    for (; last != withBaseTypes && hashes[last] != 0 && companions[last] != noSlot;
         last = std::exchange(companions[last], noSlot))
      chain.add(last);
    while (!chain.empty())
      hashes[chain.takeLast()] = last == withBaseTypes ? 1 : hashes[last];
  }
}

/// By slot, a hash of the units that reach it, or 0 if only one does.
List<uint64_t> hashUsers(const Workers &workers, const LinkGraph &link) {
  std::vector<List<Reach>> edges(link.units.size());
  std::vector<List<Slot>> roots(link.units.size());
  std::vector<Slot> companions(link.slotLimit, noSlot);
  forEachUnitReleasing(workers, link.units, [&](UnitGraph &unit) {
    ReachFinder(unit, edges[unit.number], companions).findAll();
    for (const Piece &piece : unit.pieces)
      roots[unit.number].addIf(!piece.isLocal(), piece.slot);
    for (InputOffset offset : std::exchange(unit.foreignTargets, {}))
      if (PieceRef piece = unit.pieceAt(offset); piece && !piece->isLocal())
        roots[unit.number].add(piece->slot);
  });
  Groups<Slot> reached(link.slotLimit, [&](auto add) {
    for (const List<Reach> &ofUnit : edges)
      for (auto [from, to] : ofUnit)
        add(from, to);
  });
  edges.clear();

  // The first two orders are opposites, so they agree only on a type that has one user.
  std::array<List<uint32_t>, 16> firstUsers;
  workers.forEach(firstUsers.size(), [&](size_t order) {
    std::vector<std::pair<uint64_t, uint32_t>> ranks;
    ranks.reserve(roots.size());
    for (uint32_t unit = 0; unit < roots.size(); ++unit)
      ranks.emplace_back(order == 0 ? unit : order == 1 ? ~unit : mix(order, unit), unit);
    llvm::sort(ranks);
    List<uint32_t> &first = firstUsers[order];
    first.assign(link.slotLimit, LinkGraph::noUnit);
    for (uint32_t unit : llvm::make_second_range(ranks))
      for (List<Slot> pending = roots[unit]; !pending.empty();)
        if (Slot slot = pending.takeLast(); first[slot] == LinkGraph::noUnit) {
          first[slot] = unit;
          for (Slot next : reached[slot])
            pending.addIf(first[next] == LinkGraph::noUnit, next);
        }
  });

  List<uint64_t> hashes;
  hashes.assign(link.slotLimit, 0);
  for (Slot slot = 0; slot < link.slotLimit; ++slot)
    if (firstUsers[0][slot] != firstUsers[1][slot])
      for (const List<uint32_t> &first : firstUsers)
        hashes[slot] = mix(hashes[slot], first[slot]);
  joinCompanions(companions, hashes);
  return hashes;
}

/// Hashes the folder and name of the file that declares a type. A pointer takes its target's,
/// and a class that is only declared its first member's.
class DeclaringFiles {
public:
  uint64_t of(PieceRef type) try {
    for (int step = 0; type && step < mostSteps; ++step) {
      const Unit &unit = *type.unit->input;
      Die die = unit.dieAt(type->offset);
      if (Value file = die.find(DW_AT_decl_file, ValueKind::Constant); file && unit.lineTable) {
        const std::vector<uint64_t> &hashes = tableOf(unit);
        return file.number < hashes.size() ? hashes[file.number] : 0;
      }
      Value next = die.find(DW_AT_type, ValueKind::Reference);
      type = type->end > type.index + 1 ? PieceRef{type.unit, type.index + 1}
             : next                     ? type.unit->pieceAt(unit.target(next))
                                        : PieceRef();
    }
    return 0;
  } catch (const Error &) {
    return 0; // The damage is reported when the DIE is written.
  }

private:
  const std::vector<uint64_t> &tableOf(const Unit &unit) {
    auto [table, isNew] = tables.try_emplace(*unit.lineTable);
    if (isNew)
      for (LineHeader header(unit, *unit.lineTable); const SourceFile &file : header.files) {
        bool hasFolder = file.directory < header.directories.size();
        table->second.push_back(
            mix(llvm::xxh3_64bits(file.name),
                llvm::xxh3_64bits(hasFolder ? header.directories[file.directory] : "")));
      }
    return table->second;
  }

  std::map<uint64_t, std::vector<uint64_t>> tables;
};

void numberSharedUnits(const List<uint64_t> &users, LinkGraph &link) {
  IntegerMap numbers;
  DeclaringFiles files;
  link.hostUnits.assign(link.slotLimit, LinkGraph::noUnit);
  for (UnitGraph *unit : link.units)
    for (auto [index, piece] : llvm::enumerate(unit->pieces))
      if (piece.isLeader && users[piece.slot] != 0 &&
          (piece.isOutOfClass || !unit->ownerOf(piece)) && mayMove(*unit, piece)) {
        uint64_t group = mix(users[piece.slot], uint64_t(unit->family));
        uint64_t file = files.of({unit, PieceIndex(index)});
        link.hostUnits[piece.slot] = numbers.findOrAdd(mix(group, file), [&] {
          link.sharedUnits.push_back(unit);
          return link.units.size() + link.sharedUnits.size() - 1;
        });
      }
}

void moveLeaders(UnitGraph &unit, const LinkGraph &link) {
  std::vector<bool> moves(unit.pieces.size());
  for (auto [index, piece] : llvm::enumerate(unit.pieces)) {
    if (piece.isLocal())
      continue;
    const Piece *owner = piece.isOutOfClass ? nullptr : unit.ownerOf(piece);
    moves[index] = owner ? moves[piece.parent] : link.hostUnits[piece.slot] != LinkGraph::noUnit;
    if (!moves[index])
      continue;
    if (piece.isLeader && piece.isHost)
      unit.movedPieces.push_back({piece.offset, piece.slot, owner ? owner->slot : noSlot});
    piece.isHost = false;
  }
}

void keepTypesOfOwnFile(UnitGraph &unit) try {
  const Unit &input = *unit.input;
  if (unit.movedPieces.empty() || !input.lineTable || unit.family == Family::Swift)
    return;
  using llvm::sys::path::filename;
  StringRef name = filename(input.root().text(DW_AT_name));
  for (LineHeader header(input, *input.lineTable);
       auto [number, file] : llvm::enumerate(header.files))
    if (!name.empty() && filename(file.name) == name)
      unit.ownFiles.push_back(number);
  for (const MovedPiece &movedPiece : unit.movedPieces)
    if (PieceRef piece = unit.pieceAt(movedPiece.offset); piece && piece->kind != PieceKind::Method)
      piece->isPinned |= unit.isInOwnFile(input.dieAt(piece->offset));
} catch (const Error &) {
  return; // The damage is reported when the line table is written.
}

void listImports(UnitGraph &unit, const LinkGraph &link) {
  if (unit.family == Family::Rust)
    return;
  for (const Piece &piece : unit.pieces)
    if (!piece.isLocal() &&
        (piece.traits.isAlias || (piece.traits.isKeyedByName && !piece.traits.isDeclaration)) &&
        !piece.isPinned && link.hostUnits[piece.slot] != LinkGraph::noUnit)
      unit.imports.push_back(link.slotOfSharedUnit(link.hostUnits[piece.slot]));
  llvm::sort(unit.imports, std::greater());
  unit.imports.erase(llvm::unique(unit.imports), unit.imports.end());
}

/// One thing that a name stands for in some unit.
struct Meaning {
  uint64_t name;
  uint64_t thing;
  PieceIndex piece;
};

/// A hash of what a typedef stands for, which C and C++ agree on.
uint64_t hashAliasedType(UnitGraph &unit, Die die) {
  uint64_t hash = 0;
  for (int step = 0; step < mostSteps; ++step) {
    Value next = die.find(DW_AT_type, ValueKind::Reference);
    PieceRef piece = next ? unit.pieceAt(die.unit->target(next)) : PieceRef();
    if (!piece)
      break;
    die = piece.unit->input->dieAt(die.unit->target(next));
    if (isClassOrEnumTag(die.tag()))
      return mix(hash, llvm::xxh3_64bits(die.text(DW_AT_name)));
    if (die.tag() == DW_TAG_base_type)
      for (uint16_t attribute : {DW_AT_byte_size, DW_AT_encoding})
        hash = mix(hash, die.find(attribute, ValueKind::Constant).number);
    else if (die.tag() != DW_TAG_typedef)
      hash = mix(hash, die.tag());
  }
  return hash;
}

List<Meaning> listMeanings(UnitGraph &unit, bool hasImports) try {
  List<Meaning> meanings;
  bool isC = unit.family == Family::C || unit.family == Family::ObjC;
  if (!isC && unit.family != Family::Cxx)
    return meanings;
  std::vector<uint64_t> scopes(unit.pieces.size());
  for (PieceIndex index = 1; index < unit.pieces.size();) {
    const Piece &piece = unit.pieces[index];
    Die die = unit.input->dieAt(piece.offset);
    auto qualify = [&](const Die &named) {
      return mix(scopes[piece.parent], llvm::xxh3_64bits(named.text(DW_AT_name)));
    };
    if (piece.kind == PieceKind::Scope) {
      scopes[index++] = qualify(die);
      continue;
    }
    uint64_t family = uint64_t(unit.family);
    uint64_t type = piece.isLocal() ? mix(unit.number, index) : piece.canonicalHash;
    bool isDefinition = isClassOrEnumTag(die.tag()) && !die.has(IsDeclaration);
    // C and C++ never share a type, so between them only its place and size can be compared.
    auto addForAnyLanguage = [&](const Die &named, bool isTag) {
      uint64_t thing = named.tag() == DW_TAG_typedef ? hashAliasedType(unit, named) : 0;
      for (uint16_t attribute : {DW_AT_decl_line, DW_AT_byte_size, DW_AT_const_value})
        thing = mix(thing, named.find(attribute, ValueKind::Constant).number);
      meanings.add({qualify(named) + isTag, thing, index});
    };
    auto addOrdinary = [&](const Die &named) {
      meanings.add({mix(qualify(named), family), type, index});
      addForAnyLanguage(named, /*isTag=*/false);
      // A word such as `link` or `sync` may also be a library's function, which gdb would prefer.
      if (!hasImports && piece.parent == 0 && llvm::all_of(named.text(DW_AT_name), llvm::isLower))
        meanings.add({mix(qualify(named), family), 0, index});
    };
    if (isDefinition && die.has(HasName) && !piece.traits.hasSimpleName) {
      // In C, a tag is apart from the other names.
      meanings.add({mix(qualify(die), family) + isC, type, index});
      addForAnyLanguage(die, /*isTag=*/true);
    } else if (die.tag() == DW_TAG_typedef) {
      addOrdinary(die);
    } else if (isC && (die.tag() == DW_TAG_variable || die.tag() == DW_TAG_subprogram)) {
      meanings.add({mix(qualify(die), family), 0, index});
    }
    if (die.tag() == DW_TAG_enumeration_type && !die.isSet(DW_AT_enum_class))
      unit.input->forEachInSubtree(
          piece.offset, [&](const Abbreviation &child, Cursor &cursor, uint32_t, InputOffset) {
            if (child.tag == DW_TAG_enumerator)
              addOrdinary({unit.input, &child, cursor});
            child.skip(cursor);
          });
    index = piece.end;
  }
  return meanings;
} catch (const Error &) {
  return {}; // The damage is reported when the DIE is written.
}

/// The lists of all units would take more memory than their pieces, so each is made twice.
void pinAmbiguousNames(const Workers &workers, bool hasImports, LinkGraph &link) {
  constexpr uint32_t ambiguous = IntegerMap::absent - 1;
  IntegerMap places;
  List<uint64_t> things;
  std::mutex mutex;
  forEachUnitReleasing(workers, link.units, [&](UnitGraph &unit) {
    List<Meaning> meanings = listMeanings(unit, hasImports);
    std::scoped_lock lock(mutex);
    for (const Meaning &meaning : meanings) {
      uint32_t place = places.findOrAdd(meaning.name, [&] {
        things.add(meaning.thing);
        return things.size() - 1;
      });
      if (place != ambiguous && things[place] != meaning.thing)
        places.set(meaning.name, ambiguous);
    }
  });

  forEachUnitReleasing(workers, link.units, [&](UnitGraph &unit) {
    for (const Meaning &meaning : listMeanings(unit, hasImports))
      if (Piece &piece = unit.pieces[meaning.piece]; !piece.isLocal() && meaning.thing != 0)
        piece.isPinned |= places.find(meaning.name) == ambiguous;
  });
}

} // namespace

bool mayMove(UnitGraph &unit, const Piece &piece) {
  constexpr int deepest = 32;
  int depth = 0;
  for (PieceIndex outer = piece.parent; outer != 0 && depth <= deepest; ++depth)
    outer = unit.pieces[outer].parent;
  // Swift's types have specifications, which must not lead to a later unit.
  return depth <= deepest && !piece.isImmovable && unit.family != Family::Swift;
}

InputOffset forEachTarget(UnitGraph &unit, InputOffset offset,
                          llvm::function_ref<void(PieceRef)> visit, bool descends) {
  auto visitDie = [&](const Abbreviation &die, Cursor &cursor, uint32_t, InputOffset) {
    for (const AttributeSpec &spec : die.attributes)
      if (Value value = readValue(cursor, spec); spec.isReference())
        if (PieceRef target = unit.pieceAt(unit.input->target(value)); target && !target->isLocal())
          visit(target);
  };
  return unit.input->forEachInSubtree(offset, visitDie, descends);
}

bool isLeftOutOfMovedClass(const UnitGraph &unit, InputOffset member) try {
  Die die = unit.input->dieAt(member);
  return die.tag() == DW_TAG_subprogram && isTemplateInstance(die);
} catch (const Error &) {
  return false; // The damage is reported when the class is written.
}

void pinSpecifications(const Workers &workers, LinkGraph &link) {
  forEachUnitReleasing(workers, link.units, [&](UnitGraph &unit) {
    for (Piece &piece : unit.pieces) {
      // Rust's methods have specifications, and every structure would be repeated for them.
      if (unit.family == Family::Rust)
        piece.needsDefinition = piece.traits.isUnnamed;
      if (piece.isLocal())
        if (PieceRef target = unit.specificationOf(unit.input->dieAt(piece.offset)))
          target->isPinned = true;
    }
  });
}

void placeInSharedUnits(const Workers &workers, bool addsImports, LinkGraph &link) {
  llvm::TimeTraceScope trace("Place in shared units");
  numberSharedUnits(hashUsers(workers, link), link);
  forEachUnit(workers, link, [&](UnitGraph &unit) { moveLeaders(unit, link); });
  pinAmbiguousNames(workers, addsImports, link);
  copyCallableInstances(workers, link);
  forEachUnit(workers, link, keepTypesOfOwnFile);
  link.slotLimit += link.sharedUnits.size();
  if (addsImports)
    forEachUnit(workers, link, [&](UnitGraph &unit) { listImports(unit, link); });
}

} // namespace dsymkit
