#include "index/Tables.h"

#include "llvm/ADT/STLExtras.h"

namespace dsymkit {
namespace {

constexpr llvm::StringRef debugNames = "__debug_names";
constexpr std::pair<llvm::StringRef, AppleTable> appleTables[] = {
    {"__apple_names", AppleTable::Names},
    {"__apple_namespac", AppleTable::Namespaces},
    {"__apple_types", AppleTable::Types},
    {"__apple_objc", AppleTable::ObjC}};

} // namespace

bool isAcceleratorSection(llvm::StringRef machOName) {
  return machOName == debugNames ||
         llvm::is_contained(llvm::make_first_range(appleTables), machOName);
}

std::vector<WholeSection> writeTables(const Workers &workers, std::span<const IndexedUnit> units,
                                      Accelerator accelerator) {
  std::vector<WholeSection> tables;
  if (accelerator == Accelerator::Dwarf && !units.empty())
    tables.push_back({debugNames, writeDebugNames(workers, units)});
  if (accelerator == Accelerator::Apple)
    for (auto [name, table] : appleTables)
      tables.push_back({name, writeAppleTable(workers, units, table)});
  return tables;
}

} // namespace dsymkit
