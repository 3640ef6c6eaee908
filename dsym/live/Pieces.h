// Live DIEs are cut into pieces: the grain at which one unit's copy can stand in for another's. A
// function is a piece, and so is a pointer type. A class is a piece together with its layout, but
// its nested types, static members and referenced methods are pieces of their own, because each
// unit has only those that it used.
//
// Pieces are all that is held in memory of a unit between analysis and output. Later passes read
// the DIEs that they need from the input again. docs/architecture.md follows one type through them.
#pragma once

#include "live/CodeMap.h"
#include "live/Policy.h"
#include "support/KeyTable.h"
#include "support/List.h"

#include <cassert>
#include <deque>

namespace dsymkit {

using PieceIndex = uint32_t;
constexpr PieceIndex noPiece = ~0U;

enum class PieceKind : uint8_t {
  Scope,   // a unit, a namespace or a module: one DIE, whose children are all pieces
  Class,   // a class that may be shared, with those of its children that are not pieces
  Method,  // the declaration of a member function of such a class
  Subtree, // any other DIE, with all its descendants
};

/// What is written where the piece stands in its own unit.
enum class Disposition : uint8_t {
  Dropped,
  Declared, // a class that is defined elsewhere, as the scope of a member that has to stay here
  Written,
};

/// What keying finds out about a piece that may be shared.
struct KeyTraits {
  /// Its key says only what it is called, so pieces with one key may still differ.
  bool isKeyedByName : 1 = false;
  bool isDeclaration : 1 = false;
  bool isSizedDeclaration : 1 = false;
  bool isStaticMember : 1 = false;
  /// A typedef, or an instance of an alias template.
  bool isAlias : 1 = false;
  bool isUnnamed : 1 = false;
  /// The name lacks its template arguments, as under -gsimple-template-names.
  bool hasSimpleName : 1 = false;
  bool isInModule : 1 = false;
  /// It is a declaration that its key may not match to a module's definition, or is built on one.
  bool isIncomplete : 1 = false;
};

struct Piece {
  InputOffset offset;
  PieceIndex parent = noPiece;
  /// Just past its last descendant.
  PieceIndex end = 0;
  /// Where the next child of its parent starts, piece or not. 0 if it is the last.
  InputOffset nextSibling;
  /// At first it stands for the piece's key. Once variants are separated, pieces with one slot are
  /// interchangeable. Without a slot, a piece is local to its unit.
  Slot slot = noSlot;
  uint32_t firstReference = 0;
  /// Equal for types that are the same once typedefs are looked through. It tells methods apart.
  uint64_t canonicalHash = 0;
  PieceKind kind = PieceKind::Subtree;
  Disposition disposition = Disposition::Dropped;
  KeyTraits traits;

  /// It is a root, or something refers to it.
  bool isReferenced : 1 = false;
  /// Its own unit needs this very copy, as when an expression names a base type by its offset. It
  /// is then written even if it is no leader, and all other references still go to the leader.
  bool isPinned : 1 = false;
  /// A debugger could not find this definition from a declaration of its name: it has no name, or
  /// several variants. So where it is the scope of something, it is repeated and not declared.
  bool needsDefinition : 1 = false;
  /// It is written where a copy of it stands, and not among the members of its merged class. The
  /// second variant of a nested type is, or lldb would find the name ambiguous.
  bool isOutOfClass : 1 = false;
  /// It holds a value that means something only in its own unit, such as an address, and so can
  /// never be a moved piece.
  bool isImmovable : 1 = false;
  bool isLeader : 1 = false;
  /// The leader of its slot is written here, whether that is this piece or a moved piece.
  bool isHost : 1 = false;
  bool hasOutputChildren : 1 = false;
  /// Its kind is Method, because it is merged as one.
  bool isImportedField : 1 = false;

  bool isLocal() const { return slot == noSlot; }
};

/// For a scope or a class that is written only because something in it is.
inline Disposition dispositionAsScope(const Piece &piece) {
  return piece.isLocal() || piece.needsDefinition ? Disposition::Written : Disposition::Declared;
}

/// What a piece that is keyed by its name says about that name. Two that disagree are a mismatch.
struct Claim {
  static constexpr uint32_t nothing = 0;

