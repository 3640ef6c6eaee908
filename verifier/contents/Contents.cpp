#include "contents/Contents.h"

#include "contents/Functions.h"
#include "contents/References.h"
#include "contents/Values.h"
#include "support/Progress.h"

#include <dwarf.h>

namespace dsymkit::verify {
namespace {

/// Walks one unit's DIEs, and hands each to the checks.
class UnitWalker {
public:
  UnitWalker(UnitContext &context, PathFinder &paths)
      : context(context), unit(context.unit), die(context.die), scopes(context),
        values(context, paths) {}

  void walk() {
    while (die.next())
      die.abbreviation() ? enter() : leave();
    checkHeaderAndEnd();
    checkNamesLineTable();
  }

private:
  /// A DIE whose children are being read.
  struct Open {
    uint32_t offset = 0;
    std::optional<uint64_t> sibling;
    Scope scope;
  };

  void enter() {
    context.parentOffset = open.back().offset;
    std::optional<Scope> inner = scopes.enter(open.back().scope);
    values.check(inner ? *inner : open.back().scope);
    if (die.abbreviation()->hasChildren)
      open.push_back({die.offset(), sibling(), inner ? std::move(*inner) : open.back().scope});
    else
      checkSibling(die.offset(), sibling());
  }

  void leave() {
    checkSibling(open.back().offset, open.back().sibling);
    open.pop_back();
  }

  std::optional<uint64_t> sibling() const {
    const Value *value = die.find(DW_AT_sibling);
    if (!value || classOf(value->form) != FormClass::Reference ||
        die.offset() == unit.source.header.size)
      return std::nullopt;
    return value->number - (value->form == DW_FORM_ref_addr ? unit.offset : 0);
  }

  /// gdb skips a DIE's children by this attribute.
  void checkSibling(uint32_t offset, std::optional<uint64_t> stated) {
    if (stated && *stated != die.endOffset())
      reportAt(Check::ReferenceTarget, offset, /*isInFrames=*/false, "DW_AT_sibling leads to ",
               Hex{unit.offset + *stated}, ", but the DIE ends at ",
               Hex{unit.offset + die.endOffset()});
  }

  void checkHeaderAndEnd() {
    const UnitHeader &header = unit.source.header;
    if (header.isOfTypeUnit() && !abbreviationAt(unit, header.typeOffset))
      reportAt(Check::UnitHeader, 0, /*isInFrames=*/false, "the unit's type is at ",
               Hex{unit.offset + header.typeOffset}, ", where no DIE starts");
    if (uint64_t code = unit.source.abbreviations->repeatedCode)
      reportAt(Check::UnitAbbrev, 0, !unit.isTypeUnit, "abbreviation ", code, " is defined twice");
    size_t rest = unit.source.bytes.find_first_not_of('\0', die.endOffset());
    if (rest != std::string_view::npos)
      reportAt(Check::UnitData, rest, !unit.isTypeUnit, "the unit DIE has ended, so the last ",
               unit.size - rest, " bytes of the unit are never read");
  }

  /// A table that the unit names, and that is not there, has been reported.
  void checkNamesLineTable() {
    if (context.refersToFiles && !unit.skeletonOrSelf().tables.lineTableOffset)
      reportAt(Check::NoLineTable, unit.source.header.size, !context.facts.functions.empty(),
               "the unit names no line table");
  }

  template <typename... Parts>
  void reportAt(Check check, uint32_t offset, bool isInFrames, const Parts &...message) {
    context.findings.addLazily(
        check, [&] { return describeAt(unit, offset, 0, concat(message...)); }, isInFrames);
  }

