#include "input/image.h"

#include "input/llvm_error.h"

#include <llvm/Object/Decompressor.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/RelocationResolver.h>
#include <llvm/Support/Endian.h>

namespace dsymkit::verify {
namespace {

using llvm::object::ObjectFile;
using llvm::object::SectionRef;

/// Caps what a compression header can make us allocate.
constexpr uint64_t maxSectionSize = uint64_t(1) << 36;

constexpr auto wantedSections = std::to_array<std::string_view>({".apple_names",
                                                                 ".apple_namespaces",
                                                                 ".apple_objc",
                                                                 ".apple_types",
                                                                 ".debug_abbrev",
                                                                 ".debug_abbrev.dwo",
                                                                 ".debug_addr",
                                                                 ".debug_cu_index",
                                                                 ".debug_info",
                                                                 ".debug_info.dwo",
                                                                 ".debug_line_str",
                                                                 ".debug_names",
                                                                 ".debug_ranges",
                                                                 ".debug_rnglists",
                                                                 ".debug_rnglists.dwo",
                                                                 ".debug_str",
                                                                 ".debug_str.dwo",
                                                                 ".debug_str_offsets",
                                                                 ".debug_str_offsets.dwo",
                                                                 ".debug_sup",
                                                                 ".debug_tu_index",
                                                                 ".debug_types",
                                                                 ".debug_types.dwo",
                                                                 ".gdb_index",
                                                                 ".gnu_debugaltlink",
                                                                 ".gnu_debuglink"});

/// The ELF name of a section that the verifier reads, or nothing.
std::string_view wantedName(const SectionRef &section) {
  llvm::StringRef name = orThrow(section.getName());
  if (name.starts_with(".zdebug_"))
    throw InputError(name, " is compressed in GNU's obsolete format; convert the file with "
                           "objcopy --compress-debug-sections=zlib-gabi");
  // Mach-O spells .debug_info as __debug_info, and cuts names to 16 bytes.
  constexpr size_t machONameLimit = 14;
  bool isMachO = section.getObject()->isMachO();
  if (!name.consume_front(isMachO ? "__" : "."))
    return {};
  for (std::string_view wanted : wantedSections)
    if (name == llvm::StringRef(wanted).substr(1, isMachO ? machONameLimit : wanted.size()))
      return wanted;
  return {};
}

/// One section of the file, and its place among those of its name.
struct Piece {
  SectionRef section;
  std::string_view name;
  std::string_view stored;
  uint64_t size = 0; // once decompressed
  uint64_t offset = 0;
};

llvm::object::Decompressor decompressorFor(const Piece &piece) {
  const ObjectFile &object = *piece.section.getObject();
  return orThrow(llvm::object::Decompressor::create(
      piece.name, piece.stored, object.isLittleEndian(), object.getBytesInAddress() == 8));
}

/// All the sections of one name. An object has a .debug_info for each type unit.
struct Joined {
  uint64_t size = 0;
  bool needsCopy = false;
  char *copy = nullptr;
};

struct Layout {
  llvm::DenseMap<uint64_t, Piece> pieces; // by section index
  std::map<std::string_view, Joined> joined;
};

Layout layOut(const ObjectFile &object) {
  Layout layout;
  for (const SectionRef &section : object.sections()) {
    std::string_view name = wantedName(section);
    if (name.empty() || section.isVirtual())
      continue;
    Piece piece{section, name, orThrow(section.getContents())};
    piece.size =
        section.isCompressed() ? decompressorFor(piece).getDecompressedSize() : piece.stored.size();
    Joined &joined = layout.joined[name];
    if (piece.size > maxSectionSize - joined.size)
      throw InputError(name, " is larger than the limit of ", maxSectionSize >> 30, " GiB");
    piece.offset = joined.size;
    joined.size += piece.size;
    joined.needsCopy |= piece.offset != 0 || section.isCompressed() ||
                        (object.isELF() && object.isRelocatableObject());
    layout.pieces.try_emplace(section.getIndex(), piece);
  }
  return layout;
}

void copyPiece(const Piece &piece, char *to) {
  if (!piece.section.isCompressed()) {
    llvm::copy(piece.stored, to);
    return;
  }
  if (llvm::Error error =
          decompressorFor(piece).decompress({reinterpret_cast<uint8_t *>(to), piece.size}))
    throw InputError("cannot decompress ", piece.name, ": ", llvm::toString(std::move(error)));
}

/// Resolves the references between debug sections. Addresses mean nothing before the link.
void relocate(const SectionRef &relocations, const Piece &piece, const Layout &layout) {
  const ObjectFile &object = *relocations.getObject();
  auto [supports, resolver] = llvm::object::getRelocationResolver(object);
  auto order = object.isLittleEndian() ? llvm::endianness::little : llvm::endianness::big;
  for (const llvm::object::RelocationRef &relocation : relocations.relocations()) {
    auto symbol = relocation.getSymbol();
    if (symbol == object.symbol_end())
      continue;
    auto home = orThrow(symbol->getSection());
    auto target =
        home == object.section_end() ? layout.pieces.end() : layout.pieces.find(home->getIndex());
    if (target == layout.pieces.end())
      continue;
    if (!supports || !supports(relocation.getType()))
      throw InputError(piece.name, " has a relocation of unsupported type ", relocation.getType());

    // The resolver does not give a field's width, but it cuts its result to that width.
    bool isWide = resolveRelocation(resolver, relocation, uint64_t(1) << 32, 0) >> 32 != 0 &&
                  object.getBytesInAddress() == 8;
    if (relocation.getOffset() > piece.size ||
        piece.size - relocation.getOffset() < (isWide ? 8 : 4))
      throw InputError(piece.name, " has a relocation past its end");
    char *field = layout.joined.at(piece.name).copy + piece.offset + relocation.getOffset();
    uint64_t value = target->second.offset + orThrow(symbol->getValue());
    using namespace llvm::support::endian;
    if (isWide)
      write64(field, resolveRelocation(resolver, relocation, value, read64(field, order)), order);
    else
      write32(field, resolveRelocation(resolver, relocation, value, read32(field, order)), order);
  }
}

void relocateAll(const ObjectFile &object, const Layout &layout) {
  for (const SectionRef &section : object.sections()) {
    auto relocated = orThrow(section.getRelocatedSection());
    if (relocated == object.section_end())
      continue;
    if (auto piece = layout.pieces.find(relocated->getIndex()); piece != layout.pieces.end())
      relocate(section, piece->second, layout);
  }
}

std::map<uint64_t, uint64_t> loadedRanges(const ObjectFile &object) {
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (const SectionRef &section : object.sections())
    if (!object.isELF() || llvm::object::ELFSectionRef(section).getFlags() & llvm::ELF::SHF_ALLOC)
      ranges.emplace_back(section.getAddress(), section.getAddress() + section.getSize());
  llvm::sort(ranges);
  std::map<uint64_t, uint64_t> merged;
  for (auto [start, end] : ranges) {
    if (!merged.empty() && start <= merged.rbegin()->second)
      merged.rbegin()->second = std::max(merged.rbegin()->second, end);
    else
      merged.emplace(start, end);
  }
  return merged;
}

} // namespace

Image::Image(const ObjectFile &object, std::shared_ptr<const void> file)
    : byteOrder(object.isLittleEndian() ? ByteOrder::Little : ByteOrder::Big),
      isMachO(object.isMachO()), isRelocatable(object.isRelocatableObject()),
      addressRanges(loadedRanges(object)), storage{std::move(file)} {
  Layout layout = layOut(object);
  for (auto &[name, joined] : layout.joined) {
    if (!joined.needsCopy)
      continue;
    std::shared_ptr<char[]> copy(new char[joined.size]);
    joined.copy = copy.get();
    sections[name] = {joined.copy, joined.size};
    storage.push_back(std::move(copy));
  }
  for (const auto &[index, piece] : layout.pieces) {
    if (char *copy = layout.joined[piece.name].copy)
      copyPiece(piece, copy + piece.offset);
    else if (piece.size != 0)
      sections[piece.name] = piece.stored;
  }
  if (object.isELF() && isRelocatable)
    relocateAll(object, layout);
}

std::string_view Image::section(std::string_view name) const {
  auto found = sections.find(name);
  return found == sections.end() ? std::string_view() : found->second;
}

bool Image::containsAddress(uint64_t address) const {
  auto after = addressRanges.upper_bound(address);
  return after != addressRanges.begin() && address < std::prev(after)->second;
}

} // namespace dsymkit::verify
