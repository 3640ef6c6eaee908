// Checks the types of a dSYM against those of one that shares nothing. Names prove nothing here:
// from every variable and function that has code or data, it follows both files side by side
// through each member, and reports where they part. With --copies, it also checks that no type is
// written more often than it has variants. No specification may lead to a later unit, unless one
// in the reference does.

#include "Variants.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace {

/// Within a unit, both files have them in the order of the input.
void addRoots(DWARFDie die, bool isInCode, std::vector<DWARFDie> &roots) {
  if (die.getTag() == DW_TAG_subprogram)
    isInCode = die.find({DW_AT_low_pc, DW_AT_ranges}).has_value();
  bool isTyped = is_contained(
      {DW_TAG_subprogram, DW_TAG_inlined_subroutine, DW_TAG_variable, DW_TAG_formal_parameter},
      die.getTag());
  if (isTyped && (isInCode || die.find(DW_AT_location)))
    roots.push_back(die);
  for (DWARFDie child : die.children())
    addRoots(child, isInCode, roots);
}

std::vector<DWARFDie> rootsOf(DWARFContext &context) {
  std::vector<DWARFDie> roots;
  std::vector<DWARFDie> units;
  for (const auto &unit : context.compile_units())
    units.push_back(unit->getUnitDIE(/*ExtractUnitDIEOnly=*/false));
  // A merged library's units come in another order than its objects.
  llvm::sort(units, [](DWARFDie a, DWARFDie b) {
    return std::pair(nameOf(a), a.getOffset()) < std::pair(nameOf(b), b.getOffset());
  });
  for (DWARFDie unit : units)
    addRoots(unit, false, roots);
  return roots;
}

/// Empty if the candidate says all that the reference does.
std::string differenceOf(DWARFDie reference, DWARFDie candidate) {
  if (!reference || !candidate)
    return reference || candidate ? "only one has a type" : "";
  // A module spells the template arguments that a simple name lists as children.
  bool isSpelledOut = isTypeDeclaration(reference) && reference.hasChildren() &&
                      nameOf(candidate).starts_with((nameOf(reference) + "<").str());
  if (kindOf(reference) != kindOf(candidate) ||
      (nameOf(reference) != nameOf(candidate) && !isSpelledOut))
    return ("'" + nameOf(candidate) + "' stands in for it").str();
  if (isTypeDeclaration(reference)) {
    auto size = toUnsigned(reference.find(DW_AT_byte_size));
    return size && size != toUnsigned(candidate.find(DW_AT_byte_size)) ? "its size differs" : "";
  }
  if (isTypeDeclaration(candidate))
    return "it is only declared";
  if (valuesOf(reference) != valuesOf(candidate))
    return "it has" + valuesOf(candidate) + ", not" + valuesOf(reference);
  return layoutOf(reference).size() == layoutOf(candidate).size() ? "" : "its members differ";
}

class Comparison {
public:
  void addRoot(DWARFDie reference, DWARFDie candidate) {
    root = reference;
    if (nameOf(reference) != nameOf(candidate))
      return report(reference, "the candidate has '" + nameOf(candidate).str() + "' there");
    pending.emplace_back(typeOf(reference), typeOf(candidate));
    while (!pending.empty()) {
      auto [a, b] = pending.pop_back_val();
      if (seen.insert({a.getDebugInfoEntry(), b.getDebugInfoEntry()}).second)
        compare(a, b);
    }
  }

  void report(DWARFDie at, const std::string &what) {
    constexpr size_t mostShown = 5;
    if (faults++ < mostShown)
      outs() << "  from '" << nameOf(root).take_front(80) << "', at '" << nameOf(at).take_front(80)
             << "': " << what << "\n";
  }

  size_t faults = 0;
  DenseSet<std::pair<const void *, const void *>> seen;

private:
  void compare(DWARFDie reference, DWARFDie candidate) {
    if (std::string what = differenceOf(reference, candidate); !what.empty())
      return report(reference, what);
    if (!reference || isTypeDeclaration(reference))
      return;
    for (Attribute attribute : {DW_AT_type, DW_AT_containing_type})
      pending.emplace_back(typeOf(reference, attribute), typeOf(candidate, attribute));
    for (auto [a, b] : zip(layoutOf(reference), layoutOf(candidate)))
      pending.emplace_back(a, b);
  }

  DWARFDie root;
  SmallVector<std::pair<DWARFDie, DWARFDie>> pending;
};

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

int main(int argc, char **argv) {
  bool countsCopies = argc == 4 && StringRef(argv[1]) == "--copies";
  if (argc != 3 + countsCopies) {
    errs() << "usage: dsym-types [--copies] REFERENCE_FILE CANDIDATE_FILE\n";
    return 2;
  }
  ExitOnError orExit("dsym-types: ", 2);
  auto referenceFile = orExit(object::ObjectFile::createObjectFile(argv[argc - 2]));
  auto candidateFile = orExit(object::ObjectFile::createObjectFile(argv[argc - 1]));
  auto reference = DWARFContext::create(*referenceFile.getBinary());
  auto candidate = DWARFContext::create(*candidateFile.getBinary());

  std::vector<DWARFDie> expected = rootsOf(*reference), found = rootsOf(*candidate);
  Comparison comparison;
  if (expected.size() != found.size())
    comparison.report({}, "the candidate has " + std::to_string(found.size()) + " roots");
  for (auto [a, b] : zip(expected, found))
    comparison.addRoot(a, b);
  if (countForwardOrigins(*candidate) > countForwardOrigins(*reference))
    comparison.report({}, "a specification or an origin leads to a later unit");
  size_t faults =
      comparison.faults + (countsCopies ? countSurplusCopies(*reference, *candidate) : 0);
  outs() << faults << " faults in " << comparison.seen.size() << " pairs of DIEs, from "
         << expected.size() << " roots\n";
  return faults != 0;
}
