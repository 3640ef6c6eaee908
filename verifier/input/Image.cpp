#include "input/Image.h"

#include "input/LlvmError.h"
#include "input/Relocations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Object/Decompressor.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Object/MachO.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"

namespace dsymkit::verify {
namespace {

using llvm::object::MachOObjectFile;
using llvm::object::ObjectFile;
using llvm::object::SectionRef;

/// Caps what a compression header can make us allocate.
constexpr uint64_t maxSectionSize = uint64_t(1) << 36;

/// Deflate cannot do better than about 1,000 to 1, nor zstd than about 43,000 to 1.
constexpr uint64_t maxCompressionRatio = 1 << 16;

// clang-format off
constexpr auto sectionsForIndexes = std::to_array<std::string_view>({
    ".apple_names", ".apple_namespaces", ".apple_objc", ".apple_types", ".debug_abbrev",
    ".debug_abbrev.dwo", ".debug_addr", ".debug_cu_index", ".debug_info", ".debug_info.dwo",
    ".debug_line_str", ".debug_names", ".debug_ranges", ".debug_rnglists", ".debug_rnglists.dwo",
    ".debug_str", ".debug_str.dwo", ".debug_str_offsets", ".debug_str_offsets.dwo", ".debug_sup",
    ".debug_tu_index", ".debug_types", ".debug_types.dwo", ".gdb_index", ".gnu_debugaltlink",
    ".gnu_debuglink"});
constexpr auto otherSections = std::to_array<std::string_view>({
    ".debug_aranges", ".debug_line", ".debug_line.dwo", ".debug_loc", ".debug_loc.dwo",
    ".debug_loclists", ".debug_loclists.dwo", ".debug_macinfo", ".debug_macinfo.dwo",
    ".debug_macro", ".debug_macro.dwo"});
// clang-format on

/// GNU's older compression, which Go still writes on Mach-O, puts a z before the section's name.
/// The contents start with this word, and their size in eight big-endian bytes.
constexpr llvm::StringLiteral gnuCompressionMagic = "ZLIB";
constexpr size_t gnuCompressionHeaderSize = 12;

bool isDsymFile(const ObjectFile &object) {
  const auto *machO = llvm::dyn_cast<MachOObjectFile>(&object);
  return machO && machO->getHeader().filetype == llvm::MachO::MH_DSYM;
}

struct SectionName {
  std::string_view inElf; // empty for a section that the verifier does not read
  bool hasGnuCompression = false;
};

SectionName identify(const SectionRef &section, Depth depth) {
  llvm::StringRef name = orThrow(section.getName());
  bool isMachO = section.getObject()->isMachO();
  if (!name.consume_front(isMachO ? "__" : "."))
    return {};
  bool hasZ = name.consume_front("z");
  // Mach-O spells .debug_info as __debug_info, and cuts names to 16 bytes.
  size_t limit = isMachO ? 14 - hasZ : llvm::StringRef::npos;
  auto matches = [&](llvm::StringRef wanted) { return name == wanted.substr(1, limit); };
  if (const auto *found = llvm::find_if(sectionsForIndexes, matches);
      found != sectionsForIndexes.end())
    return {*found, hasZ};
  if (const auto *found = llvm::find_if(otherSections, matches);
      found != otherSections.end() && depth == Depth::Everything)
    return {*found, hasZ};
  return {};
}

/// One section of the file, and its place among those of its name.
struct Piece {
  SectionRef section;
  std::string_view name;
  std::string_view stored;
  uint64_t size = 0; // once decompressed
  uint64_t offset = 0;
  bool hasGnuCompression = false;

