// Finds the inputs of dsymkit-index or dsymkit-shrink, and runs a job for each.

#include "driver/IndexJob.h"
#include "fs/InputWatch.h"

#include "llvm/BinaryFormat/Magic.h"

namespace dsymkit {
namespace {

/// It includes the kinds that will be refused, since each of those gets a note.
bool mayHaveDebugInfo(const std::string &path, const Options &options) try {
  MappedFile mapped(path);
  if (!isElf(mapped.bytes()))
    return isStaticArchive(mapped.bytes());
  ElfFile file(mapped.bytes());
  if (file.hasContents(".zdebug_info") || (options.splits && file.hasContents(".gnu_debuglink")))
    return true;
  if (options.tool == Tool::Shrink || options.index.wantsDebugNames || options.index.wantsGdbIndex)
    return file.hasContents(".debug_info");
  return llvm::any_of(file.sections(), std::mem_fn(&ElfSection::isDebugInfo));
} catch (const Unsupported &) {
  return false; // It has no sections at all.
} catch (const Error &) {
  return true; // The attempt to index it will say what is wrong.
}

bool appliesToBundles(const Options &options) {
  // A dSYM that was passed over would keep what these two remove.
  if (options.engine.input.keepsOnlyBacktraces || !options.engine.input.prefixMap.empty())
    return true;
  return (options.index.wantsDebugNames || options.tool == Tool::Shrink) &&
         !options.index.wantsGdbIndex &&
         options.compression.value_or(Compression::None) == Compression::None;
}

/// The files and dSYMs below `folder` that `options` apply to, in order of name.
std::vector<std::string> inputsBelow(const std::string &folder, const Options &options) {
  FolderContents contents;
  searchFolder(folder, contents, /*skipped=*/options.output);
  std::vector<std::string> found = std::move(contents.files);
  std::erase_if(found, [&](const std::string &path) { return !mayHaveDebugInfo(path, options); });
  if (appliesToBundles(options)) {
    for (const std::string &dsym : contents.dsyms) {
      found.push_back(dsym);
      // No earlier output may replace these either.
      if (!options.output.empty())
        for (const std::string &binary : binaryNamesIn(dsym + "/Contents"))
          watchInput(dwarfFileOf(dsym, binary));
    }
  }
  llvm::sort(found);
  return found;
}

/// What an argument stands for: itself, or if it is a folder but no dSYM, what is below it.
std::vector<IndexInput> inputsOf(const std::string &argument, const Options &options) {
  std::string output = options.output;
  if (output != "-" && isSameName(argument, output)) {
    if (options.engine.input.keepsOnlyBacktraces)
      fail("--output names the input; to replace that with only its backtraces, give --in-place");
    output.clear();
  }
  if (!fs::is_directory(argument) || isDsymBundle(argument))
    return {{argument, output}};
  if (!options.index.package.empty())
    fail("--dwp takes one file, not a folder");
  if (output == "-" || (fs::exists(output) && !fs::is_directory(output)))
    fail("for a folder, --output must be a folder too");

  std::vector<IndexInput> inputs;
  for (const std::string &path : inputsBelow(argument, options)) {
    inputs.push_back({path, "", /*wasFound=*/true});
    if (!output.empty())
      inputs.back().output =
          (StringRef(output).rtrim('/') + path.substr(StringRef(argument).rtrim('/').size())).str();
  }
  if (inputs.empty() && !options.allowsNoDebugInfo)
    fail("the folder has no file with debug info that these options apply to");
  return inputs;
}

} // namespace

bool isStaticArchive(Bytes file) {
  return llvm::identify_magic(asText(file)) == llvm::file_magic::archive;
}

int runJobs(const Options &options, RunJob runJob) {
  Diagnostics diagnostics(options.quiet);
  Workers workers(options.threads);
  bool succeeded = true;
  auto attempt = [&](const std::string &path, bool mayPassOver, llvm::function_ref<void()> work) {
    try {
      withContext(path, work);
    } catch (const Error &error) {
      std::string cause = describeFailure(error);
      if (mayPassOver && dynamic_cast<const Unsupported *>(&error) && cause == error.what()) {
        diagnostics.note(cause + "; it is left as it is");
      } else {
        diagnostics.error(cause);
        succeeded = false;
      }
    }
    // What happens to these files from now on is nothing to the next job. With --output, though, no
    // job may write over an input of any other.
    options.output.empty() ? forgetInputs() : stopCheckingInputs();
  };
  for (const std::string &argument : options.inputs) {
    std::vector<IndexInput> inputs;
    diagnostics.progress("looking for debug info");
    attempt(argument, false, [&] { inputs = inputsOf(argument, options); });
    for (const IndexInput &input : inputs)
      attempt(input.path, input.wasFound && !options.warningsAreErrors,
              [&] { runJob({options, workers, diagnostics}, input); });
  }
  diagnostics.clearProgress();
  return succeeded ? 0 : 1;
}

} // namespace dsymkit
