#include "StandIn.h"

#include <copyfile.h>
#include <dirent.h>
#include <limits.h>
#include <sys/attr.h>
#include <sys/stat.h>

static int folderToLinux(int folder) { return folder < 0 ? toLinux(Folders, folder) : folder; }

#define LAST_ARGUMENT(Type, previous)                                                              \
  ({                                                                                               \
    va_list rest;                                                                                  \
    va_start(rest, previous);                                                                      \
    Type last = va_arg(rest, Type);                                                                \
    va_end(rest);                                                                                  \
    last;                                                                                          \
  })

int openat(int folder, const char *path, int flags, ...) {
  extern int linux_openat(int, const char *, int, int);
  return linux_openat(folderToLinux(folder), path, flagsToLinux(OpenFlags, flags),
                      LAST_ARGUMENT(int, flags));
}

int open(const char *path, int flags, ...) {
  return openat(AT_FDCWD, path, flags, LAST_ARGUMENT(int, flags));
}

int fcntl(int file, int command, ...) {
  extern int linux_fcntl(int, int, void *), linux_fallocate(int, int, off_t, off_t);
  enum { KeepSize = 1 };
  void *argument = LAST_ARGUMENT(void *, command);
  switch (command) {
  case F_FULLFSYNC:
  case F_BARRIERFSYNC:
    return fsync(file);
  case F_PREALLOCATE: {
    fstore_t *store = argument;
    if (store->fst_posmode != F_PEOFPOSMODE || store->fst_offset != 0)
      return failWith(EINVAL);
    return linux_fallocate(file, KeepSize, 0, store->fst_bytesalloc = store->fst_length);
  }
  case F_GETPATH: {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    memset(argument, 0, PATH_MAX);
    return readlink(link, argument, PATH_MAX - 1) < 0 ? -1 : 0;
  }
  default:
    return linux_fcntl(file, toLinux(FileCommands, command), argument);
  }
}

// Darwin refuses to move more than 2 GiB at once, where Linux moves a part.
ssize_t read(int file, void *data, size_t size) {
  return size > INT_MAX ? failWith(EINVAL) : LINUX(read)(file, data, size);
}
ssize_t write(int file, const void *data, size_t size) {
  return size > INT_MAX ? failWith(EINVAL) : LINUX(write)(file, data, size);
}
ssize_t pread(int file, void *data, size_t size, off_t offset) {
  return size > INT_MAX ? failWith(EINVAL) : LINUX(pread)(file, data, size, offset);
}
ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
  return size > INT_MAX ? failWith(EINVAL) : LINUX(pwrite)(file, data, size, offset);
}

/// Linux's statx is the same on every processor, which its stat is not.
static int readStatus(int folder, const char *path, int linuxFlags, struct stat *out) {
  struct {
    uint32_t mask, blockSize;
    uint64_t attributes;
    uint32_t links, user, group, mode;
    uint64_t inode, size, blocks, attributesMask;
    struct timespec accessed, born, changed, modified;
    uint32_t specialMajor, specialMinor, major, minor;
    uint64_t unread[14];
  } in;
  extern int linux_statx(int, const char *, int, unsigned, void *);
  if (linux_statx(folder, path, linuxFlags, 0xfff, &in) != 0)
    return -1;
  *out = (struct stat){.st_dev = in.major << 24 | in.minor,
                       .st_mode = in.mode,
                       .st_nlink = in.links,
                       .st_ino = in.inode,
                       .st_uid = in.user,
                       .st_gid = in.group,
                       .st_atimespec = in.accessed,
                       .st_mtimespec = in.modified,
                       .st_ctimespec = in.changed,
                       .st_birthtimespec = in.born,
                       .st_size = in.size,
                       .st_blocks = in.blocks,
                       .st_blksize = in.blockSize};
  return 0;
}

int fstat(int file, struct stat *out) {
  enum { EmptyPath = 0x1000 };
  return readStatus(file, "", EmptyPath, out);
}
int fstatat(int folder, const char *path, struct stat *out, int flags) {
  return readStatus(folderToLinux(folder), path, flagsToLinux(AtFlags, flags), out);
}
int stat(const char *path, struct stat *out) { return fstatat(AT_FDCWD, path, out, 0); }
int lstat(const char *path, struct stat *out) {
  return fstatat(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);
}

int unlinkat(int folder, const char *path, int flags) {
  int result = LINUX(unlinkat)(folderToLinux(folder), path, flagsToLinux(AtFlags, flags));
  return result != 0 && errno == EISDIR ? failWith(EPERM) : result;
}
int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }

int faccessat(int folder, const char *path, int mode, int flags) {
  return LINUX(faccessat)(folderToLinux(folder), path, mode, flagsToLinux(AtFlags, flags));
}

