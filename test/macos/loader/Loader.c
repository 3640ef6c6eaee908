// Runs a Mac program on Linux, in dyld's place.
// usage: loader PROGRAM [ARGUMENT..]
//
// It maps the program, its libraries and libSystem.dylib, the stand-in beside the loader. An import
// is bound to the library that it names. Whatever the stand-in imports as linux_NAME is the NAME of
// glibc or of this file. To support one more function, add it to Unchanged.inc or to the stand-in.

#define _GNU_SOURCE
#include "Constants.h"

#include <dlfcn.h>
#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "MachO.h"

enum { Failure = 125, MostImages = 4, MostMissing = 1024 };

struct Image {
  char *path, *base;
  size_t size;
  /// The first is the stand-in, for imports that name no library.
  struct Image *libraries[MostImages];
  Bytes threadData;
};

const struct Constants constants[KindCount] = CONSTANTS;
char *programPath, *loaderFolder;
static struct Image images[MostImages];
static int imageCount;

#define FOR_EACH_COMMAND(Type, name, kind, base)                                                   \
  for (Type *name = (Type *)((Header *)(base) + 1);                                                \
       (char *)name < (char *)((Header *)(base) + 1) + ((Header *)(base))->commandsSize;           \
       name = (Type *)((char *)name + name->size))                                                 \
    if (name->command == (kind))

/// Addresses count from the header, which starts __TEXT.
static uint64_t offsetOf(const char *header, uint64_t address) {
  return address - (((Header *)header)->fileType == Executable ? 1ULL << 32 : 0);
}

static Bytes findSection(const struct Image *image, const char *name) {
  FOR_EACH_COMMAND(Segment, segment, SegmentCommand, image->base) {
    for (Section *it = segment->sections; it < segment->sections + segment->sectionCount; ++it)
      if (strncmp(it->name, name, sizeof it->name) == 0)
        return (Bytes){image->base + offsetOf(image->base, it->address), it->size};
  }
  return (Bytes){0};
}

static char *atFileOffset(const struct Image *image, uint64_t offset) {
  FOR_EACH_COMMAND(Segment, segment, SegmentCommand, image->base) {
    if (offset - segment->fileOffset < segment->fileSize)
      return image->base + offsetOf(image->base, segment->address) + offset - segment->fileOffset;
  }
  errx(Failure, "%s: an offset is in no segment", image->path);
}

static void *findExport(const struct Image *image, const char *name) {
  FOR_EACH_COMMAND(SymbolTable, table, SymbolTableCommand, image->base) {
    Symbol *symbols = (Symbol *)atFileOffset(image, table->symbols);
    char *strings = atFileOffset(image, table->strings);
    for (Symbol *it = symbols; it < symbols + table->count; ++it)
      if (it->type == ExportedSymbol && strcmp(strings + it->name, name) == 0)
        return image->base + offsetOf(image->base, it->address);
  }
  return NULL;
}

// A function that the stand-in lacks is an error only if it is called. Each such import gets one of
// a row of calls, and the return address tells which.
extern char missingCalls[], threadVariable[];
static const char *missingNames[MostMissing];

#ifdef __x86_64__
enum { CallSize = 5 };
__asm__(".text; missingCalls: .rept 1024; call reportMissing; .endr\n"
        "threadVariable: mov %fs:0, %rax; add 16(%rdi), %rax; ret");
__attribute__((force_align_arg_pointer))
#else
enum { CallSize = 4 };
__asm__(".text; missingCalls: .rept 1024; bl reportMissing; .endr\n"
        "threadVariable: ldr x0, [x0, #16]; mrs x16, tpidr_el0; add x0, x0, x16; ret");
#endif
__attribute__((used)) static void reportMissing(void) {
  warnx("the stand-in for libSystem lacks %s",
        missingNames[((char *)__builtin_return_address(0) - missingCalls) / CallSize - 1]);
  _exit(Failure);
}

static void *resolve(const struct Image *image, int library, const char *name) {
  static const char *const unchanged[] = {
#include "Unchanged.inc"
  };
  static int missingCount;
  const struct Image *from = image->libraries[library < MostImages ? library : 0];
  void *found = findExport(from, name);
  if (!found && from != images)
    errx(Failure, "%s: %s does not define %s", image->path, from->path, name);
  if (!found && image == images && strncmp(name, "_linux_", 7) == 0)
    found = dlsym(RTLD_DEFAULT, name + 7);
  for (size_t i = 0; !found && i < sizeof unchanged / sizeof *unchanged; ++i)
    if (strcmp(name + 1, unchanged[i]) == 0)
      found = dlsym(RTLD_DEFAULT, name + 1);
  if (found)
    return found;
  if (missingCount == MostMissing)
    errx(Failure, "too many imports are missing");
  if (getenv("LOADER_LIST_MISSING"))
    warnx("missing: %s", name);
  missingNames[missingCount] = name;
  return missingCalls + CallSize * missingCount++;
}

