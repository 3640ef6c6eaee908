// Runs every check on the input, as on a file. Any small ELF or Mach-O file with DWARF is a seed.

#include "check/Verify.h"
#include "input/LlvmError.h"

#include "llvm/Object/MachO.h"

using namespace dsymkit::verify;
using llvm::object::ObjectFile;

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  // The verifier exits 2 where LLVM's readers give up. Unwinding through them leaks.
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { throw InputError(reason); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  constexpr int notWorthKeeping = -1;
  llvm::StringRef bytes(reinterpret_cast<const char *>(data), size);
  if (!bytes.starts_with("\177ELF") && !bytes.starts_with("\xcf\xfa\xed\xfe"))
    return notWorthKeeping;
  try {
    std::unique_ptr<ObjectFile> object;
    if (bytes.starts_with("\177ELF"))
      object = orThrow(ObjectFile::createELFObjectFile({bytes, "input"}));
    else
      object = orThrow(ObjectFile::createMachOObjectFile({bytes, "input"}));
    std::string path = "input";
    Findings findings(2);
    verifyImage(Image(*object, nullptr, Depth::Everything), {&path, 1},
                {Depth::Everything, {.minCoverage = 100, .forbiddenPaths = {"/home/"}}}, findings);
  } catch (const InputError &) {
    return 0;
  }
  return 0;
}
