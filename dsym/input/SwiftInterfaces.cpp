// A Swift module that was imported through its textual interface can be rebuilt from that text by
// any later compiler. So the dSYM keeps the interfaces that the SDK and the toolchain do not have.
#include "input/Object.h"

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

} // namespace

void InputObject::noteSwiftModule(const Die &module) try {
  auto pathIn = [&](const Die &die, uint16_t attribute) {
    StringRef path = die.text(attribute);
    return remappedPath(path).value_or(path.str());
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
  interfaces.push_back({name.str(), std::move(path)});
} catch (const Error &) {
  return; // The damage is reported when the DIE is written.
}

} // namespace dsymkit
