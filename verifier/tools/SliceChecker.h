// Checks the files of a run one by one, with what the other inputs say about them.
#pragma once

#include "check/BinaryMatch.h"
#include "check/Pairing.h"
#include "report/Report.h"
#include "tools/VerifyOptions.h"

#include <set>

namespace dsymkit::verify {

/// Every method throws InputError if its input cannot be read.
class SliceChecker {
public:
  explicit SliceChecker(const VerifyOptions &options);

  /// Call for every file of the run, and then `pair`, before any is checked.
  void add(const std::string &path);
  void pair() { pairing.pair(); }

  /// The slices of a file that --arch selects.
  std::vector<Slice> select(std::vector<Slice> slices) const;

  /// Runs every check on the slice at `position` among a file's selected ones.
  void check(std::span<const Slice> slices, size_t position, ImageReport &image) const;

  /// For --crash-reports: gives a binary its row, from its debug file. A debug file gets a row of
  /// its own only if it stands for a binary that is not among the inputs.
  void checkForCrashes(const Slice &slice, ImageReport &image);
  /// Likewise, for a file that is damaged.
  void reportDamaged(const InputError &error, ImageReport &image) const;

  /// Searches a file of a dSYM bundle for forbidden paths.
  void checkResource(ImageReport &image) const;

private:
  enum class WithoutUnits : uint8_t { Report, Accept };

  void verify(const std::string &path, const Slice &slice, WithoutUnits withoutUnits,
              ImageReport &image) const;
  void checkBinary(const Slice &slice, ImageReport &image);
  void checkSymbolSource(const std::string &path, const Slice &slice, ImageReport &image) const;
  void checkDebugFile(const Slice &program, ImageReport &image);
  void searchStripped(const Slice &program, Findings &findings) const;
  bool needsRow(const std::string &path, const Slice &slice) const;

  const VerifyOptions &options;
  Pairing pairing;
  std::optional<Binary> binary;
  std::set<std::string> foldersWithDsyms;
  /// By path and architecture, since many copies of a binary may share one debug file.
  std::map<std::pair<std::string, std::string>, std::pair<Totals, Findings>> checkedDebugFiles;
};

} // namespace dsymkit::verify
