#pragma once

#include "input/AddressMap.h"
#include "input/Modules.h"
#include "input/Namesakes.h"
#include "input/Relocations.h"
#include "source/Source.h"

namespace dsymkit {

struct SwiftInterface {
  std::string moduleName;
  std::string path;
};

/// What all the objects of one slice have in common.
struct SliceContext {
  const DebugMap &map;
  const InputOptions &options;
  ObjectStore store{map.architecture, options.checksObjectTimestamps};
  Namesakes namesakes{map, store};
};

/// An object file that the debug map names, a clang module that one of those imports, or the dSYM
/// of a merged library.
class InputObject final : public Source {
public:
  InputObject(SliceContext &context, MapEntry entry) : context(context), entry(std::move(entry)) {}

  /// Maps the file, and returns the debug map's symbols for it with their addresses in it.
  std::vector<MapSymbol> open();
  /// Shows a warning at once, under the object's name and architecture.
  void warn(Diagnostics &diagnostics, const Warning &warning) const;
  void reportWarnings(Diagnostics &diagnostics) const;

  void load() override;
  void loadAddresses() override;
  /// Adds to `interfaces`.
  void noteSwiftModule(const Die &module) override;
  uint64_t expectedWork() const override { return entry.stabs.end - entry.stabs.begin; }
  void release() const override { contents.release(); }
  StringRef name() const override { return entry.path; }
  std::optional<uint64_t> linkedAddress(uint64_t address) const override {
    const MapSymbol *symbol = addresses.find(address);
    return symbol ? std::optional(symbol->linkedAddress) : std::nullopt;
  }
  std::optional<CodeRange> liveCode(AddressRange range, bool isLabel) const override {
    return atoms.liveCode(range, isLabel);
  }
  std::vector<CodeRange> liveSymbolsIn(AddressRange range) const override {
    return atoms.liveSymbolsIn(range);
  }

  SliceContext &context;
  MapEntry entry;
  /// What the importer expects a module's signature to be.
  uint64_t moduleSignature = 0;
  /// The first object that imports a module, perhaps through other modules.
  std::string importer;

  ObjectBytes contents;
  std::optional<MachOFile> file;
  AddressMap addresses;
  std::vector<ModuleImport> imports;
  std::vector<SwiftInterface> interfaces;

private:
  void openFile();
  void matchSymbols();

  // These two last from load() to loadAddresses().
  std::vector<MapSymbol> symbols;
  std::optional<Relocator> relocator;
  Atoms atoms{file, addresses, context.map.binary};
  std::array<std::vector<uint8_t>, 3> relocatedSections;
};

} // namespace dsymkit
