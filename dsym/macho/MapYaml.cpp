#include "macho/MapYaml.h"

#include "llvm/Support/YAMLParser.h"

namespace dsymkit {
namespace {

constexpr unsigned maxDepth = 64; // a debug map is five levels deep

/// The parser reads a node's children only on demand, so it goes no deeper than we do.
void requireShallow(llvm::yaml::Node *node, unsigned depth) {
  if (!llvm::isa_and_present<llvm::yaml::MappingNode, llvm::yaml::SequenceNode>(node))
    return;
  if (depth > maxDepth)
    fail("it is nested more than " + Twine(maxDepth) + " levels deep");
  if (auto *mapping = llvm::dyn_cast<llvm::yaml::MappingNode>(node)) {
    for (llvm::yaml::KeyValueNode &pair : *mapping) {
      requireShallow(pair.getKey(), depth + 1);
      requireShallow(pair.getValue(), depth + 1);
    }
  } else {
    for (llvm::yaml::Node &item : *llvm::cast<llvm::yaml::SequenceNode>(node))
      requireShallow(&item, depth + 1);
  }
}

struct YamlSymbol {
  std::string name;
  std::optional<llvm::yaml::Hex64> objectAddress;
  llvm::yaml::Hex64 linkedAddress = 0;
  llvm::yaml::Hex32 size = 0;
};

struct YamlEntry {
  std::string path;
  uint64_t timestamp = 0;
  uint8_t type = macho::N_OSO;
  std::vector<YamlSymbol> symbols;
};

struct YamlTriple {
  std::string text;
};

struct YamlMap {
  YamlTriple triple;
  std::string binaryPath;
  std::vector<YamlEntry> entries;
};

struct YamlListedObject {
  std::string path;
};

struct YamlObjectList {
  std::vector<YamlListedObject> objects;
};

} // namespace
} // namespace dsymkit

LLVM_YAML_IS_SEQUENCE_VECTOR(dsymkit::YamlSymbol)
LLVM_YAML_IS_SEQUENCE_VECTOR(dsymkit::YamlEntry)
LLVM_YAML_IS_SEQUENCE_VECTOR(dsymkit::YamlListedObject)
LLVM_YAML_IS_DOCUMENT_LIST_VECTOR(dsymkit::YamlMap)

// dsymutil always quotes it.
template <> struct llvm::yaml::ScalarTraits<dsymkit::YamlTriple> {
  static void output(const dsymkit::YamlTriple &triple, void *, raw_ostream &out) {
    out << triple.text;
  }
  static StringRef input(StringRef text, void *, dsymkit::YamlTriple &triple) {
    triple.text = text;
    return {};
  }
  static QuotingType mustQuote(StringRef) { return QuotingType::Single; }
};

template <> struct llvm::yaml::MappingTraits<dsymkit::YamlSymbol> {
  static constexpr bool flow = true;
  static void mapping(IO &io, dsymkit::YamlSymbol &symbol) {
    io.mapRequired("sym", symbol.name);
    io.mapOptional("objAddr", symbol.objectAddress);
    io.mapRequired("binAddr", symbol.linkedAddress);
    io.mapOptional("size", symbol.size);
  }
};

template <> struct llvm::yaml::MappingTraits<dsymkit::YamlEntry> {
  static void mapping(IO &io, dsymkit::YamlEntry &entry) {
    io.mapRequired("filename", entry.path);
    io.mapOptional("timestamp", entry.timestamp);
    io.mapOptional("type", entry.type);
    io.mapRequired("symbols", entry.symbols);
  }
};

template <> struct llvm::yaml::MappingTraits<dsymkit::YamlMap> {
  static void mapping(IO &io, dsymkit::YamlMap &map) {
    io.mapRequired("triple", map.triple);
    io.mapOptional("binary-path", map.binaryPath);
    io.mapOptional("objects", map.entries);
  }
};

template <> struct llvm::yaml::MappingTraits<dsymkit::YamlListedObject> {
  static void mapping(IO &io, dsymkit::YamlListedObject &object) {
    io.mapRequired("filename", object.path);
  }
};

template <> struct llvm::yaml::MappingTraits<dsymkit::YamlObjectList> {
  static void mapping(IO &io, dsymkit::YamlObjectList &list) {
    io.mapOptional("objects", list.objects);
  }
};

namespace dsymkit {

void requireShallowYaml(StringRef text) {
  llvm::SourceMgr sources;
  // The reader will meet any other problem again, and report it.
  sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  llvm::yaml::Stream stream(text, sources);
  for (llvm::yaml::Document &document : stream)
    requireShallow(document.getRoot(), 1);
}

void printDebugMap(llvm::raw_ostream &out, const DebugMap &map) {
  YamlMap yaml{{map.architecture.triple()}, map.binaryPath, {}};
  for (const MapEntry &entry : map.entries) {
    auto &symbols =
        yaml.entries.emplace_back(YamlEntry{entry.path, entry.timestamp, entry.type, {}}).symbols;
    for (const MapSymbol &symbol : entry.listed)
      symbols.push_back(
          {symbol.name.str(), symbol.objectAddress, symbol.linkedAddress, symbol.size});
    llvm::sort(symbols, [](const YamlSymbol &a, const YamlSymbol &b) { return a.name < b.name; });
  }
  llvm::yaml::Output output(out, nullptr, /*WrapColumn=*/0);
  output << yaml;
}

std::vector<DebugMap> parseDebugMaps(StringRef text, StringRef prependPath,
                                     llvm::BumpPtrAllocator &names) {
  auto documents = parseYaml<std::vector<YamlMap>>(text);
  if (documents.empty())
    fail("no YAML document");

  std::vector<DebugMap> maps;
  for (const YamlMap &yaml : documents) {
    DebugMap &map = maps.emplace_back();
    map.binaryPath = yaml.binaryPath;
    map.architecture = Architecture::fromTriple(yaml.triple.text);
    for (const YamlEntry &entry : yaml.entries) {
      map.entries.push_back(
          {prepend(prependPath, entry.path), entry.timestamp, entry.type, {}, {}});
      for (const YamlSymbol &symbol : entry.symbols)
        map.entries.back().listed.push_back({StringRef(symbol.name).copy(names),
                                             symbol.objectAddress, symbol.linkedAddress,
                                             symbol.size});
    }
  }
  return maps;
}

std::vector<std::string> parseObjectList(StringRef text, StringRef prependPath) {
  std::vector<std::string> paths;
  auto list = parseYaml<YamlObjectList>(text);
  paths.reserve(list.objects.size());
  for (const YamlListedObject &object : list.objects)
    paths.push_back(prepend(prependPath, object.path));
  return paths;
}

} // namespace dsymkit
