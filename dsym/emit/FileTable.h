// The header of a line table, which lists the files that its rows and its units' DIEs name.

#pragma once

#include "dwarf/LineTable.h"
#include "emit/ShardBuilder.h"

namespace dsymkit {

/// The name of a shared unit whose types are not all of one file.
constexpr StringRef sharedUnitName = "<shared types>";

/// `header` is that of the builder's unit.
PortableFile portableFile(const ShardBuilder &builder, const LineHeader &header, size_t number);

class FileTable {
public:
  FileTable(ShardBuilder &builder, const LineHeader &header)
      : builder(builder), header(header), out(builder[SectionId::Line]) {}

  /// Adds the file if the table does not have it. It must outlive this.
  uint64_t numberOf(const PortableFile &file);

  /// Appends all that lies between the table's length and its program.
  void write() const;

private:
  std::optional<std::string> mappedWholePath(size_t file) const;
  void writeOldLists() const;
  void writeTable(const PathTable &table, std::span<const PortableFile *const> more) const;
  void writePath(const AttributeSpec &column, StringRef path) const;
  void writeCell(const Value &cell) const;
  void writeAddedCell(const AttributeSpec &column, const PortableFile &file) const;

  ShardBuilder &builder;
  const LineHeader &header;
  Buffer &out;
  /// By path. Only a table that takes the files of moved DIEs fills it.
  llvm::StringMap<uint64_t> numbers;
  std::vector<const PortableFile *> added;
};

} // namespace dsymkit
