// The catalogue of checks. Their ids are a public interface: add to them, never rename one.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace dsymkit::verify {

enum class Severity : uint8_t { Off, Note, Warning, Error };

enum class Check : uint8_t {
  IndexHeader,
  UnitList,
  AbbrevTable,
  AbbrevForm,
  Bucket,
  Hash,
  StringOffset,
  NameDuplicate,
  EntryList,
  EntryAbbrev,
  EntryUnit,
  EntryDie,
  EntryTag,
  EntryName,
  EntryQualifiedHash,
  EntryMissing,
  ParentRange,
  ParentTarget,
  ParentCycle,
  ParentUnit,
  ParentDie,
  ParentFlag,
  ParentMissing,
  NoDebugInfo,
  NoIndex,
  UnitNotIndexed,
  SplitUnitMissing,
  UuidMismatch,
  IndexAddress,
  GdbIndexHash,
  UnitHeader,
  UnitAbbrev,
  UnitData,
  AttributeForm,
  AttributeString,
  AddressIndex,
  ReferenceTarget,
  ReferenceKind,
  ReferenceCycle,
  RangeList,
  RangeOrder,
  RangeOutsideCode,
  RangeOutsideParent,
  BlockOutsideParent,
  CallSiteAddress,
  VariableAddress,
  FunctionOverlap,
  SymbolMismatch,
  Aranges,
  LineTable,
  NoLineTable,
  LineOrder,
  LineEnd,
  LineMissing,
  FileIndex,
  StatementSequence,
  LocationList,
  LocationRange,
  Expression,
  DebugFileStale,
  Coverage,
  ForbiddenPath,
  EntryPc,
  DiscardedOverlap,
  SharedFileMissing,
  SymbolsOnly,
  PartialCoverage,
  HiddenNames,
  FileDamaged,
  NotChecked,
};

struct CheckInfo {
  Check check;
  std::string_view id;
  Severity severity; // before any flag changes it
  std::string_view summary;
  std::string_view cost; // to someone who debugs the program
};

