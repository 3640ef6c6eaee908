#include "contents/Scopes.h"

#include "dwarf/ListReader.h"

#include <dwarf.h>

#include <algorithm>
#include <utility>

namespace dsymkit::verify {

/// libdwarf 2.1 has an older meaning for this number.
constexpr uint16_t llvmStatementSequence = 0x3e0c;

/// gcc leaves a cold part without rows, and Go the first instruction of a wrapper. But rows that
/// stop early, or that start late and then overshoot their unit, are cut short or shifted.
static bool lacksRows(const Extent &function, const AddressSet &rows,
                      const std::optional<AddressSet> &unitRanges) {
  if (function.pieces.size() > 1)
    return std::ranges::none_of(function.pieces,
                                [&](AddressRange piece) { return rows.intersects(piece); });
  AddressRange whole = function.pieces.front();
  std::span<const AddressRange> last = rows.touchedBy({whole.high - 1, whole.high});
  return last.empty() ||
         (last[0].low > whole.low && unitRanges && !unitRanges->contains(last[0].high - 1));
}

std::optional<Scope> ScopeChecker::enter(const Scope &outer) {
  uint16_t tag = context.tag();
  if (tag == DW_TAG_subprogram)
    return enterFunction();
  if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) {
    if (outer.function)
      checkCallSite(*outer.function);
    return std::nullopt;
  }
  bool hasAddress = context.die.abbreviation()->hasAddress;
  // This is what dsymutil leaves when it does not know the form of DW_AT_low_pc.
  if (!hasAddress && outer.function && context.die.find(DW_AT_high_pc))
    context.report(Check::RangeOrder, "DW_AT_high_pc ends a range that has no start");
  if (!hasAddress || outer.isDiscarded)
    return std::nullopt;
  if (!isUnitTag(tag))
    return enterBlock(outer);
  if (std::shared_ptr<Extent> extent = readExtent(); extent && code.isLinked)
    context.facts.ranges = extent->code;
  return std::nullopt;
}

Scope ScopeChecker::enterFunction() {
  std::shared_ptr<Extent> extent = context.die.abbreviation()->hasAddress ? readExtent() : nullptr;
  if (!code.isLinked)
    return {};
  if (!extent || extent->pieces.empty()) {
    constexpr uint64_t highestPlainTombstone = 1;
    std::optional<uint64_t> low = extent ? addressIn(DW_AT_low_pc) : std::nullopt;
    if (low > highestPlainTombstone && code.isTombstone(*low))
      context.facts.functions.push_back(
          {findDie(context.unit, context.die.offset()), {{*low, *low}}, /*mayBeDiscarded=*/true});
    return {.block = {}, .function = {}, .isDiscarded = true};
  }
  if (std::exchange(extent->isOfFunction, true)) // a folded function, with the same long list
    return {extent, extent};

  DieRef die = findDie(context.unit, context.die.offset());
  context.facts.functions.push_back({die, extent->pieces});
  if (extent->pieces.front().low == 0) // where code starts at zero, this may still be discarded
    return {.block = {}, .function = {}, .isDiscarded = true};
  if (context.facts.ranges)
    if (std::optional<AddressRange> stray = firstOutside(*extent, *context.facts.ranges))
      context.report(Check::RangeOutsideParent, *stray, " is not within the ranges of its unit");
  checkEntry(*extent, *extent);
  context.facts.functions.back().isGenerated = checkLines(*extent, die);
  return {extent, extent};
}

std::optional<Scope> ScopeChecker::enterBlock(const Scope &outer) {
  std::shared_ptr<Extent> extent = readExtent();
  if (!extent || !outer.function)
    return std::nullopt;
  if (std::optional<AddressRange> stray = firstOutside(*extent, outer.block->code)) {
    if (std::optional<AddressRange> lost = firstOutside(*extent, outer.function->code)) {
      context.report(Check::RangeOutsideParent, *lost, " is not within its function");
      return Scope{.block = {}, .function = {}, .isDiscarded = true};
    }
    context.report(Check::BlockOutsideParent, *stray,
                   " is not within the block or inlined call around it");
  }
  checkEntry(*extent, *outer.function);
  return Scope{std::move(extent), outer.function};
}

