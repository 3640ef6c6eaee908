// The calls that differ between Linux and macOS. fs/SystemCalls.h has more for files.
#pragma once

#include "support/Bytes.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <thread>

namespace dsymkit {

/// Gives up mapped file pages, which come back if they are read again. Linux drops them at once.
/// macOS makes them the first to go, and never counts them in a process's memory footprint.
void releaseMappedPages(Bytes range);

/// Maps a range that is about to be read all over, in one call instead of many faults.
void mapPagesAhead(Bytes range);

/// Allocates disk blocks for `size` bytes at `offset`, which is the end of the file so far, where
/// the file system can.
void preallocate(int file, uint64_t offset, uint64_t size);

/// Makes two paths trade places in one step. Returns 0, or -1 with errno, as rename() does.
int exchangePaths(const char *first, const char *second);

/// Moves a new thread to another core. Linux may queue it behind its creator for milliseconds.
void startElsewhere(std::thread &thread);

/// Makes glibc's malloc keep freed memory for reuse: fresh pages cost a fault each. macOS's has no
/// call for that. Also makes LLVM's containers throw std::bad_alloc where they would abort.
void tuneAllocator();

/// Asks Linux for huge pages for the calling thread's heap. Faults on small ones take a tenth of a
/// link.
void preferHugePages();

/// Gives the memory that malloc has kept back to the system.
void releaseFreeMemory() noexcept;

} // namespace dsymkit
