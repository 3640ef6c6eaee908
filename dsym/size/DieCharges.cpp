// A DIE's own bytes, and the strings, addresses and lists that its attributes name.

#include "size/Charges.h"

namespace dsymkit::sizes {
namespace {

uint64_t claimAddress(Accounts &accounts, const Unit &unit, uint64_t index) {
  return accounts.addr.claimEntry(unit.addrBase, index, unit.encoding.addressSize);
}

/// Steps over an entry of a DWARF 5 list, and adds the addresses that it names to `bytes`.
/// False at the end of the list.
bool skipTaggedEntry(Accounts &accounts, const Unit &unit, Cursor &cursor, bool hasLocations,
                     uint64_t &bytes) {
  // By DW_LLE code: an Index of an address, a Number, an Address or an Expression. The last is
  // gcc's pair of views. Range lists have no default location, so their later codes are one less.
  constexpr StringRef operands[] = {"", "I", "IIE", "INE", "NNE", "E", "A", "AAE", "ANE", "NN"};
  unsigned code = cursor.u8();
  code += !hasLocations && code >= DW_LLE_default_location;
  if (code >= std::size(operands))
    cursor.reject("unknown kind of list entry");
  for (char operand : operands[code]) {
    if (operand == 'I')
      bytes += claimAddress(accounts, unit, cursor.uleb());
    else if (operand == 'N')
      cursor.uleb();
    else if (operand == 'A')
      cursor.skip(unit.encoding.addressSize);
    else if (hasLocations)
      cursor.skip(cursor.uleb());
  }
  return code != DW_LLE_end_of_list;
}

/// The same before DWARF 5, where an entry is a pair of addresses.
bool skipPairEntry(const Unit &unit, Cursor &cursor, bool hasLocations) {
  unsigned size = unit.encoding.addressSize;
  uint64_t begin = cursor.sized(size);
  uint64_t end = cursor.sized(size);
  if (begin == 0 && end == 0)
    return false;
  if (hasLocations && begin != llvm::maxUIntN(size * 8))
    cursor.skip(cursor.u16());
  return true;
}

void chargeList(Charges &charges, DieIndex index, const Die &die, const Value &value) {
  Accounts &accounts = charges.accounts;
  const Unit &unit = *die.unit;
  bool hasLocations = value.spec->isLocationList();
  bool isTagged = unit.encoding.version >= 5;
  Account &lists = hasLocations ? (isTagged ? accounts.loclists : accounts.loc)
                                : (isTagged ? accounts.rnglists : accounts.ranges);
  uint64_t bytes = 0;
  charges.attempt(lists, [&] {
    if (value.spec->form == DW_FORM_loclistx || value.spec->form == DW_FORM_rnglistx)
      bytes += lists.claimEntry(hasLocations ? unit.loclistsBase : unit.rnglistsBase, value.number,
                                unit.encoding.offsetSize);
    Cursor cursor(lists.section, unit.listOffset(value));
    // gcc puts the view numbers of a list right before it.
    if (Value views =
            hasLocations ? die.find(DW_AT_GNU_locviews, ValueKind::SectionOffset) : Value())
      bytes += lists.isClaimed(views.number) ? 0 : lists.claim(views.number, cursor.offset());
    // One list may be the tail of another.
    for (bool goesOn = true; goesOn && !lists.isClaimed(cursor.offset());) {
      uint64_t begin = cursor.offset();
      goesOn = isTagged ? skipTaggedEntry(accounts, unit, cursor, hasLocations, bytes)
                        : skipPairEntry(unit, cursor, hasLocations);
      bytes += lists.claim(begin, cursor.offset());
    }
  });
  charges.toDie(index, bytes);
}

/// `backtraceStrings` is a second account of .debug_str, for the DIEs that backtraces need.
void chargeValue(Charges &charges, DieIndex index, const Die &die, const Value &value,
                 Account &backtraceStrings) {
  Accounts &accounts = charges.accounts;
  const Unit &unit = *die.unit;
  const AttributeSpec &spec = *value.spec;
  if (spec.form == DW_FORM_line_strp) {
    charges.stringToDie(index, accounts.lineStr.claimString(value.number));
  } else if (spec.kind == ValueKind::String && spec.form != DW_FORM_string) {
    uint64_t offset = *unit.stringOffset(value);
    charges.stringToDie(index, accounts.str.claimString(offset));
    if (charges.isInBacktraces[index])
      backtraceStrings.claimString(offset);
    if (spec.form != DW_FORM_strp)
      charges.toDie(index, accounts.strOffsets.claimEntry(unit.strOffsetsBase, value.number,
                                                          unit.encoding.offsetSize));
  } else if (spec.kind == ValueKind::Address && spec.form != DW_FORM_addr) {
    uint64_t entry = spec.layout == Layout::IndexOffset ? value.number >> 32 : value.number;
    charges.toDie(index, claimAddress(accounts, unit, entry));
  } else if (spec.kind == ValueKind::Expression && value.number > 1 &&
             (value.data[0] == DW_OP_addrx || value.data[0] == DW_OP_constx)) {
    uint64_t entry = Cursor({"an expression", value.block()}, 1).uleb();
    charges.toDie(index, claimAddress(accounts, unit, entry));
  } else if (spec.kind == ValueKind::SectionOffset && !unit.ignores(spec) &&
             (spec.name == DW_AT_ranges || spec.isLocationList())) {
    chargeList(charges, index, die, value);
  }
}

} // namespace

void chargeDies(Charges &charges) {
  const DieTable &dies = charges.dies;
  Account &info = charges.accounts.info;
  Account backtraceStrings = charges.accounts.str;
  auto chargeDie = [&](DieIndex index) {
    Die die = dies.decode(index);
    Cursor cursor = die.values;
    for (const AttributeSpec &spec : die.abbreviation->attributes) {
      Value value = readValue(cursor, spec);
      if (spec.kind != ValueKind::Constant && spec.kind != ValueKind::Reference)
        charges.attempt(info, [&] { chargeValue(charges, index, die, value, backtraceStrings); });
    }
    uint64_t end = cursor.offset();
    charges.toDie(index, info.claim(dies[index].offset, end));
    // A null entry belongs to the DIE whose children it ends.
    DieIndex open = die.abbreviation->hasChildren ? index : dies[index].parent;
    for (; open != noDie && end < dies.endOf(index); open = dies[open].parent, ++end)
      charges.toDie(open, info.claim(end, end + 1));
  };
  // A unit's root names the addresses of its functions, so the roots come last.
  for (bool wantsRoots : {false, true})
    for (DieIndex die = 0; die < dies.size(); ++die)
      if ((dies[die].parent == noDie) == wantsRoots)
        chargeDie(die);
  charges.report.removableForBacktraces += backtraceStrings.unclaimedSize();
}

} // namespace dsymkit::sizes
