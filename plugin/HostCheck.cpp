// Stops a clang of another version with a plain message. The build makes the plugin's references to
// LLVM weak, or else the loader would stop at the first symbol that this version lacks.

#include "llvm/Config/llvm-config.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>

namespace dsymkit::plugin {
namespace {

template <typename Function> Function *findInHost(const char *symbol) {
  return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, symbol));
}

/// Zero if the host does not say. One that has LLVM linked in exports only what it uses itself.
unsigned hostMajorVersion() {
  if (auto *get = findInHost<void(unsigned *, unsigned *, unsigned *)>("LLVMGetVersion")) {
    unsigned major = 0;
    get(&major, nullptr, nullptr);
    return major;
  }
  if (auto *get = findInHost<std::string()>("_ZN5clang19getClangFullVersionB5cxx11Ev")) {
    const std::string text = get();
    const std::string lead = "clang version ";
    if (const size_t start = text.find(lead); start != std::string::npos)
      return std::strtoul(&text[start + lead.size()], nullptr, 10);
  }
  return 0;
}

/// The priority puts this before the constructors that call into LLVM.
[[gnu::constructor(101)]] void checkHost() {
  const unsigned major = hostMajorVersion();
  const bool hasHook = findInHost<void()>("_ZN4llvm32RegisterTargetPassConfigCallbackD1Ev");
  if (hasHook && (major == LLVM_VERSION_MAJOR || major == 0))
    return;
  const std::string host = major == 0 || major == LLVM_VERSION_MAJOR
                               ? "does not offer that version's interface to plugins"
                               : "is version " + std::to_string(major);
  std::fprintf(stderr,
               "error: dsymkit: the plugin was built for clang and lld %d, but the program that "
               "loads it %s\n",
               LLVM_VERSION_MAJOR, host.c_str());
  std::_Exit(EXIT_FAILURE);
}

} // namespace
} // namespace dsymkit::plugin
