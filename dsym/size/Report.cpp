#include "size/Report.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace dsymkit::sizes {
namespace {

std::string describeBytes(uint64_t bytes) {
  if (bytes < 1000)
    return std::to_string(bytes) + " B";
  double size = double(bytes) / 1000;
  StringRef prefixes = "kMG";
  for (; size >= 999.95 && prefixes.size() > 1; prefixes = prefixes.drop_front())
    size /= 1000;
  return llvm::formatv("{0:F1} {1}B", size, prefixes.front());
}

std::string describeChange(int64_t change) {
  return (change < 0 ? "-" : change > 0 ? "+" : "") + describeBytes(std::abs(change));
}

std::string describeShare(uint64_t part, uint64_t whole) {
  return llvm::formatv("{0:F1}%", 100.0 * double(part) / double(std::max<uint64_t>(whole, 1)));
}

/// Cuts out the middle of a long name, and replaces the characters that would drive a terminal.
std::string fitName(StringRef name, size_t width) {
  auto continuesCharacter = [](char byte) { return (byte & 0xc0) == 0x80; };
  std::string text = name.str();
  if (name.size() > width) {
    size_t headEnd = (width - 3) / 2;
    size_t tail = name.size() - (width - 3 - headEnd);
    while (continuesCharacter(name[headEnd]))
      --headEnd;
    text =
        (name.take_front(headEnd) + "..." + name.substr(tail).drop_while(continuesCharacter)).str();
  }
  for (char &byte : text)
    byte = llvm::isASCII(byte) && !llvm::isPrint(byte) ? '?' : byte;
  return text;
}

void printAdvice(const Report &report, llvm::raw_ostream &out) {
  uint64_t total = report.total().bytes;
  out << "\n";
  if (report.hasCompressedSections)
    out << "Sizes are as stored: each row has its share of the compressed sections.\n";
  if (report.hasSplitUnits)
    out << "The .dwo or .dwp files of split DWARF are not counted.\n";
  if (report.hasSplitUnits || report.damageCount != 0)
    return;
  for (auto [command, bytes] :
       {std::pair("dsymkit-shrink", report.removableByShrink),
        std::pair("dsymkit-shrink --only-backtraces", report.removableForBacktraces)})
    // Less than this is within the error of the estimate.
    if (bytes >= total / 100)
      out << command << " could remove about " << describeBytes(bytes) << " ("
          << describeShare(bytes, total) << ").\n";
}

} // namespace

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
  hasCompressedSections |= base.hasCompressedSections;
  hasSplitUnits |= base.hasSplitUnits;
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

void printText(const Report &report, size_t top, size_t columns, llvm::raw_ostream &out) {
  bool hasBase = !report.basePath.empty();
  bool hasCounts = report.groupBy == GroupBy::Entity;
  Row total = report.total();
  auto printLine = [&](StringRef first, StringRef second, StringRef count, StringRef copies,
                       StringRef name) {
    std::string line = llvm::formatv("{0,9} {1,9}", first, second);
    if (hasCounts)
      line += llvm::formatv(" {0,6} {1,7}", count, copies);
    out << line << "  " << fitName(name, columns - line.size() - 2) << "\n";
  };
  auto printRow = [&](const Row &row) {
    auto number = [](uint32_t value) { return value ? std::to_string(value) : ""; };
    printLine(hasBase ? describeChange(row.change()) : describeBytes(row.bytes),
              hasBase ? describeBytes(row.bytes) : describeShare(row.bytes, total.bytes),
              number(row.count), number(row.copies), row.name);
  };

  printLine(hasBase ? "change" : "size", hasBase ? "size" : "share", "count", "copies",
            groupNames[size_t(report.groupBy)]);
  std::vector<Row> rows = report.sortedRows();
  llvm::erase_if(rows, [](const Row &row) { return row.change() == 0; });
  size_t shown = top == 0 ? rows.size() : std::min(top, rows.size());
  Row rest = total;
  for (const Row &row : llvm::ArrayRef(rows).take_front(shown)) {
    printRow(row);
    rest.bytes -= row.bytes;
    rest.baseBytes -= row.baseBytes;
  }
  std::string restName =
      hasBase ? "[all other rows]" : "[" + std::to_string(rows.size() - shown) + " more rows]";
  rest.name = restName;
  if (rest.bytes != 0 || rest.baseBytes != 0)
    printRow(rest);
  printRow(total);
  printAdvice(report, out);
}

void printJson(const Report &report, llvm::raw_ostream &out) {
  auto text = [](StringRef raw) {
    return llvm::json::isUTF8(raw) ? raw.str() : llvm::json::fixUTF8(raw);
  };
  bool hasBase = !report.basePath.empty();
  llvm::json::OStream json(out);
  auto writeSizes = [&](const Row &row) {
    json.attribute("bytes", row.bytes);
    if (hasBase) {
      json.attribute("baseBytes", row.baseBytes);
      json.attribute("change", row.change());
    }
  };
  json.object([&] {
    json.attribute("schemaVersion", 1);
    json.attribute("input", text(report.path));
    if (hasBase)
      json.attribute("base", text(report.basePath));
    json.attribute("by", groupNames[size_t(report.groupBy)]);
    writeSizes(report.total());
    json.attribute("removableByShrink", report.removableByShrink);
    json.attribute("removableForBacktraces", report.removableForBacktraces);
    json.attributeArray("damage", [&] {
      for (const std::string &message : report.damage)
        json.value(text(message));
    });
    json.attributeArray("rows", [&] {
      for (const Row &row : report.sortedRows())
        json.object([&] {
          json.attribute("name", row.name);
          writeSizes(row);
          if (row.copies != 0) {
            json.attribute("count", row.count);
            json.attribute("copies", row.copies);
          }
        });
    });
  });
  out << "\n";
}

void printHtml(const Report &report, llvm::raw_ostream &out) {
  constexpr StringRef page =
#include "Treemap.inc"
      ;
  std::string json;
  llvm::raw_string_ostream jsonStream(json);
  printJson(report, jsonStream);
  auto [head, tail] = page.split("REPORT_JSON");
  out << head;
  // Only a `<` can end a script element, or change how one is parsed.
  llvm::interleave(llvm::split(json, '<'), out, "\\u003c");
  out << tail;
}

} // namespace dsymkit::sizes
