#pragma once

#include "emit/OutputUnit.h"

namespace dsymkit {

/// The unit that a worker is writing, with what all its section writers need. The worker's next
/// unit reuses the memory.
class Draft {
public:
  void reset(const OutputUnit &output);
  /// Fills the references within the unit, and copies the result out.
  void finish(OutputUnit &output, KeyTable &stringSlots, KeyTable &lineStringSlots);

  Buffer &operator[](Part part) { return parts[part]; }
  UnitOffset infoOffset() const { return UnitOffset(parts[Part::Info].size()); }

  /// Appends a hole that holds `number`.
  void hole(Part part, Fixup::Kind kind, uint32_t number, Part target = Part::Info) {
    fixups.add({uint32_t(parts[part].size()), part, kind, target});
    parts[part].u32(number);
  }
  void offsetInto(Part part, Part target, uint32_t offset) {
    hole(part, Fixup::InPart, offset, target);
  }

  enum class DieForm : uint8_t { InUnit2, InUnit4, InUnitUleb, InSection };
  /// A padded ULEB has its size before its value is known.
  static constexpr unsigned paddedUlebSize = 4;
  /// Above 4 only in DWARF 2, where zeros pad a reference.
  unsigned sectionReferenceSize() const {
    return unit->encoding.version == 2 ? unit->encoding.addressSize : 4;
  }
  /// Appends a reference to the object's own copy of a DIE.
  void reference(Part part, DieForm form, InputOffset target);
  /// An attribute's value: the section offset of the object's own copy of a DIE.
  [[gnu::always_inline]] void ownReference(InputOffset target) {
    if (unit->contains(target)) [[likely]]
      ownDieHoles.add(infoOffset().value);
    else
      fixups.add({infoOffset().value, Part::Info, Fixup::ForeignDie});
    parts[Part::Info].sized(target.value, sectionReferenceSize());
  }
  /// Likewise, of whichever copy won `slot`.
  [[gnu::always_inline]] void sharedReference(Slot slot) {
    sharedDieHoles.add(infoOffset().value);
    parts[Part::Info].sized(slot, sectionReferenceSize());
  }
  /// Records that the next bytes of .debug_info are this DIE.
  void place(InputOffset die) { placed.add(die, infoOffset()); }

  void address(Part part, uint64_t linked) {
    parts[part].sized(linked, unit->encoding.addressSize);
  }
  /// Where a linked address is in the unit's .debug_addr table.
  uint32_t indexOfAddress(uint64_t linked);
  /// Call it just before the address of a function or a variable goes into `part`.
  void noteSymbolUse(Part part, uint64_t sourceAddress) {
    symbolUses.push_back({part, uint32_t(parts[part].size()), sourceAddress});
  }
  /// Like indexOfAddress(), for the start of a function.
  uint32_t indexOfFunction(const CodeRange &code);
  /// Begins one of DWARF 5's tables. Its length is filled in when the unit is finished.
  void beginTable(Part part);

  void warn(const std::string &message) {
    if (!llvm::is_contained(warnings, message))
      warnings.push_back(message);
  }

  const LinkObject *object = nullptr;
  const Unit *unit = nullptr;
  const CodeMap *code = nullptr;
  /// The unit's DW_AT_low_pc, from which lists count before DWARF 5.
  uint64_t baseAddress = 0;
  UnitStrings strings, lineStrings;
  std::vector<PlacedWinner> winners;
  std::vector<std::string> ownDeclarations;
  Holes ownCodeHoles;

  /// What follows the header of .debug_addr and of .debug_str_offsets.
  static constexpr uint32_t firstTableEntry = 8;

private:
  struct PendingReference {
    uint32_t position;
    InputOffset target;
    Part part;
    DieForm form;
  };

  UnitOffset placeOf(InputOffset target) const;
  void fillReferences();
  void placeWinnersInRuns();

  PerPart<Buffer> parts;
  std::vector<Part> openTables;
  List<Fixup> fixups;
  Holes ownDieHoles, sharedDieHoles;
  List<PendingReference> references;
  DiePlaces placed;
  /// An address repeats within its function if at all, so a table that stays in cache finds it.
  std::array<std::pair<uint64_t, uint32_t>, 251> recentAddresses;
  static constexpr uint32_t noIndex = ~0U;
  uint32_t addressCount = 0;
  std::vector<SymbolUse> symbolUses;
  Warnings warnings;
};

} // namespace dsymkit