/// gcc lets an inlined call start outside its own ranges, where its first instructions were
/// optimised away. That may be at the very end of the function.
void ScopeChecker::checkEntry(const Extent &own, const Extent &function) {
  const Value *value = context.die.find(DW_AT_entry_pc);
  if (!value || own.pieces.empty())
    return;
  std::optional<uint64_t> entry = addressIn(DW_AT_entry_pc);
  if (classOf(value->form) == FormClass::Constant)
    entry = addressIn(DW_AT_low_pc).value_or(own.pieces.front().low) + value->number;
  if (entry && !function.code.contains(*entry) &&
      (&own == &function || !function.code.contains(*entry - 1)))
    context.report(Check::EntryPc, "DW_AT_entry_pc is ", Hex{*entry},
                   ", which is not within its function");
}

void ScopeChecker::checkCallSite(const Extent &function) {
  for (uint16_t attribute : {DW_AT_call_return_pc, DW_AT_call_pc, DW_AT_low_pc}) {
    // A call that does not return may be the last instruction.
    std::optional<uint64_t> address = addressIn(attribute);
    if (address && !function.code.contains(*address) && !function.code.contains(*address - 1))
      context.report(Check::CallSiteAddress, AttributeName{attribute}, " is ", Hex{*address},
                     ", which is not within its function");
  }
}

bool ScopeChecker::checkLines(const Extent &function, DieRef die) {
  bool isGenerated = inherits(die, &Die::isArtificial);
  if (!context.lines || !context.lines->isWhole)
    return isGenerated;
  const Value *file = context.die.find(DW_AT_decl_file);
  isGenerated |= file && std::ranges::binary_search(context.lines->sourcelessFiles, file->number);
  // Swift's other mark is to give no line at all.
  isGenerated |= context.unit.language == DW_LANG_Swift && !inherits(die, &Die::hasLine);
  // Dart gives some written functions no rows. They count against coverage, but are no damage.
  if (!isGenerated && !context.unit.isDart &&
      lacksRows(function, context.lines->rows, context.facts.ranges))
    context.report(Check::LineMissing, "the unit's line table has no row for ",
                   function.code.without(context.lines->rows).ranges().front());
  const Value *sequence = context.die.find(llvmStatementSequence);
  if (sequence && context.unit.tables.isOffset(*sequence))
    checkStatementSequence(function, sequence->number);
  return isGenerated;
}

void ScopeChecker::checkStatementSequence(const Extent &function, uint64_t offset) {
  if (offset == UINT32_MAX || offset == UINT64_MAX) // dsymutil's way to say that there is none
    return;
  const std::vector<LineTable::Sequence> &sequences = context.lines->sequences;
  auto found = std::ranges::lower_bound(sequences, offset, {}, &LineTable::Sequence::offset);
  if (found == sequences.end() || found->offset != offset)
    context.report(Check::StatementSequence, "DW_AT_LLVM_stmt_sequence is ", Hex{offset},
                   ", where no sequence of the unit's line table starts");
  else if (!function.code.intersects(found->range))
    context.report(Check::StatementSequence, "DW_AT_LLVM_stmt_sequence leads to the lines of ",
                   found->range, ", but the function is at ", function.pieces.front());
}

/// Nothing if the attribute is absent or unreadable, which the check of values reports.
std::optional<uint64_t> ScopeChecker::addressIn(uint16_t attribute) const try {
  const Value *value = context.die.find(attribute);
  if (!value || classOf(value->form) != FormClass::Address)
    return std::nullopt;
  return context.unit.tables.addressOf(*value);
} catch (const Fault &) {
  return std::nullopt;
}

