// Why the rows add up: a section's account lets each byte be claimed once, and what nobody has
// claimed in the end becomes a row of its own. So whatever is shared goes to its first user.
#pragma once

#include "support/Cursor.h"

#include <vector>

namespace dsymkit::sizes {

/// Each claim returns the bytes of the file that it is the first to cover. In a compressed section
/// that is its share of the stored size.
class Account {
public:
  explicit Account(const char *dwarfName) : section{dwarfName} {}

  /// The part of the range that lies outside the section counts for nothing.
  uint64_t claim(uint64_t begin, uint64_t end);
  uint64_t claimEntry(uint64_t tableStart, uint64_t index, unsigned size) {
    return claim(tableStart + index * size, tableStart + (index + 1) * size);
  }
  /// Claims through the next zero byte. Linkers let one string be the tail of another.
  uint64_t claimString(uint64_t offset);
  bool isClaimed(uint64_t offset) const {
    return offset / wordBits < claimed.size() &&
           claimed[offset / wordBits] >> offset % wordBits & 1;
  }
  uint64_t unclaimedSize() const { return storedSize - storedClaimed; }

  /// Decompressed.
  Section section;
  /// As the file spells it.
  std::string name;
  uint64_t storedSize = 0;
  bool isDamaged = false;

private:
  static constexpr uint64_t wordBits = 64;

  /// A bit for each byte.
  std::vector<uint64_t> claimed;
  uint64_t plainClaimed = 0, storedClaimed = 0;
};

/// The sections of one ELF file or Mach-O slice whose contents are charged to DIEs and units.
struct Accounts {
  /// DWARF 4's .debug_types is appended to `info`.
  Account info{".debug_info"}, types{".debug_types"}, abbrev{".debug_abbrev"};
  Account str{".debug_str"}, strOffsets{".debug_str_offsets"}, lineStr{".debug_line_str"};
  Account line{".debug_line"}, addr{".debug_addr"}, aranges{".debug_aranges"};
  Account ranges{".debug_ranges"}, rnglists{".debug_rnglists"};
  Account loc{".debug_loc"}, loclists{".debug_loclists"};
  Account macinfo{".debug_macinfo"}, macro{".debug_macro"}, names{".debug_names"};
  Account pubnames{".debug_pubnames"}, pubtypes{".debug_pubtypes"};
  Account gnuPubnames{".debug_gnu_pubnames"}, gnuPubtypes{".debug_gnu_pubtypes"};
  Account appleNames{".apple_names"}, appleTypes{".apple_types"};
  Account appleNamespaces{".apple_namespaces"}, appleObjC{".apple_objc"};

  /// A linker gives discarded code an address below this one, or one of the last two.
  uint64_t lowestCodeAddress = 0;

  std::vector<Account *> all() {
    return {&info,        &types,       &abbrev,     &str,        &strOffsets,      &lineStr,
            &line,        &addr,        &aranges,    &ranges,     &rnglists,        &loc,
            &loclists,    &macinfo,     &macro,      &names,      &pubnames,        &pubtypes,
            &gnuPubnames, &gnuPubtypes, &appleNames, &appleTypes, &appleNamespaces, &appleObjC};
  }
};

} // namespace dsymkit::sizes
