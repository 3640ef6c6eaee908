// One ELF file or Mach-O slice, reduced to what the verifier reads.
#pragma once

#include "input/CodeMap.h"
#include "support/Cursor.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace dsymkit::verify {

/// How much of a file is checked, and so has to be loaded.
enum class Depth : uint8_t { IndexOnly, Everything };

class Image {
public:
  /// Decompresses and relocates the debug sections. `file` keeps the object's bytes alive.
  Image(const llvm::object::ObjectFile &object, std::shared_ptr<const void> file, Depth depth);

  /// A section by its ELF name, or nothing. Sections of one name are joined as a linker would.
  std::string_view section(std::string_view name) const;

  /// Whether dwz has moved some DIEs and strings to a file that several programs share.
  bool sharesDwarf() const {
    return !section(".gnu_debugaltlink").empty() || !section(".debug_sup").empty();
  }

  /// Whether the address lies in the program. Discarded code is left pointing outside it.
  bool containsAddress(uint64_t address) const { return loaded.contains(address); }

  ByteOrder byteOrder;
  bool isMachO;
  bool isDsym;
  bool isRelocatable;
  CodeMap code; // empty for Depth::IndexOnly
  /// By name, what is neither decoded nor loaded, such as Swift modules and command lines.
  std::vector<std::pair<std::string_view, std::string_view>> otherParts;

private:
  std::map<std::string_view, std::string_view> sections;
  AddressSet loaded;
  std::vector<std::shared_ptr<const void>> storage;
};

} // namespace dsymkit::verify
