// LLVM's reader builds a tree of maps, under MD5 keys, that the compiler has already built once.
// Only the names are needed here, and they stand in four places:
//
//   name:total:head                        or  [caller:line @ name]:total:head
//    line: name:total                      an inlinee
//    line: count name:count name:count     call targets

#include "plugin/core/TextProfile.h"

#include <llvm/ADT/CachedHashString.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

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

} // namespace

std::vector<StringRef> namesInTextProfile(StringRef text) {
  std::vector<CachedHashStringRef> mentions;
  for (StringRef line : split(text, '\n')) {
    const StringRef content = line.trim();
    if (content.empty() || content.starts_with("#"))
      continue;
    auto add = [&](StringRef name) { mentions.emplace_back(name); };
    if (!line.starts_with(" "))
      scanHeader(content, add);
    else if (!content.starts_with("!"))
      scanBodyLine(content, add);
  }
  // With the hashes at hand, the loop is short enough for its cache misses to overlap.
  DenseSet<CachedHashStringRef> seen(mentions.size());
  std::vector<StringRef> names;
  names.reserve(mentions.size());
  for (CachedHashStringRef mention : mentions) {
    if (seen.insert(mention).second)
      names.push_back(mention.val());
  }
  return names;
}

} // namespace dsymkit::plugin
