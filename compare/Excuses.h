// dsymutil is an imperfect reference. These are the differences for which a candidate is not to
// blame, each known by evidence in the two files.
#pragma once

#include "compare/Facts.h"

#include <set>

namespace dsymkit::compare {

enum class Side : uint8_t { Reference, Candidate };

/// How many differences there are of each sort.
struct Differences {
  size_t faults = 0;
  /// The reference lacks the code or data, or has it where it cannot be.
  size_t gains = 0;
  /// dsymutil merges the types in modules by name, even under --no-odr, so it cannot judge them.
  size_t inModuleTypes = 0;
  /// Whether the reference describes any code or data.
  bool hasCode = false;
};

class Excuses {
public:
  Excuses(const Image &reference, const Image &candidate);

  /// Whether only one side has a fact because the reference lost or misplaced some code or data.
  bool isGain(const Fact &fact, Side side) const;
  /// The same, for all the facts of a function with code, or of a variable with an address.
  bool isGain(llvm::DWARFDie die, Side side) const;

private:
  void findFunctions(const Image &reference);
  void findVariables(const Image &reference);
  bool isGainOfVariable(llvm::DWARFDie variable, Side side) const;
  bool isLost(uint64_t address) const;

  llvm::AddressRanges sections;
  // What the reference describes.
  llvm::AddressRanges functions, lines;
  std::set<std::pair<uint64_t, StringRef>> functionNames;
  /// The reference's functions that are outside the program's sections, or run into another
  /// function or section.
  llvm::AddressRanges misplaced;
  std::set<uint64_t> misplacedStarts;
  /// The candidate's functions that the reference lacks, and its .debug_aranges.
  llvm::AddressRanges gained, candidateUnits;
  /// By address and name: the program's symbols of a name that it has several times, if the
  /// reference puts two variables of that name at one address.
  std::set<std::pair<uint64_t, StringRef>> namesakes;
  /// Likewise, its symbols at whose addresses the reference has no variable.
  std::set<std::pair<uint64_t, StringRef>> undescribed;
};

/// Whether a DIE is what dsymutil leaves of an enum that has a live method, as in Rust.
bool lostEnumerators(llvm::DWARFDie type);

/// Whether a DIE is in a module, or its type is, perhaps behind pointers and typedefs.
bool dependsOnModuleType(llvm::DWARFDie die);

} // namespace dsymkit::compare