  /// A hash of the layout, with types given by their keys. A declaration claims nothing here.
  uint64_t contents = nothing;
  /// A hash of the methods that users can call by name. Copies may differ in it and still be one,
  /// but those that agree in it must also agree in the hash of those methods' signatures.
  uint64_t methods = nothing;
  uint64_t signatures = nothing;
  /// These two are what a declaration may claim as well. The type is the one that underlies an
  /// enumeration, or that of a static member.
  uint64_t type = nothing;
  uint32_t size = nothing;
  PieceIndex piece = noPiece;
  /// How many of the piece's references, from the first, are part of its name, as template
  /// arguments are under -gsimple-template-names.
  uint32_t referencesInName = 0;
};

/// A leader that is written in another place than where it stands: inside the leader of its class,
/// or where an earlier unit needs it.
struct MovedPiece {
  InputOffset offset;
  Slot slot;
  /// The class that it joins. If there is none, it replaces its slot's host or has a shared unit.
  Slot owner;
};

struct LeadingMethod {
  InputOffset offset;
  Slot slot;
  PieceIndex owner;
};

/// A typedef or an unnamed type that Aliases.cpp may match with another.
struct NamedAlias {
  /// A hash of its scope and its name.
  uint64_t name;
  PieceIndex piece;
  /// Otherwise it needs one to stand in for it.
  bool isDefinition;
};

struct UnitGraph;

struct PieceRef {
  UnitGraph *unit = nullptr;
  PieceIndex index = noPiece;

  explicit operator bool() const { return unit; }
  Piece &operator*() const;
  Piece *operator->() const { return &**this; }
};

/// A piece that was dropped because an earlier unit has its equal. See Duplicates.h.
struct Duplicate {
  InputOffset offset;
  PieceIndex firstCopy;
  UnitGraph *unitOfFirstCopy;
};

/// One input unit, and what is worth keeping of it.
struct UnitGraph {
  Source *source = nullptr;
  Unit *input = nullptr;
  /// All the units of its source.
  std::span<UnitGraph> siblings;
  /// Its position in the link.
  uint32_t number = 0;
  Family family = Family::Unshared;
  Policy policy;
  CodeMap code;

  /// In DIE order. The first is the unit's own DIE.
  List<Piece> pieces;
  /// The shared pieces that each shared piece refers to, in the order in which its key took them.
  List<InputOffset> references;
  /// In the order of their pieces.
  List<Claim> claims;
  List<NamedAlias> aliases;
  /// Those that its pieces refer to, sorted by offset.
  List<Duplicate> duplicates;
  /// Duplicates in other units may lead to its pieces.
  bool hasFirstCopies = false;

  std::vector<MovedPiece> movedPieces;
  /// In a linked file, the DIEs of other units that it refers to.
  std::vector<InputOffset> foreignTargets;
  /// The slots of the shared units that it imports.
  std::vector<Slot> imports;
  /// In a link with shared units, the numbers of the file that it is named after. Sorted.
  std::vector<uint64_t> ownFiles;
  // The next three are sorted by offset, once they are complete.
  /// Methods that lead their slots, and are written with their class.
  std::vector<LeadingMethod> leadingMethods;
  /// DIEs that other units refer to.
  std::vector<InputOffset> exports;
  /// Targets of references at which no DIE starts.
  std::vector<InputOffset> danglingTargets;
  Warnings warnings;

  /// Copies the pieces of `from` in [begin, end), with their references, claims and aliases. A
  /// scope's end, and a parent that is not among them, are left for the caller to set.
  void appendPieces(const UnitGraph &from, PieceIndex begin, PieceIndex end);
  /// Call it once the pieces are complete.
  void finishPieces();
  /// The piece that starts at `offset`, in this unit or a sibling, if one does. For a duplicate, it
  /// is the first copy.
  PieceRef pieceAt(InputOffset offset) {
    UnitGraph *holder = input->contains(offset) ? this : siblingAt(offset);
    size_t count = holder ? holder->bins.countThrough(holder->pieces, offsetOf, offset.value) : 0;
    if (count == 0 || holder->pieces[count - 1].offset != offset)
      return duplicates.empty() ? PieceRef() : firstCopyOf(offset);
    return {holder, PieceIndex(count - 1)};
  }
  /// The piece that a DIE has as its DW_AT_specification, if that is in this unit.
  PieceRef specificationOf(const Die &die);
  bool isInOwnFile(const Die &die) const {
    Value file = die.find(DW_AT_decl_file, ValueKind::Constant);
    return file && llvm::binary_search(ownFiles, file.number);
  }
  /// Null if `offset` is in no unit.
  UnitGraph *siblingAt(InputOffset offset) const;

