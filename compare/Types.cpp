#include "compare/Types.h"

#include "compare/TypeParts.h"

#include "llvm/ADT/DenseSet.h"

#include <map>

namespace dsymkit::compare {
using namespace llvm;
using namespace llvm::dwarf;
namespace {

/// The variables and functions that the walks start from, by the address of the function that they
/// are in. A function that only one file has then leaves the others paired. Within a function, and
/// among the globals, both files have the order of the input.
using Roots = std::map<uint64_t, std::vector<DWARFDie>>;
constexpr uint64_t outsideCode = UINT64_MAX;
constexpr uint64_t inDiscardedCode = UINT64_MAX - 1;

/// An ELF linker leaves the DIEs of what it discards, with an address of 0, 1, -1 or -2.
bool isDiscarded(DWARFDie die) {
  DWARFUnit &unit = *die.getDwarfUnit();
  const object::ObjectFile *file = unit.getContext().getDWARFObj().getFile();
  std::optional<uint64_t> address = file && file->isELF() ? addressOf(die) : std::nullopt;
  return address &&
         (*address < 2 || *address >= computeTombstoneAddress(unit.getAddressByteSize()) - 1);
}

void addRoots(DWARFDie unit, function_ref<bool(DWARFDie)> isSkipped, Roots &roots) {
  SmallVector<std::pair<DWARFDie, uint64_t>> pending{{unit, outsideCode}};
  while (!pending.empty()) {
    auto [die, function] = pending.pop_back_val();
    if (is_contained({DW_TAG_subprogram, DW_TAG_variable}, die.getTag()) && isSkipped(die))
      continue;
    bool isDead = isDiscarded(die);
    if (die.getTag() == DW_TAG_subprogram && isDead)
      function = inDiscardedCode;
    else if (die.getTag() == DW_TAG_subprogram)
      function = die.find({DW_AT_low_pc, DW_AT_ranges}) ? toAddress(die.find(DW_AT_low_pc), 0)
                                                        : outsideCode;
    bool isVariable = die.getTag() == DW_TAG_variable;
    bool isTyped = is_contained(
        {DW_TAG_subprogram, DW_TAG_inlined_subroutine, DW_TAG_variable, DW_TAG_formal_parameter},
        die.getTag());
    if (function == inDiscardedCode) { // Its static variables and local classes may live on.
      if (isVariable && !isDead && addressOf(die))
        roots[outsideCode].push_back(die);
    } else if (isTyped &&
               (function != outsideCode || (isVariable && !isDead && die.find(DW_AT_location)))) {
      roots[function].push_back(die);
    }
    size_t firstChild = pending.size();
    for (DWARFDie child : die.children())
      pending.emplace_back(child, function);
    std::reverse(pending.begin() + firstChild, pending.end());
  }
}

Roots rootsOf(DWARFContext &context, Side side, const Excuses *excuses) {
  Roots roots;
  std::vector<DWARFDie> units;
  for (const auto &unit : context.compile_units())
    if (DWARFDie die = unit->getUnitDIE(/*ExtractUnitDIEOnly=*/false))
      units.push_back(die);
  // A merged library's units come in another order than its objects.
  llvm::sort(units, [](DWARFDie a, DWARFDie b) {
    return std::pair(nameOf(a), a.getOffset()) < std::pair(nameOf(b), b.getOffset());
  });
  for (DWARFDie unit : units)
    addRoots(unit, [&](DWARFDie die) { return excuses && excuses->isGain(die, side); }, roots);
  return roots;
}

constexpr const char *membersDiffer = "its members differ";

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
  return layoutOf(reference).size() == layoutOf(candidate).size() ? "" : membersDiffer;
}

class Comparison {
public:
  Comparison(bool excusesDsymutil, raw_ostream &out) : excusesDsymutil(excusesDsymutil), out(out) {}

  void addRoots(ArrayRef<DWARFDie> reference, ArrayRef<DWARFDie> candidate) {
    if (reference.size() != candidate.size()) {
      root = reference.empty() ? candidate.front() : reference.front();
      return report(root, "it has " + utostr(candidate.size()) + " variables and functions, not " +
                              utostr(reference.size()));
    }
    for (auto [a, b] : zip(reference, candidate))
      addRoot(a, b);
  }

  Differences differences;
  DenseSet<std::pair<const void *, const void *>> seen;

private:
  struct Pair {
    DWARFDie reference, candidate;
    /// The way here led through a module's type.
    bool isExcused;
  };

  bool isExcused(DWARFDie reference) const {
    return excusesDsymutil && dependsOnModuleType(reference);
  }

  void addRoot(DWARFDie reference, DWARFDie candidate) {
    root = reference;
    if (nameOf(reference) != nameOf(candidate))
      return report(reference, "the candidate has '" + nameOf(candidate).str() + "' there");
    pending.push_back({typeOf(reference), typeOf(candidate), isExcused(reference)});
    while (!pending.empty()) {
      Pair pair = pending.pop_back_val();
      if (seen.insert({pair.reference.getDebugInfoEntry(), pair.candidate.getDebugInfoEntry()})
              .second)
        compare(pair);
    }
  }

  void report(DWARFDie at, const std::string &what) {
    constexpr size_t mostShown = 5;
    if (differences.faults++ < mostShown)
      out << "  from '" << nameOf(root).take_front(80) << "', at '" << nameOf(at).take_front(80)
          << "': " << what << "\n";
  }

  void compare(const Pair &pair) {
    auto [reference, candidate, wasExcused] = pair;
    if (std::string what = differenceOf(reference, candidate); !what.empty()) {
      if (excusesDsymutil && what == membersDiffer && lostEnumerators(reference))
        ++differences.gains;
      else if (wasExcused)
        ++differences.inModuleTypes;
      else
        report(reference, what);
      return;
    }
    if (!reference || isTypeDeclaration(reference))
      return;
    bool excused = wasExcused || isExcused(reference);
    for (Attribute attribute : {DW_AT_type, DW_AT_containing_type})
      pending.push_back({typeOf(reference, attribute), typeOf(candidate, attribute), excused});
    for (auto [a, b] : zip(layoutOf(reference), layoutOf(candidate)))
      pending.push_back({a, b, excused});
  }

  bool excusesDsymutil;
  raw_ostream &out;
  DWARFDie root;
  SmallVector<Pair> pending;
};

} // namespace

Differences compareTypes(DWARFContext &reference, DWARFContext &candidate, const Excuses *excuses,
                         raw_ostream &out) {
  Roots expected = rootsOf(reference, Side::Reference, excuses);
  Roots found = rootsOf(candidate, Side::Candidate, excuses);
  Comparison comparison(/*excusesDsymutil=*/excuses != nullptr, out);
  size_t count = 0;
  for (const auto &[function, roots] : found)
    expected.try_emplace(function);
  for (const auto &[function, roots] : expected) {
    comparison.addRoots(roots, found[function]);
    count += roots.size();
  }
  size_t faults = comparison.differences.faults;
  out << faults << (faults == 1 ? " fault in " : " faults in ") << comparison.seen.size()
      << " pairs of DIEs, from " << count << " roots\n";
  return comparison.differences;
}

} // namespace dsymkit::compare
