#include "macho/MapYaml.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLTraits.h"

namespace dsymkit {
namespace {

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

} // namespace
} // namespace dsymkit

LLVM_YAML_IS_SEQUENCE_VECTOR(dsymkit::YamlSymbol)
LLVM_YAML_IS_SEQUENCE_VECTOR(dsymkit::YamlEntry)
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

namespace dsymkit {
namespace {

void writeText(Buffer &out, const Twine &text) {
  llvm::SmallString<256> storage;
  out.append(asBytes(text.toStringRef(storage)));
}

void writeScalar(Buffer &out, StringRef text) {
  // Nearly every symbol is an identifier, which spares it the general test.
  auto isIdentifier = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  if ((text.starts_with("_") && llvm::all_of(text, isIdentifier)) ||
      (llvm::yaml::needsQuotes(text) == llvm::yaml::QuotingType::None && !text.contains(',')))
    out.append(asBytes(text));
  else // escape() alone drops everything after a byte that is not UTF-8
    writeText(out, "\"" + llvm::yaml::escape(llvm::json::fixUTF8(text)) + "\"");
}

void writeHexField(Buffer &out, StringRef key, uint64_t value) {
  out.append(asBytes(key));
  unsigned digits = std::max<unsigned>(1, llvm::divideCeil(std::bit_width(value), 4));
  for (uint8_t *start = out.extend(digits); digits > 0; value >>= 4)
    start[--digits] = llvm::hexdigit(value & 0xf);
}

} // namespace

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
  std::string problem;
  auto keepFirst = [](const llvm::SMDiagnostic &diagnostic, void *first) {
    if (auto &message = *static_cast<std::string *>(first); message.empty())
      message = ("line " + Twine(diagnostic.getLineNo()) + ": " + diagnostic.getMessage()).str();
  };
  std::vector<YamlMap> documents;
  // LLVM's parser knows the closing `...` only if something follows it.
  std::string lines = (text + "\n").str();
  llvm::yaml::Input input(lines, nullptr, keepFirst, &problem);
  input >> documents;
  if (input.error() || documents.empty())
    fail(problem.empty() ? "no YAML document" : problem);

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

Buffer relocationsHeader(const DebugMap &map, bool isEmpty) {
  Buffer out;
  writeText(out, "---\ntriple:          '" + map.architecture.triple() + "'\nbinary-path:     ");
  writeScalar(out, map.binaryPath);
  writeText(out, isEmpty ? "\nrelocations:     []\n" : "\nrelocations:\n");
  return out;
}

void writeRelocation(Buffer &out, uint64_t offset, unsigned size, const MapSymbol &symbol) {
  writeHexField(out, "  - { offset: 0x", offset);
  writeHexField(out, ", size: 0x", size);
  out.append(asBytes(", addend: 0x0, symName: "));
  writeScalar(out, symbol.name);
  if (symbol.objectAddress)
    writeHexField(out, ", symObjAddr: 0x", *symbol.objectAddress);
  writeHexField(out, ", symBinAddr: 0x", symbol.linkedAddress);
  writeHexField(out, ", symSize: 0x", symbol.size);
  out.append(asBytes(" }\n"));
}

Buffer relocationsFooter() {
  Buffer out;
  writeText(out, "...\n");
  return out;
}

} // namespace dsymkit
