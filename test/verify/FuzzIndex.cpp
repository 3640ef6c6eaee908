// Feeds the input to both decoders. It doubles as the string section, so any accelerator section
// that `llvm-objcopy --dump-section` writes is a seed.

#include "index/Decode.h"
#include "plumbing/Parallel.h"

#include <cstdlib>

using namespace dsymkit::verify;

/// What the checks that follow decoding rely on.
static void requireInvariants(const Table &table) {
  size_t typeUnits = table.localTypeUnits.size() + table.foreignTypeUnits.size();
  auto inRange = [](uint32_t index, size_t size) { return index == Entry::none || index < size; };
  for (const Entry &entry : table.entries) {
    if (!inRange(entry.name, table.names.size()))
      std::abort();
    if (!entry.isBroken && (!inRange(entry.compileUnit, table.compileUnits.size()) ||
                            !inRange(entry.typeUnit, typeUnits)))
      std::abort();
    size_t depth = 0;
    for (const Entry *at = &entry; at->parentKind == ParentKind::Entry;
         at = &table.entries.at(at->parent))
      if (++depth > table.entries.size())
        std::abort();
  }
}

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  setThreadCount(1);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string_view bytes(reinterpret_cast<const char *>(data), size);
  for (ByteOrder order : {ByteOrder::Little, ByteOrder::Big}) {
    Findings findings(2);
    for (const Table &table : decodeDebugNames({bytes, bytes, order}, findings))
      requireInvariants(table);
    requireInvariants(decodeAppleTable(TableKind::AppleTypes, {bytes, bytes, order}, findings));
  }
  return 0;
}
