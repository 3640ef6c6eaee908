#include "plugin/core/NameTable.h"

#include <llvm/Support/MD5.h>

using namespace llvm;
using llvm::sampleprof::FunctionId;

namespace dsymkit::plugin {
namespace {

/// DenseSet reserves the two highest values, and a file may hold any.
uint64_t storable(uint64_t md5) { return std::min(md5, UINT64_MAX - 2); }

} // namespace

NameTable::NameTable(ArrayRef<FunctionId> names) {
  if (all_of(names, [](FunctionId name) { return name.isStringRef(); })) {
    auto &strings = keys.emplace<Strings>();
    for (FunctionId name : names)
      strings.insert(name.stringRef());
    return;
  }
  auto &md5Keys = keys.emplace<Md5Keys>(names.size());
  for (FunctionId name : names)
    md5Keys.insert(storable(name.getHashCode()));
}

bool NameTable::contains(StringRef name) const {
  if (const auto *strings = std::get_if<Strings>(&keys))
    return strings->contains(name);
  return std::get<Md5Keys>(keys).contains(storable(MD5Hash(name)));
}

} // namespace dsymkit::plugin
