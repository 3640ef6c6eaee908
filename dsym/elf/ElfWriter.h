#pragma once

#include "elf/ElfImage.h"
#include "fs/StagedFile.h"

namespace dsymkit {

/// Writes the image. Everything that the loader maps stays where it is, and as it is, but for the
/// fields of the file's header that locate the section table. Returns the file's size.
uint64_t writeElf(const Workers &workers, const ElfImage &image, FileRegion out);

} // namespace dsymkit
