#include "emit/LiveRows.h"

namespace dsymkit {
namespace {

/// Remembers the range, or the gap between ranges, that the last row fell in.
class RangeFinder {
public:
  explicit RangeFinder(const CodeMap &code) : code(code) {}

  const CodeRange *find(uint64_t address) {
    if (address - known.begin >= known.end - known.begin)
      search(address);
    return found;
  }

private:
  void search(uint64_t address) {
    std::span<const CodeRange> ranges = code.all();
    size_t count = code.countThrough(address);
    found = count && ranges[count - 1].contains(address) ? &ranges[count - 1] : nullptr;
    known = {address, count < ranges.size() ? ranges[count].begin : UINT64_MAX};
    if (found)
      known.end = std::min(known.end, found->end);
  }

  const CodeMap &code;
  CodeRange known;
  const CodeRange *found = nullptr;
};

} // namespace

std::vector<LiveRows> findLiveRows(LineHeader &header, const CodeMap &code, ShardBuilder &builder) {
  std::vector<LiveRows> liveRows;
  if (code.all().empty())
    return liveRows;
  liveRows.reserve(code.all().size());
  RangeFinder finder(code);
  LiveRows *open = nullptr;
  auto addRow = [&](const LineRow &row, const uint8_t *next) {
    const CodeRange *range = row.endSequence ? nullptr : finder.find(row.address);
    if (open && range == open->code && !row.addressWasSet && row.address >= open->last.address) {
      open->end = next;
      open->last = LineRegisters::of(row);
      return;
    }
    if (open)
      open->endAddress = std::clamp(row.address, open->last.address, open->code->end);
    open = range ? &liveRows.emplace_back(
                       LiveRows{row, next, next, LineRegisters::of(row), range->end, range})
                 : nullptr;
  };
  try {
    forEachLineRow(header, addRow);
  } catch (const Error &error) {
    builder.warn(WarningId::DamagedLines, error.what(), "the rest of the line table is left out");
  }
  return liveRows;
}

} // namespace dsymkit
