// A .dwo file holds the DIEs of one object, and a .dwp package those of many. Their addresses stay
// in the program, which has a skeleton unit with the same id for each split unit.
#pragma once

#include "dwarf/DebugInfo.h"
#include "elf/ElfImage.h"
#include "fs/MappedFile.h"

#include <map>

namespace dsymkit {

class SplitFile {
public:
  struct Member {
    const DebugInfo *info = nullptr;
    Unit *unit = nullptr;
  };

  SplitFile(const Workers &workers, const std::string &path, const DwarfSections &program);

  /// The split unit that belongs to `skeleton`, made ready to read the program's addresses.
  Member attach(const Unit &skeleton);
  const std::vector<Member> &typeUnits() const { return types; }

private:
  /// Consecutive units that share their tables.
  struct Part {
    DwarfSections sections;
    bool isTypesSection;
  };

  std::vector<Part> findParts(const Workers &workers, const DwarfSections &program);

  MappedFile file;
  ElfImage image;
  std::vector<std::unique_ptr<DebugInfo>> parts;
  std::map<uint64_t, Member> compileUnits;
  std::vector<Member> types;
  /// A skeleton's own view of the sections, for DWARF 4's range lists.
  std::deque<DwarfSections> views;
};

} // namespace dsymkit
