#pragma once

#include "fs/MappedFile.h"
#include "support/Error.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

#include <deque>
#include <map>

namespace dsymkit::compare {

/// One architecture of one program.
struct Image {
  std::unique_ptr<llvm::object::ObjectFile> object;
  std::unique_ptr<llvm::DWARFContext> dwarf;
};

/// A dSYM bundle or a flat file, as LLVM reads it.
class DebugFile {
public:
  explicit DebugFile(const std::string &path);

  /// By architecture. In a bundle of several programs, the program's name comes first.
  const std::map<std::string, Image> &images() const { return byName; }

private:
  void add(const std::string &prefix, Bytes bytes);

  std::deque<MappedFile> files;
  std::map<std::string, Image> byName;
};

/// That of a function with code, or of a variable with static storage.
std::optional<uint64_t> addressOf(llvm::DWARFDie die);

} // namespace dsymkit::compare
