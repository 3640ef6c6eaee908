// Each unit is written alone, in one pass, before anything knows where it will lie. What depends
// on other units is a 32-bit hole, which a Fixup fills as the unit goes to the file.
#pragma once

#include "emit/DiePlaces.h"
#include "emit/FileTable.h"
#include "index/EntryCollector.h"
#include "select/Pieces.h"

namespace dsymkit {

/// The sections to which each unit adds a part of its own.
enum class Part : uint8_t {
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
  StrOffsets,
  Macinfo,
  Macro,
};
constexpr size_t partCount = size_t(Part::Macro) + 1;

inline constexpr std::array<const char *, partCount> partNames = {
    ".debug_line",        ".debug_aranges",  ".debug_addr", ".debug_ranges", ".debug_rnglists",
    ".debug_loc",         ".debug_loclists", ".debug_info", ".debug_frame",  ".debug_abbrev",
    ".debug_str_offsets", ".debug_macinfo",  ".debug_macro"};

template <typename T> struct PerPart : std::array<T, partCount> {
  T &operator[](Part part) { return this->data()[size_t(part)]; }
  const T &operator[](Part part) const { return this->data()[size_t(part)]; }
};

/// The hole holds a number, and its kind says what to turn that number into.
struct Fixup {
  enum Kind : uint8_t {
    InPart,     // an offset in the unit's part of `target`
    String,     // a StringId
    LineString, // likewise, for .debug_line_str
    LineTable,  // the position of the output unit whose line table is meant
    MacroTable, // a position among the link's imported macro tables
    Foreign,    // a position among the unit's `foreignDies`
  };

  uint32_t position;
  Part part;
  Kind kind;
  Part target = Part::Info;
};

/// The commonest holes of .debug_info, listed by position alone.
using Holes = List<uint32_t>;

/// A DIE that is local to another unit.
struct ForeignDie {
  /// That of its UnitGraph.
  uint32_t unitNumber;
  InputOffset offset;
};

struct PlacedDie {
  InputOffset input;
  UnitOffset output;
};

struct PlacedWinner {
  Slot slot;
  UnitOffset offset;
};

/// A field that holds the address of a function or a variable, for the bundle's Relocations file.
struct SymbolUse {
  /// Part::Info or Part::Addr, and the field's place in the unit's share of that.
  Part part;
  uint32_t offset;
  uint64_t sourceAddress;
};

enum class DieForm : uint8_t { InUnit4, InUnitUleb, InSection };
/// A padded ULEB has its size before its value is known.
constexpr unsigned paddedUlebSize = 4;
inline unsigned paddedIndexSize(const Unit &unit) { return unit.size() < 16 << 20 ? 3 : 4; }

/// A reference that waits until its target is written.
struct PendingReference {
  uint32_t position;
  InputOffset target;
  Part part;
  DieForm form;

  void fill(PerPart<Buffer> &parts, uint32_t offset, const Unit &unit) const {
    uint8_t *at = parts[part].at(position);
    if (form != DieForm::InUnitUleb)
      store(at, offset);
    else if (llvm::isUInt<7 * paddedUlebSize>(offset))
      llvm::encodeULEB128(offset, at, paddedUlebSize);
    else
      unit.rejectDie(target, "a type that an expression names is more than 256 MiB into its unit");
  }
};

/// Some neighbouring pieces of a unit, and the input that they lie in. See Stretches.h.
struct Stretch {
  PieceIndex begin = 0, end = noPiece;
  InputOffset from{}, until{UINT32_MAX};

  bool isWholeUnit() const { return begin == 0 && end == noPiece; }
  bool continuesUnit() const { return begin != 0; }
};

/// What a stretch cannot write until the others of its unit are written.
struct LooseEnds {
  /// It holds a padded index among the addresses that this stretch adds to the unit's table.
  struct AddressIndex {
    uint32_t position;
    Part part;
  };
  /// Two bytes of a graft, for the number of a file that the line table may not have yet.
  struct File {
    uint32_t position;
    const PortableFile *file;
  };

  DiePlaces places;
  List<PendingReference> references;
  List<AddressIndex> addressIndexes;
  List<File> files;
};

/// A unit, or one stretch of a huge one. Its offsets count from the start of its own parts.
struct OutputUnit {
  explicit OutputUnit(UnitGraph &graph, Stretch stretch = {})
      : graph(&graph), source(graph.source), input(graph.input), stretch(stretch) {}

  UnitGraph *graph;
  Source *source;
  const Unit *input;
  Stretch stretch;
  /// Of its .debug_info. Only a stretch has one that is not 0.
  uint32_t offsetInUnit = 0;
  /// For a stretch, its unit's DW_AT_low_pc.
  uint64_t baseAddress = 0;
  std::unique_ptr<LooseEnds> looseEnds;
  /// Its DIEs name strings by DW_FORM_strx, and not by DW_FORM_strp.
  bool indexesStrings = false;
  /// The position of another output unit, if that writes this one's line table.
  std::optional<uint32_t> lineTableOwner;
  /// If this unit writes the table of others too, the code of them all.
  std::optional<CodeMap> codeOfSharedLines;
  /// No other copy of its line table has rows, so it takes every live sequence as it is.
  bool copiesLineSequences = false;
  /// Where the imported macro tables that it writes begin and end among those of the link.
  std::pair<uint32_t, uint32_t> ownedMacroTables;

  PerPart<Buffer> parts;
  List<Fixup> fixups;
  /// Each holds the UnitOffset of its target.
  Holes ownDieHoles;
  /// Each holds its target's slot. link/Layout puts in the offset of that slot's winner.
  Holes sharedDieHoles;
  /// The abbreviations that have no common code, where they are used, and their final codes.
  std::vector<std::string> ownDeclarations;
  Holes ownCodeHoles;
  uint32_t firstOwnCode = 0;
  std::vector<uint32_t> sharedCodes;
  StringList strings, lineStrings;
  CollectedEntries index;
  List<ForeignDie> foreignDies;
  /// The DIEs that other units refer to, in order.
  std::vector<PlacedDie> exports;
  std::vector<PlacedWinner> winners;
  List<SymbolUse> symbolUses;
};

} // namespace dsymkit
