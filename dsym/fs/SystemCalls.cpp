#include "fs/SystemCalls.h"

#include "support/Bytes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <unistd.h>

#ifdef __APPLE__
#include <copyfile.h>
#include <sys/attr.h>
#else
#include <dirent.h>
#include <linux/limits.h>
#include <map>
#include <sys/syscall.h>
#include <sys/xattr.h>
#endif

namespace dsymkit {

int flushToDisk(int file) {
#ifdef __APPLE__
  // Here fsync() stops at the disk's cache. It is all that a network file system has.
  if (fcntl(file, F_FULLFSYNC) != -1)
    return 0;
  if (!llvm::is_contained({ENOTSUP, ENOTTY, EINVAL}, errno))
    return -1;
#endif
  int result = llvm::sys::RetryAfterSignal(-1, fsync, file);
  return result == 0 || errno == EINVAL || errno == ENOTSUP ? 0 : -1;
}

#ifdef __APPLE__

bool copyAttributes(const std::string &from, const std::string &to, Likeness likeness,
                    const Twine &action) {
  copyfile_flags_t parts = COPYFILE_ACL | (likeness == Likeness::DebugFile ? 0 : COPYFILE_XATTR);
  if (copyfile(from.c_str(), to.c_str(), nullptr, parts) == 0)
    return true;
  // A replacement is on the file system of the original, which then has no attributes either.
  if (likeness == Likeness::Replacement && errno != ENOTSUP)
    checkCall(-1, action + ": cannot keep its ACL and extended attributes");
  return errno == ENOTSUP;
}

void forEachName(int folder, llvm::function_ref<void(const char *)> visit) {
  attrlist wanted = {};
  wanted.bitmapcount = ATTR_BIT_MAP_COUNT;
  wanted.commonattr = ATTR_CMN_RETURNED_ATTRS | ATTR_CMN_NAME;
  // A record is its length, the set of attributes that follow, and where the name is.
  alignas(uint64_t) uint8_t records[2048];
  for (int count; (count = getattrlistbulk(folder, &wanted, records, sizeof records, 0)) > 0;) {
    for (const uint8_t *record = records; count-- > 0; record += load<uint32_t>(record)) {
      const uint8_t *name = record + sizeof(uint32_t) + sizeof(attribute_set_t);
      visit(reinterpret_cast<const char *>(name + load<attrreference_t>(name).attr_dataoffset));
    }
  }
}

#else

namespace {

/// Linux keeps capabilities and ACLs as attributes. In order of name an ACL would come before the
/// user's attributes, and might take away the right to write those, so the order is reversed.
using Attributes = std::map<std::string, std::string, std::greater<>>;

bool isAcl(StringRef name) { return name.starts_with("system."); }

/// The system derives these from a file's contents, so the old values would be wrong.
bool isChecksum(StringRef name) { return name == "security.ima" || name == "security.evm"; }

/// The system labels each new file, and its policy may forbid another label.
bool isLabel(StringRef name) {
  return name == "security.selinux" || name.starts_with("security.SMACK");
}

std::string describeAttribute(const std::string &name) {
  if (name == "security.capability")
    return "its capabilities";
  return isAcl(name) ? "its ACL" : "its attribute '" + name + "'";
}

Attributes attributesOf(const std::string &path, const Twine &action) {
  Attributes attributes;
  ssize_t size = listxattr(path.c_str(), nullptr, 0);
  if (size == 0 || (size < 0 && errno == ENOTSUP))
    return attributes;
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  names.resize(checkCall(listxattr(path.c_str(), names.data(), names.size()),
                         action + ": cannot list its attributes"));
  for (StringRef each : llvm::split(names, '\0')) {
    if (each.empty() || isChecksum(each))
      continue;
    std::string name = each.str();
    size = getxattr(path.c_str(), name.c_str(), value.data(), value.size());
    if (size >= 0)
      attributes[name] = value.substr(0, size);
    else if (int cause = errno; cause != ENODATA)
      fail({cause, std::generic_category()}, action + ": cannot read " + describeAttribute(name));
  }
  return attributes;
}

} // namespace

bool copyAttributes(const std::string &from, const std::string &to, Likeness likeness,
                    const Twine &action) {
  Attributes wanted = attributesOf(from, action);
  Attributes present = attributesOf(to, action);
  bool hasAcl = true;
  auto noteFailure = [&](const std::string &name) {
    std::error_code cause = llvm::errnoAsErrorCode();
    if (likeness == Likeness::Replacement && !isLabel(name))
      fail(cause, action + ": cannot keep " + describeAttribute(name));
    hasAcl &= !isAcl(name);
  };
  for (const auto &[name, value] : wanted) {
    auto found = present.find(name);
    bool isThere = found != present.end() && found->second == value;
    if (!isThere && (likeness != Likeness::DebugFile || isAcl(name)) &&
        setxattr(to.c_str(), name.c_str(), value.data(), value.size(), 0) != 0)
      noteFailure(name);
  }
  for (const auto &[name, value] : present)
    if (StringRef(name).starts_with("system.posix_acl_") && !wanted.contains(name) &&
        removexattr(to.c_str(), name.c_str()) != 0)
      noteFailure(name);
  return hasAcl;
}

void forEachName(int folder, llvm::function_ref<void(const char *)> visit) {
  alignas(dirent64) char records[2048];
  for (long size; (size = syscall(SYS_getdents64, folder, records, sizeof records)) > 0;)
    for (long at = 0; at < size; at += reinterpret_cast<dirent64 *>(records + at)->d_reclen)
      if (StringRef name = records + at + offsetof(dirent64, d_name); name != "." && name != "..")
        visit(records + at + offsetof(dirent64, d_name));
}

#endif

} // namespace dsymkit
