#include "reindex/UnitScan.h"

#include "index/Liveness.h"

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

} // namespace

bool Liveness::hasCodeAt(uint64_t address) const { return containsAddress(code, address); }

ScanReport scanUnit(const DebugInfo &info, const Unit &unit, const Liveness &live,
                    EntryCollector &collector, GdbScan *forGdb) {
  ScanReport report;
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
    if (die.tag() == DW_TAG_inlined_subroutine && status.isLive && !report.hidesCallsFromLldb)
      report.hidesCallsFromLldb = hidesFromLldb(info, die);
    if (abbreviation->hasChildren)
      scopes.push_back(scope);
  }
  while (!cursor.atEnd())
    if (cursor.u8() != 0)
      cursor.reject("data follows the unit's last DIE");
  return report;
}

} // namespace dsymkit
