// The outcome of a run, and its four formats.
#pragma once

#include "check/Verify.h"

#include "llvm/Support/raw_ostream.h"

namespace dsymkit::verify {

/// Whether the crashes in a binary will symbolicate, from best to worst.
enum class Status : uint8_t { Good, Partial, SymbolsOnly, Stale, Missing, Damaged };

/// What --crash-reports says of one architecture of a binary.
struct Row {
  std::string id = {}; // the UUID or build id, as crash reports spell it
  Status status = Status::Good;
  std::string advice = {};
};

/// One image: a file, a slice of a universal file, or a member of an archive.
struct ImageReport {
  std::string path;
  std::string member;
  std::string arch;
  bool isOneOfSeveralArchs = false;
  std::string error;     // why it could not be read
  std::string debugFile; // of a stripped program, if that is among the inputs
  std::optional<Row> row;
  bool hasOnlyFindings = false; // and so no summary: it is a bundle's resource, or has no row
  Totals totals;
  Findings findings;
  PerCheck<uint64_t> baselined; // left out of `findings`, because the baseline has them

  /// As in `libfoo.a(bar.o) (arm64)`.
  std::string label() const;
};

struct Report {
  Audience audience = Audience::Debugger;
  PerCheck<Severity> severities;
  std::vector<ImageReport> images;

  /// The kept findings of the checks that are on.
  std::vector<const Finding *> shown(const ImageReport &image) const;
  /// The checks that are on, and have more findings than were kept.
  std::vector<Check> capped(const ImageReport &image) const;

  uint64_t count(const ImageReport &image, Severity severity) const;
  uint64_t count(Severity severity) const;
  /// How many errors and warnings the baseline excuses.
  uint64_t baselinedCount(const ImageReport &image) const;
  uint64_t unreadableCount() const;
  /// How many errors and warnings --crash-reports has left out.
  uint64_t debuggerFaultCount(const ImageReport &image) const;
  uint64_t debuggerFaultCount() const;
};

std::string_view nameOf(Severity severity);
std::string_view nameOf(Status status);

/// A finding on one line, as in `.debug_names+0x1c: n::A: the parent is ...`.
std::string describe(const Finding &finding);
std::string describeOmitted(const ImageReport &image, Check check);

/// Has U+FFFD for whatever is not a printable character, and so is safe for a terminal and for XML.
std::string printable(std::string_view bytes);

void writeText(const Report &report, const ImageReport &image, llvm::raw_ostream &out);
void writeRows(std::span<const ImageReport> images, llvm::raw_ostream &out);
void writeTextTotal(const Report &report, llvm::raw_ostream &out);
void writeJson(const Report &report, llvm::raw_ostream &out);
void writeSarif(const Report &report, llvm::raw_ostream &out);
void writeJUnit(const Report &report, llvm::raw_ostream &out);

} // namespace dsymkit::verify
