#include "tools/VerifyJob.h"

#include "check/BinaryMatch.h"
#include "check/Explain.h"
#include "check/Pairing.h"
#include "input/Search.h"
#include "plumbing/Files.h"
#include "plumbing/Parallel.h"
#include "report/Baseline.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <cstdlib>

namespace dsymkit::verify {
namespace {

constexpr int exitClean = 0;
constexpr int exitFaults = 1;

/// LLVM's readers give up on some damage, such as a relocation section's, without returning.
[[noreturn]] void exitUnreadable(void *path, const char *reason, bool /*wantsCrashReport*/) {
  printError(concat(*static_cast<const std::string *>(path), ": cannot be read: ", reason));
  std::_Exit(exitTrouble);
}

std::vector<Slice> selectArchs(std::vector<Slice> slices, const std::vector<std::string> &archs) {
  std::erase_if(slices, [&](const Slice &slice) {
    return !archs.empty() && std::find(archs.begin(), archs.end(), slice.arch) == archs.end();
  });
  return slices;
}

/// Runs an action, and puts the file's name before whatever stops it.
template <typename Action> void naming(const std::string &path, const Action &action) try {
  action();
} catch (const InputError &error) {
  throw InputError(path, ": ", error.what());
}

class Job {
public:
  Job(const VerifyOptions &options, llvm::raw_ostream &out) : options(options), out(out) {
    report.severities = options.severities;
    for (const std::string &path : options.paths)
      search(path);
    if (const std::optional<std::string> &path = options.binary)
      naming(*path, [&] { binary = {*path, selectArchs(openContainer(*path), options.archs)}; });
    if (const std::optional<std::string> &path = options.baseline)
      naming(*path, [&] { baseline.emplace(*path, fileCount == 1); });
  }

  int run() {
    if (fileCount > 1 && !options.explain)
      pairInputs();
    for (const Search &found : searches)
      visitPath(found);
    requireInputsUnchanged();
    if (options.explain)
      finishExplaining();
    else
      finishReport();
    if (report.unreadableCount() != 0)
      return exitTrouble;
    bool failed = options.explain ? !foundName : report.count(Severity::Error) != 0;
    return failed ? exitFaults : exitClean;
  }

private:
  /// What a path on the command line stands for.
  struct Search {
    std::string path;
    std::vector<std::string> files = {};
    std::string error = {};
  };

  void search(const std::string &path) {
    Search &found = searches.emplace_back(Search{path});
    try {
      found.files = findInputs(path);
      fileCount += found.files.size();
    } catch (const InputError &error) {
      found.error = error.what();
    }
  }

  void pairInputs() {
    for (const Search &found : searches) {
      for (std::string file : found.files) {
        llvm::ScopedFatalErrorHandler fatalErrors(exitUnreadable, &file);
        try {
          pairing.add(file, openContainer(file));
        } catch (const InputError &) { // NOLINT(bugprone-empty-catch): reported in its turn
        }
      }
    }
    pairing.pair();
  }

  ImageReport startReport(const std::string &path) const {
    ImageReport image;
    image.path = path;
    image.findings = Findings(baseline ? Findings::unlimited : options.maxErrors);
    return image;
  }

  void add(ImageReport image) {
    if (baseline)
      baseline->filter(image, options.maxErrors);
    if (options.format == Format::Text && !options.explain)
      writeText(report, image, out);
    if (options.output == "-")
      out.flush();
    if (!image.error.empty())
      printError(concat(image.label(), ": ", image.error));
    report.images.push_back(std::move(image));
  }

  /// One unreadable input does not stop the run.
  template <typename Action> void guard(const std::string &path, const Action &action) {
    try {
      action();
    } catch (const std::exception &error) {
      ImageReport image = startReport(path);
      image.error = describeFailure(error);
      add(std::move(image));
    }
  }

  void visitPath(const Search &found) {
    guard(found.path, [&] {
      if (!found.error.empty())
        throw InputError(found.error);
      size_t before = report.images.size();
      for (const std::string &file : found.files)
        guard(file, [&] { visitFile(file); });
      if (report.images.size() == before)
        throw InputError(options.archs.empty() ? "it holds no object files"
                                               : "it holds nothing that matches --arch");
    });
  }