/// Each page has a chain of the pointers that need an import's address or the image's own.
static void applyFixups(const struct Image *image, const char *data) {
  const Fixups *fixups = (const Fixups *)data;
  const Import *imports = (const Import *)(data + fixups->imports);
  if (fixups->importFormat != PlainImports)
    errx(Failure, "%s: its imports have an unknown format", image->path);
  void *targets[fixups->importCount + 1];
  for (uint32_t i = 0; i < fixups->importCount; ++i)
    targets[i] = resolve(image, imports[i].library, data + fixups->names + imports[i].name);

  const uint32_t *segments = (const uint32_t *)(data + fixups->segments);
  for (uint32_t i = 1; i <= segments[0]; ++i) {
    const ChainStarts *starts = (const ChainStarts *)((const char *)segments + segments[i]);
    for (int page = 0; segments[i] != 0 && page < starts->pageCount; ++page) {
      char *at = image->base + starts->segmentOffset + page * starts->pageSize;
      for (int step = starts->pages[page]; step != NoChain;) {
        uint64_t link = *(uint64_t *)(at += step), target = link & ((1ULL << 36) - 1);
        if (starts->pointerFormat == AddressPointers)
          target = offsetOf(image->base, target);
        *(char **)at = link >> 63 ? (char *)targets[link & 0xffffff] + (link >> 24 & 0xff)
                                  : image->base + target + ((link >> 36 & 0xff) << 56);
        step = (link >> 51 & 0xfff) * 4 ?: NoChain;
      }
    }
  }
}

static __thread _Alignas(64) char threadData[MostImages][2048];

/// Gives a new thread its copies of the thread-local variables.
void startThread(void) {
  for (int i = 0; i < imageCount; ++i)
    memcpy(threadData[i], images[i].threadData.start, images[i].threadData.size);
}

/// Points each variable's descriptor at threadData, by its offset from the thread pointer.
static void placeThreadVariables(struct Image *image) {
  Bytes descriptors = findSection(image, "__thread_vars");
  image->threadData = findSection(image, "__thread_data");
  if (image->threadData.size + findSection(image, "__thread_bss").size > sizeof *threadData - 64)
    errx(Failure, "%s: its thread-local variables are too large", image->path);
  for (ThreadVariable *it = descriptors.start; descriptors.size; descriptors.size -= sizeof *it) {
    it->find = threadVariable;
    it++->offset += threadData[image - images] - (char *)__builtin_thread_pointer();
  }
}

static void mapSegments(struct Image *image) {
  static _Alignas(8) char header[16 << 10];
  int file = open(image->path, O_RDONLY);
  if (file < 0 || read(file, header, sizeof header) < 0)
    err(Failure, "%s", image->path);
  if (((Header *)header)->magic != Magic || ((Header *)header)->processor != Processor)
    errx(Failure, "%s: not a Mach-O file for this processor", image->path);
  FOR_EACH_COMMAND(Segment, segment, SegmentCommand, header) {
    image->size = offsetOf(header, segment->address) + segment->memorySize;
  }
  image->base = mmap(NULL, image->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  FOR_EACH_COMMAND(Segment, segment, SegmentCommand, header) {
    if (segment->fileSize != 0 &&
        mmap(image->base + offsetOf(header, segment->address), segment->fileSize,
             segment->protection, MAP_PRIVATE | MAP_FIXED, file, segment->fileOffset) == MAP_FAILED)
      err(Failure, "%s", image->path);
  }
  close(file);
}

/// Only the stand-in, and a library that is found from the program's own folder, will do.
static char *findLibrary(const struct Image *image, const char *name) {
  FOR_EACH_COMMAND(Name, rpath, RunPathCommand, image->base) {
    char *path, *folder = (char *)rpath + rpath->offset;
    if (strncmp(name, "@rpath/", 7) == 0 && strncmp(folder, "@loader_path/", 13) == 0 &&
        asprintf(&path, "%s%s%s", dirname(strdup(image->path)), folder + 12, name + 6) > 0 &&
        access(path, R_OK) == 0)
      return path;
  }
  errx(Failure, "%s: cannot find %s", image->path, name);
}

static struct Image *load(char *path) {
  struct Image *image = &images[imageCount++];
  if (imageCount > MostImages)
    errx(Failure, "%s: too many libraries", path);
  image->path = path;
  mapSegments(image);
  struct Image **next = image->libraries;
  *next++ = images;
  FOR_EACH_COMMAND(Name, library, LibraryCommand, image->base) {
    const char *name = (char *)library + library->offset;
    *next++ = !strcmp(name, "/usr/lib/libSystem.B.dylib") ? images : load(findLibrary(image, name));
  }
  FOR_EACH_COMMAND(LinkData, fixups, FixupsCommand, image->base) {
    applyFixups(image, atFileOffset(image, fixups->offset));
  }
  placeThreadVariables(image);
  startThread();
  Bytes initializers = findSection(image, "__init_offsets");
  for (size_t i = 0; i < initializers.size / 4; ++i)
    ((void (*)(void))(image->base + ((uint32_t *)initializers.start)[i]))();
  return image;
}

_Bool findUnwindSections(char *address, UnwindSections *found) {
  for (struct Image *image = images; image < images + imageCount; ++image)
    if ((size_t)(address - image->base) < image->size) {
      *found = (UnwindSections){image->base, findSection(image, "__eh_frame"),
                                findSection(image, "__unwind_info")};
      return 1;
    }
  return 0;
}

int main(int count, char **arguments, char **environment) {
  char *standIn;
  if (count < 2 || !(programPath = realpath(arguments[1], NULL)))
    errx(Failure, "usage: loader PROGRAM [ARGUMENT..]");
  loaderFolder = dirname(realpath("/proc/self/exe", NULL));
  if (asprintf(&standIn, "%s/libSystem.dylib", loaderFolder) < 0)
    return Failure;
  load(standIn);
  struct Image *program = load(programPath);
  FOR_EACH_COMMAND(EntryPoint, entry, MainCommand, program->base) {
    int (*start)(int, char **, char **) = (void *)(program->base + entry->offset);
    return start(count - 1, arguments + 1, environment);
  }
  errx(Failure, "%s is not a program", programPath);
}
