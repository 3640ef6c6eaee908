#include "cli/driver.h"

#include "check/binary_match.h"
#include "check/explain.h"
#include "cli/options.h"
#include "input/llvm_error.h"
#include "input/search.h"
#include "report/report.h"
#include "support/parallel.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileOutputBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace dsymkit::verify {
namespace {

constexpr int exitClean = 0;
constexpr int exitFaults = 1;
constexpr int exitTrouble = 2;

void printError(std::string_view message) {
  llvm::errs() << "dsymkit-verify: error: " << printable(message) << "\n";
}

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

class Driver {
public:
  Driver(const Options &options, llvm::raw_ostream &out) : options(options), out(out) {
    report.severities = options.severities;
    if (!options.binary)
      return;
    try {
      binary = {*options.binary, selectArchs(openContainer(*options.binary), options.archs)};
    } catch (const InputError &error) {
      throw InputError(*options.binary, ": ", error.what());
    }
  }

  int run() {
    for (const std::string &path : options.paths)
      visitPath(path);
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
  ImageReport startReport(const std::string &path) const {
    ImageReport image;
    image.path = path;
    image.findings = Findings(options.maxErrors);
    return image;
  }

  void add(ImageReport image) {
    if (options.format == Format::Text && !options.explain)
      writeText(report, image, out);
    out.flush();
    if (!image.error.empty())
      printError(concat(image.label(), ": ", image.error));
    report.images.push_back(std::move(image));
  }

  /// One unreadable input does not stop the run.
  template <typename Action> void guard(const std::string &path, const Action &action) {
    try {
      action();
    } catch (const InputError &error) {
      ImageReport image = startReport(path);
      image.error = error.what();
      add(std::move(image));
    }
  }

  void visitPath(const std::string &path) {
    guard(path, [&] {
      size_t before = report.images.size();
      for (const std::string &file : findInputs(path))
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
      } catch (const InputError &error) {
        image.error = error.what();
      } catch (const std::bad_alloc &) {
        image.error = "out of memory";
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
      checkBelongsTo(*binary, slice, image.findings);
    image.totals = verifyImage(slice.load(), image.path, image.findings);
  }

  void explain(const Slice &slice, const ImageReport &image) {
    std::vector<std::string> lines = explainName(slice.load(), image.path, *options.explain);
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

  const Options &options;
  llvm::raw_ostream &out;
  std::optional<Binary> binary;
  Report report;
  bool foundName = false;
};

int runInto(llvm::raw_ostream &out, const Options &options) {
  if (options.information.empty())
    return Driver(options, out).run();
  out << options.information;
  return exitClean;
}

int runIntoStandardOutput(const Options &options) {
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

/// Writes beside the file and renames, so that nobody reads half a report.
void replaceFile(const std::string &path, std::string_view contents) try {
  // Renaming over a link, such as /dev/stderr, would replace the link itself.
  std::string target =
      std::filesystem::is_regular_file(path) ? std::filesystem::canonical(path).string() : path;
  auto file = orThrow(llvm::FileOutputBuffer::create(target, contents.size()));
  std::ranges::copy(contents, file->getBufferStart());
  orThrow(file->commit());
} catch (const std::runtime_error &error) {
  throw InputError("cannot write ", path, ": ", error.what());
}

int runIntoFile(const Options &options) {
  std::string contents;
  llvm::raw_string_ostream out(contents);
  int status = runInto(out, options);
  replaceFile(options.output, contents);
  return status;
}

} // namespace

int run(int argc, const char *const *argv) {
  try {
    Options options = parseOptions(argc, argv);
    setThreadCount(options.threads);
    return options.output == "-" ? runIntoStandardOutput(options) : runIntoFile(options);
  } catch (const std::logic_error &error) {
    printError(concat(error.what(), " (see --help)"));
  } catch (const std::exception &error) {
    printError(error.what());
  }
  return exitTrouble;
}

} // namespace dsymkit::verify
