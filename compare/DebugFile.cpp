#include "compare/DebugFile.h"

#include "macho/DsymLayout.h"
#include "macho/MachOFile.h"

#include "llvm/Support/Path.h"

namespace dsymkit::compare {

DebugFile::DebugFile(const std::string &path) {
  std::vector<std::string> paths =
      llvm::sys::fs::is_directory(path) ? dwarfFilesIn(path) : std::vector{path};
  for (const std::string &file : paths)
    withContext("cannot read '" + file + "'", [&] {
      std::string prefix = paths.size() > 1 ? llvm::sys::path::filename(file).str() + ", " : "";
      Bytes bytes = files.emplace_back(file).bytes();
      std::vector<Slice> slices = universalSlices(bytes);
      for (const Slice &slice : slices)
        add(prefix, slice.bytes);
      if (slices.empty())
        add(prefix, bytes);
    });
}

void DebugFile::add(const std::string &prefix, Bytes bytes) {
  auto object = unwrap(llvm::object::ObjectFile::createObjectFile({asText(bytes), ""}));
  std::string architecture = object->isMachO() ? MachOFile(bytes).architecture().name()
                                               : object->makeTriple().getArchName().str();
  auto dwarf = llvm::DWARFContext::create(*object);
  byName[prefix + architecture] = {std::move(object), std::move(dwarf)};
}

std::optional<uint64_t> addressOf(llvm::DWARFDie die) {
  using namespace llvm;
  using namespace llvm::dwarf;
  DWARFUnit &unit = *die.getDwarfUnit();
  std::optional<uint64_t> address;
  if (die.getTag() == DW_TAG_subprogram && die.find({DW_AT_low_pc, DW_AT_ranges})) {
    // LLVM leaves out a range that has -1 for its address.
    auto ranges = expectedToOptional(die.getAddressRanges());
    address = ranges && !ranges->empty() ? ranges->front().LowPC : 0;
  } else if (auto location = toBlock(die.find(DW_AT_location)); location && !location->empty()) {
    DataExtractor operand(location->drop_front(), /*IsLittleEndian=*/true,
                          unit.getAddressByteSize());
    uint64_t offset = 0;
    if (location->front() == DW_OP_addr)
      address = operand.getAddress(&offset);
    else if (location->front() == DW_OP_addrx)
      if (auto entry = unit.getAddrOffsetSectionItem(operand.getULEB128(&offset)))
        address = entry->Address;
  }
  return address;
}

} // namespace dsymkit::compare
