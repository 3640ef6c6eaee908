#include "input/Container.h"

#include "input/LlvmError.h"
#include "plumbing/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/BuildID.h"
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
    std::shared_ptr<ObjectFile> object = orThrow(ObjectFile::createObjectFile(bytes));
    if (const auto *machO = llvm::dyn_cast<MachOObjectFile>(object.get())) {
      slice.arch = archFlagOf(*machO);
      slice.id = llvm::toHex(machO->getUuid());
    } else {
      slice.arch = llvm::Triple::getArchTypeName(object->getArch());
      slice.id = llvm::toHex(getBuildID(object.get()));
    }
    slice.isLinked = !object->isRelocatableObject();
    for (const SectionRef &section : object->sections())
      noteSection(section, slice);
    slice.load = [object, owner](Depth depth) { return Image(*object, owner, depth); };
  }

  /// Damage is left for Image to report.
  static void noteSection(const SectionRef &section, Slice &slice) {
    llvm::StringRef name = llvm::expectedToOptional(section.getName()).value_or("");
    if (name.ltrim("._z") == "debug_info")
      slice.hasDwarf |= section.getSize() != 0 && !section.isVirtual();
    if (name != ".gnu_debuglink")
      return;
    llvm::StringRef link = llvm::expectedToOptional(section.getContents()).value_or("");
    llvm::StringRef file = link.split('\0').first;
    ByteOrder order = section.getObject()->isLittleEndian() ? ByteOrder::Little : ByteOrder::Big;
    if (uint64_t offset = llvm::alignTo(file.size() + 1, 4); offset + 4 <= link.size())
      slice.debugLink = {file.str(), uint32_t(Cursor(link, order, offset).fixed(4))};
  }

  /// The name that lipo and -arch use, which for 32-bit Arm is not the triple's.
  static const char *archFlagOf(const MachOObjectFile &object) {
    const char *flag = nullptr;
    MachOObjectFile::getArchTriple(object.getHeader().cputype, object.getHeader().cpusubtype,
                                   nullptr, &flag);
    return flag ? flag : "unknown";
  }
};

std::shared_ptr<llvm::MemoryBuffer> readFile(const std::string &path) {
  // Reading a pipe or a device might never end.
  if (bool isSpecial = false; !llvm::sys::fs::is_other(path, isSpecial) && isSpecial)
    throw InputError("not a regular file");
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  for (std::errc shortage : {std::errc::not_enough_memory, std::errc::too_many_files_open,
                             std::errc::too_many_files_open_in_system})
    if (file.getError() == shortage)
      throw ResourceError(concat("cannot open ", path, ": ", file.getError().message()));
  if (!file)
    throw InputError(file.getError().message());
  noteInput(path, (*file)->getBuffer());
  return std::move(*file);
}

} // namespace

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
