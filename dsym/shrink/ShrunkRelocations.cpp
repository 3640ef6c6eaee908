// A library's dSYM can be merged into a program's only by its relocation map, which gives offsets
// in the DWARF. Shrinking moves those fields, but no address changes. So the old map still says
// which symbol each address stands for, and a walk over the new DWARF finds the fields that hold
// them.

#include "shrink/Shrink.h"

#include "dwarf/DieNames.h"
#include "dwarf/Expression.h"

#include <set>

namespace dsymkit {
namespace {

/// Where a DIE holds the address of a function or of data.
struct AddressField {
  bool isInAddressTable;
  uint64_t offset;
  unsigned size;
  uint64_t address;
};

/// Addresses at the end of code, such as DW_AT_high_pc, may be the next symbol's, and are left out.
void forEachAddressField(const DebugInfo &info,
                         llvm::function_ref<void(const Die &, AddressField)> visit) {
  for (const Unit &unit : info.units()) {
    unsigned size = unit.encoding.addressSize;
    auto inTable = [&](uint64_t index) {
      return AddressField{true, unit.addrBase + index * size, size, unit.indexedAddress(index)};
    };
    auto inPlace = [&](Bytes field, uint64_t address) {
      return AddressField{false, unit.offsetOf(field.data()).value, unsigned(field.size()),
                          address};
    };
    auto visitValue = [&](const Die &die, const Value &value) {
      const AttributeSpec &spec = *value.spec;
      if (spec.kind == ValueKind::Address &&
          (spec.name == DW_AT_low_pc || spec.name == DW_AT_entry_pc)) {
        visit(die, spec.form == DW_FORM_addr
                       ? inPlace({value.data, size}, value.number)
                       : inTable(spec.layout == Layout::IndexOffset ? value.number >> 32
                                                                    : value.number));
      } else if (spec.kind == ValueKind::Expression && !isPlainExpression(value.block())) {
        forEachNestedOperation(value.block(), unit.encoding, [&](const Operation &operation) {
          if (operation.kind == OperandKind::AddressIndex)
            visit(die, inTable(operation.operand));
          else if (operation.kind == OperandKind::Address ||
                   operation.kind == OperandKind::ThreadLocal)
            visit(die, inPlace(operation.operandBytes, operation.operand));
        });
      }
    };
    unit.forEachInSubtree(unit.firstDie, [&](const Abbreviation &abbreviation, Cursor &cursor,
                                             uint32_t, InputOffset) {
      Die die{&unit, &abbreviation, cursor};
      abbreviation.skip(cursor);
      die.forEachValue([&](const Value &value) { visitValue(die, value); });
    });
  }
}

/// The symbols of a relocation map, by the value that each gives its field.
class MappedSymbols {
public:
  explicit MappedSymbols(const RelocationMap &map) {
    for (const RelocatedField &field :
         llvm::concat<const RelocatedField>(map.inInfo, map.inAddressTable)) {
      StringRef name = field.symbolName;
      name.consume_front("_");
      byName.try_emplace({field.symbolAddress + field.addend, name}, &field);
    }
  }

  /// Folded functions share an address, and then the DIE's name decides.
  const RelocatedField *find(const DebugInfo &info, const Die &die, uint64_t address) const {
    auto first = byName.lower_bound({address, ""});
    if (first == byName.end() || first->first.first != address)
      return nullptr;
    DieNames names = namesOf(info, die);
    auto named =
        byName.find({address, (names.linkageName ? names.linkageName : names.name).text()});
    return (named == byName.end() ? first : named)->second;
  }

private:
  std::map<std::pair<uint64_t, StringRef>, const RelocatedField *> byName;
};

/// The size and the symbol of each field, by its offset.
using ListedFields = std::map<uint64_t, std::pair<unsigned, const RelocatedField *>>;

void writeFields(const ListedFields &fields, Buffer &out) {
  for (const auto &[offset, listed] : fields) {
    const auto &[size, old] = listed;
    MapSymbol symbol{old->symbolName, std::nullopt, old->symbolAddress + old->addend,
                     old->symbolSize, int32_t(old->addend)};
    if (old->objectAddress)
      symbol.objectAddress = *old->objectAddress + old->addend;
    writeRelocation(out, offset, size, symbol);
  }
}

} // namespace

Buffer rewriteRelocationMap(const RelocationMap &map, const MachOFile &old, const MachOFile &shrunk,
                            bool hasOnlyBacktraces) {
  MappedSymbols symbols(map);
  // Older tools write no list for the address table, and reject a map that has one.
  auto isListable = [&](AddressField field) {
    return !field.isInAddressTable || !map.inAddressTable.empty();
  };
  ListedFields inInfo;
  ListedFields inAddressTable;
  std::set<uint64_t> listed;
  DebugInfo info(shrunk.dwarfSections());
  forEachAddressField(info, [&](const Die &die, AddressField field) {
    if (const RelocatedField *symbol =
            isListable(field) ? symbols.find(info, die, field.address) : nullptr) {
      (field.isInAddressTable ? inAddressTable : inInfo)
          .try_emplace(field.offset, field.size, symbol);
      listed.insert(field.address);
    }
  });

  DebugInfo oldInfo(old.dwarfSections());
  if (!hasOnlyBacktraces)
    forEachAddressField(oldInfo, [&](const Die &die, AddressField field) {
      if ((die.tag() != DW_TAG_subprogram && die.tag() != DW_TAG_variable) || !isListable(field) ||
          listed.contains(field.address))
        return;
      if (const RelocatedField *symbol = symbols.find(oldInfo, die, field.address))
        refuse("the shrunk dSYM could not be merged, since it would have no relocation for '" +
               symbol->symbolName + "'");
    });

  DebugMap header;
  header.architecture = shrunk.architecture();
  header.binaryPath = map.binaryPath;
  Buffer out = relocationsHeader(header, !inInfo.empty());
  writeFields(inInfo, out);
  if (!inAddressTable.empty())
    out.append(addressTableHeading().bytes());
  writeFields(inAddressTable, out);
  out.append(relocationsFooter().bytes());
  return out;
}

} // namespace dsymkit
