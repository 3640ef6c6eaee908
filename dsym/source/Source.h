// All that live/, types/ and emit/ know about an input file, whatever its format.
#pragma once

#include "dwarf/DebugInfo.h"
#include "dwarf/Expression.h"
#include "dwarf/Lists.h"
#include "support/Diagnostics.h"

#include "llvm/ADT/StringMap.h"

namespace dsymkit {

/// A range of live code, at its addresses in the source.
struct CodeRange {
  enum Extent : uint8_t {
    Whole,
    /// The DIE claims code beyond `end`, which the linker dropped or moved elsewhere.
    CutShort,
    /// Identical code folding left only a jump here, which the DIE's children do not describe.
    Thunk,
  };

  uint64_t begin = 0;
  uint64_t end = 0;
  /// What linking added to its addresses.
  uint64_t shift = 0;
  Extent extent = Whole;

  bool contains(uint64_t address) const { return begin <= address && address < end; }
  AddressRange linked() const { return {begin + shift, end + shift}; }
  /// Where several begin at one address, the longest comes first, and stands for all.
  bool operator<(const CodeRange &other) const {
    return std::tie(begin, other.end, extent) < std::tie(other.begin, end, other.extent);
  }
};

/// The code that a unit of a linked file says it has. It may be more than its functions cover.
struct UnitExtent {
  /// Sorted, and free of overlaps.
  llvm::SmallVector<AddressRange, 0> live;
  /// gold leaves a discarded section's functions at their offsets in it. Those end here.
  uint64_t discardedEnd = 0;

  /// Whether a function that seems to start at `address` is one of those.
  bool discards(uint64_t address) const {
    return address < discardedEnd && !containsAddress(live, address);
  }
};

/// `path` with the first of `prefixes` that it has replaced. Nothing if it has none.
std::optional<std::string>
replacePrefix(StringRef path, std::span<const std::pair<std::string, std::string>> prefixes);

/// One .debug_info section with its companions, and the fate of the addresses in them.
class Source {
public:
  Source() = default;
  Source(const Source &) = delete;
  Source &operator=(const Source &) = delete;
  virtual ~Source() = default;

  /// Sets `info`, unless there is nothing to link. An Error costs the whole source.
  virtual void load() = 0;
  /// After load(), and perhaps while the DIEs are scanned: finds out which addresses are live.
  /// After an Error, none is.
  virtual void loadAddresses() {}
  /// After the scan: gets each DW_TAG_module at the top of a Swift unit, in order.
  virtual void noteSwiftModule(const Die &) {}
  /// Before load(): a number that grows with the work, so that large sources can start first.
  virtual uint64_t expectedWork() const = 0;
  /// Gives back the memory that reading took. The bytes stay readable.
  virtual void release() const = 0;
  /// For messages.
  virtual StringRef name() const = 0;

  // The rest is for after loadAddresses(), and is thread-safe.

  /// Where the function or variable that starts at `address` went. Nothing if it is dead.
  virtual std::optional<uint64_t> linkedAddress(uint64_t address) const = 0;
  virtual std::optional<uint64_t> linkedThreadLocal(uint64_t address) const {
    return linkedAddress(address);
  }
  /// The live part of a function's range. An assembly label's range is empty, and gets its extent.
  virtual std::optional<CodeRange> liveCode(AddressRange range, bool isLabel) const = 0;
  /// The code of each live symbol that starts in the range. Empty if the source `isLinked`.
  virtual std::vector<CodeRange> liveSymbolsIn(AddressRange) const { return {}; }
  // These two are empty unless the source `isLinked`.
  virtual UnitExtent extentOf(const Unit &) const { return {}; }
  /// What .debug_aranges has for a unit besides its code. LLVM lists variables there, and gdb needs
  /// that to find the type behind a Rust trait object.
  virtual std::vector<AddressRange> dataOf(const Unit &) const { return {}; }

  /// Where the address that an operation holds went. Nothing if it is dead.
  std::optional<uint64_t> linkedAddressIn(const Operation &operation, const Unit &unit) const;
  /// Live if any address in the expression is.
  AddressUse useIn(Bytes expression, const Unit &unit) const {
    return isPlainExpression(expression) ? AddressUse::None : decodeUseIn(expression, unit);
  }
  std::optional<std::string> remappedPath(StringRef path) const {
    return replacePrefix(path, pathPrefixes);
  }

  std::unique_ptr<DebugInfo> info;
  /// A clang module has no addresses, and is kept whole.
  bool isModule = false;
  /// Those that it imports, by name. They are known once every source is loaded.
  llvm::StringMap<const Source *> modules;
  /// It is a linker's output, so nothing in it moves, and a debugger could have read it as it is.
  /// live/Policy.h says what follows from that.
  bool isLinked = false;
  /// If it is not empty, each unit gets it as DW_AT_APPLE_origin.
  std::string origin;
  /// Prefixes of the source's folders and files, and what replaces each in the output.
  std::vector<std::pair<std::string, std::string>> pathPrefixes;
  /// They wait here, so that their order does not depend on the threads.
  Warnings warnings;

private:
  AddressUse decodeUseIn(Bytes expression, const Unit &unit) const;
};

/// The address that an operation holds, if it holds one.
std::optional<uint64_t> addressIn(const Operation &operation, const Unit &unit);

/// A unit that only says in which file a clang module's types are.
bool isModuleSkeleton(const Unit &unit);

} // namespace dsymkit
