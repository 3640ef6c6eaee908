#include "emit/FileTable.h"

#include "emit/UnitBuilder.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

bool isPooled(const AttributeSpec &column) {
  return column.kind == ValueKind::String && column.form != DW_FORM_string;
}

} // namespace

PortableFile portableFile(const Source &source, const Unit &unit, const LineHeader &header,
                          size_t number) {
  const SourceFile &file = header.files[number];
  // Directory 0 is the one in which the compiler ran.
  StringRef base = header.directories.empty() ? StringRef() : header.directories.front();
  if (header.encoding.version < 5)
    base = unit.root().text(DW_AT_comp_dir);
  bool hasDirectory = file.directory > 0 && file.directory < header.directories.size();
  llvm::SmallString<256> path;
  for (StringRef step : {base, hasDirectory ? header.directories[file.directory] : "", file.name}) {
    if (llvm::sys::path::is_absolute(step))
      path.clear();
    if (!step.empty())
      llvm::sys::path::append(path, step);
  }
  PortableFile portable{source.remappedPath(path).value_or(std::string(path))};
  if (file.md5.size() == portable.md5.size())
    llvm::copy(file.md5, portable.md5.begin());
  return portable;
}

uint64_t FileTable::numberOf(const PortableFile &file) {
  if (numbers.empty()) {
    try {
      // Backwards, because some readers take file 0 to mean none, and it often has a copy.
      for (size_t number = header.files.size(); number-- > 1;)
        numbers[portableFile(source, unit, header, number).path] = number;
    } catch (const Error &) {
      numbers.clear(); // Then each file is added, and the damage is reported with the unit's DIE.
    }
  }
  auto [entry, isNew] = numbers.try_emplace(file.path, header.files.size() + added.size());
  if (isNew)
    added.push_back(&file);
  return entry->second;
}

void FileTable::writeHeader(UnitBuilder &builder) const {
  Buffer &out = builder[Part::Line];
  out.u16(header.encoding.version);
  if (header.encoding.version >= 5) {
    out.u8(header.encoding.addressSize);
    out.u8(0);
  }
  size_t start = out.beginLength();
  out.append(header.parameters);
  if (header.encoding.version >= 5) {
    writeTable(builder, header.directoryTable, {});
    writeTable(builder, header.fileTable, added);
  } else {
    writeOldLists(out);
  }
  out.endLength(start);
}

void FileTable::writeOldLists(Buffer &out) const {
  auto writePath = [&](StringRef path) {
    std::optional<std::string> remapped = source.remappedPath(path);
    // An empty string would end the list.
    out.string(!remapped ? path : remapped->empty() ? "." : StringRef(*remapped));
  };
  for (StringRef directory : llvm::drop_begin(header.directories))
    writePath(directory);
  out.u8(0);
  for (const SourceFile &file : llvm::drop_begin(header.files)) {
    writePath(file.name);
    out.uleb(file.directory);
    out.append(file.timeAndSize);
  }
  for (const PortableFile *file : added) {
    out.string(file->path);
    out.zeros(3);
  }
  out.u8(0);
}

void FileTable::writeTable(UnitBuilder &builder, const PathTable &table,
                           std::span<const PortableFile *const> more) const {
  Buffer &out = builder[Part::Line];
  out.u8(table.columns.size());
  for (const AttributeSpec &column : table.columns) {
    out.uleb(column.name);
    out.uleb(isPooled(column) ? uint16_t(DW_FORM_line_strp) : column.form);
  }
  out.uleb(table.rows + more.size());
  for (const Value &cell : table.cells)
    writeCell(builder, cell);
  for (const PortableFile *file : more)
    for (const AttributeSpec &column : table.columns)
      writeAddedCell(builder, column, *file);
}

void FileTable::writeCell(UnitBuilder &builder, const Value &cell) const {
  Buffer &out = builder[Part::Line];
  const AttributeSpec &column = *cell.spec;
  if (column.kind == ValueKind::String) {
    StringRef text = unit.string(cell);
    std::optional<std::string> path =
        column.name == DW_LNCT_path ? source.remappedPath(text) : std::nullopt;
    if (!isPooled(column))
      return out.string(path ? *path : text);
    UnitStrings &pool = builder.lineStrings;
    return builder.hole(Part::Line, Fixup::LineString,
                        path ? pool.addCopy(*path) : pool.addView(text));
  }
  switch (column.layout) {
  case Layout::Uleb:
    return out.uleb(cell.number);
  case Layout::Sleb:
    return out.sleb(cell.number);
  case Layout::Counted:
    column.size ? out.sized(cell.number, column.size) : out.uleb(cell.number);
    return out.append(cell.block());
  default:
    out.append({cell.data, column.size});
  }
}

/// A whole path needs no directory. Anything else that is not known is 0, or empty.
void FileTable::writeAddedCell(UnitBuilder &builder, const AttributeSpec &column,
                               const PortableFile &file) const {
  Buffer &out = builder[Part::Line];
  StringRef text = column.name == DW_LNCT_path ? StringRef(file.path) : "";
  if (isPooled(column))
    builder.hole(Part::Line, Fixup::LineString, builder.lineStrings.addView(text));
  else if (column.kind == ValueKind::String)
    out.string(text);
  else if (column.name == DW_LNCT_MD5 && column.layout == Layout::Wide)
    out.append(file.md5);
  else
    out.zeros(std::max<size_t>(column.size, 1));
}

} // namespace dsymkit
