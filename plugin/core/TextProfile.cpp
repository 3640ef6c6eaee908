// LLVM's reader builds a tree of maps, under MD5 keys, that the compiler has already built once.
// Only the names are needed here, and they stand in four places:
//
//   name:total:head                        or  [caller:line @ name]:total:head
//    line: name:total                      an inlinee
//    line: count name:count name:count     call targets

#include "core/TextProfile.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <array>

using namespace llvm;
using llvm::sampleprof::FunctionId;

namespace dsymkit::plugin {
namespace {

using AddName = function_ref<void(StringRef)>;

void scanHeader(StringRef line, AddName add) {
  StringRef name = line.rsplit(':').first.rsplit(':').first;
  if (!name.consume_front("["))
    return add(name);
  for (StringRef frame : split(name.drop_back(), " @ "))
    add(frame.split(':').first);
}

/// A name may hold spaces and colons, so it ends only at a word that ends in a count.
void scanCallTargets(StringRef targets, AddName add) {
  const char *start = nullptr;
  for (StringRef word : split(targets, ' ')) {
    if (!start && !word.empty())
      start = word.begin();
    const auto [tail, count] = word.rsplit(':');
    if (!count.empty() && all_of(count, isDigit)) {
      add(StringRef(start, tail.end() - start));
      start = nullptr;
    }
  }
}

void scanBodyLine(StringRef line, AddName add) {
  const StringRef rest = line.split(": ").second;
  if (rest.empty() || rest.starts_with("vtables "))
    return;
  if (isDigit(rest.front()))
    scanCallTargets(rest.split(' ').second, add);
  else
    add(rest.rsplit(':').first);
}

/// Collects names, and drops the repeats. One hash set of them all would outgrow the processor's
/// cache, so each range of hashes has its own turn in a small one.
class DistinctNames {
public:
  void add(StringRef name) {
    const uint64_t hash = xxh3_64bits(name);
    groups[hash % groups.size()].push_back({uint32_t(hash >> 33), uint32_t(names.size())});
    names.emplace_back(name);
  }

  std::vector<FunctionId> take() {
    DenseMap<uint32_t, uint32_t> firstByHash;
    for (const std::vector<Mention> &group : groups) {
      firstByHash.clear();
      for (auto [hash, index] : group) {
        // Another name with this hash sends the search on to the next one.
        uint32_t first = firstByHash.try_emplace(hash, index).first->second;
        while (first != index && names[first] != names[index])
          first = firstByHash.try_emplace(++hash, index).first->second;
        if (first != index)
          names[index] = FunctionId();
      }
    }
    std::erase_if(names, std::mem_fn(&FunctionId::empty));
    return std::move(names);
  }

private:
  struct Mention {
    uint32_t hash; ///< 31 bits, to stay clear of the keys that DenseMap reserves.
    uint32_t index;
  };

  std::array<std::vector<Mention>, 64> groups;
  std::vector<FunctionId> names;
};

} // namespace

std::vector<FunctionId> namesInTextProfile(StringRef text) {
  DistinctNames names;
  text.consume_front("\xEF\xBB\xBF"); // A byte order mark.
  for (StringRef line : split(text, '\n')) {
    const StringRef content = line.trim();
    if (content.empty() || content.starts_with("#"))
      continue;
    auto add = [&](StringRef name) { names.add(name); };
    if (!line.starts_with(" "))
      scanHeader(content, add);
    else if (!content.starts_with("!"))
      scanBodyLine(content, add);
  }
  return names.take();
}

} // namespace dsymkit::plugin
