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

std::vector<StringRef> readOldFileNames(Cursor &cursor) {
  while (!cursor.string().empty()) {
  }
  std::vector<StringRef> names(1); // files count from 1
  for (StringRef name = cursor.string(); !name.empty(); name = cursor.string()) {
    names.push_back(name);
    for (int field = 0; field < 3; ++field) // directory, time and size
      cursor.uleb();
  }
  return names;
}

} // namespace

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

  if (encoding.version < 5) {
    fileNames = readOldFileNames(cursor);
    parameters = {start, cursor.position()};
    return;
  }
  parameters = {start, cursor.position()};
  readPathTable(directories, cursor, encoding);
  readPathTable(files, cursor, encoding);
  for (const Value &cell : files.cells)
    if (cell.spec->name == DW_LNCT_path && cell.spec->kind == ValueKind::String)
      fileNames.push_back(unit.string(cell));
}

} // namespace dsymkit
