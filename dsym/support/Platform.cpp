#include "support/Platform.h"

#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#elif defined(__APPLE__)
#include <malloc/malloc.h>
#endif

namespace dsymkit {

namespace {

/// How far glibc grows a heap beyond what it needs.
[[maybe_unused]] constexpr size_t heapStep = 16 << 20;

void advise(Bytes range, int advice) {
  size_t intoPage = reinterpret_cast<uintptr_t>(range.data()) % getpagesize();
  madvise(const_cast<uint8_t *>(range.data()) - intoPage, range.size() + intoPage, advice);
}

} // namespace

void releaseMappedPages(Bytes range) { advise(range, MADV_DONTNEED); }

void mapPagesAhead(Bytes range) {
  // Fewer pages than this cost no more as faults.
  if (range.size() < 256 << 10)
    return;
#ifdef MADV_POPULATE_READ
  advise(range, MADV_POPULATE_READ);
#else
  advise(range, MADV_WILLNEED);
#endif
}

// This is only a hint: if space is short, the writes will say so.
void preallocate(int file, [[maybe_unused]] uint64_t offset, uint64_t size) {
#ifdef __APPLE__
  fstore_t request = {F_ALLOCATEALL, F_PEOFPOSMODE, 0, off_t(size), 0};
  fcntl(file, F_PREALLOCATE, &request);
#else
  static_cast<void>(fallocate(file, 0, offset, size));
#endif
}

int exchangePaths(const char *first, const char *second) {
#ifdef __APPLE__
  return renamex_np(first, second, RENAME_SWAP);
#else
  return renameat2(AT_FDCWD, first, AT_FDCWD, second, RENAME_EXCHANGE);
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
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { throw std::bad_alloc(); });
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, heapStep);
#endif
}

void preferHugePages() {
#ifdef __GLIBC__
  // A large block shows where the thread's next blocks will lie, and the advice outlasts it.
  constexpr size_t megabyte = 1 << 20, size = heapStep - megabyte;
  thread_local uintptr_t advised = 0;
  auto *block = static_cast<uint8_t *>(std::malloc(size));
  if (uintptr_t place = reinterpret_cast<uintptr_t>(block) / (2 * megabyte);
      block && std::exchange(advised, place) != place)
    advise({block + megabyte, block + size}, MADV_HUGEPAGE); // a tiny run stays in small pages
  std::free(block);
#endif
}

void releaseFreeMemory() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#elif defined(__APPLE__)
  malloc_zone_pressure_relief(nullptr, 0);
#endif
}

} // namespace dsymkit
