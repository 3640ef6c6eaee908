#pragma once

#include "emit/Emit.h"
#include "strings/StringPool.h"

namespace dsymkit {

/// Where every shard's bytes, strings and shared DIEs go. It is all prefix sums.
class DwarfLayout {
public:
  /// The Apple tables end a list with string offset 0, so no string may be there.
  DwarfLayout(const Workers &workers, EmittedDwarf &emitted, const LinkGraph &link,
              uint64_t firstString = 1);

  struct SectionSize {
    StringRef name;
    uint64_t size;
  };
  /// Those of SectionId, and then these two.
  std::vector<SectionSize> sections() const;
  static constexpr size_t stringSection = sectionCount, lineStringSection = sectionCount + 1;

  uint64_t startOf(size_t shard, SectionId section) const { return starts[shard][section]; }
  const StringPool &strings() const { return stringPool; }

  using Sink = llvm::function_ref<void(size_t section, uint64_t offset, Bytes bytes)>;
  /// Relocates some neighbouring shards, gives `sink` their bytes section by section, and frees
  /// those. The caller has checked that every section fits in 32 bits.
  void write(std::span<Shard> batch, Buffer &scratch, Sink sink) const;

private:
  struct DiePlace {
    uint32_t inSection, inUnit;
  };
  DiePlace placeOf(ForeignDie die) const;
  size_t numberOf(const Shard &shard) const { return &shard - shards.data(); }
  void relocate(Shard &shard) const;

  std::span<const Shard> shards;
  std::span<const MacroTables::Table> macroTables;
  std::vector<PerSection<uint64_t>> starts;
  PerSection<uint64_t> sizes{};
  StringPool stringPool, lineStringPool;
  /// By input unit, the shards that have its DIEs.
  std::vector<std::span<const Shard>> shardsOfUnit;
  /// In .debug_info, by slot. It is 0, where no DIE can be, for a slot that is not written.
  List<uint32_t> leaderOffsets;
};

} // namespace dsymkit