  UnitContext &context;
  const Unit &unit;
  DieCursor &die;
  ScopeChecker scopes;
  ValueChecker values;
  std::vector<Open> open{Open()};
};

class ContentsChecker {
public:
  ContentsChecker(const Image &program, const DebugInfo &debugInfo, const ReleasePolicy &policy,
                  Findings &findings)
      : program(program), debugInfo(debugInfo), policy(policy), findings(findings),
        units(debugInfo.allUnits()), facts(units.size()),
        paths(units.size(), PathFinder(policy.forbiddenPaths)) {}

  Contents check() {
    Progress::startStage("checking line tables");
    checkAddressesNotZeroed();
    readLineTables();
    Progress::startStage("checking DIEs");
    // Threads spend a budget in no fixed order. If it runs out, one thread decides what is left
    // out.
    if (Findings before = findings; !checkUnits(maxBatches)) {
      findings = std::move(before);
      facts.assign(units.size(), {});
      checkUnits(1);
    }
    Progress::startStage("checking addresses");
    checkCycles(facts, findings);
    checkOverlaps(facts, findings);
    Contents contents{.coverage = {}, .owners = CodeOwners(units, facts)};
    checkSymbols(facts, program.code, contents.owners.functionCode, findings);
    checkAranges(program, debugInfo, contents.owners, findings);
    reportForbiddenPaths();
    contents.coverage = checkCoverage(program.code, describeCode(contents.owners),
                                      policy.minCoverage.value_or(0), findings);
    return contents;
  }

private:
  struct SharedTable {
    const Unit *firstUser;
    LineTable table;
  };

  static constexpr size_t maxBatches = 256;

  void forEach(size_t begin, size_t end, size_t batches,
               void (ContentsChecker::*visit)(size_t, Findings &)) {
    findings.collectInParallel(
        end - begin, (end - begin) / batches + 1,
        [&](size_t i, Findings &found) { (this->*visit)(begin + i, found); });
  }

  /// Enough to read these sections several times over, and a small file whatever it shares.
  int64_t budgetFor(std::initializer_list<std::string_view> sections) const {
    constexpr int64_t least = 4 << 20;
    constexpr int64_t times = 8;
    std::vector<const Image *> images = debugInfo.splitImages();
    images.push_back(&program);
    int64_t budget = least;
    for (const Image *image : images)
      for (std::string_view name : sections)
        budget += times * std::ssize(image->section(name));
    return budget;
  }

  /// Returns whether the budgets sufficed.
  bool checkUnits(size_t batches) {
    rangeBudget = budgetFor({".debug_ranges", ".debug_rnglists", ".debug_rnglists.dwo"});
    locationBudget =
        budgetFor({".debug_loc", ".debug_loc.dwo", ".debug_loclists", ".debug_loclists.dwo"});
    size_t firstSplit = debugInfo.infoUnits().size() + debugInfo.typesUnits().size();
    forEach(0, firstSplit, batches, &ContentsChecker::checkUnit);
    forEach(firstSplit, units.size(), batches, &ContentsChecker::checkUnit);
    return rangeBudget >= 0 && locationBudget >= 0;
  }

  /// Zeros decode well, as the addresses of discarded code.
  void checkAddressesNotZeroed() {
    constexpr std::string_view name = ".debug_addr";
    constexpr size_t maxPadding = 15;
    std::string_view bytes = program.section(name);
    if (program.code.isLinked && bytes.size() > maxPadding &&
        bytes.find_first_not_of('\0') == std::string_view::npos)
      findings.add(Check::AddressIndex, {name}, "the section holds only zeros");
  }

  static std::pair<const char *, uint64_t> tableKeyOf(const Unit &unit) {
    return {unit.source.lines.data(), *unit.tables.lineTableOffset};
  }

  /// Type units share the table of their compile unit, and it is decoded once.
  void readLineTables() {
    for (const Unit *unit : units) {
      if (unit->dies.empty() || unit->skeleton || !unit->tables.lineTableOffset)
        continue;
      if (unit->source.lines.empty())
        findings.addLazily(Check::LineTable, [&] {
          return describeAt(*unit, unit->source.header.size, 0,
                            "the unit names a line table, but the file has none");
        });
      else
        lineTables.try_emplace(tableKeyOf(*unit), SharedTable{unit, {}});
    }
    forEach(0, units.size(), maxBatches, &ContentsChecker::readLineTable);
  }

