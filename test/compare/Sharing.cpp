// dsym-types: dsymkit-compare's walk over the types of two flat files, and two checks of how they
// are shared. No specification may lead to a later unit, unless one in the reference does. With
// --copies, no type may be written more often than it has variants.

#include "Variants.h"
#include "compare/DebugFile.h"
#include "compare/Types.h"

using namespace llvm;
using namespace llvm::dwarf;
using namespace dsymkit::compare;

namespace {

size_t countSurplusCopies(DWARFContext &reference, DWARFContext &candidate) {
  StringMap<size_t> variants = countVariants(reference);
  size_t surplus = 0;
  for (const auto &[name, copies] : countDefinitions(candidate))
    if (copies > variants.lookup(name)) {
      outs() << "  " << name << " has " << variants.lookup(name) << " variants, but " << copies
             << " copies\n";
      ++surplus;
    }
  return surplus;
}

size_t countForwardOrigins(DWARFContext &context) {
  size_t count = 0;
  for (const auto &unit : context.compile_units())
    for (const DWARFDebugInfoEntry &entry : unit->dies())
      for (Attribute attribute : {DW_AT_specification, DW_AT_abstract_origin})
        if (DWARFDie origin =
                DWARFDie(unit.get(), &entry).getAttributeValueAsReferencedDie(attribute))
          count += origin.getOffset() >= unit->getNextUnitOffset();
  return count;
}

} // namespace

int main(int argc, char **argv) try {
  bool countsCopies = argc == 4 && StringRef(argv[1]) == "--copies";
  if (argc != 3 + countsCopies) {
    errs() << "usage: dsym-types [--copies] REFERENCE CANDIDATE\n";
    return 2;
  }
  DebugFile referenceFile(argv[argc - 2]);
  DebugFile candidateFile(argv[argc - 1]);
  DWARFContext &reference = *referenceFile.images().begin()->second.dwarf;
  DWARFContext &candidate = *candidateFile.images().begin()->second.dwarf;
  size_t faults = compareTypes(reference, candidate, /*excuses=*/nullptr, outs()).faults;
  if (countForwardOrigins(candidate) > countForwardOrigins(reference)) {
    outs() << "  a specification or an origin leads to a later unit\n";
    ++faults;
  }
  return faults + (countsCopies ? countSurplusCopies(reference, candidate) : 0) != 0;
} catch (const std::exception &error) {
  errs() << "dsym-types: " << error.what() << "\n";
  return 2;
}
