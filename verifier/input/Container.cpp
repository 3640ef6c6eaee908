#include "input/Container.h"

#include "input/LlvmError.h"
#include "plumbing/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/MachO.h"
#include "llvm/Object/MachOUniversal.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace dsymkit::verify {
namespace {

using namespace llvm::object;
using llvm::file_magic;

enum class Format { Object, Universal, Archive, Bitcode, Other };

Format formatOf(file_magic magic) {
  if (magic == file_magic::macho_universal_binary)
    return Format::Universal;
  if (magic == file_magic::archive)
    return Format::Archive;
  if (magic == file_magic::bitcode)
    return Format::Bitcode;
  bool isElf = magic >= file_magic::elf && magic <= file_magic::elf_core;
  bool isMachO = magic >= file_magic::macho_object && magic <= file_magic::macho_file_set;
  return isElf || isMachO ? Format::Object : Format::Other;
}

Format formatOf(llvm::MemoryBufferRef bytes) {
  return formatOf(llvm::identify_magic(bytes.getBuffer()));
}

/// The name that lipo and -arch use, which for 32-bit Arm is not the triple's.
std::string archFlagOf(uint32_t type, uint32_t subtype) {
  // LLVM 22 does not know these two.
  constexpr uint32_t arm64X1 = 3;
  constexpr uint32_t arm64eX1 = 12;
  subtype &= ~llvm::MachO::CPU_SUBTYPE_MASK;
  if (type == llvm::MachO::CPU_TYPE_ARM64 && (subtype == arm64X1 || subtype == arm64eX1))
    return subtype == arm64X1 ? "arm64.x1" : "arm64e.x1";
  const char *flag = nullptr;
  MachOObjectFile::getArchTriple(type, subtype, nullptr, &flag);
  return flag ? flag : concat("unknown(", type, ",", subtype, ")");
}

void describeMachO(const MachOObjectFile &object, Slice &slice) {
  slice.isMachO = true;
  slice.arch = archFlagOf(object.getHeader().cputype, object.getHeader().cpusubtype);
  slice.id = llvm::toHex(object.getUuid());
  slice.isDebugFile = object.getHeader().filetype == llvm::MachO::MH_DSYM;
}

/// Damage is left for Image to report.
llvm::StringRef nameOf(const SectionRef &section) {
  return llvm::expectedToOptional(section.getName()).value_or("");
}

/// Reads a section that names another file. One that is cut short names a file that none matches.
void readLink(llvm::StringRef name, Cursor link, Slice &slice) try {
  if (name == ".gnu_debuglink") {
    std::string_view file = link.string();
    link.skip(-link.position() % 4);
    slice.debugLink = {std::string(file), uint32_t(link.fixed(4))};
    return;
  }
  SharedLink &shared = slice.sharedLink.emplace();
  if (name == ".gnu_debugaltlink") {
    shared.path = link.string();
    shared.id = llvm::toHex(link.take(link.remaining()));
    return;
  }
  link.skip(2); // the version of .debug_sup, which both files have
  bool isSharedFile = link.fixed(1) != 0;
  shared.path = link.string();
  shared.id = llvm::toHex(link.take(link.leb()));
  if (isSharedFile) {
    slice.id = shared.id;
    slice.sharedLink.reset();
  }
} catch (const InputError &) {
  return;
}

void describeElf(const ObjectFile &object, Slice &slice) {
  slice.arch = llvm::Triple::getArchTypeName(object.getArch());
  slice.id = llvm::toHex(getBuildID(&object));
  ByteOrder order = object.isLittleEndian() ? ByteOrder::Little : ByteOrder::Big;
  for (ELFSectionRef section : object.sections()) {
    slice.hasSymbols |= section.getType() == llvm::ELF::SHT_SYMTAB;
    slice.isDebugFile |= section.isText() && section.isVirtual() && nameOf(section) == ".text";
    llvm::StringRef name = nameOf(section);
    if (!section.isVirtual() &&
        (name == ".gnu_debuglink" || name == ".gnu_debugaltlink" || name == ".debug_sup"))
      readLink(name, {llvm::expectedToOptional(section.getContents()).value_or(""), order}, slice);
  }
}

class Collector {
public:
  void addFile(llvm::MemoryBufferRef bytes, const std::shared_ptr<const void> &owner) {
    if (formatOf(bytes) != Format::Universal)
      return addThin(bytes, owner);
    auto universal = orThrow(MachOUniversalBinary::create(bytes));
    for (const auto &slice : universal->objects())
      addThin({bytes.getBuffer().substr(slice.getOffset(), slice.getSize()),
               bytes.getBufferIdentifier()},
              owner);
  }

