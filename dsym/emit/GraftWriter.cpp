#include "emit/GraftWriter.h"

namespace dsymkit {

void GraftWriter::write(const Excerpts &all, std::span<const Excerpt> excerpts, IndexScope scope) {
  openClasses.assign(1, {excerpts, scope});
  while (openClasses.size() > 1 || !openClasses.back().members.empty()) {
    OpenClass &open = openClasses.back();
    if (open.members.empty()) {
      builder[Part::Info].u8(0);
      openClasses.takeLast();
      continue;
    }
    Excerpt next = open.members.front();
    open.members = open.members.subspan(1);
    writeExcerpt(all, next, open.scope);
  }
}

/// If the first DIE has children, it is left open for write() to finish.
void GraftWriter::writeExcerpt(const Excerpts &all, Excerpt excerpt, IndexScope scope) {
  Buffer &out = builder[Part::Info];
  Cursor cursor({"an excerpt", excerpt.donor->bytes.bytes()}, excerpt.start);
  scopes.assign(1, scope);
  places.clear();
  internalHoles.clear();
  do {
    uint16_t tag = cursor.uleb();
    if (tag == 0) {
      scopes.takeLast();
      if (scopes.size() > 1)
        out.u8(0);
      continue;
    }
    uint8_t flags = cursor.u8();
    Slot slot = flags & ExcerptHasSlot ? cursor.u32() : noSlot;
    if (slot != noSlot)
      builder.winners.push_back({slot, builder.infoOffset()});
    bool isFirst = places.empty();
    auto members = isFirst && isClassTag(tag) ? all.membersOf(slot) : std::span<const Excerpt>();
    bool hasChildren = flags & ExcerptHasChildren || !members.empty();
    places.add(builder.infoOffset());
    readAttributes(cursor, *excerpt.donor);
    IndexScope inner = writeDie(tag, hasChildren, *excerpt.donor, scopes.back());
    if (flags & ExcerptHasChildren)
      scopes.add(inner);
    if (isFirst && hasChildren)
      openClasses.add({members, inner});
  } while (scopes.size() > 1);

  for (uint32_t position : internalHoles) {
    store(out.at(position), places[load<uint32_t>(out.at(position))]);
    builder.ownDieHoles.add(position);
  }
}

void GraftWriter::readAttributes(Cursor &cursor, const Donor &donor) {
  attributes.clear();
  while (uint16_t name = cursor.uleb()) {
    Attribute attribute{name, 0, cursor.read<ExcerptValue>(), 0, {}};
    if (attribute.kind == ExcerptValue::Constant)
      attribute.form = cursor.u8();
    if (attribute.kind == ExcerptValue::String)
      attribute.bytes = asBytes(cursor.string());
    else
      attribute.number = cursor.uleb();
    if (attribute.kind == ExcerptValue::Block || attribute.kind == ExcerptValue::Expression)
      attribute.bytes = cursor.bytes(attribute.number);
    if (attribute.kind == ExcerptValue::File && !builder.stretch.continuesUnit()) {
      if (!builder.files)
        continue;
      attribute.number = builder.files->numberOf(donor.files[attribute.number]);
    }
    attribute.form = formFor(attribute);
    attributes.add(attribute);
  }
}

uint16_t GraftWriter::formFor(const Attribute &attribute) const {
  uint16_t version = builder.unit->encoding.version;
  switch (attribute.kind) {
  case ExcerptValue::Constant:
    return attribute.form == DW_FORM_flag_present && version < 4 ? uint16_t(DW_FORM_flag)
                                                                 : attribute.form;
  case ExcerptValue::Block:
    return DW_FORM_block;
  case ExcerptValue::Expression:
    return version >= 4 ? DW_FORM_exprloc : DW_FORM_block;
  case ExcerptValue::String:
    return builder.indexesStrings ? DW_FORM_strx : DW_FORM_strp;
  case ExcerptValue::File:
    if (builder.stretch.continuesUnit())
      return DW_FORM_data2;
    // As compilers choose, so that the unit's other DIEs have the same abbreviation.
    return llvm::isUInt<8>(attribute.number)    ? DW_FORM_data1
           : llvm::isUInt<16>(attribute.number) ? DW_FORM_data2
                                                : DW_FORM_udata;
  default:
    return DW_FORM_ref_addr;
  }
}

IndexScope GraftWriter::writeDie(uint16_t tag, bool hasChildren, const Donor &donor,
                                 IndexScope parent) {
  declaration.clear();
  declaration.uleb(tag);
  declaration.u8(hasChildren);
  for (const Attribute &attribute : attributes) {
    declaration.uleb(attribute.name);
    declaration.u8(attribute.form);
  }
  declaration.u16(0);

  UnitOffset place = builder.infoOffset();
  builder.writeCode(planner.codeFor(asText(declaration.bytes())));
  DieSummary summary{.tag = tag};
  for (const Attribute &attribute : attributes)
    writeValue(attribute, donor, summary);
  return collector.addGrafted(summary, place, parent);
}

void GraftWriter::writeValue(const Attribute &attribute, const Donor &donor, DieSummary &summary) {
  Buffer &out = builder[Part::Info];
  StringId string = noString;
  switch (attribute.kind) {
  case ExcerptValue::File:
    if (builder.stretch.continuesUnit())
      return builder.fileOfGraft(donor.files[attribute.number]);
    [[fallthrough]];
  case ExcerptValue::Constant:
    if (attribute.form == DW_FORM_udata)
      out.uleb(attribute.number);
    else if (attribute.form == DW_FORM_sdata)
      out.sleb(attribute.number);
    else
      out.sized(attribute.number, *getFixedFormByteSize(Form(attribute.form), {}));
    break;
  case ExcerptValue::Block:
  case ExcerptValue::Expression:
    out.uleb(attribute.number);
    out.append(attribute.bytes);
    break;
  case ExcerptValue::String:
    builder.writeString(string = builder.strings.addShared(asText(attribute.bytes)));
    break;
  case ExcerptValue::SharedDie:
    builder.sharedDieHoles.add(out.size());
    return out.sized(attribute.number, builder.sectionReferenceSize());
  case ExcerptValue::InternalDie:
    internalHoles.add(out.size());
    return out.sized(attribute.number, builder.sectionReferenceSize());
  case ExcerptValue::DonorsDie:
    builder.foreignReference(Part::Info, *donor.unit, InputOffset(attribute.number));
    return out.zeros(builder.sectionReferenceSize() - 4);
  }
  summary.note(attribute.name, attribute.number, string);
}

} // namespace dsymkit
