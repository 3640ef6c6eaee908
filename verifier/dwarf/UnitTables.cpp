#include "dwarf/UnitTables.h"

#include <dwarf.h>

#include <algorithm>

namespace dsymkit::verify {

static std::string_view from(std::string_view section, uint64_t offset) {
  return section.substr(std::min<uint64_t>(offset, section.size()));
}

/// The zeros that a crash or a full disk leaves decode well, as empty names. A true empty string
/// has another string on one side at least.
static bool isAmidZeros(std::string_view strings, uint64_t offset) {
  constexpr uint64_t reach = 8;
  if (strings.size() < 2 * reach)
    return false;
  uint64_t middle = std::clamp<uint64_t>(offset, reach, strings.size() - reach);
  return strings.substr(middle - reach, 2 * reach).find_first_not_of('\0') == strings.npos;
}

UnitTables::UnitTables(const UnitSource &source, const DieCursor &root, const Image &program,
                       const UnitTables *skeleton)
    : order(source.order), version(source.header.version), sizes(source.header.sizes),
      isSplit(source.isSplit()), strings(source.strings), lineStrings(source.lineStrings) {
  auto offsetIn = [&](uint16_t attribute) {
    const Value *value = root.find(attribute);
    return value && isOffset(*value) ? std::optional(value->number) : std::nullopt;
  };
  lineTableOffset = offsetIn(DW_AT_stmt_list);
  splitRangesBase = offsetIn(DW_AT_GNU_ranges_base).value_or(0);
  locateStringOffsets(source, offsetIn(DW_AT_str_offsets_base));

  for (uint16_t attribute : {DW_AT_addr_base, DW_AT_GNU_addr_base}) {
    if (std::optional<uint64_t> base = offsetIn(attribute)) {
      // Go's units share one header, and before DWARF 5 there is none.
      addresses = contributionAt(program.section(".debug_addr"), *base);
      if (addresses.empty())
        addresses = from(program.section(".debug_addr"), *base);
    }
  }

  if (version >= 5) {
    uint64_t splitBase = !isSplit ? 0 : sizes.offset == 8 ? 20 : 12; // just past the header
    ranges = {".debug_rnglists", source.rangeLists,
              offsetIn(DW_AT_rnglists_base).value_or(splitBase)};
    locations = {".debug_loclists", source.locationLists,
                 offsetIn(DW_AT_loclists_base).value_or(splitBase)};
  } else {
    ranges = {".debug_ranges", program.section(".debug_ranges"),
              skeleton ? skeleton->splitRangesBase : 0};
    locations = {".debug_loc", source.locationPairs};
  }

  const Value *low = root.find(DW_AT_low_pc);
  if (skeleton) {
    addresses = skeleton->addresses;
    baseAddress = skeleton->baseAddress;
  } else if (low && classOf(low->form) == FormClass::Address &&
             (low->form == DW_FORM_addr || low->number < addresses.size() / sizes.address)) {
    baseAddress = addressOf(*low);
  }
}

/// The entries that follow a DWARF 5 header of .debug_addr or .debug_str_offsets. Nothing if no
/// header ends at `base`.
std::string_view UnitTables::contributionAt(std::string_view section, uint64_t base) const {
  constexpr uint64_t sizeAfterLength = 4;
  if (version < 5 || base < sizes.offset + sizeAfterLength || base > section.size())
    return {};
  Cursor header(section, order, base - sizeAfterLength - sizes.offset);
  uint64_t length = header.fixed(sizes.offset);
  if (length < sizeAfterLength || length > header.remaining() || header.fixed(2) != 5)
    return {};
  return section.substr(base, length - sizeAfterLength);
}

void UnitTables::locateStringOffsets(const UnitSource &source, std::optional<uint64_t> base) {
  uint64_t start = base.value_or(version < 5 ? 0 : sizes.offset == 8 ? 16 : 8);
  if (version >= 5 && (base || isSplit))
    stringOffsets = contributionAt(source.stringOffsets, start);
  // A split unit has its offsets to itself, so readers go past the length in their header, which
  // in rustc's packages is one entry short.
  if (version < 5 || (isSplit && !stringOffsets.empty()))
    stringOffsets = from(source.stringOffsets, start);
}

bool UnitTables::isOffset(const Value &value) const {
  return value.form == DW_FORM_sec_offset ||
         (version < 4 && (value.form == DW_FORM_data4 || value.form == DW_FORM_data8));
}

uint64_t UnitTables::indexedAddress(uint64_t index) const {
  if (index >= addresses.size() || (index + 1) * sizes.address > addresses.size())
    throw Fault(Check::AddressIndex, "address ", index, " is asked for, but the unit has ",
                addresses.size() / sizes.address, " in .debug_addr");
  return Cursor(addresses, order, index * sizes.address).fixed(sizes.address);
}

uint64_t UnitTables::addressOf(const Value &value) const {
  if (value.form == DW_FORM_addr)
    return value.number;
  uint64_t address = indexedAddress(value.number);
  return value.form == DW_FORM_LLVM_addrx_offset ? address + Cursor(value.bytes, order).fixed(4)
                                                 : address;
}

const char *UnitTables::textOf(const Value &value) const {
  if (value.form == DW_FORM_string)
    return value.bytes.data();
  if (isInSharedFile(value.form))
    return nullptr;
  bool isLineString = value.form == DW_FORM_line_strp;
  uint64_t offset = value.number;
  if (value.form != DW_FORM_strp && !isLineString) {
    uint64_t index = value.number;
    if (index >= stringOffsets.size() || (index + 1) * sizes.offset > stringOffsets.size())
      throw Fault(Check::AttributeString, "string ", index, " is asked for, but the unit has ",
                  stringOffsets.size() / sizes.offset, " in .debug_str_offsets");
    offset = Cursor(stringOffsets, order, index * sizes.offset).fixed(sizes.offset);
  }
  std::string_view section = isLineString ? lineStrings : strings;
  const char *sectionName = isLineString ? ".debug_line_str" : ".debug_str";
  if (offset >= section.size())
    throw Fault(Check::AttributeString, "the string at ", Hex{offset}, " runs past the end of ",
                sectionName);
  if (section[offset] == '\0' && isAmidZeros(section, offset))
    throw Fault(Check::AttributeString, "the string at ", Hex{offset}, " is in a part of ",
                sectionName, " that holds only zeros");
  return section.data() + offset;
}

} // namespace dsymkit::verify
