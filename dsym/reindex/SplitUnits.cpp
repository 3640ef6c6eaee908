#include "reindex/SplitUnits.h"

#include "elf/ElfImage.h"
#include "fs/FileTree.h"
#include "fs/MappedFile.h"

namespace dsymkit {
namespace {

/// How a package's index numbers the sections. Types is only before DWARF 5, and Rnglists from it
/// on.
enum Column : uint32_t { Info = 1, Types = 2, Abbrev = 3, StrOffsets = 6, Rnglists = 8 };

struct Extent {
  uint32_t offset = 0;
  uint32_t size = 0;

  Bytes in(const Section &section) const { return Cursor(section, offset).bytes(size); }
  auto operator<=>(const Extent &) const = default;
};

/// What one unit of a package has of each section.
struct PackageRow {
  bool isInTypesSection = false;
  Extent units, abbrev, strOffsets, rnglists;

  auto operator<=>(const PackageRow &) const = default;
};

/// An index is a header, a hash table, the section of each column, and tables of offsets and sizes.
void readPackageIndex(const Section &index, std::vector<PackageRow> &rows) {
  if (index.empty())
    return;
  Cursor cursor(index);
  uint32_t version = cursor.u32();
  if (version != 2 && version != 5)
    cursor.reject("unsupported version " + Twine(version));
  uint64_t columnCount = cursor.u32();
  uint64_t rowCount = cursor.u32();
  cursor.skip(uint64_t(cursor.u32()) * 12);
  Cursor columns = cursor.take(columnCount * 4);
  if (rowCount > cursor.remaining() / 8 / std::max<uint64_t>(columnCount, 1))
    cursor.reject("the table is smaller than its header says");
  Cursor offsets = cursor.take(rowCount * columnCount * 4);

  for (uint64_t number = 0; number < rowCount; ++number) {
    PackageRow &row = rows.emplace_back();
    for (Cursor column = columns; !column.atEnd();) {
      Extent extent{offsets.u32(), cursor.u32()};
      uint32_t kind = column.u32();
      if ((kind == Info || kind == Types) && extent.size != 0) {
        row.units = extent;
        row.isInTypesSection = kind == Types;
      } else if (kind == Abbrev) {
        row.abbrev = extent;
      } else if (kind == StrOffsets) {
        row.strOffsets = extent;
      } else if (kind == Rnglists && version == 5) {
        row.rnglists = extent;
      }
    }
  }
}

/// Joins the units that came from one .dwo file, so that its abbreviations are read once.
std::vector<PackageRow> joinNeighbours(std::vector<PackageRow> rows) {
  llvm::sort(rows);
  std::vector<PackageRow> joined;
  for (const PackageRow &row : rows) {
    PackageRow *last = joined.empty() ? nullptr : &joined.back();
    if (!last || last->isInTypesSection != row.isInTypesSection) {
      joined.push_back(row);
      continue;
    }
    uint64_t end = uint64_t(last->units.offset) + last->units.size;
    if (end > row.units.offset)
      fail("the package's units overlap at " + hex(row.units.offset));
    if (end == row.units.offset && last->abbrev == row.abbrev &&
        last->strOffsets == row.strOffsets &&
        (last->rnglists == row.rnglists || last->rnglists.size == 0 || row.rnglists.size == 0)) {
      last->units.size += row.units.size;
      last->rnglists = row.rnglists.size ? row.rnglists : last->rnglists;
    } else {
      joined.push_back(row);
    }
  }
  return joined;
}

/// Consecutive units that share their tables.
struct Part {
  DwarfSections sections;
  bool isTypesSection;
};

std::vector<Part> findParts(const Workers &workers, ElfImage &image, const DwarfSections &program) {
  DwarfSections whole;
  whole.info.name = ".debug_info.dwo";
  whole.abbrev.name = ".debug_abbrev.dwo";
  whole.str.name = ".debug_str.dwo";
  whole.strOffsets.name = ".debug_str_offsets.dwo";
  whole.rnglists.name = ".debug_rnglists.dwo";
  whole.addr = program.addr;
  whole.ranges = program.ranges;
  Section typesSection{".debug_types.dwo"};
  Section unitIndex{".debug_cu_index"};
  Section typeIndex{".debug_tu_index"};
  image.load(workers, {&whole.info, &whole.abbrev, &whole.str, &whole.strOffsets, &whole.rnglists,
                       &typesSection, &unitIndex, &typeIndex});
  if (std::max(whole.info.size(), typesSection.size()) > UINT32_MAX)
    fail("its units are larger than the limit of 4 GiB");

  std::vector<Part> found;
  if (unitIndex.empty()) {
    found.push_back({whole, false});
    found.emplace_back(Part{whole, true}).sections.info = typesSection;
    return found;
  }
  std::vector<PackageRow> rows;
  readPackageIndex(unitIndex, rows);
  readPackageIndex(typeIndex, rows);
  for (const PackageRow &row : joinNeighbours(std::move(rows))) {
    DwarfSections &own = found.emplace_back(Part{whole, row.isInTypesSection}).sections;
    own.info = row.isInTypesSection ? typesSection : whole.info;
    own.info.bytes = row.units.in(own.info);
    own.abbrev.bytes = row.abbrev.in(whole.abbrev);
    own.strOffsets.bytes = row.strOffsets.in(whole.strOffsets);
    own.rnglists.bytes = row.rnglists.in(whole.rnglists);
  }
  return found;
}

std::string resolve(StringRef folder, StringRef name) {
  llvm::SmallString<256> joined(llvm::sys::path::is_absolute(name) ? "" : folder);
  llvm::sys::path::append(joined, name);
  return std::string(joined);
}

/// A separate debug file `prog.debug` shares `prog.dwp` with its program.
std::optional<std::string> packageBeside(StringRef program) {
  for (StringRef stem : {program, program.drop_back(program.ends_with(".debug") ? 6 : 0)})
    if (fs::exists(stem + ".dwp"))
      return (stem + ".dwp").str();
  return std::nullopt;
}

} // namespace

class SplitUnits::File {
public:
  struct Member {
    const DebugInfo *info = nullptr;
    Unit *unit = nullptr;
  };

