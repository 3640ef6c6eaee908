#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace dsymkit::plugin {

/// One function's clusters. Each lists basic-block IDs in the order to lay them out.
using Clusters = std::vector<std::vector<unsigned>>;

/// A file in the format of `-fbasic-block-sections=list=`, version 0 or 1.
class ClusterFile {
public:
  /// `fileName` is for error messages.
  static llvm::Expected<ClusterFile> parse(llvm::StringRef text, llvm::StringRef fileName);

  /// The clusters of `function` as defined in `sourceFile`, or null if it has none.
  const Clusters *find(llvm::StringRef function, llvm::StringRef sourceFile) const;

  bool empty() const { return functions.empty(); }

private:
  class Parser;

  std::vector<Clusters> functions;
  llvm::StringMap<size_t> indexByKey;
};

/// The form in which a function carries its clusters to code generation, such as "0 2;1".
std::string encodeClusters(const Clusters &clusters);
llvm::Expected<Clusters> decodeClusters(llvm::StringRef encoded);

} // namespace dsymkit::plugin
