#include "tools/VerifyJob.h"

#include "check/Explain.h"
#include "input/Search.h"
#include "plumbing/Files.h"
#include "plumbing/Parallel.h"
#include "report/Baseline.h"
#include "support/Progress.h"
#include "tools/SliceChecker.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <cstdlib>

namespace dsymkit::verify {
namespace {

constexpr int exitClean = 0;
constexpr int exitFaults = 1;

/// The last resort, should LLVM's readers give up on damage that was not refused beforehand.
[[noreturn]] void exitUnreadable(void *path, const char *reason, bool /*wantsCrashReport*/) {
  printError(concat(*static_cast<const std::string *>(path), ": cannot be read: ", reason));
  std::_Exit(exitTrouble);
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
    report.audience = options.audience;
    report.severities = options.severities;
    for (const std::string &path : options.paths)
      search(path);
    naming(options.binary.value_or(""), [&] { checker.emplace(options); });
    if (const std::optional<std::string> &path = options.baseline)
      naming(*path, [&] { baseline.emplace(*path, fileCount == 1); });
  }

  int run() {
    if ((fileCount > 1 || isForCrashes()) && !options.explain)
      pairInputs();
    for (const Search &found : searches)
      visitPath(found);
    requireInputsUnchanged();
    Progress::startStage("writing the report");
    std::unique_lock<std::mutex> paused;
    if (out.is_displayed())
      paused = progress.pause();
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
    Inputs inputs = {};
    std::string error = {};
  };

  void search(const std::string &path) {
    Search &found = searches.emplace_back(Search{path});
    try {
      found.inputs = findInputs(path);
      fileCount += found.inputs.files.size();
    } catch (const InputError &error) {
      found.error = error.what();
    }
  }

  bool isForCrashes() const { return options.audience == Audience::CrashReports; }

  void pairInputs() {
    Progress::startStage("pairing programs with debug files");
    for (const Search &found : searches) {
      for (std::string file : found.inputs.files) {
        llvm::ScopedFatalErrorHandler fatalErrors(exitUnreadable, &file);
        checker->add(file);
      }
    }
    checker->pair();
  }

  ImageReport startReport(const std::string &path) const {
    ImageReport image;
    image.path = path;
    image.findings = Findings(baseline ? Findings::unlimited : options.maxErrors, options.audience);
    return image;
  }

  void add(ImageReport image) {
    if (image.hasOnlyFindings && image.findings.kept().empty() && image.error.empty())
      return;
    if (baseline)
      baseline->filter(image, options.maxErrors);
    auto paused = progress.pause();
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
      size_t before = sliceCount + unreadableFileCount;
      for (const std::string &file : found.inputs.files)
        guard(file, [&] { visitFile(file); });
      if (sliceCount + unreadableFileCount == before)
        throw InputError(!options.archs.empty() ? "it holds nothing that matches --arch"
                         : isForCrashes()       ? "it holds no program, library or debug file"
                                                : "it holds no object files");
    });
    if (!options.settings.policy.forbiddenPaths.empty() && !options.explain)
      for (const std::string &file : found.inputs.resources)
        guard(file, [&] { visitResource(file); });
  }

  void visitResource(const std::string &path) {
    ImageReport image = startReport(path);
    checker->checkResource(image);
    add(std::move(image));
  }

  /// For --crash-reports a damaged file is a verdict, and has no slices. Otherwise this throws.
  std::vector<Slice> open(const std::string &path) try {
    return openContainer(path);
  } catch (const InputError &error) {
    ++unreadableFileCount;
    if (!isForCrashes() || dynamic_cast<const OpenError *>(&error))
      throw;
    ImageReport image = startReport(path);
    checker->reportDamaged(error, image);
    add(std::move(image));
    return {};
  }

  void visitFile(std::string path) {
    progress.startFile(++visitedFileCount, fileCount);
    llvm::ScopedFatalErrorHandler fatalErrors(exitUnreadable, &path);
    std::vector<Slice> slices = open(path);
    bool hasSeveralArchs = std::any_of(slices.begin(), slices.end(), [&](const Slice &slice) {
      return slice.arch != slices.front().arch;
    });
    slices = checker->select(std::move(slices));
    for (size_t i = 0; i < slices.size(); ++i) {
      const Slice &slice = slices[i];
      sliceCount += slice.isLinked || !isForCrashes();
      ImageReport image = startReport(path);
      image.member = slice.member;
      image.arch = slice.arch;
      image.isOneOfSeveralArchs = hasSeveralArchs && !slice.arch.empty();
      try {
        if (options.explain)
          explain(slice, image);
        else if (isForCrashes())
          checker->checkForCrashes(slice, image);
        else
          checker->check(slices, i, image);
      } catch (const std::exception &error) {
        image.error = describeFailure(error);
      }
      add(std::move(image));
    }
  }

  void explain(const Slice &slice, const ImageReport &image) {
    if (!slice.load)
      return;
    std::vector<std::string> lines =
        explainName(slice.load(Depth::IndexOnly), image.path, *options.explain);
    if (lines.empty())
      return;
    foundName = true;
    auto paused = progress.pause();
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
  size_t visitedFileCount = 0;
  size_t unreadableFileCount = 0;
  size_t sliceCount = 0; // of those that the run is about
  Progress progress;
  std::optional<SliceChecker> checker;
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
