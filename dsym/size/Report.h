// What dsymkit-size finds: named rows whose bytes add up to the size of the input.
#pragma once

#include "support/Error.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/raw_ostream.h"

#include <vector>

namespace dsymkit::sizes {

enum class GroupBy : uint8_t { Entity, Namespace, File, Unit, Section };
constexpr StringRef groupNames[] = {"entity", "namespace", "file", "unit", "section"};

using RowId = uint32_t;

struct Row {
  StringRef name;
  uint64_t bytes = 0;
  /// In the build that this one is compared with.
  uint64_t baseBytes = 0;
  /// How many instances of a template the row stands for.
  uint32_t count = 0;
  /// How many definitions and inlined copies those have.
  uint32_t copies = 0;

  int64_t change() const { return int64_t(bytes - baseBytes); }
};

class Report {
public:
  /// Adds the row if it is new. Rows that end up with no bytes are not shown.
  RowId rowNamed(const Twine &name);
  void add(const Twine &name, uint64_t bytes);
  /// Records what could not be read. The first few messages are kept, and all are counted.
  void noteDamage(StringRef message);
  void compareWith(const Report &base);

  /// The sum of all rows.
  Row total() const;
  /// The rows that have or had bytes, largest change first. Without a base, all bytes are new.
  std::vector<Row> sortedRows() const;

  std::string path;
  /// Empty if there is no base.
  std::string basePath;
  GroupBy groupBy = GroupBy::Entity;
  std::vector<Row> rows;
  /// Estimates of what dsymkit-shrink would remove, without and with --only-backtraces.
  uint64_t removableByShrink = 0, removableForBacktraces = 0;
  bool hasCompressedSections = false;
  bool hasSplitUnits = false;
  std::vector<std::string> damage;
  uint64_t damageCount = 0;

private:
  llvm::StringMap<RowId> ids;
};

/// Gives each byte of a dSYM's Mach-O files, or of an ELF file's debug info and symbols, to a row.
Report measure(const std::string &path, GroupBy groupBy);

/// Prints the `top` largest rows, or all if that is 0, in lines of at most `columns`.
void printText(const Report &report, size_t top, size_t columns, llvm::raw_ostream &out);
void printJson(const Report &report, llvm::raw_ostream &out);
/// One page, with the JSON report in it.
void printHtml(const Report &report, llvm::raw_ostream &out);

} // namespace dsymkit::sizes
