// A moved piece is written into another unit than the one that it comes from. If that unit's task
// read the moved piece's source, each task would bring pages of every source into memory. So each
// unit first encodes its moved pieces as fragments, and the host later copies and patches those:
//
//     in a fragment                          in the host
//     Definition  slot 7                     (the place of slot 7 is recorded)
//     MovedCode   declaration 3              the host's code for that declaration
//     String      slot 90                    the same field, with the same relocation
//     MovedFile   file 2                     the file's number in the host's line table
//     Members     slot 7                     the fragments that join the class of slot 7
//
// A fragment has one host, which may therefore write to its fields.

#pragma once

#include "emit/DieWriter.h"
#include "support/Groups.h"
#include "types/Units.h"

namespace dsymkit {

class FileTable;

/// A moved piece, or all those that go from one unit to the top of one shared unit, with their
/// scopes.
struct Fragment {
  /// Replaces each of its files by its number in the host's line table.
  void numberFiles(FileTable &files) const;

  Shard *shard;
  uint32_t host;
  /// Each is a range: of its unit's moved pieces, and of its shard's bytes, relocations and
  /// entries.
  std::pair<uint32_t, uint32_t> movedPieces, bytes = {}, relocations = {}, entries = {};
  StringRef fileOfTypes = {};
};
using Fragments = std::span<const Fragment *const>;

class MovedDies {
public:
  /// Encodes each of `shards` that is for moved DIEs. That adds to its unit's exports.
  MovedDies(const Workers &workers, std::span<Shard> shards, const EmitContext &context);
  /// Once the hosts have their copies, leaves those shards only their strings.
  void clear();

  // Each gives the fragments in the order of their units.
  /// The members that join the leader of a class.
  Fragments membersOf(Slot slot) const { return find(Member, slot); }
  /// The leader of a slot whose host is another piece.
  Fragments replacing(Slot slot) const {
    assert(find(Replacement, slot).size() == 1 && "a host that is no leader has one moved piece");
    return find(Replacement, slot);
  }
  Fragments atTopOf(uint32_t sharedUnit) const { return find(AtTop, sharedUnit); }
  /// All of those kinds together.
  Fragments inUnit(uint32_t outputUnit) const { return find(InUnit, outputUnit); }

  /// The file that declares all of a shared unit's types, or else sharedUnitName.
  StringRef nameOf(uint32_t sharedUnit) const;
  /// The slot of a shared unit's own copy of a type. If it has none, that of the type.
  Slot copyIn(uint32_t sharedUnit, Slot type) const {
    Slot copy = copies.find(uint64_t(sharedUnit) << 32 | type);
    return copy == IntegerMap::absent ? type : copy;
  }

private:
  enum Role : uint8_t { Member, Replacement, AtTop, InUnit };
  static uint64_t keyOf(Role role, uint32_t number) { return uint64_t(number) << 2 | role; }
  Fragments find(Role role, uint32_t number) const {
    uint32_t group = groupNumbers.find(keyOf(role, number));
    return group == IntegerMap::absent ? Fragments() : groups[group];
  }
  void groupFragments(const LinkGraph &link);

  /// By shard.
  std::vector<std::vector<Fragment>> fragments;
  IntegerMap groupNumbers, copies;
  Groups<const Fragment *> groups;
};

/// Appends the fragments to the builder's unit, and to each class among them its members.
void copyFragments(ShardBuilder &builder, Fragments fragments, IndexScope scope);

} // namespace dsymkit
