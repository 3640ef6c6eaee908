#include "input/SwiftInterfaces.h"

#include "macho/DebugMap.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace dsymkit {
namespace {

constexpr StringRef extension = ".swiftinterface";

bool comesWithXcode(StringRef path, StringRef sysroot) {
  if (!sysroot.empty() && path.starts_with(sysroot))
    return true;
  static const llvm::Regex inToolchain("(^|/)Developer/Toolchains/[^/]*\\.xctoolchain/");
  static const llvm::Regex sdkOfXcode(
      "^(.*/Contents/Developer)(/Platforms/[^/]*\\.platform/Developer)?/SDKs/[^/]*\\.sdk/?$");
  llvm::SmallVector<StringRef> groups;
  return inToolchain.match(path) ||
         (sdkOfXcode.match(sysroot, &groups) && path.starts_with(groups[1]));
}

void addIfInterface(const Source &source, const Die &module, std::vector<SwiftInterface> &found) {
  auto pathIn = [&](const Die &die, uint16_t attribute) {
    StringRef path = die.text(attribute);
    return source.remappedPath(path).value_or(path.str());
  };
  StringRef name = module.text(DW_AT_name);
  if (name.empty() || !module.text(DW_AT_LLVM_include_path).ends_with(extension))
    return;
  Die root = module.unit->root();
  std::string path = pathIn(module, DW_AT_LLVM_include_path);
  std::string sysroot = pathIn(module, DW_AT_LLVM_sysroot);
  if (comesWithXcode(path, sysroot.empty() ? pathIn(root, DW_AT_LLVM_sysroot) : sysroot))
    return;
  if (llvm::sys::path::is_relative(path))
    path = prepend(pathIn(root, DW_AT_comp_dir), path);
  found.push_back({name.str(), std::move(path)});
}

} // namespace

std::vector<SwiftInterface> swiftInterfacesOf(const Source &source) {
  std::vector<SwiftInterface> found;
  for (const Unit &unit : source.info->units()) {
    if (unit.language != DW_LANG_Swift)
      continue;
    try {
      unit.forEachInSubtree(unit.firstDie, [&](const Abbreviation &abbreviation, Cursor &cursor,
                                               uint32_t depth, InputOffset) {
        if (depth == 1 && abbreviation.tag == DW_TAG_module)
          addIfInterface(source, {&unit, &abbreviation, cursor}, found);
        abbreviation.skip(cursor);
      });
    } catch (const Error &) {
      // The link meets the same damage, reports it, and decides how much it costs.
      continue;
    }
  }
  return found;
}

} // namespace dsymkit
