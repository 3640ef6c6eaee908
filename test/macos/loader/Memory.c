#include "StandIn.h"

#include <malloc/malloc.h>

enum { LinuxPageSize = 4 << 10 };

static size_t wholePages(size_t size) { return (size + PageSize - 1) & -(size_t)PageSize; }

int getpagesize(void) { return PageSize; }

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  // Addresses are never used again, so a stale pointer faults.
  static char *_Atomic unused = (char *)(1UL << 44);
  if (offset % PageSize != 0 || (flags & MAP_FIXED && (uintptr_t)address % PageSize != 0))
    return (void *)(intptr_t)failWith(EINVAL);
  flags &= ~(MAP_RESILIENT_CODESIGN | MAP_RESILIENT_MEDIA);
  if (!(flags & MAP_FIXED))
    address = __c11_atomic_fetch_add(&unused, wholePages(size) + PageSize, __ATOMIC_RELAXED);
  // The rest of a file's last page reads as zeros, also where Linux's smaller page has ended.
  if (!(flags & (MAP_FIXED | MAP_ANON)) && size % LinuxPageSize == 0 && size % PageSize != 0)
    mmap(address, wholePages(size), protection, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0);
  return LINUX(mmap)(address, flags & MAP_ANON ? wholePages(size) : size, protection,
                     flagsToLinux(MapFlags, flags | MAP_FIXED), file, offset);
}

int munmap(void *address, size_t size) {
  return (uintptr_t)address % PageSize ? failWith(EINVAL)
                                       : LINUX(munmap)(address, wholePages(size));
}

/// Darwin's MADV_DONTNEED keeps the contents, and only marks the pages as the first to go.
int madvise(void *address, size_t size, int advice) {
  enum { LinuxCold = 20 };
  if (advice > MADV_DONTNEED)
    unsupported("madvise with", advice);
  return LINUX(madvise)(address, size, advice == MADV_DONTNEED ? LinuxCold : advice);
}
int posix_madvise(void *address, size_t size, int advice) { return madvise(address, size, advice); }

size_t malloc_zone_pressure_relief(malloc_zone_t *zone, size_t goal) {
  extern int linux_malloc_trim(size_t);
  return linux_malloc_trim(0);
}

void memset_pattern16(void *data, const void *pattern, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)data)[i] = ((const char *)pattern)[i % 16];
}
void __bzero(void *data, size_t size) { memset(data, 0, size); }

uintptr_t __stack_chk_guard = 0x595e9fbd94fda700;
