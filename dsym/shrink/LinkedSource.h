// DWARF that a linker has written, as a source for the engine. Nothing in it moves.
//
// An ELF linker keeps the DIEs of what it discards, and marks their addresses: GNU ld, lld and mold
// with 0, or 1 where that would end a list, lld on request with -1 or -2, and gold with the offset
// in the discarded section. Code at any other address is live, even if no section holds it.
#pragma once

#include "fs/MappedFile.h"
#include "reindex/Reindex.h"
#include "source/Options.h"
#include "source/Source.h"

namespace dsymkit {

struct LinkedDwarf {
  DwarfSections sections;
  Section types{".debug_types"};
  Section addressRanges{".debug_aranges"};
  Liveness live;
  bool isFromGold = false;
  /// gdb reads ELF files, and needs their shared types in units of their own.
  bool isElf = false;
  bool isLibrary = false;
};

class LinkedSource final : public Source {
public:
  /// Throws for DWARF that is damaged, or of which a part is in another file.
  /// `file` holds it, if release() is to have any effect.
  LinkedSource(const LinkedDwarf &dwarf, const MappedFile *file);

  void load() override {}
  uint64_t expectedWork() const override { return info->sections().info.size(); }
  void release() const override;
  StringRef name() const override { return "the debug info"; }
  std::optional<uint64_t> linkedAddress(uint64_t address) const override;
  /// A discarded thread-local gets offset 0, which is also that of the first real one.
  std::optional<uint64_t> linkedThreadLocal(uint64_t address) const override { return address; }
  std::optional<CodeRange> liveCode(AddressRange range, bool isLabel) const override;
  UnitExtent extentOf(const Unit &unit) const override;
  std::vector<AddressRange> dataOf(const Unit &unit) const override;

  bool hasDiscardedCodeOverLiveCode() const;

private:
  /// `listed` is what .debug_aranges has for the unit.
  UnitExtent findExtent(const Unit &unit, llvm::ArrayRef<AddressRange> listed) const;
  /// `anchor` is the address that the linker filled in: the range's start, or its base.
  void addRange(AddressRange range, uint64_t anchor, UnitExtent &extent) const;

  /// Whether an address of code is no mark. gold's are known only from their unit's ranges.
  bool isKept(uint64_t address) const {
    return live.hasCodeAt(address) || (address > 1 && address < highestMark - 1);
  }

  const MappedFile *file;
  const Liveness &live;
  uint64_t highestMark = 0;
  /// Any lower address of data is a linker's mark.
  uint64_t lowestAddress = 0;
  /// .debug_info and .debug_types, if there are both.
  Buffer joinedUnits;
  AddressRangeSets listedRanges;
  /// By the numbers of the units.
  std::vector<UnitExtent> extents;
};

} // namespace dsymkit
