#pragma once

#include "emit/MacroImports.h"
#include "emit/OutputUnit.h"

namespace dsymkit {

/// An abbreviation's code, as a ULEB.
struct AbbreviationCode {
  uint64_t encoded = 0;
  uint8_t size = 0;
  /// It is the unit's own, and may be renumbered.
  bool isProvisional = false;
};

/// A range list or a location list that has been written.
struct ListCopy {
  /// In its part.
  uint32_t start;
  /// Null if its addresses are right for every function of the unit.
  const CodeRange *onlyFunction;

  bool suits(const CodeRange *function) const { return !onlyFunction || onlyFunction == function; }
};

/// The unit that a worker is writing, with what all its section writers need. The worker's next
/// unit reuses the memory.
class UnitBuilder {
public:
  void reset(const OutputUnit &output);
  /// Fills the references within the unit, and copies the result out.
  void finish(OutputUnit &output, KeyTable &stringSlots, KeyTable &lineStringSlots);
  /// Runs `work`, and takes back all that it wrote, also if it throws.
  void rehearse(llvm::function_ref<void()> work);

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
  /// Throws if the unit has none.
  void offsetOfLineTable(Part part);
  [[gnu::always_inline]] void writeCode(const AbbreviationCode &abbreviation) {
    if (abbreviation.isProvisional)
      ownCodeHoles.add(infoOffset().value);
    parts[Part::Info].sized(abbreviation.encoded, abbreviation.size);
  }
  /// An attribute's value, as DW_FORM_strx if the unit `indexesStrings`, or else as DW_FORM_strp.
  [[gnu::always_inline]] void writeString(StringId string) {
    if (indexesStrings)
      parts[Part::Info].uleb(indexOfString(string));
    else
      hole(Part::Info, Fixup::String, string);
  }

  /// Above 4 only in DWARF 2, where zeros pad a reference.
  unsigned sectionReferenceSize() const {
    return unit->encoding.version == 2 ? unit->encoding.addressSize : 4;
  }
  /// Appends a reference to the source's own copy of a DIE.
  void reference(Part part, DieForm form, InputOffset target);
  /// Likewise, for a DIE in any unit of the source that `near` is in.
  void foreignReference(Part part, const UnitGraph &near, InputOffset target);
  /// An attribute's value: the section offset of whichever copy of a DIE is written.
  [[gnu::always_inline]] void referenceToAnyCopy(InputOffset target) {
    anyCopyHoles.add(infoOffset().value);
    parts[Part::Info].sized(target.value, sectionReferenceSize());
  }
  /// Throws unless the DIE has been written.
  UnitOffset placeOfEarlier(InputOffset die) const;
  /// Records that the next bytes of .debug_info are this DIE.
  void place(InputOffset die) { placed.add(die, infoOffset()); }
  /// Forgets the places so far. The next DIEs lie in this range of the input.
  void resetPlaces(InputOffset from, InputOffset until) {
    placed.reset(std::max(from, unit->begin), std::min(until, unit->end));
  }
  /// In a stretch: an attribute's value, as DW_FORM_data2.
  void fileOfGraft(const PortableFile &file) {
    looseEnds.files.add({infoOffset().value, &file});
    parts[Part::Info].u16(0);
  }

  void address(Part part, uint64_t linked) {
    parts[part].sized(linked, unit->encoding.addressSize);
  }
  /// Where a linked address is in the unit's .debug_addr table.
  uint32_t indexOfAddress(uint64_t linked);
  /// Likewise, for the start of a function.
  uint32_t indexOfFunction(const CodeRange &function);
  /// Appends what one of those two returned.
  void writeAddressIndex(Part part, uint32_t index) {
    stretch.continuesUnit() ? writeLooseIndex(part, index) : parts[part].uleb(index);
  }
  /// Call it just before the address of a function or a variable goes into `part`.
  void noteSymbolUse(Part part, uint64_t sourceAddress) {
    symbolUses.add({part, uint32_t(parts[part].size()), sourceAddress});
  }
  /// Begins one of DWARF 5's tables. Its length is filled in when the unit is finished.
  void beginTable(Part part);

  UnitGraph *graph = nullptr;
  const Source *source = nullptr;
  const Unit *unit = nullptr;
  const CodeMap *code = nullptr;
  const MacroImports *macroImports = nullptr;
  /// The unit's DW_AT_low_pc, from which lists count before DWARF 5.
  uint64_t baseAddress = 0;
  // These three are as in an OutputUnit.
  Stretch stretch;
  bool indexesStrings = false;
  std::optional<uint32_t> lineTableOwner;
  /// Nothing unless the unit writes a line table.
  std::optional<FileTable> files;
  UnitStrings strings, lineStrings;
  std::vector<PlacedWinner> winners;
  std::vector<std::string> ownDeclarations;
  /// As in an OutputUnit.
  Holes ownDieHoles, sharedDieHoles;
  /// They hold an offset in the line program, which the table's header is yet to move.
  Holes sequenceHoles;

  /// Many DIEs may share a long list. The key is its offset in the input, and its kind.
  llvm::DenseMap<std::pair<uint64_t, unsigned>, ListCopy> longLists;
  bool isRehearsing = false;

  /// What follows the header of .debug_addr and of .debug_str_offsets.
  static constexpr uint32_t firstTableEntry = 8;

private:
  static constexpr uint32_t noIndex = ~0U;

  /// Strings that only the index has get no place in .debug_str_offsets.
  [[gnu::always_inline]] uint32_t indexOfString(StringId string) {
    while (stringIndexes.size() <= string)
      stringIndexes.add(noIndex);
    if (stringIndexes[string] == noIndex) {
      stringIndexes[string] = indexedStrings.size();
      indexedStrings.add(string);
    }
    return stringIndexes[string];
  }
  void writeLooseIndex(Part part, uint32_t index);
  uint32_t addForeignDie(const UnitGraph &near, InputOffset target);
  /// Turns each reference to any copy into one to its target's slot, if the target has one. This
  /// is the step at which units come to share a type.
  void chooseCopies();
  std::vector<PlacedDie> placeExports() const;

  PerPart<Buffer> parts;
  List<Part> openTables;
  List<Fixup> fixups;
  Holes anyCopyHoles, ownCodeHoles;
  List<PendingReference> references;
  List<ForeignDie> foreignDies;
  DiePlaces placed;
  LooseEnds looseEnds;
  List<uint32_t> stringIndexes;
  List<StringId> indexedStrings;
  /// An address repeats within its function if at all, so a table that stays in cache finds it.
  std::array<std::pair<uint64_t, uint32_t>, 251> recentAddresses;
  uint32_t addressCount = 0;
  List<SymbolUse> symbolUses;
};

} // namespace dsymkit