  void visitFile(std::string path) {
    llvm::ScopedFatalErrorHandler fatalErrors(exitUnreadable, &path);
    std::vector<Slice> slices = openContainer(path);
    bool hasSeveralArchs = std::any_of(slices.begin(), slices.end(), [&](const Slice &slice) {
      return slice.arch != slices.front().arch;
    });
    slices = selectArchs(std::move(slices), options.archs);
    for (const Slice &slice : slices) {
      ImageReport image = startReport(path);
      image.member = slice.member;
      image.arch = slice.arch;
      image.isOneOfSeveralArchs = hasSeveralArchs && !slice.arch.empty();
      if (binary && &slice == &slices.front())
        checkCoversArchs(*binary, slices, image.findings);
      try {
        visitSlice(slice, image);
      } catch (const std::exception &error) {
        image.error = describeFailure(error);
      }
      add(std::move(image));
    }
  }

  void visitSlice(const Slice &slice, ImageReport &image) {
    if (!slice.load)
      return image.findings.add(Check::NoDebugInfo, {},
                                "this is LLVM bitcode or other data, which holds no DWARF");
    if (options.explain)
      return explain(slice, image);
    if (binary)
      checkBelongsTo(*binary, image.path, slice, image.findings);
    if (const Pairing::Match *match = pairing.matchOf(image.path, slice.arch);
        match && slice.member.empty() && reportPairing(*match, slice, image))
      return;
    std::vector<std::string> paths{image.path};
    std::ranges::copy(pairing.programsOf(image.path), std::back_inserter(paths));
    if (binary)
      paths.push_back(binary->path);
    image.totals =
        verifyImage(slice.load(options.settings.depth), paths, options.settings, image.findings);
  }

  /// False if nothing is known of the program's debug file.
  static bool reportPairing(const Pairing::Match &match, const Slice &slice, ImageReport &image) {
    if (!match.whyStale.empty())
      image.findings.add(Check::DebugFileStale, {}, "its debug file is stale: ", match.whyStale);
    else if (!match.debugFile.empty())
      image.debugFile = match.debugFile;
    else if (slice.debugLink)
      image.findings.add(Check::NoDebugInfo, {}, "the file has no debug info, and its debug file, ",
                         slice.debugLink->name, ", is not among the inputs");
    else
      return false;
    return true;
  }

  void explain(const Slice &slice, const ImageReport &image) {
    std::vector<std::string> lines =
        explainName(slice.load(Depth::IndexOnly), image.path, *options.explain);
    if (lines.empty())
      return;
    foundName = true;
    out << printable(image.label()) << ":\n";
    for (const std::string &line : lines)
      out << "  " << printable(line) << "\n";
  }

  void finishExplaining() {
    if (!foundName)
      out << "no index has an entry for '" << printable(*options.explain) << "'\n";
  }

  void finishReport() {
    switch (options.format) {
    case Format::Text:
      return writeTextTotal(report, out);
    case Format::Json:
      return writeJson(report, out);
    case Format::Sarif:
      return writeSarif(report, out);
    case Format::JUnit:
      return writeJUnit(report, out);
    }
  }

  const VerifyOptions &options;
  llvm::raw_ostream &out;
  std::vector<Search> searches;
  size_t fileCount = 0;
  Pairing pairing;
  std::optional<Binary> binary;
  std::optional<Baseline> baseline;
  Report report;
  bool foundName = false;
};

int runInto(llvm::raw_ostream &out, const VerifyOptions &options) {
  if (options.information.empty())
    return Job(options, out).run();
  out << options.information;
  return exitClean;
}

int runIntoStandardOutput(const VerifyOptions &options) {
  llvm::raw_fd_ostream &out = llvm::outs();
  const char *noColor = std::getenv("NO_COLOR");
  out.enable_colors(out.has_colors() && !(noColor && *noColor));
  int status = runInto(out, options);
  out.flush();
  std::error_code failure = out.error();
  out.clear_error();
  if (failure)
    throw InputError("cannot write to standard output: ", failure.message());
  return status;
}

int runIntoFile(const VerifyOptions &options) {
  int status = exitClean;
  writeFile(options.output, [&](llvm::raw_ostream &out) { status = runInto(out, options); });
  return status;
}

} // namespace

void printError(std::string_view message) {
  llvm::errs() << "dsymkit-verify: error: " << printable(message) << "\n";
}

std::string describeFailure(const std::exception &error) {
  return dynamic_cast<const std::bad_alloc *>(&error) ? "out of memory" : error.what();
}

int verifyFiles(const VerifyOptions &options) {
  setThreadCount(options.threads);
  return options.output == "-" ? runIntoStandardOutput(options) : runIntoFile(options);
}

} // namespace dsymkit::verify