  void readLineTable(size_t i, Findings &found) {
    SharedTable *shared = tableOf(*units[i]);
    if (!shared || shared->firstUser != units[i])
      return;
    PathVisitor visitPath;
    if (!policy.forbiddenPaths.empty())
      visitPath = [&](std::string_view path) {
        paths[i].checkString(path, {".debug_line", *units[i]->tables.lineTableOffset});
      };
    shared->table = decodeLineTable(*units[i], program.code, visitPath, found);
  }

  SharedTable *tableOf(const Unit &unit) {
    const Unit &owner = unit.skeletonOrSelf();
    auto found =
        owner.tables.lineTableOffset ? lineTables.find(tableKeyOf(owner)) : lineTables.end();
    return found == lineTables.end() ? nullptr : &found->second;
  }

  void checkUnit(size_t i, Findings &found) {
    const Unit &unit = *units[i];
    if (unit.dies.empty())
      return;
    UnitFacts &own = facts[i];
    if (unit.skeleton) {
      const UnitFacts &skeleton = facts[unit.skeleton - debugInfo.infoUnits().data()];
      own.ranges = skeleton.ranges;
      own.hasUncheckedRanges = skeleton.hasUncheckedRanges;
    }
    const SharedTable *lines = tableOf(unit);
    UnitContext context{unit, debugInfo, program,     lines ? &lines->table : nullptr,
                        own,  found,     rangeBudget, locationBudget};
    UnitWalker(context, paths[i]).walk();

    std::vector<AddressRange> code;
    for (const Function &function : own.functions)
      std::ranges::copy(function.pieces, std::back_inserter(code));
    own.functionCode = AddressSet(std::move(code));
    if (lines)
      own.codeWithLines = own.functionCode.intersection(lines->table.lines);
  }

  DescribedCode describeCode(const CodeOwners &owners) const {
    std::vector<AddressRange> covered;
    std::vector<AddressRange> generated;
    std::vector<AddressRange> rows;
    for (const UnitFacts &unit : facts) {
      std::ranges::copy(unit.codeWithLines.ranges(), std::back_inserter(covered));
      for (const Function &function : unit.functions)
        if (function.isGenerated)
          std::ranges::copy(function.pieces, std::back_inserter(generated));
    }
    for (const auto &[key, shared] : lineTables)
      std::ranges::copy(shared.table.rows.ranges(), std::back_inserter(rows));
    return {owners.functionCode, AddressSet(std::move(covered)), AddressSet(std::move(generated)),
            AddressSet(std::move(rows))};
  }

  void reportForbiddenPaths() {
    if (policy.forbiddenPaths.empty())
      return;
    PathFinder &finder = paths.emplace_back(policy.forbiddenPaths);
    finder.checkImage(program);
    for (const Image *file : debugInfo.splitImages())
      finder.checkImage(*file);
    PathFinder::report(paths, findings);
  }

  const Image &program;
  const DebugInfo &debugInfo;
  const ReleasePolicy &policy;
  Findings &findings;
  std::span<const Unit *const> units;
  std::vector<UnitFacts> facts;                                        // parallel to `units`
  std::vector<PathFinder> paths;                                       // likewise
  std::map<std::pair<const char *, uint64_t>, SharedTable> lineTables; // by section and offset
  ListBudget rangeBudget = 0;
  ListBudget locationBudget = 0;
};

} // namespace

Contents checkContents(const Image &program, const DebugInfo &debugInfo,
                       const ReleasePolicy &policy, Findings &findings) {
  return ContentsChecker(program, debugInfo, policy, findings).check();
}

} // namespace dsymkit::verify
