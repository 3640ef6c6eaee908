#pragma once

#include "input/Object.h"

#include <deque>

namespace dsymkit {

/// The objects of one slice, and the modules that they import.
class InputObjects {
public:
  InputObjects(const DebugMap &map, const InputOptions &options);

  /// First the debug map's objects. Then, once those are loaded, the modules that they import, and
  /// so on until it returns none. In the output, each batch comes before the earlier ones.
  std::vector<Source *> nextBatch();

  /// In output order.
  const std::deque<InputObject> &all() const { return objects; }
  void reportWarnings(Diagnostics &diagnostics) const;

private:
  size_t prependImports();

  SliceContext context;
  std::deque<InputObject> objects;
  /// By path.
  llvm::StringMap<const Source *> modules;
  /// The last batch is at the front of `objects`.
  std::optional<size_t> batchSize;
};

} // namespace dsymkit
