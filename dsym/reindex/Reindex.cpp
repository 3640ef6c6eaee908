#include "reindex/Reindex.h"

#include "index/Liveness.h"

#include <bitset>

namespace dsymkit {
namespace {

/// A DIE whose children are being read.
struct Scope {
  IndexScope index;
  GdbScope gdb;
  Enclosing function = Enclosing::NoFunction;
};

bool hasLiveCode(const Die &die, const Liveness &live) {
  if (die.has(HasLowPc))
    return containsAddress(live.code,
                           die.unit->address(die.find(DW_AT_low_pc, ValueKind::Address)));
  if (!die.has(HasRanges))
    return false;
  // Only the first range decides: later ones can be so far from a base of 0 that they look real.
  ListEntry first;
  ListReader list(*die.unit, die.find(DW_AT_ranges, ValueKind::SectionOffset), ListKind::Ranges);
  return list.next(first) && containsAddress(live.code, first.range.begin);
}

bool hasLiveStorage(const Die &die, const Liveness &live) {
  Bytes location = die.find(DW_AT_location, ValueKind::Expression).block();
  if (isPlainExpression(location))
    return false;
  bool isLive = false;
  forEachOperation(location, die.unit->encoding, [&](const Operation &operation) {
    uint8_t code = operation.code;
    if (code == DW_OP_addr)
      isLive |= containsAddress(live.data, operation.operand);
    else if (code == DW_OP_addrx || code == DW_OP_GNU_addr_index)
      isLive |= containsAddress(live.data, die.unit->indexedAddress(operation.operand));
    else // A discarded thread-local gets offset 0, which is also that of the first real one.
      isLive |= code == DW_OP_form_tls_address || code == DW_OP_GNU_push_tls_address;
  });
  return isLive;
}

Enclosing functionOf(const Die &die, Enclosing outer, const Liveness &live) {
  bool isCode =
      llvm::is_contained({DW_TAG_inlined_subroutine, DW_TAG_label, DW_TAG_entry_point}, die.tag());
  if (die.tag() != DW_TAG_subprogram && !(isCode && outer == Enclosing::NoFunction))
    return outer;
  return hasLiveCode(die, live) ? Enclosing::LiveFunction : Enclosing::DeadFunction;
}

bool isLiveOrListed(const Die &die, InputOffset offset, Enclosing function, const Liveness &live) {
  if (die.has(HasConstValue) && (die.tag() == DW_TAG_variable || die.tag() == DW_TAG_constant) &&
      offset.value < live.listedBefore.size() && live.listedBefore[offset.value])
    return true;
  bool hasStorage = die.tag() != DW_TAG_formal_parameter && die.has(HasLocationExpression) &&
                    hasLiveStorage(die, live);
  return isLive(*die.abbreviation, function, hasStorage ? AddressUse::Live : AddressUse::None);
}

bool isDeclaration(const Die &die) {
  // gcc calls a namespace a declaration in type units, which may be the only ones that have it.
  if (die.tag() == DW_TAG_namespace)
    return false;
  // gcc does not mark the DIE that stands in for a type unit's definition.
  return die.has(IsDeclaration) ||
         (die.has(HasSignature) && die.find(DW_AT_signature, ValueKind::Signature));
}

// lldb checks each function that an index gives it against the name that it was asked for. For that
// it takes a linkage name, or else a name, from the DIE or the next one in its chain of references.
// An inlined method has both in its declaration, two references away, so the check fails.
bool hidesFromLldb(const DebugInfo &info, const Die &call) {
  Value reference = call.find(DW_AT_abstract_origin, ValueKind::Reference);
  if (!reference || call.has(HasLinkageName))
    return false;
  InputOffset target = call.unit->target(reference);
  Die origin = info.unitAt(target, *call.unit).dieAt(target);
  if (origin.has(HasLinkageName) || !origin.has(HasOrigin))
    return false;
  DieNames names = namesOf(info, origin);
  return names.linkageName || (names.name && !origin.has(HasName) && !call.has(HasName));
}

/// Shows each DIE of `unit` to `collector`, and to `forGdb` unless that is null. Returns whether
/// the unit has an inlined call that lldb finds by name only if no index lists the unit.
bool scanUnit(const DebugInfo &info, const Unit &unit, const Liveness &live,
              EntryCollector &collector, GdbScan *forGdb) {
  bool hidesCalls = false;
  Die root = unit.root();
  Cursor cursor = root.values;
  root.abbreviation->skip(cursor);
  llvm::SmallVector<Scope, 32> scopes(root.abbreviation->hasChildren ? 1 : 0);
  while (!scopes.empty()) {
    InputOffset offset(cursor.offset());
    const Abbreviation *abbreviation = unit.readCode(cursor);
    if (!abbreviation) {
      scopes.pop_back();
      continue;
    }
    Die die{&unit, abbreviation, cursor};
    abbreviation->skip(cursor);

    Scope scope = scopes.back();
    scope.function = functionOf(die, scope.function, live);
    DieStatus status{isLiveOrListed(die, offset, scope.function, live), isDeclaration(die)};
    scope.index =
        collector.add(die, UnitOffset(offset.value - unit.begin.value), status, scope.index);
    if (forGdb)
      scope.gdb = forGdb->add(die, offset, scope.gdb);
    if (die.tag() == DW_TAG_inlined_subroutine && status.isLive && !hidesCalls)
      hidesCalls = hidesFromLldb(info, die);
    if (abbreviation->hasChildren)
      scopes.push_back(scope);
  }
  while (!cursor.atEnd())
    if (cursor.u8() != 0)
      cursor.reject("data follows the unit's last DIE");
  return hidesCalls;
}

using Name = StringList::Item;

/// A priority is an offset in the section, or else a larger number that says who first used the
/// name.
constexpr uint64_t homeless = uint64_t(1) << 63;

uint64_t homelessPriority(size_t unit, StringId id) { return homeless | uint64_t(unit) << 32 | id; }

/// Offset 0 is never used, because it ends a list in the Apple tables.
std::optional<uint64_t> offsetIn(Bytes section, const Name &name) {
  uint64_t offset =
      reinterpret_cast<uintptr_t>(name.data) - reinterpret_cast<uintptr_t>(section.data());
  if (offset == 0 || offset >= section.size() || name.size >= section.size() - offset ||
      section[offset + name.size] != 0)
    return std::nullopt;
  return offset;
}

/// Each name that no DIE has in the section, once, in order of unit.
std::vector<Name> homelessNames(const Workers &workers, std::span<const ScannedUnit> units,
                                const Resolution &offsets) {
  std::vector<std::vector<Name>> byUnit(units.size());
  workers.forEach(units.size(), [&](size_t unit) {
    const std::vector<Name> &names = units[unit].strings.items;
    for (StringId id = 0; id < names.size(); ++id)
      if (offsets.leader(names[id].slot) == homelessPriority(unit, id))
        byUnit[unit].push_back(names[id]);
  });
  std::vector<Name> all;
  for (const std::vector<Name> &names : byUnit)
    llvm::append_range(all, names);
  return all;
}

/// Offers the offset of each string in `section` that equals one of `wanted`.
void searchSection(const Workers &workers, Bytes section, std::span<const Name> wanted,
                   Resolution &offsets) {
  // Most bytes belong to long linkage names, which a test of the length spares from hashing.
  std::bitset<4096> wantedSizes;
  IntegerMap byHash;
  byHash.reset(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    wantedSizes.set(wanted[i].size % wantedSizes.size());
    byHash.set(llvm::xxh3_64bits(wanted[i].text()), i);
  }

  constexpr size_t batchSize = 1 << 20;
  StringRef text = asText(section);
  workers.forEach(llvm::divideCeil(text.size(), batchSize), [&](size_t batch) {
    // A batch takes the strings that follow its own zero bytes.
    size_t batchEnd = std::min(text.size(), (batch + 1) * batchSize);
    size_t zero = text.take_front(batchEnd).find('\0', batch * batchSize);
    while (zero < batchEnd) {
      size_t start = zero + 1;
      zero = text.find('\0', start);
      StringRef string = text.slice(start, zero);
      if (zero == StringRef::npos || !wantedSizes[string.size() % wantedSizes.size()])
        continue;
      uint32_t found = byHash.find(llvm::xxh3_64bits(string));
      if (found != IntegerMap::absent && wanted[found].text() == string)
        offsets.offer(wanted[found].slot, start);
    }
  });
}

/// Gives each name in an index one offset in an existing string section. Most names are there,
/// where their DIE points. The others (inline strings, those of .dwo files, a template's name
/// without its arguments) are looked for, and appended only if absent, so that a second run appends
/// nothing.
///
/// Returns the bytes to append to `section`. The units' strings have their slots from `table`.
Buffer assignNameOffsets(const Workers &workers, std::span<ScannedUnit> units,
                         const KeyTable &table, Bytes section) {
  Resolution offsets(table.slotLimit());
  workers.forEach(units.size(), [&](size_t unit) {
    for (StringId id : units[unit].collected.strings) {
      const Name &name = units[unit].strings.items[id];
      offsets.offer(name.slot, offsetIn(section, name).value_or(homelessPriority(unit, id)));
    }
  });

  std::vector<Name> wanted = homelessNames(workers, units, offsets);
  Buffer appended;
  if (!wanted.empty()) {
    searchSection(workers, section, wanted, offsets);
    if (section.empty() || section.back() != 0)
      appended.u8(0);
  }
  for (const Name &name : wanted) {
    if (offsets.leader(name.slot) >= homeless) {
      offsets.offer(name.slot, section.size() + appended.size());
      appended.string(name.text());
    }
  }

  workers.forEach(units.size(), [&](size_t unit) {
    CollectedEntries &collected = units[unit].collected;
    for (auto [name, string] : llvm::zip(collected.names, collected.strings))
      name.offset = StringOffset(offsets.leader(units[unit].strings.items[string].slot));
  });
  return appended;
}

} // namespace

ListedUnit listLocalUnit(const DebugInfo &info, const Unit &unit) {
  auto kind = unit.isTypeUnit() ? IndexedUnit::LocalType : IndexedUnit::Compile;
  return {{kind, unit.begin.value, 0, {}}, &info, &unit, {}};
}

Reindex::Reindex(const Workers &workers, std::span<const ListedUnit> listed, const Liveness &live,
                 Accelerator accelerator, Bytes strings, std::span<GdbScan> forGdb)
    : scanned(listed.size()) {
  struct Scratch {
    UnitStrings strings;
    EntryCollector collector;
  };
  KeyTable table;
  auto sizeOf = [&](size_t number) { return listed[number].unit->size(); };
  workers.forEachByWeight<Scratch>(listed.size(), sizeOf, [&](size_t number, Scratch &scratch) {
    constexpr size_t bytesPerName = 128;
    const ListedUnit &source = listed[number];
    scratch.strings.reset(source.unit->size() / bytesPerName);
    scratch.collector.reset(source.inclusion == ListedUnit::Never ? Accelerator::None : accelerator,
                            *source.info, scratch.strings);
    bool hidesCalls = withContextOf(source, [&] {
      return scanUnit(*source.info, *source.unit, live, scratch.collector,
                      forGdb.empty() ? nullptr : &forGdb[number]);
    });
    scanned[number].isLeftToLldb = hidesCalls && source.inclusion == ListedUnit::UnlessLldbLoses;
    if (scanned[number].isLeftToLldb)
      return;
    scanned[number] = {scratch.collector.finish(), scratch.strings.finish(table)};
    if (!source.statesParents)
      for (IndexEntry &entry : scanned[number].collected.entries)
        if (entry.hasIndexedParent())
          entry.parent = IndexEntry::unstatedParent;
  });

  appended = assignNameOffsets(workers, scanned, table, strings);
  listUnits(listed, /*last=*/false);
  listUnits(listed, /*last=*/true);
}

/// A split type unit follows its skeleton in `listed`, and is listed only along with it.
void Reindex::listUnits(std::span<const ListedUnit> listed, bool last) {
  uint32_t compileUnits = 0;
  bool isSkeletonListed = false;
  for (auto [source, unit] : llvm::zip_equal(listed, scanned)) {
    if (source.comesLast != last)
      continue;
    unitsLeftToLldb += unit.isLeftToLldb;
    bool isListed = source.inclusion != ListedUnit::Never && !unit.isLeftToLldb;
    IndexedUnit listing = source.listing;
    if (listing.kind == IndexedUnit::Compile) {
      isSkeletonListed = isListed;
      compileUnits += isListed;
    } else if (listing.kind == IndexedUnit::ForeignType) {
      isListed &= isSkeletonListed;
      listing.skeleton = compileUnits - 1;
    }
    listing.entries = unit.collected.entries;
    listing.names = unit.collected.names;
    if (isListed)
      indexed.push_back(listing);
  }
}

} // namespace dsymkit