  std::span<const InputOffset> referencesOf(PieceIndex piece) const {
    size_t end = piece + 1 < pieces.size() ? pieces[piece + 1].firstReference : references.size();
    return {references.begin() + pieces[piece].firstReference, references.begin() + end};
  }
  /// Null unless the piece is a member of a class that may be shared.
  Piece *ownerOf(const Piece &piece) {
    bool isMember = piece.parent != noPiece && pieces[piece.parent].kind == PieceKind::Class;
    return isMember ? &pieces[piece.parent] : nullptr;
  }

  /// Calls `visit(offset, piece)` for each child DIE of a class that is a method or no piece. If it
  /// is no piece, `piece` is noPiece. `visit` returns where the child ends.
  template <typename Visit> void forEachOwnChild(PieceIndex owner, Visit visit) const {
    Die die = input->dieAt(pieces[owner].offset);
    die.abbreviation->skip(die.values);
    PieceIndex next = owner + 1;
    for (InputOffset child(die.values.offset());
         die.abbreviation->hasChildren && startsDie(child);) {
      if (next == pieces[owner].end || pieces[next].offset != child) {
        child = visit(child, noPiece);
        continue;
      }
      if (pieces[next].kind == PieceKind::Method)
        visit(child, next);
      child = pieces[next].nextSibling;
      next = pieces[next].end;
    }
  }
  /// False at the end of a list of siblings, and for 0.
  bool startsDie(InputOffset offset) const {
    Cursor cursor = input->cursorAt(offset);
    return offset.value != 0 && input->readCode(cursor);
  }

  /// Throws if a live DIE's reference to `target` leads to no DIE.
  void checkTarget(InputOffset target) const {
    if (!danglingTargets.empty() && llvm::binary_search(danglingTargets, target))
      input->rejectDie(target, "a reference leads here, but no DIE starts here");
  }
  /// A unit gets one warning for each loss, however much of it is damaged.
  void warn(WarningId id, StringRef cause, StringRef loss);
  /// Frees the pieces, which only duplicates may look up afterwards.
  void forgetPieces();

private:
  static constexpr auto offsetOf = [](const Piece &piece) { return piece.offset.value; };
  PieceRef firstCopyOf(InputOffset duplicate) const;

  Bins bins;
};

inline Piece &PieceRef::operator*() const { return unit->pieces[index]; }

constexpr StringRef damagedAttributeLoss = "each damaged attribute is left out";

/// Every unit of a link.
struct LinkGraph {
  /// Those of each source, in output order.
  std::deque<std::vector<UnitGraph>> sources;
  std::vector<UnitGraph *> units;
  /// Above every slot.
  size_t slotLimit = 0;

  /// For each shared unit, the input unit whose language and version it has. See SharedUnits.h.
  std::vector<UnitGraph *> sharedUnits;
  /// By slot, the output unit that holds its host. Shared units are numbered after `units`. A
  /// member that is a moved piece has none, as it goes where its class does.
  List<uint32_t> hostUnits;
  static constexpr uint32_t noUnit = ~0U;

  /// Each shared unit's own DIE has one of the last slots.
  Slot slotOfSharedUnit(uint32_t outputUnit) const {
    return slotLimit - 1 - (outputUnit - units.size());
  }

  UnitGraph &modelOf(uint32_t outputUnit) const {
    return outputUnit < units.size() ? *units[outputUnit] : *sharedUnits[outputUnit - units.size()];
  }
};

} // namespace dsymkit
