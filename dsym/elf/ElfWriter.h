#pragma once

#include "elf/Checksum.h"
#include "elf/ElfImage.h"
#include "elf/FreeSpace.h"
#include "fs/StagedFile.h"

namespace dsymkit {

/// What an output file is made of. It refers to the bytes of the image that it comes from.
struct ElfContents {
  /// Starts with the image's sections, and nothing else.
  explicit ElfContents(const ElfImage &image);

  /// Keeps all that the loader maps where it is, and as it is.
  void keepLoadedBytes(const FreeSpace &space);
  /// Keeps `bytes` alive as long as the contents.
  Bytes own(Buffer bytes) { return owned.emplace_back(std::move(bytes)).bytes(); }

  const ElfFile *input;
  std::vector<ElfImage::Output> sections;
  SectionNumber namesNumber;
  uint64_t programHeadersOffset;
  /// What has its place already, apart from the file's header.
  std::vector<FileChunk> chunks;
  /// Where the sections may go that are not `isPlaced`: into these, or from `end` on.
  std::vector<FileRange> holes;
  uint64_t end = 0;
  uint64_t smallestSize = 0;
  std::deque<Buffer> owned;
};

/// An ELF file that is laid out, and ready to be written.
class ElfOutput {
public:
  explicit ElfOutput(ElfContents given);

  uint64_t size() const { return fileSize; }
  uint32_t checksum(const Workers &workers) const {
    return checksumOf(workers, contents.chunks, fileSize);
  }
  /// Appends what gives the file the CRC of the input, if it has another: see Checksum.h.
  void keepChecksum(const Workers &workers);
  void write(const Workers &workers, FileRegion out) const;

private:
  /// Returns the offset of the section table.
  uint64_t placeSections();

  ElfContents contents;
  uint64_t fileSize = 0;
};

/// The size of the file that the image becomes, with its checksum kept.
uint64_t rewrittenSizeOf(const ElfImage &image);

/// Writes the image with its checksum kept. Returns the file's size.
uint64_t writeElf(const Workers &workers, const ElfImage &image, FileRegion out);

// A program is split from its debug info as `objcopy --only-keep-debug`, `--strip-debug` and
// `--add-gnu-debuglink` do together.

/// Has every section header, so that symbols keep their numbers, but of the loaded sections only
/// the notes, such as the build id.
ElfOutput layOutDebugFile(const ElfImage &image);

/// The program with its loaded bytes and its symbols, no debug info, and a link to a debug file.
ElfOutput layOutStrippedProgram(const ElfImage &image, StringRef debugFileName, uint32_t checksum);

/// In lower-case hex. Empty if the file has none.
std::string buildIdOf(const ElfFile &file);

} // namespace dsymkit