inline constexpr auto allChecks = std::to_array<CheckInfo>({
    {Check::IndexHeader, "index-header", Severity::Error,
     "An index's header is invalid, or its counts exceed its section",
     "The whole index is unusable"},
    {Check::UnitList, "unit-list", Severity::Error,
     "An index lists a unit that does not exist, or that is listed already",
     "That unit's entries lead nowhere, or to the wrong DIEs"},
    {Check::AbbrevTable, "abbrev-table", Severity::Error,
     "An abbreviation is cut short, defined twice, or lacks a required attribute",
     "Every entry that uses it is lost or misread"},
    {Check::AbbrevForm, "abbrev-form", Severity::Error,
     "An index attribute has a form that it may not have",
     "One reader may cope, and another reject the index"},
    {Check::Bucket, "bucket", Severity::Error, "A bucket does not lead to its hashes",
     "Names in that bucket are not found"},
    {Check::Hash, "hash", Severity::Error, "A stored hash is not the hash of its name",
     "The name is not found"},
    {Check::StringOffset, "string-offset", Severity::Error,
     "A name's offset is outside the string section, or misses the start of its string",
     "The name is not found"},
    {Check::NameDuplicate, "name-duplicate", Severity::Error,
     "A name is in one index twice, so a lookup sees only some of its entries",
     "A lookup stops at the first, and misses the other's entries"},
    {Check::EntryList, "entry-list", Severity::Error,
     "A name's entry list is out of bounds, empty or not terminated",
     "The name is not found, or gains another's entries"},
    {Check::EntryAbbrev, "entry-abbrev", Severity::Error, "An entry uses an undefined abbreviation",
     "That entry and the rest of its list are lost"},
    {Check::EntryUnit, "entry-unit", Severity::Error,
     "An entry names the wrong unit, or one that its index does not list",
     "The lookup lands on an unrelated DIE or on none"},
    {Check::EntryDie, "entry-die", Severity::Error,
     "An entry's offset is not that of a DIE that can be indexed", "The definition is not found"},
    {Check::EntryTag, "entry-tag", Severity::Error, "An entry's DIE has another tag",
     "A lookup that filters by kind skips it"},
    {Check::EntryName, "entry-name", Severity::Error, "An entry's DIE has another name",
     "The lookup finds the wrong thing, or nothing"},
    {Check::EntryQualifiedHash, "entry-qualified-hash", Severity::Error,
     "An Apple type entry has the wrong hash of its qualified name",
     "A lookup by qualified name skips the type"},
    {Check::EntryMissing, "entry-missing", Severity::Error,
     "A DIE that must be indexed has no entry",
     "No breakpoint by name, or an unknown type or variable"},
    {Check::ParentRange, "parent-range", Severity::Error,
     "An entry's parent is outside the entry pool",
     "The scope cannot be read from the index. lldb recovers by reading the DIE"},
    {Check::ParentTarget, "parent-target", Severity::Error,
     "An entry's parent is not the start of an entry",
     "Stray bytes are decoded as an entry, so what a lookup finds is a matter of luck"},
    {Check::ParentCycle, "parent-cycle", Severity::Error, "An entry is its own ancestor",
     "lldb hangs when it looks the type up"},
    {Check::ParentUnit, "parent-unit", Severity::Error, "An entry's parent is in another unit",
     "Unless the two scopes have the same name, the qualified name is not found"},
    {Check::ParentDie, "parent-die", Severity::Error,
     "An entry's parent is not an entry of its DIE's parent",
     "lldb does not find the qualified name, and gives no reason"},
    {Check::ParentFlag, "parent-flag", Severity::Error,
     "An entry says that its parent is not indexed, but it is",
     "The chain ends early, so the name seems to be in an outer scope"},
    {Check::ParentMissing, "parent-missing", Severity::Off,
     "An entry says nothing about its parent",
     "Time: each candidate's unit is parsed to learn its scope"},
    {Check::NoDebugInfo, "no-debug-info", Severity::Warning, "A file has no debug info",
     "No source-level debugging from this file"},
    {Check::NoIndex, "no-index", Severity::Warning, "A file has debug info but no index",
     "Time: the debugger indexes every unit itself"},
    {Check::UnitNotIndexed, "unit-not-indexed", Severity::Warning,
     "A unit with names to look up is in no index", "Time: the debugger indexes that unit itself"},
    {Check::SplitUnitMissing, "split-unit-missing", Severity::Warning,
     "A split unit's .dwo or .dwp file is absent, unreadable or stale",
     "Nothing in that unit can be inspected"},
    {Check::UuidMismatch, "uuid-mismatch", Severity::Error,
     "The debug info does not belong to the binary", "The debugger refuses the debug info"},
    {Check::IndexAddress, "index-address", Severity::Error,
     "A .gdb_index gives a function's code to the wrong unit or to none, or lists an address twice",
     "gdb has no function or line for an address in it, or ignores the index"},
    {Check::GdbIndexHash, "gdb-index-hash", Severity::Warning,
     "A search of .gdb_index by hash does not reach a name",
     "A reader that searches by hash, as the format intends, misses the name. gdb 13 still finds "
     "it"},
    {Check::UnitHeader, "unit-header", Severity::Error,
     "A unit's length, version, type or address size cannot be right",
     "Nothing in the unit can be debugged, nor after it if the length is wrong"},
    {Check::UnitAbbrev, "unit-abbrev", Severity::Error,
     "A DIE's abbreviation is undefined, defined twice, or has an unknown form",
     "The unit is lost from that DIE on"},
    {Check::UnitData, "unit-data", Severity::Error,
     "A DIE runs past its unit, or the unit's tree starts or ends wrongly",
     "The rest of the unit is lost or misread"},
    {Check::AttributeForm, "attribute-form", Severity::Error,
     "A name, reference, address, location or position has a form of another class",
     "The attribute is ignored or misread"},
    {Check::AttributeString, "attribute-string", Severity::Error,
     "A string's offset or index is out of range, or leads into zeros",
     "The DIE has no name, or gdb gives up on the file"},
    {Check::AddressIndex, "address-index", Severity::Error,
     "An address index is past the unit's part of .debug_addr",
     "The function or variable has no address, or another's"},
    {Check::ReferenceTarget, "reference-target", Severity::Error,
     "A reference leads to no DIE or type unit, or DW_AT_sibling not to the next DIE",
     "A type or a name is missing, or DIEs are skipped"},
    {Check::ReferenceKind, "reference-kind", Severity::Error,
     "A type, origin or specification leads to a DIE of the wrong kind",
     "A value has no type, or a frame the wrong name"},
    {Check::ReferenceCycle, "reference-cycle", Severity::Error,
     "Origins, specifications, typedefs or qualifiers form a cycle",
     "The name or type is lost, or the debugger hangs"},
    {Check::RangeList, "range-list", Severity::Error,
     "A range list is out of range, unterminated or of an unknown encoding",
     "The function or block has no code"},
    {Check::RangeOrder, "range-order", Severity::Error,
     "A range ends before it starts, or has no start",
     "The code has no function, or the wrong one"},
    {Check::RangeOutsideCode, "range-outside-code", Severity::Error,
     "A range or a line sequence is outside the file's code",
     "Breakpoints go nowhere, and the real code has no name"},
    {Check::RangeOutsideParent, "range-outside-parent", Severity::Error,
     "A function is outside its unit's ranges, or a block outside its function",
     "A search by address does not find it"},
    {Check::BlockOutsideParent, "block-outside-parent", Severity::Warning,
     "A block or inlined call is within its function, but not within its parent",
     "Some debuggers lose an inlined frame or a variable there"},
    {Check::CallSiteAddress, "call-site-address", Severity::Warning,
     "A call site's address is outside its function",
     "Tail-call frames and entry values are not recovered"},
    {Check::VariableAddress, "variable-address", Severity::Warning,
     "A static variable's address is in no section",
     "Its value cannot be read, unless it is a device register"},
    {Check::FunctionOverlap, "function-overlap", Severity::Error,
     "Two functions share some of their code, but not all as if folded",
     "A crash is put down to the wrong function"},
    {Check::SymbolMismatch, "symbol-mismatch", Severity::Error,
     "A function does not start or end where its symbol does",
     "The DWARF is shifted or stale, so frames get wrong names and lines"},
    {Check::Aranges, "aranges", Severity::Error,
     ".debug_aranges is unreadable, omits a unit's function, or claims another's",
     "A search by address finds no unit, or the wrong one"},
    {Check::LineTable, "line-table", Severity::Error,
     "A unit's line table is absent or cannot be decoded",
     "No frame in the unit has a line, and no breakpoint by line can be set"},
    {Check::NoLineTable, "no-line-table", Severity::Warning,
     "A unit refers to source files, but names no line table", "No frame in the unit has a line"},
    {Check::LineOrder, "line-order", Severity::Error,
     "Addresses go back within a sequence, or two sequences overlap",
     "A search by address finds the wrong line"},
    {Check::LineEnd, "line-end", Severity::Error, "The last sequence of a line table has no end",
     "That sequence's lines are dropped"},
    {Check::LineMissing, "line-missing", Severity::Error,
     "The line table has no row for a function, or its rows are shifted",
     "Its frames have no line, and stepping skips it"},
    {Check::FileIndex, "file-index", Severity::Error,
     "A row, DW_AT_decl_file or DW_AT_call_file names a file or directory that is not listed",
     "A frame or a declaration has no source file"},
    {Check::StatementSequence, "stmt-sequence", Severity::Error,
     "DW_AT_LLVM_stmt_sequence does not lead to the function's sequence",
     "A folded function gets another's lines, or none"},
    {Check::LocationList, "location-list", Severity::Error,
     "A location list is out of range, unterminated or of an unknown encoding",
     "The variable cannot be read"},
    {Check::LocationRange, "location-range", Severity::Error,
     "A location's range ends before it starts, or none is within its function",
     "The variable seems to be optimised out"},
    {Check::Expression, "expression", Severity::Error,
     "An expression is cut short, or has an unknown operator or a stray branch or reference",
     "The value cannot be computed"},
    {Check::DebugFileStale, "debug-file-stale", Severity::Error,
     "A program's debug file is from another build, or fails its link's checksum",
     "The debugger refuses the debug info"},
    {Check::Coverage, "coverage", Severity::Error,
     "Less of the code has a function and a line than --min-coverage asks",
     "A crash in the rest does not symbolicate"},
    {Check::ForbiddenPath, "forbidden-path", Severity::Error,
     "A string holds a path that --forbid-path names",
     "The release discloses the build machine's folders"},
    {Check::EntryPc, "entry-pc", Severity::Error, "DW_AT_entry_pc is outside its function",
     "A breakpoint on the function or inlined call is set elsewhere"},
    {Check::DiscardedOverlap, "discarded-overlap", Severity::Error,
     "The range of discarded code, counted from address 0, covers live code",
     "A crash there gets the discarded function's name and lines"},
    {Check::SharedFileMissing, "shared-file-missing", Severity::Error,
     "The file that dwz shares between programs is absent or from another build",
     "gdb loads no debug info at all, and symbolizers lose names"},
    {Check::SymbolsOnly, "symbols-only", Severity::Warning,
     "With --crash-reports, a binary's debug file has symbols but no DWARF",
     "Frames have at most a name, and no file or line"},
    {Check::PartialCoverage, "partial-coverage", Severity::Warning,
     "With --crash-reports, less than half of a binary's code has a function and a line",
     "A crash in the rest does not symbolicate"},
    {Check::HiddenNames, "hidden-names", Severity::Warning,
     "With --crash-reports, a build from bitcode has replaced a dSYM's names",
     "Frames read __hidden#1_, unless the symbolizer has the .bcsymbolmap"},
    {Check::FileDamaged, "file-damaged", Severity::Error,
     "With --crash-reports, a binary or its debug file cannot be read",
     "No crash in it symbolicates"},
    {Check::NotChecked, "not-checked", Severity::Note, "A part of a file could not be checked",
     "Unknown"},
});

