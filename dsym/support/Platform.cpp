#include "support/Platform.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace dsymkit {

namespace {

void advise(Bytes range, int advice) {
  size_t intoPage = reinterpret_cast<uintptr_t>(range.data()) % getpagesize();
  madvise(const_cast<uint8_t *>(range.data()) - intoPage, range.size() + intoPage, advice);
}

} // namespace

void releaseMappedPages(Bytes range) { advise(range, MADV_DONTNEED); }

void mapPagesAhead([[maybe_unused]] Bytes range) {
#ifdef MADV_POPULATE_READ
  // Fewer pages than this cost no more as faults.
  if (range.size() >= 256 << 10)
    advise(range, MADV_POPULATE_READ);
#endif
}

void preallocate([[maybe_unused]] int file, [[maybe_unused]] uint64_t offset,
                 [[maybe_unused]] uint64_t size) {
#ifdef __linux__
  // Only a hint: if space is short, the writes will say so.
  static_cast<void>(fallocate(file, 0, offset, size));
#endif
}

void startElsewhere([[maybe_unused]] std::thread &thread) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  for (const cpu_set_t &cores : {others, allowed})
    pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
#endif
}

void tuneAllocator() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 16 << 20);
#endif
}

void releaseFreeMemory() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

} // namespace dsymkit
