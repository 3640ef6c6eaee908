// The header of a unit's line table, which lists the files that its rows and DIEs name.
#pragma once

#include "dwarf/LineTable.h"
#include "source/Source.h"
#include "support/Buffer.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

class UnitBuilder;

/// A file, in terms that mean the same in any unit.
struct PortableFile {
  std::string path;
  /// Zeros if it is not known.
  std::array<uint8_t, 16> md5{};
};

PortableFile portableFile(const Source &source, const Unit &unit, const LineHeader &header,
                          size_t number);

class FileTable {
public:
  /// The unit must have a line table.
  FileTable(const Source &source, const Unit &unit)
      : header(unit, *unit.lineTable), source(source), unit(unit) {}

  /// Adds the file if the unit does not have it. It must outlive the link.
  uint64_t numberOf(const PortableFile &file);
  /// Appends all that lies between a line table's length and its program.
  void writeHeader(UnitBuilder &builder) const;

  LineHeader header;

private:
  void writeOldLists(Buffer &out) const;
  void writeTable(UnitBuilder &builder, const PathTable &table,
                  std::span<const PortableFile *const> more) const;
  void writeCell(UnitBuilder &builder, const Value &cell) const;
  void writeAddedCell(UnitBuilder &builder, const AttributeSpec &column,
                      const PortableFile &file) const;

  const Source &source;
  const Unit &unit;
  /// By path. Only units that take grafts fill it.
  llvm::StringMap<uint64_t> numbers;
  std::vector<const PortableFile *> added;
};

} // namespace dsymkit
