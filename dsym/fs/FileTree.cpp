#include "fs/FileTree.h"

#include "fs/MappedFile.h"

#include <climits>
#include <sys/stat.h>

namespace dsymkit {

std::string withoutTrailingSlashes(StringRef path) {
  return (path.rtrim('/').empty() ? path : path.rtrim('/')).str();
}

void createFolder(StringRef folder, const Twine &action) {
  if (!folder.empty())
    check(fs::create_directories(folder, true, fs::all_all), action);
}

fs::file_status statusOf(const std::string &path) {
  fs::file_status status;
  std::error_code code = fs::status(path, status, /*follow=*/false);
  if (code != std::errc::no_such_file_or_directory && code != std::errc::not_a_directory)
    check(code, "cannot read '" + path + "'");
  return status;
}

std::vector<std::string> namesIn(const std::string &folder) {
  std::vector<std::string> names;
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code))
    if (StringRef name = filename(entry->path());
        !name.starts_with(".dsymkit-") || !name.ends_with(".tmp"))
      names.emplace_back(name);
  check(code, "cannot read '" + folder + "'");
  llvm::sort(names);
  return names;
}

std::string realPathOr(const std::string &path) {
  llvm::SmallString<256> real;
  return fs::real_path(path, real) ? path : std::string(real);
}

bool areOnOneMount(StringRef first, StringRef second) {
  fs::UniqueID firstId;
  fs::UniqueID secondId;
  // A bind mount has the same device. Linux refuses to rename across one even a missing file.
  constexpr StringRef missing = "/.dsymkit-missing.tmp";
  return !fs::getUniqueID(first, firstId) && !fs::getUniqueID(second, secondId) &&
         firstId.getDevice() == secondId.getDevice() &&
         fs::rename(first + missing, second + missing) != std::errc::cross_device_link;
}

bool isSameName(const std::string &first, const std::string &second) {
  auto spelled = [](StringRef given) {
    llvm::SmallString<256> path = given;
    std::ignore = fs::make_absolute(path);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    return path;
  };
  return spelled(first) == spelled(second) && fs::equivalent(first, second);
}

bool isUnzipLeftover(StringRef name) { return name == "__MACOSX" || name.starts_with("._"); }

void copyFile(const std::string &from, const StagedFile &to, Likeness likeness) {
  MappedFile file = withContext(from, [&] { return MappedFile(from); });
  to.writeLike(from, likeness, [&] { to.write(0, file.bytes()); });
}

void copyNode(const std::string &from, const std::string &to) {
  std::string action = "cannot copy '" + from + "'";
  struct stat status;
  checkCall(lstat(from.c_str(), &status), action);
  char text[PATH_MAX + 1] = {};
  if (S_ISLNK(status.st_mode))
    checkCall(readlink(from.c_str(), text, PATH_MAX), action);
  checkCall(S_ISLNK(status.st_mode) ? symlink(text, to.c_str())
                                    : mknod(to.c_str(), status.st_mode, status.st_rdev),
            action);
}

} // namespace dsymkit