  File(const Workers &workers, const std::string &path, bool isPackage,
       const DwarfSections &program)
      : file(path), image(file.bytes()) {
    std::vector<Part> found = findParts(workers, image, program);
    parts.resize(found.size());
    workers.forEach(found.size(), [&](size_t part) {
      parts[part] = std::make_unique<DebugInfo>(found[part].sections, found[part].isTypesSection);
    });
    for (const auto &info : parts) {
      for (Unit &unit : info->units()) {
        if (unit.isTypeUnit())
          types[isPackage ? unit.root().text(DW_AT_dwo_name) : ""].push_back({info.get(), &unit});
        else
          compileUnits.try_emplace(unit.signature, Member{info.get(), &unit});
      }
    }
  }

  /// The split unit that belongs to `skeleton`, made ready to read the program's addresses.
  Member attach(const Unit &skeleton) {
    auto found = compileUnits.find(skeleton.signature);
    if (found == compileUnits.end())
      fail("it is from another build: it has no unit with id " + hex(skeleton.signature));
    Unit &unit = *found->second.unit;
    unit.addrBase = skeleton.addrBase;
    unit.baseAddress = skeleton.baseAddress;
    // The table of lists follows a header: the length, and then eight bytes.
    unit.rnglistsBase = (unit.encoding.offsetSize == 8 ? 12 : 4) + 8;
    if (Value base = skeleton.root().find(DW_AT_GNU_ranges_base, ValueKind::SectionOffset)) {
      DwarfSections &view = views.emplace_back(found->second.info->sections());
      Cursor ranges(view.ranges, base.number);
      view.ranges.bytes = ranges.bytes(ranges.remaining());
      unit.sections = &view;
    }
    return found->second;
  }

  /// The type units that are not yet listed. In a package they are grouped by the name of their
  /// .dwo file, because lldb takes a type unit only from the skeleton that has the same.
  std::map<StringRef, std::vector<Member>> types;

private:
  MappedFile file;
  ElfImage image;
  std::vector<std::unique_ptr<DebugInfo>> parts;
  std::map<uint64_t, Member> compileUnits;
  /// A skeleton's own view of the sections, for DWARF 4's range lists.
  std::deque<DwarfSections> views;
};

bool isSplitSkeleton(const Unit &unit) {
  // -gmodules refers to a module in the same way, but debuggers index each module on its own.
  StringRef name = unit.isTypeUnit() ? "" : unit.dwoName();
  return !name.empty() &&
         !llvm::is_contained({".pcm", ".pch", ".gch"}, llvm::sys::path::extension(name));
}

SplitUnits::SplitUnits(const Workers &workers, const DebugInfo &program,
                       const std::string &programPath, const std::string &package)
    : programPath(programPath), package(package.empty() ? packageBeside(programPath) : package) {
  std::vector<decltype(files)::iterator> toOpen;
  for (const Unit &unit : program.units())
    if (isSplitSkeleton(unit))
      if (auto [file, isNew] = files.try_emplace(paths[&unit] = locate(unit)); isNew)
        toOpen.push_back(file);

  Workers alone(1);
  workers.forEach(toOpen.size(), [&](size_t number) {
    const std::string &name = toOpen[number]->first;
    toOpen[number]->second = withContext(name, [&] {
      return std::make_unique<File>(toOpen.size() == 1 ? workers : alone, name, isPackaged(),
                                    program.sections());
    });
  });
}

SplitUnits::~SplitUnits() = default;

std::string SplitUnits::locate(const Unit &skeleton) const {
  if (package)
    return *package;
  StringRef name = skeleton.dwoName();
  StringRef beside = parent_path(programPath);
  std::string asBuilt = resolve(skeleton.root().text(DW_AT_comp_dir), name);
  for (const std::string &candidate :
       {asBuilt, resolve(beside, asBuilt), resolve(beside, name), resolve(beside, filename(name))})
    if (fs::exists(candidate))
      return candidate;
  refuse("cannot find the split DWARF file '" + asBuilt +
         "'; put it beside the program, or name a package with --dwp");
}

void SplitUnits::list(const Unit &skeleton, std::vector<ListedUnit> &units) {
  const auto &[name, file] = *files.find(paths.at(&skeleton));
  File::Member split = withContext(name, [&] { return file->attach(skeleton); });
  IndexedUnit listing{IndexedUnit::Compile, skeleton.begin.value, 0, {}};
  units.push_back({listing, split.info, split.unit, name, &skeleton});

  auto types = file->types.extract(package ? skeleton.root().text(DW_AT_dwo_name) : "");
  if (types)
    for (auto [info, unit] : types.mapped())
      units.push_back({{IndexedUnit::ForeignType, unit->signature, 0, {}}, info, unit, name});
}

size_t SplitUnits::unlistedTypeUnits() const {
  size_t count = 0;
  for (const auto &[name, file] : files)
    for (const auto &[origin, types] : file->types)
      count += types.size();
  return count;
}

} // namespace dsymkit
