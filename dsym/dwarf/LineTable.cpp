#include "dwarf/LineTable.h"

namespace dsymkit {
namespace {

void readPathTable(PathTable &table, Cursor &cursor, Encoding encoding) {
  for (unsigned columns = cursor.u8(); columns > 0; --columns) {
    uint64_t content = cursor.uleb();
    table.columns.push_back(describeAttribute(content, cursor.uleb(), encoding));
    if (table.columns.back().layout == Layout::Implicit)
      cursor.reject("a path list has a column that holds no data");
  }
  table.rows = cursor.uleb();
  if (table.rows > cursor.remaining())
    cursor.reject("a path list is longer than its header");
  for (uint64_t row = 0; row < table.rows; ++row)
    for (const AttributeSpec &column : table.columns)
      table.cells.push_back(readValue(cursor, column));
}

void readOldLists(LineHeader &header, Cursor &cursor) {
  header.directories.emplace_back();
  for (StringRef name = cursor.string(); !name.empty(); name = cursor.string())
    header.directories.push_back(name);
  header.files.emplace_back();
  for (StringRef name = cursor.string(); !name.empty(); name = cursor.string())
    header.addOldFile(name, cursor);
}

std::vector<SourceFile> rowsOf(const PathTable &table, const Unit &unit) {
  std::vector<SourceFile> rows(table.rows);
  for (auto [number, cell] : llvm::enumerate(table.cells)) {
    SourceFile &row = rows[number / table.columns.size()];
    // Reading every string here, embedded source too, finds damage before anything is written.
    StringRef text = cell.spec->kind == ValueKind::String ? unit.string(cell) : StringRef();
    if (cell.spec->name == DW_LNCT_path)
      row.name = text;
    else if (cell.spec->name == DW_LNCT_directory_index)
      row.directory = cell.number;
    else if (cell.spec->name == DW_LNCT_MD5 && cell.spec->kind == ValueKind::Block)
      row.md5 = cell.block();
  }
  return rows;
}

} // namespace

void LineHeader::addOldFile(StringRef name, Cursor &fields) {
  uint64_t directory = fields.uleb();
  const uint8_t *time = fields.position();
  fields.uleb();
  fields.uleb();
  files.push_back({name, directory, {}, {time, fields.position()}});
}

LineHeader::LineHeader(Encoding encoding) : encoding(encoding), files(1), program({".debug_line"}) {
  // As compilers set them. Before DWARF 4, the second byte is absent.
  static constexpr uint8_t usual[] = {1, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
  parameters = Bytes(usual).subspan(encoding.version < 4);
  directories.emplace_back();
  directoryTable.columns = {describeAttribute(DW_LNCT_path, DW_FORM_line_strp, encoding)};
  fileTable.columns = {directoryTable.columns[0],
                       describeAttribute(DW_LNCT_directory_index, DW_FORM_udata, encoding)};
}

LineHeader::LineHeader(const Unit &unit, uint64_t offset)
    : encoding(unit.encoding), program(unit.sections->line, offset) {
  program = takeContribution(program, encoding.offsetSize);
  encoding.version = program.u16();
  if (encoding.version < 2 || encoding.version > 5)
    program.reject("unsupported line table version " + Twine(encoding.version));
  if (encoding.version == 5 && (program.u8() != encoding.addressSize || program.u8() != 0))
    program.reject("the line table's address size is not its unit's");

  Cursor cursor = program.take(program.sized(encoding.offsetSize));
  const uint8_t *start = cursor.position();
  instructionLength = cursor.u8();
  if (encoding.version >= 4)
    cursor.skip(1); // operations per instruction, which only VLIW targets use
  defaultIsStatement = cursor.u8() != 0;
  lineBase = cursor.read<int8_t>();
  lineRange = cursor.u8();
  opcodeBase = cursor.u8();
  if (instructionLength == 0 || lineRange == 0 || opcodeBase <= DW_LNS_fixed_advance_pc)
    cursor.reject("invalid line table parameters");
  operandCounts = cursor.bytes(opcodeBase - 1);

  parameters = {start, cursor.position()};
  if (encoding.version < 5) {
    readOldLists(*this, cursor);
    return;
  }
  readPathTable(directoryTable, cursor, encoding);
  readPathTable(fileTable, cursor, encoding);
  for (const SourceFile &directory : rowsOf(directoryTable, unit))
    directories.push_back(directory.name);
  files = rowsOf(fileTable, unit);
}

} // namespace dsymkit