constexpr const CheckInfo &infoOf(Check check) { return allChecks[size_t(check)]; }

static_assert(
    [] {
      for (const CheckInfo &info : allChecks)
        if (&infoOf(info.check) != &info)
          return false;
      return allChecks.back().check == Check::NotChecked;
    }(),
    "allChecks must follow the order of Check");

/// What a check's findings can mean for a crash report.
enum class CrashEffect : uint8_t {
  None,   // only a debugger meets the fault
  Damage, // a frame gets a wrong name, file or line, or none
  Policy, // the DWARF is sound, but is absent, or is not what the release needs
};

constexpr CrashEffect crashEffectOf(Check check) {
  using enum Check;
  // clang-format off
  switch (check) {
  case UnitHeader: case UnitAbbrev: case UnitData: case AttributeForm: case AttributeString:
  case AddressIndex: case ReferenceTarget: case ReferenceKind: case ReferenceCycle: case RangeList:
  case RangeOrder: case RangeOutsideCode: case RangeOutsideParent: case FunctionOverlap:
  case DiscardedOverlap: case SymbolMismatch: case Aranges: case LineTable: case NoLineTable:
  case LineOrder: case LineEnd: case LineMissing: case FileIndex: case FileDamaged:
    return CrashEffect::Damage;
  case NoDebugInfo: case SymbolsOnly: case SplitUnitMissing: case SharedFileMissing:
  case UuidMismatch: case DebugFileStale: case Coverage: case PartialCoverage: case ForbiddenPath:
  case HiddenNames: case NotChecked:
    return CrashEffect::Policy;
  default:
    return CrashEffect::None;
  }
  // clang-format on
}

/// One value for each check.
template <typename T> class PerCheck {
public:
  T &operator[](Check check) { return values[size_t(check)]; }
  const T &operator[](Check check) const { return values[size_t(check)]; }

private:
  std::array<T, allChecks.size()> values{};
};

} // namespace dsymkit::verify
