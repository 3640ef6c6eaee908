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
  NotChecked,
};

struct CheckInfo {
  Check check;
  std::string_view id;
  Severity severity; // before any flag changes it
  std::string_view summary;
};

inline constexpr auto allChecks = std::to_array<CheckInfo>({
    {Check::IndexHeader, "index-header", Severity::Error,
     "An index's header is invalid, or its counts exceed its section"},
    {Check::UnitList, "unit-list", Severity::Error,
     "An index lists a unit that does not exist, or that is listed already"},
    {Check::AbbrevTable, "abbrev-table", Severity::Error,
     "An abbreviation is cut short, defined twice, or lacks a required attribute"},
    {Check::AbbrevForm, "abbrev-form", Severity::Error,
     "An index attribute has a form that it may not have"},
    {Check::Bucket, "bucket", Severity::Error, "A bucket does not lead to its hashes"},
    {Check::Hash, "hash", Severity::Error, "A stored hash is not the hash of its name"},
    {Check::StringOffset, "string-offset", Severity::Error,
     "A name's offset is outside the string section, or misses the start of its string"},
    {Check::NameDuplicate, "name-duplicate", Severity::Error,
     "A name is in one index twice, so a lookup sees only some of its entries"},
    {Check::EntryList, "entry-list", Severity::Error,
     "A name's entry list is out of bounds, empty or not terminated"},
    {Check::EntryAbbrev, "entry-abbrev", Severity::Error,
     "An entry uses an undefined abbreviation"},
    {Check::EntryUnit, "entry-unit", Severity::Error,
     "An entry names the wrong unit, or one that its index does not list"},
    {Check::EntryDie, "entry-die", Severity::Error,
     "An entry's offset is not that of a DIE that can be indexed"},
    {Check::EntryTag, "entry-tag", Severity::Error, "An entry's DIE has another tag"},
    {Check::EntryName, "entry-name", Severity::Error, "An entry's DIE has another name"},
    {Check::EntryQualifiedHash, "entry-qualified-hash", Severity::Error,
     "An Apple type entry has the wrong hash of its qualified name"},
    {Check::EntryMissing, "entry-missing", Severity::Error,
     "A DIE that must be indexed has no entry"},
    {Check::ParentRange, "parent-range", Severity::Error,
     "An entry's parent is outside the entry pool"},
    {Check::ParentTarget, "parent-target", Severity::Error,
     "An entry's parent is not the start of an entry"},
    {Check::ParentCycle, "parent-cycle", Severity::Error, "An entry is its own ancestor"},
    {Check::ParentUnit, "parent-unit", Severity::Error, "An entry's parent is in another unit"},
    {Check::ParentDie, "parent-die", Severity::Error,
     "An entry's parent is not an entry of its DIE's parent"},
    {Check::ParentFlag, "parent-flag", Severity::Error,
     "An entry says that its parent is not indexed, but it is"},
    {Check::ParentMissing, "parent-missing", Severity::Off,
     "An entry says nothing about its parent"},
    {Check::NoDebugInfo, "no-debug-info", Severity::Warning, "A file has no debug info"},
    {Check::NoIndex, "no-index", Severity::Warning, "A file has debug info but no index"},
    {Check::UnitNotIndexed, "unit-not-indexed", Severity::Warning,
     "A unit with names to look up is in no index"},
    {Check::SplitUnitMissing, "split-unit-missing", Severity::Warning,
     "A split unit's .dwo or .dwp file is absent, unreadable or stale"},
    {Check::UuidMismatch, "uuid-mismatch", Severity::Error,
     "The debug info does not belong to the binary"},
    {Check::NotChecked, "not-checked", Severity::Note, "A part of a file could not be checked"},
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

/// One value for each check.
template <typename T> class PerCheck {
public:
  T &operator[](Check check) { return values[size_t(check)]; }
  const T &operator[](Check check) const { return values[size_t(check)]; }

private:
  std::array<T, allChecks.size()> values{};
};

} // namespace dsymkit::verify
