#include "dwarf/LibdwarfView.h"

#include "dwarf/Value.h"

#include <dwarf.h>

#include <algorithm>
#include <utility>

namespace dsymkit::verify {
namespace {

void appendLeb(std::string &out, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    out += char(number | 0x80);
  out += char(number);
}

void appendAbbreviation(std::string &out, const DieAbbreviation &abbreviation) {
  constexpr uint16_t firstUnassigned = 0x2b00;
  std::array<uint16_t, 4> wanted{DW_AT_name, DW_AT_str_offsets_base, abbreviation.linkageAttribute,
                                 abbreviation.originAttribute};
  appendLeb(out, abbreviation.code);
  appendLeb(out, abbreviation.tag);
  out += char(abbreviation.hasChildren);
  size_t end = out.size(); // libdwarf need not know what follows the last attribute that it reads
  uint16_t unassigned = firstUnassigned;
  for (const AttributeSpec &attribute : abbreviation.attributes) {
    if (attribute.size == 0)
      continue;
    auto *match = std::find(wanted.begin(), wanted.end(), attribute.name);
    bool isWanted = attribute.name != 0 && match != wanted.end() && !isInSharedFile(attribute.form);
    appendLeb(out, isWanted ? std::exchange(*match, 0) : unassigned++);
    if (attribute.form == DW_FORM_LLVM_addrx_offset) { // unknown to libdwarf, but as long as these
      appendLeb(out, DW_FORM_udata);
      appendLeb(out, unassigned++);
      appendLeb(out, DW_FORM_data4);
    } else {
      appendLeb(out, attribute.form);
    }
    if (isWanted)
      end = out.size();
  }
  out.resize(end);
  out.append(2, '\0');
}

std::string makeTable(std::span<const DieAbbreviation *const> used) {
  std::string table;
  for (const DieAbbreviation *abbreviation : used)
    appendAbbreviation(table, *abbreviation);
  return table + '\0';
}

std::string mendUnit(const UnitSource &source) {
  const UnitHeader &header = source.header;
  // libdwarf compares the offset of a type unit's type with the unit's length, forgetting that
  // only the offset counts the length field. With DWARF64 a small type fits in those 12 bytes.
  bool needsPadding = header.isOfTypeUnit() && header.sizes.offset == 8;
  if (header.abbreviationsOffset == 0 && !needsPadding)
    return {};
  std::string unit(source.bytes);
  unit.replace(header.abbreviationsField, header.sizes.offset, header.sizes.offset, '\0');
  if (needsPadding) {
    constexpr unsigned lengthFieldSize = 12;
    unit.append(lengthFieldSize, '\0');
    for (unsigned i = 0; i < 8; ++i)
      unit[source.order == ByteOrder::Little ? 4 + i : 11 - i] = char(source.bytes.size() >> 8 * i);
  }
  return unit;
}

} // namespace

LibdwarfView::LibdwarfView(const UnitSource &source, std::span<const DieAbbreviation *const> used)
    : source(source), abbreviations(makeTable(used)), mendedUnit(mendUnit(source)),
      session({{sectionName(source.section), mendedUnit.empty() ? source.bytes : mendedUnit},
               {source.isSplit() ? ".debug_abbrev.dwo" : ".debug_abbrev", abbreviations},
               {source.isSplit() ? ".debug_str.dwo" : ".debug_str", source.strings},
               {source.isSplit() ? ".debug_str_offsets.dwo" : ".debug_str_offsets",
                source.stringOffsets},
               {".debug_line_str", source.lineStrings}},
              source.order) {
  // libdwarf writes through these three whether or not they are null.
  Dwarf_Half version = 0;
  Dwarf_Half addressSize = 0;
  Dwarf_Half offsetSize = 0;
  Dwarf_Die root = nullptr;
  session.call(dwarf_next_cu_header_e, session.get(), source.isInfo(), &root, nullptr, &version,
               nullptr, &addressSize, &offsetSize, nullptr, nullptr, nullptr, nullptr, nullptr);
  if (DieReader(session, root).offset() != source.header.size)
    throw InputError("libdwarf finds the unit DIE elsewhere");
}

DieReader LibdwarfView::dieAt(uint32_t offset) const {
  return {session,
          session.query<Dwarf_Die>(dwarf_offdie_b, session.get(), offset, source.isInfo())};
}

const char *LibdwarfView::text(const DieReader &die, uint16_t attribute) const try {
  const char *text = die.text(attribute);
  if (!text || !*text)
    return nullptr;
  uintptr_t offsetInCopy = uintptr_t(text) - uintptr_t(mendedUnit.data());
  return offsetInCopy < mendedUnit.size() ? source.bytes.data() + offsetInCopy : text;
} catch (const InputError &) {
  return nullptr; // the checks of contents say why
}

} // namespace dsymkit::verify
