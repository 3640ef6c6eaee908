#include "emit/FileTable.h"

#include "emit/MovedDies.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

bool isPooled(const AttributeSpec &column) {
  return column.kind == ValueKind::String && column.form != DW_FORM_string;
}

/// `name` in the folder of a file.
std::string inFolderOf(const Unit &unit, const LineHeader &header, const SourceFile &file,
                       StringRef name) {
  // Directory 0 is the one in which the compiler ran.
  StringRef base = header.directories.empty() ? StringRef() : header.directories.front();
  if (header.encoding.version < 5)
    base = unit.root().text(DW_AT_comp_dir);
  bool hasDirectory = file.directory > 0 && file.directory < header.directories.size();

  llvm::SmallString<256> path;
  for (StringRef step : {base, hasDirectory ? header.directories[file.directory] : "", name}) {
    if (llvm::sys::path::is_absolute(step))
      path.clear();
    if (!step.empty())
      llvm::sys::path::append(path, step);
  }
  return std::string(path);
}

} // namespace

PortableFile portableFile(const ShardBuilder &builder, const LineHeader &header, size_t number) {
  const SourceFile &file = header.files[number];
  std::string path = inFolderOf(*builder.unit, header, file, file.name);
  PortableFile portable{builder.mappedPath(path).value_or(path)};
  if (file.md5.size() == portable.md5.size())
    llvm::copy(file.md5, portable.md5.begin());
  return portable;
}

uint64_t FileTable::numberOf(const PortableFile &file) {
  if (file.path.empty())
    return 0;
  if (numbers.empty()) {
    try {
      // Backwards, because some readers take file 0 to mean none, and it often has a copy.
      for (size_t number = header.files.size(); number-- > 1;)
        numbers[portableFile(builder, header, number).path] = number;
    } catch (const Error &) {
      numbers.clear(); // Then each file is added, and the damage is reported with the unit's DIE.
    }
  }
  size_t next = std::max<size_t>(header.files.size(), 1) + added.size();
  auto [entry, isNew] = numbers.try_emplace(file.path, next);
  if (isNew)
    added.push_back(&file);
  return entry->second;
}

/// clang may cut a path above the prefix: `/home/u` and `src/a.h` for the prefix `/home/u/src`.
/// Then neither half matches, and the file needs its whole path as its name.
std::optional<std::string> FileTable::mappedWholePath(size_t number) const try {
  const PrefixMap &map = builder.context->prefixMap;
  const SourceFile &file = header.files[number];
  if (map.empty() || map.mapPath(inFolderOf(*builder.unit, header, file, "")))
    return std::nullopt;
  return map.mapPath(inFolderOf(*builder.unit, header, file, file.name));
} catch (const Error &) {
  return std::nullopt; // The damage is reported with the unit's DIE.
}

void FileTable::write() const {
  out.u16(header.encoding.version);
  if (header.encoding.version >= 5) {
    out.u8(header.encoding.addressSize);
    out.u8(0);
  }
  size_t start = out.beginLength();
  out.append(header.parameters);
  if (header.encoding.version < 5) {
    writeOldLists();
    return out.endLength(start);
  }
  // Both lists start with an entry for the unit itself.
  static const PortableFile ownFolder{"."};
  PortableFile ownFile;
  std::vector<const PortableFile *> folders, files = added;
  if (header.directoryTable.rows == 0)
    folders.push_back(&ownFolder);
  if (header.fileTable.rows == 0) {
    ownFile.path = builder.context->movedDies->nameOf(builder.shard->outputUnit);
    files.insert(files.begin(), &ownFile);
  }
  writeTable(header.directoryTable, folders);
  writeTable(header.fileTable, files);
  out.endLength(start);
}

void FileTable::writeOldLists() const {
  auto writeMapped = [&](StringRef path) {
    std::optional<std::string> mapped = builder.mappedPath(path);
    // An empty string would end the list.
    out.string(!mapped ? path : mapped->empty() ? "." : StringRef(*mapped));
  };
  for (StringRef directory : llvm::drop_begin(header.directories))
    writeMapped(directory);
  out.u8(0);
  for (auto [number, file] : llvm::drop_begin(llvm::enumerate(header.files))) {
    std::optional<std::string> whole = mappedWholePath(number);
    whole ? out.string(*whole) : writeMapped(file.name);
    out.uleb(whole ? 0 : file.directory);
    out.append(file.timeAndSize);
  }
  for (const PortableFile *file : added) {
    out.string(file->path);
    out.zeros(3);
  }
  out.u8(0);
}

void FileTable::writeTable(const PathTable &table,
                           std::span<const PortableFile *const> more) const {
  out.u8(table.columns.size());
  for (const AttributeSpec &column : table.columns) {
    out.uleb(column.name);
    out.uleb(isPooled(column) ? uint16_t(DW_FORM_line_strp) : column.form);
  }
  out.uleb(table.rows + (table.columns.empty() ? 0 : more.size()));
  for (size_t row = 0; row < table.rows; ++row) {
    auto whole = &table == &header.fileTable ? mappedWholePath(row) : std::nullopt;
    for (const Value &cell :
         std::span(table.cells).subspan(row * table.columns.size(), table.columns.size()))
      if (whole && (cell.spec->name == DW_LNCT_path || cell.spec->name == DW_LNCT_directory_index))
        writeAddedCell(*cell.spec, {*whole});
      else
        writeCell(cell);
  }
  for (const PortableFile *file : more)
    for (const AttributeSpec &column : table.columns)
      writeAddedCell(column, *file);
}

void FileTable::writePath(const AttributeSpec &column, StringRef path) const {
  if (isPooled(column))
    builder.relocated(SectionId::Line, Relocation::ShardLineString,
                      builder.lineStrings.addCopy(path));
  else
    out.string(path);
}

void FileTable::writeCell(const Value &cell) const {
  const AttributeSpec &column = *cell.spec;
  if (column.kind == ValueKind::String) {
    StringRef text = builder.unit->string(cell);
    if (auto mapped = column.name == DW_LNCT_path ? builder.mappedPath(text) : std::nullopt)
      return writePath(column, *mapped);
    if (!isPooled(column))
      return out.string(text);
    return builder.relocated(SectionId::Line, Relocation::ShardLineString,
                             builder.lineStrings.addView(text));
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
void FileTable::writeAddedCell(const AttributeSpec &column, const PortableFile &file) const {
  if (column.kind == ValueKind::String)
    writePath(column, column.name == DW_LNCT_path ? StringRef(file.path) : "");
  else if (column.name == DW_LNCT_MD5 && column.layout == Layout::Wide)
    out.append(file.md5);
  else
    out.zeros(std::max<size_t>(column.size, 1));
}

} // namespace dsymkit