  std::vector<Slice> slices;

private:
  void addThin(llvm::MemoryBufferRef bytes, const std::shared_ptr<const void> &owner) {
    if (formatOf(bytes) == Format::Other)
      throw InputError("not an ELF or Mach-O file");
    if (formatOf(bytes) != Format::Archive)
      return addObject(bytes, "", owner);

    // A thin archive owns the bytes of its members.
    using Owners = std::pair<std::shared_ptr<const void>, std::unique_ptr<Archive>>;
    auto owners = std::make_shared<Owners>(owner, orThrow(Archive::create(bytes)));
    llvm::Error error = llvm::Error::success();
    std::vector<Archive::Child> children;
    for (const Archive::Child &child : owners->second->children(error))
      children.push_back(child);
    orThrow(std::move(error));
    for (const Archive::Child &child : children)
      addObject(orThrow(child.getMemoryBufferRef()), orThrow(child.getName()), owners);
  }

  void addObject(llvm::MemoryBufferRef bytes, llvm::StringRef member,
                 const std::shared_ptr<const void> &owner) {
    Slice &slice = slices.emplace_back();
    slice.member = member;
    if (formatOf(bytes) != Format::Object)
      return;
    // LLVM's reader of any format would link in its reader of bitcode, and so all of its IR.
    std::shared_ptr<ObjectFile> object;
    if (bytes.getBuffer().starts_with(llvm::ELF::ElfMagic)) {
      object = orThrow(ObjectFile::createELFObjectFile(bytes));
      describeElf(*object, slice);
    } else {
      object = orThrow(ObjectFile::createMachOObjectFile(bytes));
      describeMachO(llvm::cast<MachOObjectFile>(*object), slice);
    }
    slice.isLinked = !object->isRelocatableObject();
    slice.hasCode = object->sections().empty(); // without section headers, nothing says otherwise
    for (const SectionRef &section : object->sections()) {
      // The executable of a WatchKit app has nothing but the linker's stubs.
      bool isStubs = slice.isMachO && nameOf(section).contains("stub");
      slice.hasCode |= section.isText() && !isStubs && sizeOf(section) != 0;
      if (nameOf(section).ltrim("._z") == "debug_info")
        slice.hasDwarf |= sizeOf(section) != 0 && !section.isVirtual();
    }
    slice.load = [object, owner](Depth depth) { return Image(*object, owner, depth); };
  }
};

std::shared_ptr<llvm::MemoryBuffer> readFile(const std::string &path) {
  // Reading a pipe or a device might never end.
  if (bool isSpecial = false; !llvm::sys::fs::is_other(path, isSpecial) && isSpecial)
    throw OpenError("not a regular file");
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  for (std::errc shortage : {std::errc::not_enough_memory, std::errc::too_many_files_open,
                             std::errc::too_many_files_open_in_system})
    if (file.getError() == shortage)
      throw ResourceError(concat("cannot open ", path, ": ", file.getError().message()));
  if (!file)
    throw OpenError(file.getError().message());
  noteInput(path, (*file)->getBuffer());
  return std::move(*file);
}

} // namespace

void withContents(const std::string &path, const std::function<void(std::string_view)> &visit) {
  visit(readFile(path)->getBuffer());
}

uint32_t checksumOf(const std::string &path) {
  return llvm::crc32(llvm::arrayRefFromStringRef(readFile(path)->getBuffer()));
}

std::vector<Slice> openContainer(const std::string &path) {
  std::shared_ptr<llvm::MemoryBuffer> file = readFile(path);
  Collector collector;
  collector.addFile(*file, file);
  return std::move(collector.slices);
}

bool looksLikeContainer(const std::string &path) {
  file_magic magic;
  // A file that cannot be opened is kept, so that its error is reported.
  return llvm::identify_magic(path, magic) || formatOf(magic) != Format::Other;
}

} // namespace dsymkit::verify
