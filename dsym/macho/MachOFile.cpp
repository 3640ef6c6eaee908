#include "macho/MachOFile.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/MachO.h"
#include "llvm/Object/MachOUniversal.h"

namespace dsymkit {
namespace {

using llvm::object::MachOObjectFile;

/// A variant of arm64 that Xcode has and our LLVM has not.
struct RecentArm64 {
  uint32_t cpuSubtype;
  const char *name;
};
constexpr RecentArm64 recentArm64[] = {{3, "arm64.x1"}, {12, "arm64e.x1"}};

const char *recentNameOf(Architecture cpu) {
  for (auto [subtype, name] : recentArm64)
    if (cpu.cpuType == macho::CPU_TYPE_ARM64 &&
        (cpu.cpuSubtype & ~macho::CPU_SUBTYPE_MASK) == subtype)
      return name;
  return nullptr;
}

llvm::Triple tripleOf(Architecture cpu, const char **flag = nullptr) {
  uint32_t subtype = recentNameOf(cpu) ? uint32_t(macho::CPU_SUBTYPE_ARM64_ALL) : cpu.cpuSubtype;
  return MachOObjectFile::getArchTriple(cpu.cpuType, subtype, nullptr, flag);
}

macho::section_64 widen(const macho::section &in) {
  macho::section_64 out{{},        {},        in.addr,  in.size,      in.offset,    in.align,
                        in.reloff, in.nreloc, in.flags, in.reserved1, in.reserved2, 0};
  llvm::copy(in.sectname, out.sectname);
  llvm::copy(in.segname, out.segname);
  return out;
}

macho::segment_command_64 widen(const macho::segment_command &in) {
  macho::segment_command_64 out{in.cmd,      in.cmdsize, {},          in.vmaddr,
                                in.vmsize,   in.fileoff, in.filesize, in.maxprot,
                                in.initprot, in.nsects,  in.flags};
  llvm::copy(in.segname, out.segname);
  return out;
}

} // namespace

Architecture Architecture::fromTriple(StringRef text) {
  for (auto [subtype, name] : recentArm64)
    if (text.split('-').first == name)
      return {macho::CPU_TYPE_ARM64, subtype};
  llvm::Triple triple(text);
  return {unwrap(macho::getCPUType(triple)), unwrap(macho::getCPUSubType(triple))};
}

bool Architecture::isKnownName(StringRef name) {
  return MachOObjectFile::isValidArch(name) ||
         llvm::any_of(recentArm64, [&](RecentArm64 recent) { return name == recent.name; });
}

std::string Architecture::name() const {
  const char *flag = recentNameOf(*this);
  if (!flag)
    tripleOf(*this, &flag);
  return flag ? flag : "cputype " + hex(cpuType);
}

std::string Architecture::triple() const {
  return recentNameOf(*this) ? name() + "-apple-darwin" : tripleOf(*this).str();
}

std::string Architecture::variant() const {
  llvm::Triple triple = tripleOf(*this);
  return recentNameOf(*this)
             ? name()
             : llvm::Triple::getArchName(triple.getArch(), triple.getSubArch()).str();
}

std::string Architecture::family() const {
  return llvm::Triple::getArchTypeName(tripleOf(*this).getArch()).str();
}

std::vector<Slice> universalSlices(Bytes file) {
  std::vector<Slice> slices;
  if (llvm::identify_magic(asText(file)) != llvm::file_magic::macho_universal_binary)
    return slices;
  auto universal = unwrap(llvm::object::MachOUniversalBinary::create({asText(file), ""}));
  for (const auto &slice : universal->objects())
    slices.push_back(
        {{slice.getCPUType(), slice.getCPUSubType()},
         Cursor({"a universal file", file}, slice.getOffset()).bytes(slice.getSize())});
  return slices;
}

std::vector<MachOFile> openSlices(Bytes file) {
  std::vector<MachOFile> files;
  for (const Slice &slice : universalSlices(file))
    files.emplace_back(slice.bytes);
  if (files.empty())
    files.emplace_back(file);
  return files;
}

std::string machOSectionName(StringRef dwarfName) {
  return ("__" + dwarfName.drop_front().take_front(14)).str();
}

MachOFile::MachOFile(Bytes bytes) : file(bytes) {
  uint32_t magic = bytes.size() >= 4 ? load<uint32_t>(bytes.data()) : 0;
  if (magic == macho::MH_CIGAM || magic == macho::MH_CIGAM_64)
    fail("big-endian Mach-O files are not supported");
  if (magic != macho::MH_MAGIC && magic != macho::MH_MAGIC_64)
    fail(llvm::identify_magic(asText(bytes)) == llvm::file_magic::bitcode
             ? "LLVM bitcode, not a Mach-O file (link with -object_path_lto)"
             : "not a Mach-O file");
  is64Bit = magic == macho::MH_MAGIC_64;
  object = unwrap(MachOObjectFile::create({asText(bytes), ""}, /*IsLittleEndian=*/true, is64Bit));
  cpu = {object->getHeader().cputype, object->getHeader().cpusubtype};
  if (cpu.is64Bit() != is64Bit)
    fail("the header's width is not that of its processor");
  readSegments();

  macho::symtab_command table = object->getSymtabLoadCommand();
  symbolTable = bytes.data() + table.symoff;
  symbols = table.nsyms;
  strings.bytes = bytes.subspan(table.stroff, table.strsize);
}

MachOFile::MachOFile(MachOFile &&) noexcept = default;
MachOFile &MachOFile::operator=(MachOFile &&) noexcept = default;
MachOFile::~MachOFile() = default;

void MachOFile::readSegments() {
  for (const auto &command : object->load_commands()) {
    if (command.C.cmd != (is64Bit ? macho::LC_SEGMENT_64 : macho::LC_SEGMENT))
      continue;
    Segment &segment = segmentList.emplace_back();
    segment.header = is64Bit ? object->getSegment64LoadCommand(command)
                             : widen(object->getSegmentLoadCommand(command));
    for (unsigned i = 0; i < segment.header.nsects; ++i)
      segment.sections.push_back(is64Bit ? object->getSection64(command, i)
                                         : widen(object->getSection(command, i)));
  }
}

uint32_t MachOFile::fileType() const { return object->getHeader().filetype; }

std::vector<Bytes> MachOFile::commands(uint32_t kind) const {
  std::vector<Bytes> found;
  for (const auto &command : object->load_commands())
    if (command.C.cmd == kind)
      found.push_back(asBytes({command.Ptr, command.C.cmdsize}));
  return found;
}

const macho::section_64 *MachOFile::findSection(StringRef segmentName, StringRef name) const {
  for (const Segment &segment : segmentList)
    for (const macho::section_64 &section : segment.sections)
      if (fixedName(section.sectname) == name && fixedName(section.segname) == segmentName)
        return &section;
  return nullptr;
}

const macho::section_64 *MachOFile::sectionNumbered(uint32_t number) const {
  size_t index = size_t(number) - 1;
  for (const Segment &segment : segmentList) {
    if (index < segment.sections.size())
      return &segment.sections[index];
    index -= segment.sections.size();
  }
  return nullptr;
}

Bytes MachOFile::contents(const macho::section_64 &section) const {
  return Cursor({"a section's contents", file}, section.offset).bytes(section.size);
}

Bytes MachOFile::bytesAt(uint64_t address) const {
  for (const Segment &segment : segmentList)
    for (const macho::section_64 &section : segment.sections)
      if (address - section.addr < section.size && section.offset != 0)
        if (Bytes all = contents(section); address - section.addr < all.size())
          return all.subspan(address - section.addr);
  return {};
}

Bytes MachOFile::dwarfSection(StringRef name) const {
  const macho::section_64 *section = findSection("__DWARF", name);
  return section ? contents(*section) : Bytes();
}

DwarfSections MachOFile::dwarfSections() const {
  DwarfSections sections;
  for (Section *section : sections.all())
    section->bytes = dwarfSection(machOSectionName(section->name));
  return sections;
}

} // namespace dsymkit
