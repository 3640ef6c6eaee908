#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ProfileData/FunctionId.h"

#include <string>
#include <vector>

namespace dsymkit::plugin {

/// The function names that a sample profile mentions, in the profile's own type of key.
///
/// A hashed container of `FunctionId` would compute an MD5 for every string. Here strings stay
/// strings, under xxHash, and MD5 keys are stored as they are.
class NameTable {
public:
  explicit NameTable(llvm::ArrayRef<llvm::sampleprof::FunctionId> distinctNames);

  /// Takes constant time in the number of names.
  bool contains(llvm::StringRef name) const;

  bool holdsMd5Keys() const { return isMd5; }

private:
  size_t bucketOf(uint64_t hash) const { return hash & (bucketStarts.size() - 2); }
  llvm::ArrayRef<uint64_t> keysInBucketOf(uint64_t hash) const;

  bool isMd5;
  std::vector<uint32_t> bucketStarts; ///< Indexes into `keys`: a power of two, and then the end.
  std::vector<uint64_t> keys;         ///< MD5 keys, or offsets into `strings`.
  std::string strings;                ///< Each ends in a NUL.
};

} // namespace dsymkit::plugin
