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

} // namespace dsymkit::compare
