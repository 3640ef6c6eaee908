#include "size/Report.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/JSON.h"

namespace dsymkit::sizes {

RowId Report::rowNamed(const Twine &name) {
  llvm::SmallString<256> storage;
  StringRef text = name.toStringRef(storage);
  if (!llvm::json::isUTF8(text))
    return rowNamed(llvm::json::fixUTF8(text));
  auto [entry, isNew] = ids.try_emplace(text, rows.size());
  if (isNew)
    rows.push_back({entry->first()});
  return entry->second;
}

void Report::add(const Twine &name, uint64_t bytes) {
  RowId row = rowNamed(name);
  rows[row].bytes += bytes;
}

void Report::noteDamage(StringRef message) {
  constexpr size_t maxMessages = 10;
  if (llvm::is_contained(damage, message))
    return;
  if (damageCount++ < maxMessages)
    damage.push_back(message.str());
}

void Report::compareWith(const Report &base) {
  basePath = base.path;
  for (const Row &old : base.rows) {
    RowId row = rowNamed(old.name);
    rows[row].baseBytes = old.bytes;
  }
}

Row Report::total() const {
  Row sum{"total"};
  for (const Row &row : rows) {
    sum.bytes += row.bytes;
    sum.baseBytes += row.baseBytes;
  }
  return sum;
}

std::vector<Row> Report::sortedRows() const {
  std::vector<Row> sorted = rows;
  llvm::erase_if(sorted, [](const Row &row) { return row.bytes == 0 && row.baseBytes == 0; });
  std::sort(sorted.begin(), sorted.end(), [](const Row &a, const Row &b) {
    if (std::abs(a.change()) != std::abs(b.change()))
      return std::abs(a.change()) > std::abs(b.change());
    return a.bytes != b.bytes ? a.bytes > b.bytes : a.name < b.name;
  });
  return sorted;
}

} // namespace dsymkit::sizes