std::shared_ptr<Extent> ScopeChecker::readExtent() {
  if (const Value *list = context.die.find(DW_AT_ranges)) {
    bool isList = list->form == DW_FORM_rnglistx || context.unit.tables.isOffset(*list);
    return isList ? readList(*list) : nullptr;
  }
  const Value *end = context.die.find(DW_AT_high_pc);
  std::optional<uint64_t> low = end ? addressIn(DW_AT_low_pc) : std::nullopt;
  if (!low)
    return nullptr;
  std::optional<uint64_t> high =
      classOf(end->form) == FormClass::Constant ? *low + end->number : addressIn(DW_AT_high_pc);
  if (!high)
    return nullptr;
  auto extent = std::make_shared<Extent>();
  addRange({*low, *high}, *low, *extent);
  extent->code = AddressSet(extent->pieces);
  return extent;
}

std::shared_ptr<Extent> ScopeChecker::readList(const Value &value) try {
  ListReader list(context.unit.tables, ListKind::Ranges, value, context.rangeBudget);
  if (auto known = longLists.find(list.startOffset()); known != longLists.end())
    return known->second;
  auto extent = std::make_shared<Extent>();
  size_t count = 0;
  for (ListEntry entry; list.next(entry);) {
    addRange(entry.range, entry.anchor, *extent);
    if (++count == longListSize) // remembered as null, should the rest be unreadable
      extent->isRemembered = longLists.emplace(list.startOffset(), nullptr).second;
  }
  extent->code = AddressSet(extent->pieces);
  if (extent->isRemembered)
    longLists[list.startOffset()] = extent;
  return extent;
} catch (const InputError &error) {
  Check check = checkOf(error, Check::RangeList);
  context.facts.hasUncheckedRanges |= check == Check::NotChecked;
  context.report(check, "DW_AT_ranges cannot be read: ", error.what());
  return nullptr;
}

/// Leaves out a range that is discarded, empty or reported, so that one fault is one finding.
void ScopeChecker::addRange(AddressRange range, uint64_t anchor, Extent &extent) {
  if (context.tag() == DW_TAG_subprogram && anchor <= range.low &&
      code.isDiscardedOverLiveCode({anchor, range.high}))
    context.report(Check::DiscardedOverlap, "the function was discarded, but its range, ", range,
                   ", covers live code");
  if (!code.isLinked || code.isTombstone(anchor) || range.low == range.high)
    return;
  if (range.low > range.high)
    return context.report(Check::RangeOrder, range, " ends before it starts");
  // Dart ends an inlined call one byte late, so that the range holds its return address.
  if (context.unit.isDart && context.tag() == DW_TAG_inlined_subroutine && range.size() > 1)
    --range.high;
  bool isInCode = code.holds(range);
  if (!isInCode && anchor != 0)
    context.report(Check::RangeOutsideCode, range, " is outside the file's code");
  // A unit's functions are not to blame for its range.
  if (isInCode || isUnitTag(context.tag()))
    extent.pieces.push_back(range);
}

std::optional<AddressRange> ScopeChecker::firstOutside(const Extent &inner,
                                                       const AddressSet &outer) {
  std::span<const AddressRange> rest = inner.code.ranges();
  if (inner.isRemembered && outer.ranges().size() >= longListSize &&
      comparedLists.contains({&inner, &outer}))
    return std::nullopt;
  while (!rest.empty()) {
    if (!outer.covers(rest.front()))
      return rest.front();
    // Skip all that the same range covers, so that the shorter list decides the cost.
    uint64_t end = outer.touchedBy(rest.front()).front().high;
    rest = {std::ranges::upper_bound(rest, end, {}, &AddressRange::high), rest.end()};
  }
  if (inner.isRemembered && outer.ranges().size() >= longListSize)
    comparedLists.emplace(&inner, &outer);
  return std::nullopt;
}

} // namespace dsymkit::verify
