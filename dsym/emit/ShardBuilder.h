#pragma once

#include "emit/Shard.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

class LineTableWriter;
class MovedDies;
class SharedAbbreviations;
struct MacroTables;

/// What all the shards of a link have in common.
struct EmitContext {
  const LinkGraph &link;
  Accelerator accelerator;
  const PrefixMap &prefixMap;
  KeyTable &stringSlots;
  KeyTable &lineStringSlots;
  MacroTables &macroTables;
  // Both are null while the moved DIEs are encoded.
  const MovedDies *movedDies = nullptr;
  const SharedAbbreviations *abbreviations = nullptr;
};

struct AbbreviationCode {
  /// A ULEB, or for a moved DIE what a MovedCode holds.
  uint32_t encoded = 0;
  uint8_t size = 0;
  /// It is the shard's own, and needs a relocation.
  bool isOwn = false;
};

/// A range list or a location list that has been written.
struct ListCopy {
  /// In its contribution. gcc's views lie right before their list.
  uint32_t start, viewsStart;
  /// Null if its addresses are right for every function of the unit.
  const CodeRange *onlyFunction;

  bool suits(const CodeRange *function) const { return !onlyFunction || onlyFunction == function; }
};

/// The shard that a worker is encoding, with what all its section writers need. The worker's next
/// shard reuses the memory.
class ShardBuilder {
public:
  /// How much had been written at some point.
  struct Checkpoint {
    SectionId section;
    uint32_t size, relocations, symbolUses;
  };

  void reset(Shard &output, const EmitContext &context, const LineTableWriter *lineTable = nullptr);
  /// Resolves what the shard can know by itself, and hands it the result.
  void finish();
  /// For moved DIEs: resolves the references since `start`, whose targets among those DIEs count
  /// as internal.
  void finishMovedPiece(Checkpoint start);

  Buffer &operator[](SectionId section) { return contributions[section]; }
  UnitOffset infoOffset() const { return UnitOffset(contributions[SectionId::Info].size()); }

  [[gnu::always_inline]] Checkpoint checkpoint(SectionId section) const {
    return {section, uint32_t(contributions[section].size()), uint32_t(relocations.size()),
            uint32_t(symbolUses.size())};
  }
  /// Takes back what has been written to the checkpoint's section since.
  void rollBack(Checkpoint to);
  /// Runs `write`, and takes back what it wrote to `section` if it throws.
  template <typename Write> void writeOrRollBack(SectionId section, Write write) {
    Checkpoint start = checkpoint(section);
    try {
      write();
    } catch (const Error &) {
      rollBack(start);
      throw;
    }
  }
  /// A shard gets one warning for each loss.
  void warn(WarningId id, StringRef cause, StringRef loss);

  /// Appends a field that holds `number`.
  [[gnu::always_inline]] void relocated(SectionId section, Relocation::Kind kind, uint32_t number,
                                        SectionId target = SectionId::Info,
                                        DieForm form = DieForm::InSection) {
    relocations.add({uint32_t(contributions[section].size()), section, kind, target, form});
    contributions[section].u32(number);
  }
  void offsetInto(SectionId section, SectionId target, uint32_t offset) {
    relocated(section, Relocation::Contribution, offset, target);
  }
  /// Throws if the unit has none.
  void offsetOfLineTable(SectionId section);
  /// An attribute's value, as DW_FORM_strp.
  [[gnu::always_inline]] void writeString(StringId string) {
    relocated(SectionId::Info, Relocation::ShardString, string);
  }
  /// Nothing if it stays as it is.
  std::optional<std::string> mappedPath(StringRef path) const;

  /// `declaration` is as Translator::declarationOf() spells it.
  AbbreviationCode codeFor(StringRef declaration);
  [[gnu::always_inline]] void writeCode(const AbbreviationCode &code) {
    if (code.isOwn)
      relocations.add({infoOffset().value, SectionId::Info,
                       isMoved ? Relocation::MovedCode : Relocation::Abbreviation});
    contributions[SectionId::Info].sized(code.encoded, code.size);
  }

