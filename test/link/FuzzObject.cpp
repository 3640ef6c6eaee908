// Links the input as an object whose every symbol is live. It is in the map twice, so that its
// pieces also lose elections.

#include "link/Link.h"

using namespace dsymkit;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try {
    MachOFile object({data, size});
    StagedFile input("fuzz.o");
    input.write(0, object.bytes());
    MapEntry entry;
    entry.path = input.temporaryPath();
    for (uint32_t index = 0; index < object.symbolCount(); ++index)
      entry.listed.push_back({object.nameOf(object.symbol(index)), {}, index << 12, index % 3 * 8});

    StagedFile output("fuzz.dwarf");
    Diagnostics diagnostics(/*quiet=*/true);
    DebugMap map{"", object.architecture(), nullptr, {entry, entry}};
    SliceLink(Workers(1), map, {}, diagnostics).write({&output});
  } catch (const std::runtime_error &) {
    return 0; // a refusal is a right answer
  }
  return 0;
}
