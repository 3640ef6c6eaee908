#include "bundle/RelocationMap.h"

#include "macho/MapYaml.h"

#include "llvm/Support/JSON.h"

LLVM_YAML_IS_SEQUENCE_VECTOR(dsymkit::RelocatedField)

template <> struct llvm::yaml::MappingTraits<dsymkit::RelocatedField> {
  static void mapping(IO &io, dsymkit::RelocatedField &field) {
    io.mapRequired("offset", field.offset);
    io.mapRequired("size", field.size);
    io.mapRequired("symName", field.symbolName);
    io.mapRequired("symBinAddr", field.symbolAddress);
    io.mapOptional("addend", field.addend);
    io.mapOptional("symObjAddr", field.objectAddress);
    io.mapOptional("symSize", field.symbolSize);
    StringRef unusedOffset; // Xcode 15 writes it.
    io.mapOptional("offsetInCU", unusedOffset);
  }
};

template <> struct llvm::yaml::MappingTraits<dsymkit::RelocationMap> {
  static void mapping(IO &io, dsymkit::RelocationMap &map) {
    io.mapOptional("relocations", map.inInfo);
    io.mapOptional("debug-addr-relocations", map.inAddressTable);
    io.mapOptional("binary-path", map.binaryPath);
    StringRef unusedTriple;
    io.mapOptional("triple", unusedTriple);
  }
};

namespace dsymkit {
namespace {

void writeText(Buffer &out, const Twine &text) {
  llvm::SmallString<256> storage;
  out.append(asBytes(text.toStringRef(storage)));
}

/// The most that one character asks of the scalar that it is in.
enum Quoting : uint8_t { Plain = 0, Quoted = 1, Escaped = 2 };
constexpr auto quotingOf = [] {
  std::array<uint8_t, 256> table{};
  for (unsigned c = 0; c < table.size(); ++c)
    table[c] = c < ' ' || c > '~' || c == '"' || c == '\\' ? Escaped : Quoted;
  for (char c :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."))
    table[c] = Plain;
  return table;
}();

void writeScalar(Buffer &out, StringRef text) {
  // A symbol starts with an underscore and is nearly always ASCII, which spares it LLVM's tests.
  unsigned quoting = text.starts_with("_") ? Plain : Escaped;
  for (uint8_t c : text)
    quoting |= quotingOf[c];
  bool needsLlvm = quoting & Escaped;
  if (quoting == Plain || (needsLlvm && !text.contains(',') &&
                           llvm::yaml::needsQuotes(text) == llvm::yaml::QuotingType::None))
    return out.append(asBytes(text));
  out.u8('"');
  if (needsLlvm) // escape() alone drops everything after a byte that is not UTF-8
    writeText(out, llvm::yaml::escape(llvm::json::fixUTF8(text)));
  else
    out.append(asBytes(text));
  out.u8('"');
}

[[gnu::always_inline]] inline void writeHexField(Buffer &out, StringRef key, uint64_t value) {
  out.append(asBytes(key));
  unsigned digits = std::max<unsigned>(1, llvm::divideCeil(std::bit_width(value), 4));
  for (uint8_t *start = out.extend(digits); digits > 0; value >>= 4)
    start[--digits] = llvm::hexdigit(value & 0xf);
}

Buffer bufferOf(StringRef text) {
  Buffer out;
  out.append(asBytes(text));
  return out;
}

} // namespace

std::string relocationMapPath(Architecture architecture, StringRef binaryName) {
  return ("Resources/Relocations/" + architecture.variant() + "/" + binaryName + ".yml").str();
}

Buffer relocationsHeader(const DebugMap &map, bool hasInfoFields) {
  Buffer out;
  writeText(out, "---\ntriple:          '" + map.architecture.triple() + "'\nbinary-path:     ");
  writeScalar(out, map.binaryPath);
  writeText(out, hasInfoFields ? "\nrelocations:\n" : "\nrelocations:     []\n");
  return out;
}

Buffer addressTableHeading() { return bufferOf("debug-addr-relocations:\n"); }

void writeRelocation(Buffer &out, uint64_t offset, unsigned size, const MapSymbol &symbol) {
  writeHexField(out, "  - { offset: 0x", offset);
  writeHexField(out, ", size: 0x", size);
  writeHexField(out, ", addend: 0x", symbol.addend);
  out.append(asBytes(", symName: "));
  writeScalar(out, symbol.name);
  if (symbol.objectAddress)
    writeHexField(out, ", symObjAddr: 0x", *symbol.objectAddress - symbol.addend);
  writeHexField(out, ", symBinAddr: 0x", symbol.linkedAddress - symbol.addend);
  writeHexField(out, ", symSize: 0x", symbol.size);
  out.append(asBytes(" }\n"));
}

Buffer relocationsFooter() { return bufferOf("...\n"); }

RelocationMap readRelocationMap(const std::string &path) {
  return withContext("cannot read '" + path + "'",
                     [&] { return parseYaml<RelocationMap>(asText(MappedFile(path).bytes())); });
}

} // namespace dsymkit
