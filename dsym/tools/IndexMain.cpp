#include "support/Platform.h"
#include "tools/IndexFiles.h"

#include "llvm/Support/raw_ostream.h"

using namespace dsymkit;

int main(int argc, char **argv) {
  constexpr int failed = 1;
  constexpr int misused = 2;
  tuneAllocator();
  std::optional<IndexOptions> options;
  try {
    options = parseIndexOptions(argc, argv);
    if (options->information.empty()) {
      Diagnostics diagnostics(options->quiet);
      return indexFiles(*options, diagnostics) ? 0 : failed;
    }
    llvm::outs() << options->information;
    return 0;
  } catch (const std::exception &error) {
    Diagnostics().error(Twine(error.what()) + (options ? "" : "; see dsymkit-index --help"));
    return options ? failed : misused;
  }
}
