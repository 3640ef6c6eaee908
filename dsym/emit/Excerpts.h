// A graft is written into another unit than the one that it comes from. If that unit's writer read
// the graft's source itself, each writer would bring pages of every source into memory. So each
// unit first copies its grafts out, as excerpts that depend on no table of its own.
//
// An excerpt is a DIE and its descendants, but for nested pieces, which have excerpts of their own:
//
//     DIE       = tag (ULEB), flags (1 byte), slot (4 bytes, if flagged), attribute.., 0
//     attribute = name (ULEB), ExcerptValue (1 byte), payload
//
// A tag of 0 ends a list of children.
#pragma once

#include "emit/FileTable.h"
#include "select/Pieces.h"
#include "support/Groups.h"
#include "support/IntegerMap.h"
#include "support/Workers.h"

namespace dsymkit {

enum ExcerptFlag : uint8_t { ExcerptHasChildren = 1, ExcerptHasSlot = 2 };

/// Each says what its payload is. A number is a ULEB.
enum class ExcerptValue : uint8_t {
  Constant,    // a form (1 byte) and a number
  Block,       // a length and as many bytes
  Expression,  // likewise
  String,      // bytes that end in 0
  File,        // a position among the donor's files
  SharedDie,   // a slot
  InternalDie, // a position among the excerpt's DIEs
  DonorsDie,   // an offset in the donor's source
};

/// All that one unit gives to others.
struct Donor {
  UnitGraph *unit = nullptr;
  Buffer bytes;
  std::vector<PortableFile> files;
  /// Where each of the unit's grafts starts in `bytes`.
  std::vector<uint64_t> starts;
};

struct Excerpt {
  const Donor *donor;
  uint64_t start;
};

/// The excerpts of a link. They must outlive its output, which points into them for strings.
class Excerpts {
public:
  /// Also adds to the units' exports, and frees their lists of grafts.
  Excerpts(const Workers &workers, LinkGraph &link);

  /// The members that join the winner of a class, in the order of their units.
  std::span<const Excerpt> membersOf(Slot slot) const { return find(slot, /*isMember=*/true); }
  /// The winner of a slot whose host is another piece.
  Excerpt replacing(Slot slot) const {
    assert(find(slot, false).size() == 1 && "a host that has not won has one graft");
    return find(slot, /*isMember=*/false).front();
  }

private:
  static uint64_t keyOf(Slot slot, bool isMember) { return uint64_t(slot) << 1 | isMember; }
  std::span<const Excerpt> find(Slot slot, bool isMember) const {
    uint32_t group = groupNumbers.find(keyOf(slot, isMember));
    return group == IntegerMap::absent ? std::span<const Excerpt>() : groups[group];
  }

  std::vector<Donor> donors;
  IntegerMap groupNumbers;
  Groups<Excerpt> groups;
};

} // namespace dsymkit
