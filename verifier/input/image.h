// One ELF file or Mach-O slice, reduced to what the verifier reads.
#pragma once

#include "support/cursor.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace llvm::object {
class ObjectFile;
}

namespace dsymkit::verify {

class Image {
public:
  /// Decompresses and relocates the debug sections. `file` keeps the object's bytes alive.
  Image(const llvm::object::ObjectFile &object, std::shared_ptr<const void> file);

  /// A section by its ELF name, or nothing. Sections of one name are joined as a linker would.
  std::string_view section(std::string_view name) const;

  /// Whether the address lies in the program. Discarded code is left pointing outside it.
  bool containsAddress(uint64_t address) const;

  ByteOrder byteOrder;
  bool isMachO;
  bool isRelocatable;

private:
  std::map<std::string_view, std::string_view> sections;
  std::map<uint64_t, uint64_t> addressRanges; // start to end, merged
  std::vector<std::shared_ptr<const void>> storage;
};

} // namespace dsymkit::verify
