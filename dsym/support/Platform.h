// Every call that differs between Linux and macOS.
#pragma once

#include "support/Bytes.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <thread>

namespace dsymkit {

/// Takes mapped file pages out of the resident set. They come back if they are read again. False if
/// the system has no call for that.
bool releaseMappedPages(Bytes range);

/// Maps a range that is about to be read all over, in one call instead of many faults.
void mapPagesAhead(Bytes range);

/// Allocates disk blocks ahead of the writes, where the file system can.
void preallocate(int file, uint64_t offset, uint64_t size);

/// Makes two paths trade places in one step. Returns 0, or -1 with errno, as rename() does.
int exchangePaths(const char *first, const char *second);

/// Visits the names in an open folder. On Linux it allocates nothing, for a signal handler's sake.
void forEachName(int folder, llvm::function_ref<void(const char *)> visit);

/// Asks that this process be killed when its parent ends, where the system offers that.
void endWithParent();

/// Moves a new thread to another core. Linux may queue it behind its creator for milliseconds.
void startElsewhere(std::thread &thread);

/// Makes malloc keep freed memory for reuse: fresh pages cost a fault each. Also makes LLVM's
/// containers throw std::bad_alloc where they would abort.
void tuneAllocator();

/// Gives the memory that malloc has kept back to the system.
void releaseFreeMemory() noexcept;

} // namespace dsymkit
