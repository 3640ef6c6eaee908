// As much of the Mach-O format as the loader reads.
#pragma once

#include <stddef.h>
#include <stdint.h>

static const uint32_t Magic = 0xfeedfacf, SymbolTableCommand = 0x2, LibraryCommand = 0xc,
                      SegmentCommand = 0x19, RunPathCommand = 0x8000001c, MainCommand = 0x80000028,
                      FixupsCommand = 0x80000034;
enum { Executable = 2, ExportedSymbol = 0xf };
enum { PlainImports = 1, AddressPointers = 2, NoChain = 0xffff };
#ifdef __x86_64__
enum { Processor = 0x1000007 };
#else
enum { Processor = 0x100000c };
#endif

typedef struct {
  uint32_t magic, processor, subtype, fileType, commandCount, commandsSize, flags, reserved;
} Header;

typedef struct {
  char name[16], segment[16];
  uint64_t address, size;
  uint32_t unread[8];
} Section;

typedef struct {
  uint32_t command, size;
  char name[16];
  uint64_t address, memorySize, fileOffset, fileSize;
  uint32_t mostProtection, protection, sectionCount, flags;
  Section sections[];
} Segment;

typedef struct {
  uint32_t command, size, symbols, count, strings;
} SymbolTable;

typedef struct {
  uint32_t name;
  uint8_t type;
  uint64_t address;
} Symbol;

/// A name's offset counts from its command, and that of data from the start of the file.
typedef struct {
  uint32_t command, size, offset;
} Name, LinkData, EntryPoint;

typedef struct {
  uint32_t version, segments, imports, names, importCount, importFormat;
} Fixups;

typedef struct {
  uint32_t library : 8, isWeak : 1, name : 23;
} Import;

typedef struct {
  uint32_t size;
  uint16_t pageSize, pointerFormat;
  uint64_t segmentOffset;
  uint32_t unread;
  uint16_t pageCount, pages[];
} ChainStarts;

typedef struct {
  void *find;
  uint64_t key, offset;
} ThreadVariable;

typedef struct {
  void *start;
  size_t size;
} Bytes;

typedef struct {
  void *header;
  Bytes dwarf, compact;
} UnwindSections;
