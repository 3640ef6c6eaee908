// An ELF file's sections while they are read and changed. Sections keep their numbers, and new ones
// come last, so symbols, relocations and groups stay right without being looked at.
#pragma once

#include "elf/Codec.h"
#include "elf/ElfFile.h"
#include "support/Workers.h"

#include <deque>

namespace dsymkit {

class ElfImage {
public:
  /// A section as it will be written.
  struct Output {
    StringRef name;
    elf::Elf64_Shdr header;
    Bytes bytes;
    bool isChanged = false;
    /// Only such a section is compressed.
    bool isDebugInfo = false;
    /// For the writer: the offset in its header is final, and its bytes are accounted for.
    bool isPlaced = false;
  };

  explicit ElfImage(Bytes file);

  const ElfFile &file() const { return input; }
  const std::vector<Output> &outputs() const { return outputList; }
  bool isChanged() const;
  /// The size that a debug section has once it is decompressed.
  uint64_t plainSize(SectionNumber number) const { return plains[number].size; }

  /// Fills in each section by its name, as it is now: decompressed, and joined if the file has
  /// several.
  void load(const Workers &workers, llvm::ArrayRef<Section *> wanted);

  /// Gives a debug section new contents, which ends what load() gave of it, or adds the section.
  /// Relocations that --emit-relocs left for the old contents are emptied.
  void replace(StringRef name, Buffer contents);
  /// Empties a section, if there is one of that name.
  void clear(StringRef name);

  /// Says that no trace of what this or an earlier run has replaced may stay in the file.
  void eraseOldContents();
  bool erasesOldContents() const { return erasesOld; }

  /// About how many bytes a debug section of the input takes in `format`. With zlib, which is slow,
  /// it is judged by samples.
  uint64_t estimateStoredSize(const Workers &workers, SectionNumber number,
                              std::optional<Compression> format);

  /// Converts every debug section to `format`. With none given, each stays in the format that it
  /// had, and one that was added takes that of .debug_info. Call it last.
  void compress(const Workers &workers, std::optional<Compression> format);

private:
  /// The uncompressed form of a debug section.
  struct Plain {
    Compression inputFormat = Compression::None;
    uint64_t size = 0;
    uint64_t alignment = 0;
    /// Nothing until it is decompressed.
    std::optional<Bytes> bytes;
    std::unique_ptr<uint8_t[]> storage;
  };
  struct Conversion {
    SectionNumber number;
    Compression format;
  };

  Plain readPlain(const ElfSection &section) const;
  /// Passes over those that have their bytes already.
  void inflate(const Workers &workers, llvm::SmallVector<SectionNumber> numbers);
  Bytes join(std::span<const SectionNumber> numbers);
  std::optional<SectionNumber> find(StringRef name) const;
  void clearRelocationsOf(SectionNumber target);
  SectionNumber add(StringRef name);
  void setOutput(SectionNumber number, Bytes bytes, bool isCompressed);
  std::vector<Conversion> planConversions(std::optional<Compression> format) const;
  void writeCompressionHeader(Conversion conversion, Buffer &out) const;
  size_t compressionHeaderSize() const;
  Bytes keep(Buffer bytes) { return kept.emplace_back(std::move(bytes)).bytes(); }

  ElfFile input;
  std::vector<Plain> plains;
  std::vector<Output> outputList;
  std::deque<Buffer> kept;
  bool erasesOld = false;
  bool hasDataToErase = false;
};

} // namespace dsymkit
