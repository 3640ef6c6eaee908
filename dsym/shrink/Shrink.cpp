#include "shrink/Shrink.h"

#include "link/Layout.h"
#include "link/Link.h"
#include "support/Platform.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace dsymkit {
namespace {

constexpr StringRef typesName = ".debug_types";

/// They point into the old DWARF. DIEs now name their strings directly, and a new index does the
/// work of the others.
constexpr StringRef outdatedSections[] = {
    ".debug_str_offsets", ".debug_names",        ".gdb_index",          ".debug_pubnames",
    ".debug_pubtypes",    ".debug_gnu_pubnames", ".debug_gnu_pubtypes", ".apple_names",
    ".apple_types",       ".apple_namespaces",   ".apple_objc",         ".debug_inlined"};

// Shrinking twice would change a file for little: the merged classes alter which abbreviations are
// the commonest, and which copy of a type comes first. So the first string of .debug_str records
// what was done, with a hash of .debug_info that shows whether any tool has rewritten that since.

// The Apple tables end a list with string offset 0, so an empty string comes first. A file
// whose stamp lacks the 2 has no shared units, and gains from being shrunk again.
std::string openingFor(bool hasOnlyBacktraces) {
  return '\0' +
         std::string(hasOnlyBacktraces ? "dsymkit-shrink --only-backtraces " : "dsymkit-shrink 2 ");
}

/// What .debug_str starts with. Its size does not depend on `info`.
std::string stampFor(Bytes info, bool hasOnlyBacktraces) {
  constexpr unsigned digits = 16;
  uint64_t hash = llvm::xxh3_64bits(asText(info));
  return openingFor(hasOnlyBacktraces) + llvm::utohexstr(hash, /*LowerCase=*/true, digits) + '\0';
}

/// The linker goes on without what it cannot keep, since the objects are still there. Here the
/// input may be the only copy.
void refuseAnyLoss(const Source &source) {
  if (!source.warnings.empty()) {
    const Warning &first = source.warnings.front();
    std::string message = first.cause + "; in a shrunk file " + first.loss + ", so none is written";
    first.id == WarningId::UnknownAttribute ? refuse(message) : fail(message);
  }
}

/// In the order of the layout's sections.
std::vector<NewSection> writeShards(const Workers &workers, std::span<Shard> shards,
                                    const DwarfLayout &layout) {
  std::vector<NewSection> sections;
  for (auto [name, size] : layout.sections()) {
    if (size >= DW_LENGTH_lo_reserved)
      fail(name + " would be larger than the limit of 4 GiB");
    sections.emplace_back(NewSection{name, {}}).contents.extend(size);
  }
  workers.forEachWith<Buffer>(shards.size(), [&](size_t shard, Buffer &scratch) {
    layout.write(shards.subspan(shard, 1), scratch,
                 [&](size_t section, uint64_t offset, Bytes bytes) {
                   llvm::copy(bytes, sections[section].contents.at(offset));
                 });
  });
  return sections;
}

/// DWARF 4's type units come last, and go back to a section of their own. No offset leads to them.
Buffer splitOffTypeUnits(std::span<const Shard> shards, const DwarfLayout &layout, Buffer &info) {
  auto first = llvm::partition_point(shards, [](const Shard &shard) {
    return shard.input().begin.value < shard.input().sections->typesStart;
  });
  Buffer types;
  if (first != shards.end()) {
    uint64_t start = layout.startOf(first - shards.begin(), SectionId::Info);
    types.append(info.bytes().subspan(start));
    info.truncate(start);
  }
  return types;
}

ShrunkDwarf relink(const Workers &workers, const LinkedDwarf &dwarf, const ShrinkRequest &request,
                   Diagnostics &diagnostics) {
  bool keepsOnlyBacktraces = request.keepsOnlyBacktraces;
  LinkedSource source(dwarf, request.file);
  EngineOptions options;
  options.input.keepsOnlyBacktraces = keepsOnlyBacktraces;
  // gcc describes a static variable in the abstract instance of its function, which has no code.
  options.input.keepsFunctionForStatic = true;
  options.input.makesSharedUnits = dwarf.isElf;
  options.input.importsSharedUnits = dwarf.isLibrary;
  options.input.prefixMap = request.prefixMap;
  options.accelerator = Accelerator::None;
  std::vector<Source *> sources{&source};
  LinkedUnits linked =
      linkUnits(workers, [&] { return std::exchange(sources, {}); }, options, diagnostics);
  refuseAnyLoss(source);

  std::span<Shard> shards = linked.emitted->shards;
  DwarfLayout layout(workers, *linked.emitted, linked.graph,
                     stampFor({}, keepsOnlyBacktraces).size());
  std::vector<NewSection> sections = writeShards(workers, shards, layout);
  Buffer &info = sections[size_t(SectionId::Info)].contents;
  Buffer types = splitOffTypeUnits(shards, layout, info);
  llvm::copy(stampFor(info.bytes(), keepsOnlyBacktraces),
             sections[DwarfLayout::stringSection].contents.at(0));
  sections.erase(sections.begin() + size_t(SectionId::Frame));
  sections.insert(sections.begin(), {typesName, std::move(types)});
  for (StringRef name : outdatedSections)
    sections.push_back({name, {}});
  return {std::move(sections), source.hasDiscardedCodeOverLiveCode()};
}

} // namespace

bool isShrunk(const DwarfSections &sections, const ShrinkRequest &request) {
  StringRef strings = asText(sections.str.bytes);
  bool hasOnlyBacktraces = strings.starts_with(openingFor(true));
  return request.prefixMap.empty() &&
         (hasOnlyBacktraces ||
          (!request.keepsOnlyBacktraces && strings.starts_with(openingFor(false)))) &&
         strings.starts_with(stampFor(sections.info.bytes, hasOnlyBacktraces));
}

bool wasEverShrunk(const DwarfSections &sections) {
  return asText(sections.str.bytes).substr(1).starts_with("dsymkit-shrink ");
}

std::optional<ShrunkDwarf> shrinkDwarf(const Workers &workers, LinkedDwarf dwarf,
                                       const ShrinkRequest &request, Diagnostics &diagnostics) {
  // An entry takes at least three bytes, and no list of one DIE is read six times.
  DwarfSections &all = dwarf.sections;
  std::atomic<int64_t> allowance = (1 << 20) + 2 * (all.loc.size() + all.loclists.size() +
                                                    all.ranges.size() + all.rnglists.size());
  all.listAllowance = &allowance;
  try {
    ShrunkDwarf shrunk = relink(workers, dwarf, request, diagnostics);
    releaseFreeMemory(); // before the input's pages come back, to be copied
    if (allowance >= 0)
      return shrunk;
  } catch (const Error &) {
    if (allowance >= 0)
      throw;
  }
  if (request.needsNewDwarf())
    refuse("many of its units share long range or location lists; only index the file");
  return std::nullopt;
}

std::vector<StringRef> knownDebugSections() {
  std::vector<StringRef> names{".debug_str", ".debug_line_str", typesName, ".debug_gdb_scripts"};
  llvm::append_range(names, sectionNames);
  llvm::append_range(names, outdatedSections);
  return names;
}

void refuseUnknownSection(StringRef name) {
  refuse(
      "the unknown section " + name +
      " may point into the debug info, and would then be wrong; remove it, or only index the file");
}

} // namespace dsymkit
