#include "input/SwiftReflection.h"

#include "input/Relocations.h"

namespace dsymkit {

/// Fills in the pointers of one object's share.
class SwiftReflection::PointerResolver {
public:
  PointerResolver(const Share &share, const std::array<uint64_t, kindCount> &sectionAddresses)
      : share(share), file(*share.object->file), sectionAddresses(sectionAddresses) {}

  /// Returns how many pointers had to be left null.
  size_t resolve(const macho::section_64 &section, Buffer &contents) const {
    Cursor records({"the relocations", file.bytes()}, section.reloff);
    records = records.take(uint64_t(section.nreloc) * sizeof(macho::relocation_info));
    size_t lost = 0;
    while (!records.atEnd()) {
      auto base = records.read<macho::relocation_info>();
      if (!isSubtractor(base, file.architecture()) || base.r_length != 2)
        fail(fixedName(section.sectname) + " has a relocation that is not a relative pointer");
      auto target = records.read<macho::relocation_info>();
      uint32_t addend = Cursor({"a reflection section", contents.bytes()}, base.r_address).u32();
      std::optional<uint64_t> from = termOf(base);
      std::optional<uint64_t> to = termOf(target);
      lost += !from || !to;
      store<uint32_t>(contents.at(base.r_address), from && to ? *to + addend - *from : 0);
    }
    return lost;
  }

private:
  /// What a relocation adds to its field: a symbol's address, or how far a section has moved.
  std::optional<uint64_t> termOf(const macho::relocation_info &relocation) const {
    if (!relocation.r_extern)
      return shiftOf(relocation.r_symbolnum);
    if (relocation.r_symbolnum >= file.symbolCount())
      fail("a relocation names a symbol that does not exist");
    Symbol symbol = file.symbol(relocation.r_symbolnum);
    if (isInSection(symbol)) {
      if (std::optional<uint64_t> shift = shiftOf(symbol.n_sect))
        return symbol.n_value + *shift;
      if (std::optional<uint64_t> linked = share.object->linkedAddress(symbol.n_value))
        return linked;
    }
    // Many objects define a mangled type, and the debug map has only the copy that was kept.
    const Binary *binary = share.object->context.map.binary;
    return binary && symbol.n_type & macho::N_EXT
               ? binary->address(file.nameOf(symbol), Binary::ExternalData)
               : std::nullopt;
  }

  /// Nothing unless it is a section that we copy.
  std::optional<uint64_t> shiftOf(uint32_t sectionNumber) const {
    const macho::section_64 *section = file.sectionNumbered(sectionNumber);
    for (size_t kind = 0; section && kind < kindCount; ++kind)
      if (share.headers[kind] == section)
        return sectionAddresses[kind] + share.offsets[kind] - section->addr;
    return std::nullopt;
  }

  const Share &share;
  const MachOFile &file;
  const std::array<uint64_t, kindCount> &sectionAddresses;
};

SwiftReflection::SwiftReflection(const DebugMap &map, const InputObjects &objects) {
  for (auto [spec, name] : llvm::zip(specs, reflectionSectionNames))
    spec.name = name;
  auto isInProgram = [&](StringRef name) { return map.binary->file().findSection("__TEXT", name); };
  if (map.binary && llvm::any_of(reflectionSectionNames, isInProgram))
    return;
  for (const InputObject &object : objects.all())
    if (object.file && object.file->fileType() == macho::MH_OBJECT &&
        !object.context.options.keepsOnlyBacktraces)
      add(object);
}

void SwiftReflection::add(const InputObject &object) {
  constexpr uint32_t maxAlignmentLog2 = 12;
  Share share{&object};
  for (auto [spec, header, offset] : llvm::zip(specs, share.headers, share.offsets)) {
    header = object.file->findSection("__TEXT", spec.name);
    // Only a section that has its bytes in the file was checked against the file's size.
    if (header && (header->flags & macho::SECTION_TYPE) != macho::S_REGULAR)
      header = nullptr;
    if (!header)
      continue;
    uint32_t alignmentLog2 = std::min(header->align, maxAlignmentLog2);
    spec.alignmentLog2 = std::max(spec.alignmentLog2, alignmentLog2);
    offset = llvm::alignTo(spec.size, uint64_t(1) << alignmentLog2);
    spec.size = offset + header->size;
  }
  if (llvm::any_of(share.headers, std::identity()))
    shares.push_back(share);
}

void SwiftReflection::write(const Companion &companion, size_t firstSection, FileRegion out,
                            Diagnostics &diagnostics) const {
  std::array<uint64_t, kindCount> addresses{};
  for (size_t kind = 0; kind < kindCount; ++kind)
    addresses[kind] = companion.sectionAddress(firstSection + kind);
  for (const Share &share : shares) {
    size_t lost = 0;
    for (auto [kind, header] : llvm::enumerate(share.headers)) {
      if (!header)
        continue;
      Buffer contents;
      contents.append(share.object->file->contents(*header));
      try {
        lost += PointerResolver(share, addresses).resolve(*header, contents);
      } catch (const Error &error) {
        diagnostics.warning(
            Warning(WarningId::SwiftReflection, error.what()).about(share.object->name()));
      }
      out.write(companion.sectionOffset(firstSection + kind) + share.offsets[kind],
                contents.bytes());
    }
    if (lost != 0)
      diagnostics.warning(
          Warning(WarningId::SwiftReflection,
                  Twine(lost) + " pointer(s) in Swift's reflection metadata are null, because the "
                                "program lacks what they point to")
              .about(share.object->name()));
    share.object->release();
  }
}

} // namespace dsymkit
