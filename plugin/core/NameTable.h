#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ProfileData/FunctionId.h>
#include <llvm/Support/Allocator.h>

#include <variant>

namespace dsymkit::plugin {

/// The function names that a sample profile mentions, in the profile's own type of key.
///
/// A hashed container of `FunctionId` would compute an MD5 for every string. Here strings stay
/// strings, under xxHash, and MD5 keys are stored as they are.
class NameTable {
public:
  explicit NameTable(llvm::ArrayRef<llvm::sampleprof::FunctionId> names);

  /// Takes constant time in the number of names.
  bool contains(llvm::StringRef name) const;

  bool holdsMd5Keys() const { return std::holds_alternative<Md5Keys>(keys); }

private:
  using Strings = llvm::StringSet<llvm::BumpPtrAllocator>;
  using Md5Keys = llvm::DenseSet<uint64_t>;

  std::variant<Strings, Md5Keys> keys;
};

} // namespace dsymkit::plugin