int linkat(int folder, const char *path, int newFolder, const char *newPath, int flags) {
  return LINUX(linkat)(folderToLinux(folder), path, folderToLinux(newFolder), newPath,
                       flagsToLinux(AtFlags, flags));
}

int renamex_np(const char *from, const char *to, unsigned flags) {
  extern int linux_renameat2(int, const char *, int, const char *, unsigned);
  enum { NoReplace = 1, Exchange = 2 };
  if (flags != RENAME_SWAP && flags != RENAME_EXCL)
    unsupported("renamex_np with", flags);
  int here = folderToLinux(AT_FDCWD);
  return linux_renameat2(here, from, here, to, flags == RENAME_SWAP ? Exchange : NoReplace);
}

static struct timespec *timesToLinux(const struct timespec *times, struct timespec *out) {
  enum { Now = (1 << 30) - 1, Omit = (1 << 30) - 2 };
  for (int i = 0; times && i < 2; ++i) {
    long part = times[i].tv_nsec;
    out[i] = (struct timespec){times[i].tv_sec,
                               part == UTIME_NOW ? Now : (part == UTIME_OMIT ? Omit : part)};
  }
  return times ? out : NULL;
}
int futimens(int file, const struct timespec times[2]) {
  return LINUX(futimens)(file, timesToLinux(times, (struct timespec[2]){0}));
}
int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
  return LINUX(utimensat)(folderToLinux(folder), path, timesToLinux(times, (struct timespec[2]){0}),
                          flagsToLinux(AtFlags, flags));
}

// Darwin's symbols for these have a suffix, such as $INODE64.
char *realpath(const char *path, char *out) { return LINUX(realpath)(path, out); }
DIR *opendir(const char *path) { return LINUX(opendir)(path); }
DIR *fdopendir(int folder) { return LINUX(fdopendir)(folder); }

struct LinuxEntry {
  uint64_t inode, offset;
  uint16_t size;
  uint8_t type;
  char name[];
};

struct dirent *readdir(DIR *folder) {
  static _Thread_local struct dirent out;
  const struct LinuxEntry *in = (void *)LINUX(readdir)(folder);
  if (!in)
    return NULL;
  out = (struct dirent){.d_ino = in->inode, .d_namlen = strlen(in->name), .d_type = in->type};
  strcpy(out.d_name, in->name);
  return &out;
}

/// Gives names only. A record is less than twice the size of Linux's.
int getattrlistbulk(int folder, void *wanted, void *records, size_t size, uint64_t options) {
  extern ssize_t linux_getdents64(int, void *, size_t);
  struct Record {
    uint32_t size;
    attribute_set_t present;
    attrreference_t reference;
    char name[];
  } *out = records;
  attrgroup_t attributes = ((struct attrlist *)wanted)->commonattr;
  if (attributes != (ATTR_CMN_RETURNED_ATTRS | ATTR_CMN_NAME))
    unsupported("getattrlistbulk with", attributes);
  _Alignas(8) char entries[size / 2];
  int count = 0;
  ssize_t filled = 0;
  while (count == 0 && (filled = linux_getdents64(folder, entries, sizeof entries)) > 0)
    for (char *at = entries; at < entries + filled; at += ((struct LinuxEntry *)at)->size) {
      const char *name = ((struct LinuxEntry *)at)->name;
      if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        continue;
      uint32_t length = strlen(name) + 1, whole = (sizeof *out + length + 7) & -8;
      *out = (struct Record){whole, {attributes}, {sizeof out->reference, length}};
      strcpy(out->name, name);
      out = (struct Record *)((char *)out + whole);
      ++count;
    }
  return filled < 0 ? -1 : count;
}

/// Copies no data. Linux keeps an ACL as one more attribute.
int copyfile(const char *from, const char *to, copyfile_state_t state, copyfile_flags_t parts) {
  extern ssize_t linux_listxattr(const char *, char *, size_t);
  extern ssize_t linux_getxattr(const char *, const char *, void *, size_t);
  extern int linux_setxattr(const char *, const char *, const void *, size_t, int);
  if (parts & ~(COPYFILE_ACL | COPYFILE_XATTR))
    unsupported("copyfile with", parts);
  char names[4096], value[4096];
  ssize_t end = linux_listxattr(from, names, sizeof names), size;
  for (char *name = names; name < names + end; name += strlen(name) + 1)
    if (parts & (strncmp(name, "system.", 7) == 0 ? COPYFILE_ACL : COPYFILE_XATTR) &&
        ((size = linux_getxattr(from, name, value, sizeof value)) < 0 ||
         linux_setxattr(to, name, value, size, 0) != 0))
      return -1;
  return end < 0 ? -1 : 0;
}