  bool isCompressed() const { return hasGnuCompression || section.isCompressed(); }
};

llvm::object::Decompressor decompressorFor(const Piece &piece) {
  const ObjectFile &object = *piece.section.getObject();
  return orThrow(llvm::object::Decompressor::create(
      piece.name, piece.stored, object.isLittleEndian(), object.getBytesInAddress() == 8));
}

uint64_t decompressedSizeOf(const Piece &piece) {
  uint64_t size = piece.stored.size();
  if (piece.hasGnuCompression)
    size = Cursor(piece.stored, ByteOrder::Big, gnuCompressionMagic.size()).fixed(8);
  else if (piece.isCompressed())
    size = decompressorFor(piece).getDecompressedSize();
  if (size / maxCompressionRatio > piece.stored.size())
    throw InputError("cannot decompress ", piece.name, ": it claims ", size, " bytes");
  return size;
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
  std::vector<Piece> others; // what is neither decoded nor loaded
};

/// What the file holds of a Mach-O section. Offsets have 32 bits, so they count on from `end`,
/// where the last section ended. LLVM also counts sections that take no room, such as __bss.
std::string_view storedBytes(const MachOObjectFile &object, const SectionRef &section,
                             uint64_t &end) {
  llvm::object::DataRefImpl raw = section.getRawDataRefImpl();
  uint64_t offset =
      llvm::alignDown(end, uint64_t(1) << 32) +
      (object.is64Bit() ? object.getSection64(raw).offset : object.getSection(raw).offset);
  if (offset == 0) // a dSYM describes its program's sections, but does not hold them
    return {};
  std::string_view bytes = object.getData().substr(offset, sizeOf(section));
  if (bytes.size() == sizeOf(section))
    end = offset + bytes.size();
  return bytes;
}

/// Whether an ELF section is not loaded, and may hold text.
bool isUnloadedText(const llvm::object::ELFSectionRef &section) {
  using namespace llvm::ELF;
  uint32_t type = section.getType();
  if (section.getFlags() & SHF_ALLOC)
    return false;
  return (section.getFlags() & SHF_STRINGS) != 0 || type == SHT_STRTAB ||
         ((type == SHT_PROGBITS || type == SHT_NOTE) && !section.isCompressed());
}

Layout layOut(const ObjectFile &object, Depth depth) {
  Layout layout;
  const auto *machO = llvm::dyn_cast<MachOObjectFile>(&object);
  uint64_t end = 0;
  for (const SectionRef &section : object.sections()) {
    auto [name, hasGnuCompression] = identify(section, depth);
    if (section.isVirtual())
      continue;
    Piece piece{section, name, machO ? storedBytes(*machO, section, end) : std::string_view()};
    if (name.empty()) {
      // Damage here costs no debugger anything.
      if (!machO && isUnloadedText(section))
        piece.stored = llvm::expectedToOptional(section.getContents()).value_or("");
      piece.name = orThrow(section.getName());
      if (depth == Depth::Everything && !piece.stored.empty() && (!machO || isDsymFile(object)))
        layout.others.push_back(piece);
      continue;
    }
    if (!machO)
      piece.stored = orThrow(section.getContents());
    if (piece.stored.size() != sizeOf(section))
      throw InputError(name, " runs past the end of the file");
    piece.hasGnuCompression = hasGnuCompression && piece.stored.starts_with(gnuCompressionMagic);
    piece.size = decompressedSizeOf(piece);
    Joined &joined = layout.joined[name];
    if (piece.size > maxSectionSize - joined.size)
      throw InputError(name, " is larger than the limit of ", maxSectionSize >> 30, " GiB");
    piece.offset = joined.size;
    joined.size += piece.size;
    joined.needsCopy |= piece.offset != 0 || piece.isCompressed() ||
                        (object.isELF() && object.isRelocatableObject());
    layout.pieces.try_emplace(section.getIndex(), piece);
  }
  return layout;
}

llvm::Error decompress(const Piece &piece, uint8_t *to) {
  if (!piece.hasGnuCompression)
    return decompressorFor(piece).decompress({to, piece.size});
  size_t size = piece.size;
  llvm::Error error = llvm::compression::zlib::decompress(
      llvm::arrayRefFromStringRef(piece.stored.substr(gnuCompressionHeaderSize)), to, size);
  if (error || size == piece.size)
    return error;
  return llvm::createStringError("it is shorter than it claims");
}

void copyPiece(const Piece &piece, char *to) {
  if (!piece.isCompressed()) {
    llvm::copy(piece.stored, to);
  } else if (llvm::Error error = decompress(piece, reinterpret_cast<uint8_t *>(to))) {
    // LLVM passes on what zlib and zstd say as text alone.
    std::string cause = llvm::toString(std::move(error));
    if (cause.ends_with("Z_MEM_ERROR") || cause.ends_with("not enough memory"))
      throw std::bad_alloc();
    throw InputError("cannot decompress ", piece.name, ": ", cause);
  }
}

/// Resolves the references between debug sections. Addresses mean nothing before the link.
void relocate(const SectionRef &relocations, const Piece &piece, const Layout &layout) {
  const auto &object = llvm::cast<llvm::object::ELFObjectFileBase>(*relocations.getObject());
  auto order = object.isLittleEndian() ? llvm::endianness::little : llvm::endianness::big;
  bool hasAddends = llvm::object::ELFSectionRef(relocations).getType() != llvm::ELF::SHT_REL;
  for (llvm::object::ELFRelocationRef relocation : relocations.relocations()) {
    auto symbol = relocation.getSymbol();
    if (symbol == object.symbol_end() || relocation.getType() == 0) // every machine's R_*_NONE
      continue;
    auto home = orThrow(symbol->getSection());
    auto target =
        home == object.section_end() ? layout.pieces.end() : layout.pieces.find(home->getIndex());
    if (target == layout.pieces.end())
      continue;
    auto kind = kindOfRelocation(object.getEMachine(), relocation.getType());
    if (!kind)
      throw InputError(piece.name, " has a relocation of unsupported type ", relocation.getType());
    if (relocation.getOffset() > piece.size || piece.size - relocation.getOffset() < kind->width)
      throw InputError(piece.name, " has a relocation past its end");

    using namespace llvm::support::endian;
    char *field = layout.joined.at(piece.name).copy + piece.offset + relocation.getOffset();
    uint64_t value = target->second.offset + orThrow(symbol->getValue()) +
                     (hasAddends ? orThrow(relocation.getAddend()) : 0);
    if (kind->operation == RelocationKind::Subtract)
      value = -value;
    if (kind->operation != RelocationKind::Set || !hasAddends)
      value += kind->width == 8 ? read64(field, order) : read32(field, order);
    kind->width == 8 ? write64(field, value, order) : write32(field, value, order);
  }
}

/// LLVM's iterators end the process if they meet a damaged table, so those are refused first.
template <typename Format>
void checkTables(const llvm::object::ELFFile<Format> &file, bool areRelocationsRead) {
  using namespace llvm::ELF;
  for (const auto &section : orThrow(file.sections())) {
    uint32_t type = section.sh_type;
    if (type == SHT_SYMTAB || type == SHT_DYNSYM)
      orThrow(file.symbols(&section).takeError());
    if (!areRelocationsRead || (type != SHT_REL && type != SHT_RELA && type != SHT_CREL))
      continue;
    try {
      orThrow(file.getSection(section.sh_link));
      if (type == SHT_REL)
        orThrow(file.rels(section).takeError());
      else if (type == SHT_RELA)
        orThrow(file.relas(section).takeError());
      else
        orThrow(file.crels(section));
    } catch (const InputError &error) {
      throw InputError("a relocation section is damaged: ", error.what());
    }
  }
}

void checkElfTables(const ObjectFile &object) {
  using namespace llvm::object;
  llvm::TypeSwitch<const ObjectFile *>(&object)
      .Case<ELF32LEObjectFile, ELF32BEObjectFile, ELF64LEObjectFile, ELF64BEObjectFile>(
          [&](const auto *elf) { checkTables(elf->getELFFile(), object.isRelocatableObject()); });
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

AddressSet loadedRanges(const ObjectFile &object) {
  std::vector<AddressRange> ranges;
  for (const SectionRef &section : object.sections())
    if (!object.isELF() || llvm::object::ELFSectionRef(section).getFlags() & llvm::ELF::SHF_ALLOC)
      ranges.push_back({section.getAddress(), section.getAddress() + sizeOf(section)});
  return AddressSet(std::move(ranges));
}

} // namespace

Image::Image(const ObjectFile &object, std::shared_ptr<const void> file, Depth depth)
    : byteOrder(object.isLittleEndian() ? ByteOrder::Little : ByteOrder::Big),
      isMachO(object.isMachO()), isDsym(isDsymFile(object)),
      isRelocatable(object.isRelocatableObject()), loaded(loadedRanges(object)),
      storage{std::move(file)} {
  checkElfTables(object);
  if (depth == Depth::Everything)
    code = CodeMap(object);
  Layout layout = layOut(object, depth);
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
  if (const auto *dsym = llvm::dyn_cast<MachOObjectFile>(&object);
      isDsym && dsym->getSymtabLoadCommand().strsize != 0)
    otherParts.emplace_back("the symbol table", dsym->getStringTableData());
  for (Piece &piece : layout.others) {
    if (piece.isCompressed()) {
      piece.size = decompressedSizeOf(piece);
      std::shared_ptr<char[]> copy(new char[piece.size]);
      copyPiece(piece, copy.get());
      piece.stored = {copy.get(), piece.size};
      storage.push_back(std::move(copy));
    }
    otherParts.emplace_back(piece.name, piece.stored);
  }
  if (object.isELF() && isRelocatable)
    relocateAll(object, layout);
}

std::string_view Image::section(std::string_view name) const {
  auto found = sections.find(name);
  return found == sections.end() ? std::string_view() : found->second;
}

} // namespace dsymkit::verify
