#include "size/SourceFiles.h"

#include "dwarf/LineTable.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace dsymkit::sizes {
namespace {

/// Each part of the path counts from the one before, unless it is absolute or such as `<stdin>`.
RowId rowOfPath(std::initializer_list<StringRef> parts, Report &report) {
  llvm::SmallString<256> path;
  for (StringRef part : parts) {
    if (part.starts_with("/") || part.starts_with("<"))
      path.clear();
    llvm::sys::path::append(path, part);
  }
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return report.rowNamed(path);
}

} // namespace

RowId rowOfUnit(const Unit &unit, Report &report) try {
  if (unit.isTypeUnit())
    return report.rowNamed("[type units]");
  Die root = unit.root();
  for (uint16_t attribute : {DW_AT_name, DW_AT_dwo_name, DW_AT_GNU_dwo_name})
    if (StringRef name = root.text(attribute); !name.empty())
      return rowOfPath({root.text(DW_AT_comp_dir), name}, report);
  return report.rowNamed("[unnamed units]");
} catch (const Error &error) {
  report.noteDamage(error.what());
  return report.rowNamed("[unreadable names]");
}

SourceFiles::SourceFiles(const DieTable &dies, Report &report)
    : dies(dies), report(report), noFile(report.rowNamed("[no source file]")),
      files(dies, report, noFile) {
  // A type unit borrows the table of a compile unit, and only that has the directory.
  for (bool wantsTypeUnits : {false, true})
    for (DieIndex die = 0; die < dies.size(); ++die)
      if (dies[die].parent == noDie && dies.unitOf(die).isTypeUnit() == wantsTypeUnits)
        readTable(dies.unitOf(die));
}

void SourceFiles::readTable(const Unit &unit) try {
  if (!unit.lineTable || tables.contains(*unit.lineTable))
    return;
  std::vector<RowId> &rows = tables[*unit.lineTable];
  LineHeader header(unit, *unit.lineTable);
  const std::vector<StringRef> &directories = header.directories;
  // From DWARF 5 on, the first directory is that of the compilation.
  StringRef start = header.encoding.version >= 5 && !directories.empty()
                        ? directories[0]
                        : unit.root().text(DW_AT_comp_dir);
  for (const SourceFile &file : header.files) {
    bool hasDirectory = file.directory != 0 && file.directory < directories.size();
    StringRef directory = hasDirectory ? directories[file.directory] : StringRef();
    rows.push_back(file.name.empty() ? noFile : rowOfPath({start, directory, file.name}, report));
  }
} catch (const Error &error) {
  report.noteDamage(error.what());
}

RowId SourceFiles::findFile(DieIndex index) {
  DieIndex parent = dies[index].parent;
  // A namespace spans many files, so the one that it names says nothing of what is in it.
  if (parent == noDie || dies[index].tag == DW_TAG_namespace)
    return noFile;
  Die die = dies.decode(index);
  if (Value file = die.find(DW_AT_decl_file, ValueKind::Constant); file && die.unit->lineTable)
    if (const auto &rows = tables[*die.unit->lineTable]; file.number < rows.size())
      return rows[file.number];
  for (DieIndex other : {dies.originOf(die), dies.subjectOf(die)})
    if (other != noDie && fileOf(other) != noFile)
      return fileOf(other);
  return fileOf(parent);
}

} // namespace dsymkit::sizes
