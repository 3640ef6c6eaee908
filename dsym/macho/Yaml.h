#pragma once

#include "support/Error.h"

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

} // namespace dsymkit
