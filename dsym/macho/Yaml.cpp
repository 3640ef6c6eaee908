#include "macho/Yaml.h"

#include "llvm/Support/YAMLParser.h"

namespace dsymkit {
namespace {

namespace yaml = llvm::yaml;

constexpr unsigned maxDepth = 64; // a debug map is five levels deep

/// The parser reads a node's children only on demand, so it goes no deeper than we do.
void requireShallow(yaml::Node *node, unsigned depth) {
  if (!llvm::isa_and_present<yaml::MappingNode, yaml::SequenceNode>(node))
    return;
  if (depth > maxDepth)
    fail("it is nested more than " + Twine(maxDepth) + " levels deep");
  if (auto *mapping = llvm::dyn_cast<yaml::MappingNode>(node)) {
    for (yaml::KeyValueNode &pair : *mapping) {
      requireShallow(pair.getKey(), depth + 1);
      requireShallow(pair.getValue(), depth + 1);
    }
  } else {
    for (yaml::Node &item : *llvm::cast<yaml::SequenceNode>(node))
      requireShallow(&item, depth + 1);
  }
}

} // namespace

void requireShallowYaml(StringRef text) {
  llvm::SourceMgr sources;
  // The reader will meet any other problem again, and report it.
  sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  yaml::Stream stream(text, sources);
  for (yaml::Document &document : stream)
    requireShallow(document.getRoot(), 1);
}

} // namespace dsymkit
