// An object depends on the plugin, its configuration file and the cluster file, but the command
// line has only their paths. Build tools learn of inputs from the preprocessor, so this extension
// of the preprocessor reports them, when it meets the pragma in track-inputs.h:
//
//   in the dependency file           for ninja, make and ccache's depend mode
//   # 1 "/usr/lib/DsymkitPlugin.so"  for ccache's direct mode, which hashes each file so named
//   # 1 "<dsymkit 6C1F09A2B37E44D0>"  a hash of the file, for caches of preprocessed text
//
// It is a library of its own because it needs clang, and lld and rustc load the plugin too.

#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace dsymkit::plugin {
namespace {

std::vector<std::string> inputsOfPlugin(StringRef header) {
  std::vector<std::string> inputs;
  for (const char *name : {"DsymkitPlugin.so", "dsymkit.cfg", "dsymkit-macho.cfg"}) {
    SmallString<128> path = sys::path::parent_path(header);
    sys::path::append(path, "..", name);
    sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    inputs.emplace_back(path);
  }
  const cl::Option *clusters = cl::getRegisteredOptions().lookup("dsymkit-clusters");
  if (clusters && clusters->getNumOccurrences() > 0)
    inputs.push_back(static_cast<const cl::opt<std::string> *>(clusters)->getValue());
  return inputs;
}

class TrackInputs : public clang::PragmaHandler {
public:
  TrackInputs() : PragmaHandler("dsymkit_track_inputs") {}

  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer pragma,
                    clang::Token &) override {
    preprocessor.DiscardUntilEndOfDirective();
    clang::SourceManager &sources = preprocessor.getSourceManager();
    clang::FileManager &files = preprocessor.getFileManager();

    // A precompiled header records its -include files, and its users then skip them.
    const StringRef header = sources.getFilename(pragma.Loc);
    std::erase(
        const_cast<clang::PreprocessorOptions &>(preprocessor.getPreprocessorOpts()).Includes,
        header);

    std::string directives;
    raw_string_ostream out(directives);
    for (const std::string &path : inputsOfPlugin(header)) {
      // The plugin reports a cluster file that cannot be read. A pipe can be read only once.
      const clang::OptionalFileEntryRef file = files.getOptionalFileRef(path);
      if (!file || file->isNamedPipe())
        continue;
      const auto contents = files.getBufferForFile(*file);
      if (!contents)
        continue;
      if (clang::PPCallbacks *listeners = preprocessor.getPPCallbacks())
        listeners->HasInclude(pragma.Loc, path, /*IsAngled=*/false, file, clang::SrcMgr::C_User);
      out << "#line 1 \"";
      out.write_escaped(path);
      out << "\"\n#line 1 \"<dsymkit " << utohexstr(xxh3_64bits((*contents)->getBuffer()))
          << ">\"\n";
    }
    preprocessor.EnterSourceFile(
        sources.createFileID(MemoryBuffer::getMemBufferCopy(directives, "<dsymkit>"),
                             clang::SrcMgr::C_User, /*LoadedID=*/0, /*LoadedOffset=*/0, pragma.Loc),
        /*Dir=*/nullptr, pragma.Loc);
  }
};

const clang::PragmaHandlerRegistry::Add<TrackInputs>
    registration("dsymkit_track_inputs", "Reports the inputs of dsymkit's plugin");

} // namespace
} // namespace dsymkit::plugin
