// Splits a program from its debug info, as `objcopy --only-keep-debug`, `--strip-debug` and
// `--add-gnu-debuglink` do together.
#pragma once

#include "elf/ElfWriter.h"

namespace dsymkit {

/// Has every section header, so that symbols keep their numbers, but of the loaded sections only
/// the notes, such as the build id.
ElfOutput layOutDebugFile(const ElfImage &image);

/// The program with its loaded bytes and its symbols, no debug info, and a link to a debug file.
ElfOutput layOutStrippedProgram(const ElfImage &image, StringRef debugFileName, uint32_t checksum);

/// In lower-case hex. Empty if the file has none.
std::string buildIdOf(const ElfFile &file);

} // namespace dsymkit
