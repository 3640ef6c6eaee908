#include "macho/Yaml.h"

#include "llvm/Support/YAMLParser.h"

namespace dsymkit {
namespace {

namespace yaml = llvm::yaml;

constexpr unsigned maxDepth = 64; // a debug map is five levels deep

/// A node's children are parsed only when they are asked for, so the parser goes no deeper than
/// this.
void requireShallow(yaml::Node *node, unsigned depth, const llvm::SourceMgr &sources) {
  if (!llvm::isa_and_present<yaml::MappingNode, yaml::SequenceNode>(node))
    return;
  if (depth > maxDepth)
    fail("line " + Twine(sources.FindLineNumber(node->getSourceRange().Start)) +
         ": it is nested more than " + Twine(maxDepth) + " levels deep");
  if (auto *mapping = llvm::dyn_cast<yaml::MappingNode>(node)) {
    for (yaml::KeyValueNode &pair : *mapping) {
      requireShallow(pair.getKey(), depth + 1, sources);
      requireShallow(pair.getValue(), depth + 1, sources);
    }
  } else {
    for (yaml::Node &item : *llvm::cast<yaml::SequenceNode>(node))
      requireShallow(&item, depth + 1, sources);
  }
}

} // namespace

void requireShallowYaml(StringRef text) {
  llvm::SourceMgr sources;
  // The reader will meet any other problem again, and report it.
  sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  yaml::Stream stream(text, sources);
  for (yaml::Document &document : stream)
    requireShallow(document.getRoot(), 1, sources);
}

} // namespace dsymkit
