#include "elf/ElfImage.h"
#include "fs/InputWatch.h"
#include "fs/MappedFile.h"
#include "macho/DsymLayout.h"
#include "macho/MachOFile.h"
#include "size/Charges.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Endian.h"

namespace dsymkit::sizes {
namespace {

/// Adds a section's size to its account, or to a row if its contents are not read.
void addSection(Report &report, StringRef name, uint64_t size, Account *account) {
  if (account) {
    account->name = name;
    account->storedSize += size;
  }
  if (report.groupBy == GroupBy::Section)
    report.add(name, size);
  else if (name == ".symtab" || name == ".strtab")
    report.add("[symbol table]", size);
  else if (!account)
    report.add("[" + name + "]", size);
}

/// Gives a row to the bytes by which the rows fall short of `total`.
void addPadding(Report &report, uint64_t total) {
  uint64_t counted = report.total().bytes;
  if (counted > total)
    fail("the sections overlap: they add up to " + Twine(counted - total) +
         " bytes more than the file has");
  report.add("[padding]", total - counted);
}

void measureElf(Bytes bytes, Report &report) {
  ElfImage image(bytes);
  const ElfFile &file = image.file();
  if (file.isRelocatable())
    fail("an object file, whose debug info is not yet relocated: measure the linked file");
  if (file.isBigEndian())
    fail("a big-endian file cannot be measured");
  if (!file.hasContents(".debug_info"))
    fail("the file has no debug info");

  Accounts accounts;
  llvm::StringMap<Account *> accountNamed;
  std::vector<Section *> wanted;
  for (Account *account : accounts.all()) {
    accountNamed[account->section.name] = account;
    wanted.push_back(&account->section);
  }
  image.load(Workers(), wanted);

  bool isAllDebugInfo = file.isSeparateDebugFile();
  std::optional<uint64_t> lowestCode;
  for (const ElfSection &section : file.sections()) {
    StringRef name = section.name;
    if (section.header.sh_flags & elf::SHF_EXECINSTR)
      lowestCode = std::min<uint64_t>(lowestCode.value_or(UINT64_MAX), section.header.sh_addr);
    if (isAllDebugInfo || name.starts_with(".debug_") || name.starts_with(".apple_") ||
        name == ".gdb_index" || name == ".swift_ast" || name == ".symtab" || name == ".strtab")
      addSection(report, name, section.stored.size(), accountNamed.lookup(name));
    report.hasCompressedSections |= (section.header.sh_flags & elf::SHF_COMPRESSED) != 0;
  }
  accounts.lowestCodeAddress = lowestCode.value_or(0);
  chargeDwarf(accounts, report);
  if (!isAllDebugInfo)
    return;
  report.add("[file headers]",
             file.fileHeaderSize() + file.programHeaders().size() + file.sectionTable().size());
  addPadding(report, bytes.size());
}

/// Go's linker writes __zdebug sections: "ZLIB", the big-endian size, and a zlib stream.
Bytes inflateGoSection(Bytes stored, std::vector<std::unique_ptr<uint8_t[]>> &storage) {
  Cursor cursor({"the compression header", stored}, 4);
  uint64_t size = llvm::support::endian::read64be(cursor.bytes(8).data());
  if (size >= UINT32_MAX)
    fail("larger than the limit of 4 GiB");
  uint8_t *plain = storage.emplace_back(new uint8_t[size]).get();
  decompress(Compression::Zlib, cursor.bytes(cursor.remaining()), {plain, size});
  return {plain, size};
}

void measureSlice(const MachOFile &file, Report &report) {
  bool isDsym = file.fileType() == macho::MH_DSYM;
  Accounts accounts;
  llvm::StringMap<Account *> accountNamed;
  for (Account *account : accounts.all()) {
    StringRef name = account->section.name;
    accountNamed[machOSectionName(name)] = account;
    accountNamed[machOSectionName((".z" + name.drop_front()).str())] = account;
  }

  std::vector<std::unique_ptr<uint8_t[]>> inflated;
  for (const Segment &segment : file.segments()) {
    for (const macho::section_64 &section : segment.sections) {
      StringRef name = fixedName(section.sectname);
      bool isDwarf = fixedName(section.segname) == "__DWARF";
      // A dSYM describes the program's other sections, but has the contents of only a few.
      if (!isDwarf && (!isDsym || section.offset == 0 || segment.header.filesize == 0))
        continue;
      Account *account = isDwarf ? accountNamed.lookup(name) : nullptr;
      withContext(name, [&] {
        Bytes stored = file.contents(section);
        bool isCompressed = name.starts_with("__z");
        if (account)
          account->section.bytes = isCompressed ? inflateGoSection(stored, inflated) : stored;
        report.hasCompressedSections |= isCompressed;
      });
      addSection(report, name, section.size, account);
      if (name.starts_with("__swift"))
        report.removableForBacktraces += section.size;
    }
  }
  if (!isDsym && accounts.info.section.empty())
    fail("the file has no debug info: measure its dSYM");

  bool is64Bit = file.architecture().is64Bit();
  size_t symbolSize = is64Bit ? sizeof(macho::nlist_64) : sizeof(macho::nlist);
  report.add("[symbol table]", file.symbolCount() * symbolSize + file.symbolNames().size());
  if (isDsym)
    report.add("[file headers]",
               (is64Bit ? sizeof(macho::mach_header_64) : sizeof(macho::mach_header)) +
                   load<macho::mach_header>(file.bytes().data()).sizeofcmds);
  chargeDwarf(accounts, report);
}

void measureFile(const std::string &path, Report &report) {
  MappedFile mapping(path);
  if (isElf(mapping.bytes()))
    return measureElf(mapping.bytes(), report);
  if (llvm::identify_magic(asText(mapping.bytes())) == llvm::file_magic::unknown)
    fail("neither an ELF nor a Mach-O file");
  uint64_t before = report.total().bytes;
  std::vector<MachOFile> slices = openSlices(mapping.bytes());
  for (const MachOFile &slice : slices)
    measureSlice(slice, report);
  if (slices.front().fileType() == macho::MH_DSYM)
    addPadding(report, before + mapping.bytes().size());
}

} // namespace

Report measure(const std::string &path, GroupBy groupBy) {
  Report report;
  report.path = path;
  report.groupBy = groupBy;
  for (const std::string &file :
       llvm::sys::fs::is_directory(path) ? dwarfFilesIn(path) : std::vector{path})
    withContext(file, [&] { measureFile(file, report); });
  checkInputsUnchanged();
  return report;
}

} // namespace dsymkit::sizes
