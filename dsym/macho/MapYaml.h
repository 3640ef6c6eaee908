// The reading of YAML, and the YAML forms of a debug map and of a list of its objects.
#pragma once

#include "macho/DebugMap.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"

namespace dsymkit {

/// Throws if `text` is nested so deeply that LLVM's reader, which recurses, could run out of stack.
void requireShallowYaml(StringRef text);

/// Reads `text` through the type's llvm::yaml traits. Throws the first problem, with its line.
template <typename Document> Document parseYaml(StringRef text) {
  std::string problem;
  auto keepFirst = [](const llvm::SMDiagnostic &diagnostic, void *first) {
    if (auto &message = *static_cast<std::string *>(first); message.empty())
      message = ("line " + Twine(diagnostic.getLineNo()) + ": " + diagnostic.getMessage()).str();
  };
  // LLVM's parser knows the closing `...` only if something follows it.
  std::string lines = (text + "\n").str();
  requireShallowYaml(lines);
  llvm::yaml::Input input(lines, nullptr, keepFirst, &problem);
  Document document;
  input >> document;
  if (input.error())
    fail(problem.empty() ? "no YAML document" : problem);
  return document;
}

/// Prints the symbols that each entry has `listed`.
void printDebugMap(llvm::raw_ostream &out, const DebugMap &map);

/// One map for each document in `text`. Symbol names are copied into `names`.
std::vector<DebugMap> parseDebugMaps(StringRef text, StringRef prependPath,
                                     llvm::BumpPtrAllocator &names);

/// The paths in a file for --allow or --disallow.
std::vector<std::string> parseObjectList(StringRef text, StringRef prependPath);

} // namespace dsymkit