  /// Above 4 only in DWARF 2, where zeros pad a reference.
  unsigned sectionReferenceSize() const { return version == 2 ? unit->encoding.addressSize : 4; }
  /// Appends four bytes that name the source's own copy of a DIE.
  void reference(SectionId section, DieForm form, InputOffset target);
  void foreignReference(ForeignDie die) {
    relocated(SectionId::Info, Relocation::ForeignDie, foreignDies.size());
    foreignDies.add(die);
  }
  /// An attribute's value: the section offset of whichever copy of a DIE is written.
  [[gnu::always_inline]] void referenceToAnyCopy(InputOffset target) {
    relocations.add({infoOffset().value, SectionId::Info, Relocation::AnyCopy});
    contributions[SectionId::Info].sized(target.value, sectionReferenceSize());
  }
  /// Records that the next bytes of .debug_info are this DIE.
  [[gnu::always_inline]] void place(InputOffset die) { places.all.add({die, infoOffset()}); }
  /// Throws unless the DIE has been written.
  UnitOffset placeOfEarlier(InputOffset die) const;
  /// Records that the next DIE is the leader of a slot.
  void define(Slot slot);

  void address(SectionId section, uint64_t linked) {
    contributions[section].sized(linked, unit->encoding.addressSize);
  }
  /// Where a linked address is among those that the shard adds to the unit's table.
  uint32_t indexOfAddress(uint64_t linked);
  /// Likewise, but only if the address was added lately.
  std::optional<uint32_t> findAddress(uint64_t linked) const {
    auto [known, index] = recentAddresses[linked % recentAddresses.size()];
    return known == linked && index != noIndex ? std::optional(index) : std::nullopt;
  }
  /// As indexOfAddress(), for the start of a function.
  uint32_t indexOfFunction(const CodeRange &function);
  /// Appends what one of those returned.
  void writeAddressIndex(SectionId section, uint32_t index) {
    opensUnit ? contributions[section].uleb(index) : writePaddedIndex(section, index);
  }
  /// Call it just before the address of a function or a variable goes into `section`.
  void noteSymbolUse(SectionId section, uint64_t sourceAddress) {
    symbolUses.add({section, uint32_t(contributions[section].size()), sourceAddress});
  }
  /// Begins one of DWARF 5's tables. Its length is filled in at the end.
  void beginTable(SectionId section);

  const EmitContext *context = nullptr;
  Shard *shard = nullptr;
  UnitGraph *graph = nullptr;
  const Source *source = nullptr;
  Policy policy;
  const Unit *unit = nullptr;
  const CodeMap *code = nullptr;
  /// Null unless the unit has one that can be read.
  const LineTableWriter *lineTable = nullptr;
  bool isMoved = false;
  /// That of the unit that the DIEs go to.
  uint16_t version = 0;
  /// The unit's DW_AT_low_pc, from which lists count before DWARF 5.
  uint64_t baseAddress = 0;

  UnitStrings strings, lineStrings;
  EntryCollector collector;
  /// The lists that other DIEs may share. The key is a list's offset in the input, and its kind.
  llvm::DenseMap<std::pair<uint64_t, unsigned>, ListCopy> listCopies;

private:
  /// What a reference turns into.
  struct Resolved {
    InputOffset target;
    Relocation::Kind kind;
    uint32_t number;
  };

  static constexpr uint32_t noIndex = ~0U;

  void writePaddedIndex(SectionId section, uint32_t index);
  /// False if the field needs no relocation any more.
  bool resolveReference(Relocation &relocation, uint8_t *field);
  Resolved resolveLocal(InputOffset target, DieForm form);
  void keepPlaces();

  bool opensUnit = false;
  PerSection<Buffer> contributions;
  List<Relocation> relocations;
  List<ForeignDie> foreignDies;
  DiePlaces places;
  llvm::StringMap<uint32_t> ownCodes;
  /// Most references lead where one just before did.
  std::array<Resolved, 1021> recentTargets;
  /// An address repeats within its function if at all, so a table that stays in cache finds it.
  std::array<std::pair<uint64_t, uint32_t>, 251> recentAddresses;
  uint32_t addressCount = 0;
  List<SymbolUse> symbolUses;
};

} // namespace dsymkit
