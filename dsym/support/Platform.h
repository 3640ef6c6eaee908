// Every call that differs between Linux and macOS.
#pragma once

#include "support/Bytes.h"

#include <thread>

namespace dsymkit {

/// Takes mapped file pages out of the resident set. They come back if they are read again.
void releaseMappedPages(Bytes range);

/// Maps a range that is about to be read all over, in one call instead of many faults.
void mapPagesAhead(Bytes range);

/// Allocates disk blocks ahead of the writes, where the file system can.
void preallocate(int file, uint64_t offset, uint64_t size);

/// Moves a new thread to another core. Linux may queue it behind its creator for milliseconds.
void startElsewhere(std::thread &thread);

/// Makes malloc keep freed memory for reuse: fresh pages cost a fault each.
void tuneAllocator();

/// Gives the memory that malloc has kept back to the system.
void releaseFreeMemory() noexcept;

} // namespace dsymkit
