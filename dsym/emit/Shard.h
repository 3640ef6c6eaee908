// A shard is what one task encodes: a unit, a share of a huge one, a line table, or the DIEs that
// leave a unit. It has a contribution to each section, and is encoded before anything knows where
// those will lie. A field that depends on other shards gets a relocation.

#pragma once

#include "index/EntryCollector.h"
#include "live/Pieces.h"

namespace dsymkit {

enum class SectionId : uint8_t {
  Line,
  Aranges,
  Addr,
  Ranges,
  Rnglists,
  Loc,
  Loclists,
  Info,
  Frame,
  Abbrev,
  Macinfo,
  Macro,
};
constexpr size_t sectionCount = size_t(SectionId::Macro) + 1;

inline constexpr std::array<const char *, sectionCount> sectionNames = {
    ".debug_line",     ".debug_aranges", ".debug_addr",     ".debug_ranges",
    ".debug_rnglists", ".debug_loc",     ".debug_loclists", ".debug_info",
    ".debug_frame",    ".debug_abbrev",  ".debug_macinfo",  ".debug_macro"};

template <typename T> struct PerSection : std::array<T, sectionCount> {
  T &operator[](SectionId section) { return this->data()[size_t(section)]; }
  const T &operator[](SectionId section) const { return this->data()[size_t(section)]; }
};

/// How a field names a DIE. Each takes four bytes, the ULEB by padding.
enum class DieForm : uint8_t { InSection, InUnit4, InUnitUleb };
constexpr unsigned paddedUlebSize = 4;

/// A field of four bytes, unless noted. Until it is filled, it holds the number that its kind says.
struct Relocation {
  enum Kind : uint8_t {
    // DwarfLayout::relocate() has a table for each of the first four.
    Contribution, // an offset in the shard's contribution to `target`
    Type,         // a slot
    String,       // a slot
    LineString,   // likewise, for .debug_line_str
    LineTable,    // an offset in the unit's line table
    MacroTable,   // a position among the link's macro tables
    ForeignDie,   // a position among the shard's `foreignDies`
    AddressIndex, // as a padded ULEB, a position among the addresses that the shard adds
    Abbreviation, // as a ULEB, one of the shard's own codes

    // The end of a shard's task turns these into the kinds above.
    ShardString,     // a StringId
    ShardLineString, // likewise
    InputDie,        // the offset of a DIE in the input
    AnyCopy,         // likewise, but any copy of a shared DIE will do

    // Only moved DIEs have these. See MovedDies.h.
    MovedCode,  // a position among the shard's declarations
    MovedFile,  // a position among the shard's files, and later a number in the host's line table
    MovedDie,   // the position of another DIE's MovedCode
    Definition, // the slot that the next DIE leads
    Members,    // the slot of a class whose members go here, and four more bytes: its index entry
  };

  uint32_t position;
  SectionId section;
  Kind kind;
  SectionId target = SectionId::Info;
  DieForm form = DieForm::InSection;
};

/// A DIE that is local to another shard.
struct ForeignDie {
  /// That of its UnitGraph.
  uint32_t unitNumber;
  InputOffset offset;
};

/// Where DIEs of the input went in a shard's .debug_info.
class DiePlaces {
public:
  struct Place {
    InputOffset input;
    UnitOffset output;
  };

  /// Call it before find(), once `all` is sorted.
  void finish() { bins = Bins(all, inputOf); }
  std::optional<UnitOffset> find(InputOffset die) const {
    size_t count = bins.countThrough(all, inputOf, die.value);
    return count && all[count - 1].input == die ? std::optional(all[count - 1].output)
                                                : std::nullopt;
  }

  List<Place> all;

private:
  static constexpr auto inputOf = [](const Place &place) { return place.input.value; };
  Bins bins;
};

struct PlacedLeader {
  Slot slot;
  UnitOffset offset;
};

/// A field that holds the address of a function or a variable, for the bundle's Relocations file.
struct SymbolUse {
  /// Info or Addr, and the field's place in the shard's contribution to that.
  SectionId section;
  uint32_t position;
  uint64_t sourceAddress;
};

/// A file, in terms that mean the same in any unit.
struct PortableFile {
  std::string path;
  /// Zeros if it is not known.
  std::array<uint8_t, 16> md5{};
};

struct Shard {
  enum Kind : uint8_t { Unit, SharedUnit, LineTable, MovedDies };
  static constexpr uint32_t none = ~0U;

  Shard(Kind kind, UnitGraph &graph, uint32_t outputUnit)
      : kind(kind), graph(&graph), outputUnit(outputUnit) {}

  const dsymkit::Unit &input() const { return *graph->input; }
  bool isInUnit() const { return kind == Unit || kind == SharedUnit; }
  bool opensUnit() const { return isInUnit() && firstPiece == 1; }
  bool closesUnit() const { return endPiece == noPiece; }
  bool isWholeUnit() const { return opensUnit() && closesUnit(); }

  // What to encode.
  Kind kind;
  /// One shard of each source has its .debug_frame, which belongs to no unit.
  bool hasFrames = false;
  UnitGraph *graph;
  /// As LinkGraph numbers them.
  uint32_t outputUnit;
  /// The position of the shard that has its line table.
  uint32_t lineTable = none;
  /// Its pieces, and the input that they lie in.
  PieceIndex firstPiece = 1, endPiece = noPiece;
  InputOffset from{}, until{UINT32_MAX};
  /// For a share of a unit, that unit's DW_AT_low_pc.
  uint64_t baseAddress = 0;
  /// Where the macro tables that it has begin and end among those of the link.
  std::pair<uint32_t, uint32_t> macroTables;

  // The result.
  PerSection<Buffer> contributions;
  List<Relocation> relocations;
  List<ForeignDie> foreignDies;
  /// Of the DIEs that other shards may refer to.
  DiePlaces places;
  std::vector<PlacedLeader> leaders;
  StringList strings, lineStrings;
  /// Until the layout, the offset of each name is the slot of its string.
  CollectedEntries index;
  /// The abbreviations that have no common code, as .debug_abbrev spells them.
  std::vector<std::string> declarations;
  std::vector<PortableFile> files;
  List<SymbolUse> symbolUses;
  Warnings warnings;

  // Known once the shards before it are encoded.
  uint32_t offsetInUnit = 0;
  uint32_t firstAddressIndex = 0;
  /// The final code for each of its own, unless they are the same.
  std::vector<uint32_t> finalCodes;
  uint32_t firstOwnCode = 0;
};

/// What follows the header of a table in .debug_addr.
constexpr uint32_t firstAddressEntry = 8;

/// gcc never names an address by its index, and so the tools that read its programs often cannot.
/// A linked unit therefore gets the table only if it came with one.
inline bool mayIndexAddresses(const UnitGraph &unit) {
  return unit.input->encoding.version >= 5 &&
         (!unit.policy.suitsGnuReaders || unit.input->addrBase != 0);
}

inline unsigned paddedIndexSize(const Unit &unit) { return unit.size() < 8 << 20 ? 3 : 4; }

/// Fills a field that names a DIE.
inline void storeDieOffset(uint8_t *field, DieForm form, uint32_t offset) {
  if (form != DieForm::InUnitUleb)
    store(field, offset);
  else if (llvm::isUInt<7 * paddedUlebSize>(offset))
    llvm::encodeULEB128(offset, field, paddedUlebSize);
  else
    fail("a type that an expression names is more than 256 MiB into its unit");
}

} // namespace dsymkit
