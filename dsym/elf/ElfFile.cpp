#include "elf/ElfFile.h"

#include "llvm/Object/ELF.h"

namespace dsymkit {

bool isElf(Bytes file) { return asText(file).starts_with(elf::ElfMagic); }

ElfFile::ElfFile(Bytes bytes) : file(bytes) {
  if (!isElf(bytes))
    fail("not an ELF file");
  auto [width, byteOrder] = llvm::object::getElfArchType(asText(bytes));
  if ((byteOrder != elf::ELFDATA2LSB && byteOrder != elf::ELFDATA2MSB) ||
      (width != elf::ELFCLASS32 && width != elf::ELFCLASS64))
    fail("the ELF header has no valid class and byte order");
  if (isBigEndian())
    is64Bit() ? read<llvm::object::ELF64BE>() : read<llvm::object::ELF32BE>();
  else
    is64Bit() ? read<llvm::object::ELF64LE>() : read<llvm::object::ELF32LE>();
}

template <typename Format> void ElfFile::read() {
  auto object = unwrap(llvm::object::ELFFile<Format>::create(asText(file)));
  const auto &header = object.getHeader();
  type = header.e_type;
  tableOffset = header.e_shoff;
  if (header.e_phoff % alignof(typename Format::Phdr) != 0)
    fail("the program headers are misaligned");

  for (const auto &in : unwrap(object.program_headers()))
    segmentList.push_back({in.p_type, in.p_flags, in.p_offset, in.p_vaddr, in.p_paddr, in.p_filesz,
                           in.p_memsz, in.p_align});
  segmentTable = {header.e_phoff,
                  header.e_phoff + segmentList.size() * sizeof(typename Format::Phdr)};

  auto headers = unwrap(object.sections());
  if (headers.empty())
    refuse("the file has no section headers, so it has no debug info");
  StringRef names = unwrap(object.getSectionStringTable(headers));
  namesSection = header.e_shstrndx == elf::SHN_XINDEX ? uint32_t(headers[0].sh_link)
                                                      : uint32_t(header.e_shstrndx);
  sectionList.reserve(headers.size());
  for (const auto &in : headers) {
    ElfSection &section = sectionList.emplace_back();
    section.name = unwrap(object.getSectionName(in, names));
    section.header = {in.sh_name, in.sh_type, in.sh_flags, in.sh_addr,      in.sh_offset,
                      in.sh_size, in.sh_link, in.sh_info,  in.sh_addralign, in.sh_entsize};
    if (in.sh_type != elf::SHT_NOBITS && in.sh_type != elf::SHT_NULL && in.sh_size != 0)
      section.stored = unwrap(object.getSectionContents(in));
  }
}

bool ElfFile::isSeparateDebugFile() const {
  auto isProgramData = [](const ElfSection &section) {
    return section.isAllocated() && section.header.sh_type != elf::SHT_NOTE &&
           !section.stored.empty();
  };
  return !isRelocatable() && llvm::none_of(sectionList, isProgramData);
}

std::optional<SectionNumber> ElfFile::find(StringRef name) const {
  std::optional<SectionNumber> found;
  for (SectionNumber number = 1; number < sectionList.size(); ++number) {
    if (sectionList[number].name != name)
      continue;
    if (found)
      fail("more than one section is named " + name);
    found = number;
  }
  return found;
}

bool ElfFile::hasContents(StringRef name) const {
  return llvm::any_of(sectionList, [&](const ElfSection &section) {
    return section.name == name && !section.stored.empty();
  });
}

} // namespace dsymkit
