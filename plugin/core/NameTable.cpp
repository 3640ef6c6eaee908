// Every compile builds this table, and a profile may hold millions of names. Inserting them into a
// hash set would wait for a cache miss each time, so they are grouped by a counting sort instead.

#include "core/NameTable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/xxhash.h"

#include <bit>
#include <numeric>

using namespace llvm;
using llvm::sampleprof::FunctionId;

namespace dsymkit::plugin {

constexpr size_t namesPerBucket = 8;

NameTable::NameTable(ArrayRef<FunctionId> distinctNames)
    : isMd5(!all_of(distinctNames, std::mem_fn(&FunctionId::isStringRef))),
      bucketStarts(std::bit_ceil(distinctNames.size() / namesPerBucket) + 1),
      keys(distinctNames.size()) {
  auto bucketFor = [&](FunctionId name) -> uint32_t & {
    return bucketStarts[bucketOf(isMd5 ? name.getHashCode() : xxh3_64bits(name.stringRef()))];
  };
  size_t stringBytes = 0;
  for (FunctionId name : distinctNames) {
    ++bucketFor(name);
    stringBytes += isMd5 ? 0 : name.stringRef().size() + 1;
  }
  strings.reserve(stringBytes);

  // Each bucket fills from its end, which leaves the index at its start.
  std::partial_sum(bucketStarts.begin(), bucketStarts.end(), bucketStarts.begin());
  for (FunctionId name : distinctNames) {
    keys[--bucketFor(name)] = isMd5 ? name.getHashCode() : strings.size();
    if (!isMd5)
      strings.append(name.stringRef()).push_back('\0');
  }
}

ArrayRef<uint64_t> NameTable::keysInBucketOf(uint64_t hash) const {
  const size_t bucket = bucketOf(hash);
  return ArrayRef(keys).take_front(bucketStarts[bucket + 1]).drop_front(bucketStarts[bucket]);
}

bool NameTable::contains(StringRef name) const {
  if (isMd5) {
    const uint64_t key = MD5Hash(name);
    return is_contained(keysInBucketOf(key), key);
  }
  return any_of(keysInBucketOf(xxh3_64bits(name)),
                [&](uint64_t offset) { return name == &strings[offset]; });
}

} // namespace dsymkit::plugin
