// A row of a line table goes to the innermost function or inlined call that covers its address,
// with all the operations since the row before.

#include "dwarf/LineTable.h"
#include "dwarf/Lists.h"
#include "size/Charges.h"

#include <set>

namespace dsymkit::sizes {
namespace {

struct CodeRange {
  AddressRange range;
  /// An index into the owners. DIEs that share a range list share this too.
  uint32_t owner;
};

/// From `address` to the next boundary, code belongs to `die`, which may be noDie.
struct Boundary {
  uint64_t address;
  DieIndex die;
};

/// The first boundary is at address 0, and the last at the highest address.
std::vector<Boundary> boundariesOf(std::vector<CodeRange> &code, std::span<const DieIndex> owners) {
  // An outer range comes before those in it.
  std::sort(code.begin(), code.end(), [&](const CodeRange &a, const CodeRange &b) {
    return std::tuple(a.range.begin, b.range.end, owners[a.owner]) <
           std::tuple(b.range.begin, a.range.end, owners[b.owner]);
  });
  std::vector<Boundary> boundaries{{0, noDie}};
  std::vector<CodeRange> open;
  auto closeThrough = [&](uint64_t address) {
    while (!open.empty() && open.back().range.end <= address) {
      uint64_t end = std::max(open.back().range.end, boundaries.back().address);
      open.pop_back();
      boundaries.push_back({end, open.empty() ? noDie : owners[open.back().owner]});
    }
  };
  for (const CodeRange &next : code) {
    closeThrough(next.range.begin);
    boundaries.push_back({next.range.begin, owners[next.owner]});
    open.push_back(next);
  }
  closeThrough(UINT64_MAX);
  boundaries.push_back({UINT64_MAX, noDie});
  return boundaries;
}

void chargeLineHeader(Charges &charges, const Unit &unit, const LineHeader &header) {
  Accounts &accounts = charges.accounts;
  uint64_t bytes = accounts.line.claim(*unit.lineTable, header.program.offset());
  for (const PathTable *table : {&header.directoryTable, &header.fileTable}) {
    for (const Value &cell : table->cells) {
      if (cell.spec->form == DW_FORM_line_strp)
        bytes += accounts.lineStr.claimString(cell.number);
      else if (cell.spec->form == DW_FORM_strp)
        bytes += accounts.str.claimString(cell.number);
    }
  }
  charges.toUnit(unit, "[line table headers]", bytes);
}

void chargeLineRows(Charges &charges, const Unit &unit, LineHeader &header,
                    const std::vector<Boundary> &boundaries) {
  Account &lines = charges.accounts.line;
  // The rows from `begin` to `end` have the same owner, and are yet to be charged.
  uint64_t begin = header.program.offset();
  uint64_t end = begin;
  auto current = boundaries.begin();
  bool isDiscarded = false;
  bool startsSequence = true;
  auto flush = [&] {
    uint64_t bytes = lines.claim(std::exchange(begin, end), end);
    if (isDiscarded) {
      charges.toUnit(unit, "[line rows of discarded code]", bytes);
      charges.report.removableByShrink += bytes;
      charges.report.removableForBacktraces += bytes;
    } else if (current->die == noDie) {
      charges.toUnit(unit, "[line rows outside functions]", bytes);
    } else {
      charges.toDie(current->die, bytes);
    }
  };
  forEachLineRow(header, [&](const LineRow &row, const uint8_t *next) {
    if (startsSequence)
      isDiscarded = charges.isDiscarded(unit, row.address);
    if (!row.endSequence && (row.address < current->address || row.address >= current[1].address)) {
      flush();
      current = std::partition_point(boundaries.begin(), boundaries.end() - 1,
                                     [&](Boundary each) { return each.address <= row.address; }) -
                1;
    }
    end = next - lines.section.bytes.data();
    startsSequence = row.endSequence;
    if (row.endSequence)
      flush();
  });
  flush();
}

} // namespace

void chargeLineTables(Charges &charges) {
  const DieTable &dies = charges.dies;
  // Several units may share a table.
  std::map<uint64_t, std::vector<CodeRange>> codeByTable;
  std::vector<DieIndex> owners;
  IntegerMap ownerByList;
  auto addCode = [&](DieIndex index) {
    Die die = dies.decode(index);
    if (!die.has(HasLowPc | HasRanges) || !die.unit->lineTable)
      return;
    if (die.has(HasRanges)) {
      uint64_t list = die.unit->listOffset(die.find(DW_AT_ranges, ValueKind::SectionOffset));
      uint32_t owner = ownerByList.findOrAdd(list, [&] { return uint32_t(owners.size()); });
      if (owner < owners.size()) {
        owners[owner] = index;
        return;
      }
    }
    owners.push_back(index);
    std::vector<CodeRange> &code = codeByTable[*die.unit->lineTable];
    for (AddressRange range : codeRangesOf(die))
      if (range.begin < range.end)
        code.push_back({range, uint32_t(owners.size() - 1)});
  };
  for (DieIndex die = 0; die < dies.size(); ++die) {
    if (dies[die].parent == noDie)
      ownerByList.reset();
    else if (isFunction(dies[die].tag) && !charges.isRedundant[die])
      charges.attempt(charges.accounts.info, [&] { addCode(die); });
  }

  // A type unit only borrows the table of a compile unit.
  std::set<uint64_t> done;
  for (bool wantsTypeUnits : {false, true}) {
    for (const Unit &unit : charges.info.units()) {
      if (unit.isTypeUnit() != wantsTypeUnits || !unit.lineTable ||
          !done.insert(*unit.lineTable).second)
        continue;
      charges.attempt(charges.accounts.line, [&] {
        LineHeader header(unit, *unit.lineTable);
        chargeLineHeader(charges, unit, header);
        chargeLineRows(charges, unit, header, boundariesOf(codeByTable[*unit.lineTable], owners));
      });
    }
  }
}

} // namespace dsymkit::sizes
