// Reads the input as a binary with a debug map, or else as a debug map in YAML.

#include "macho/Companion.h"
#include "macho/MapYaml.h"

using namespace dsymkit;

namespace {

void readBinary(Bytes bytes) {
  for (const MachOFile &slice : openSlices(bytes)) {
    Binary binary(slice);
    DebugMap map = readDebugMap(binary, "binary", "prefix");
    for (MapEntry &entry : map.entries) {
      Warnings warnings;
      entry.listed = linkedSymbols(map, entry);
      findInObject(entry.listed, slice, map, warnings);
    }
    printDebugMap(llvm::nulls(), map);
    StagedFile output("fuzz.dwarf");
    Workers workers(1);
    Companion(workers, &binary, map.architecture, {{"__debug_info", 1}}, {})
        .write(workers, {&output});
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::BumpPtrAllocator names;
  try {
    if (StringRef text = asText({data, size}); text.starts_with("---"))
      parseDebugMaps(text, "prefix", names);
    else
      readBinary({data, size});
  } catch (const Error &) {
    return 0; // a refusal is a right answer
  }
  return 0;
}
