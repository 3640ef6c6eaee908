#pragma once

#include "elf/ElfImage.h"
#include "shrink/ShrinkRequest.h"
#include "support/Diagnostics.h"

namespace dsymkit {

/// Replaces the DWARF of a linked file and empties its indexes, unless it is shrunk already.
ShrinkOutcome shrinkElf(const Workers &workers, ElfImage &image, const ShrinkRequest &request,
                        Diagnostics &diagnostics);

/// Whether readers can take an address of the program for one of a function that was discarded.
bool hasDiscardedCodeOverLiveCode(const Workers &workers, ElfImage &image);

/// Whether any release has shrunk the file.
bool wasEverShrunk(const Workers &workers, ElfImage &image);

} // namespace dsymkit
