#include "IndexBuilder.h"
#include "dwarf/Reader.h"
#include "index/Decode.h"

#include <gtest/gtest.h>

#include <random>

namespace dsymkit::verify::test {
namespace {

/// The ids of the findings, separated by spaces.
std::string faultsOf(const BuiltIndex &index) {
  Findings findings;
  decodeDebugNames(index.input(), findings);
  std::string ids;
  for (const Finding &finding : findings.kept())
    ids += concat(ids.empty() ? "" : " ", infoOf(finding.check).id);
  return ids;
}

Table decodeOne(const BuiltIndex &index) {
  Findings findings;
  return decodeDebugNames(index.input(), findings).at(0);
}

IndexSpec nested() { return {{{"outer", {{0x10}}}, {"inner", {{0x20, 0}}}}}; }

/// A valid index. Parents lie both before and after their children.
IndexSpec randomSpec(unsigned seed) {
  std::mt19937 random(seed);
  IndexSpec spec;
  spec.unitCount = 1 + random() % 4;
  spec.bucketCount = random() % 12;
  spec.offsetSize = random() % 2 ? 4 : 8;
  spec.order = random() % 2 ? ByteOrder::Little : ByteOrder::Big;
  spec.names.resize(1 + random() % 30);
  std::vector<EntrySpec *> entries;
  for (size_t i = 0; i < spec.names.size(); ++i) {
    spec.names[i] = {concat("Name", i), std::vector<EntrySpec>(1 + random() % 3)};
    for (EntrySpec &entry : spec.names[i].entries)
      entries.push_back(&(entry = {uint32_t(random()), -1, uint8_t(random() % spec.unitCount)}));
  }
  // A parent's DIE precedes its child's, which rules out cycles.
  for (EntrySpec *entry : entries)
    if (size_t other = random() % entries.size(); entries[other]->die < entry->die)
      entry->parent = int(other);
  return spec;
}

constexpr unsigned seedCount = 200;

TEST(DebugNames, DecodesWhatWasWritten) {
  for (unsigned seed = 0; seed < seedCount; ++seed) {
    SCOPED_TRACE(seed);
    IndexSpec spec = randomSpec(seed);
    BuiltIndex index = build(spec);
    ASSERT_EQ(faultsOf(index), "");
    Table table = decodeOne(index);
    size_t position = 0;
    for (const NameSpec &name : spec.names) {
      for (const EntrySpec &written : name.entries) {
        const Entry &entry = table.entries.at(position++);
        int parent = entry.parentKind == ParentKind::Entry ? int(entry.parent) : -1;
        ASSERT_EQ(table.nameOf(entry), name.text);
        ASSERT_TRUE(entry.die == written.die && entry.compileUnit == written.unit &&
                    parent == written.parent);
      }
    }
    ASSERT_EQ(position, table.entries.size());
  }
}

TEST(DebugNames, AgreesWithLibdwarfOnEveryName) {
  for (unsigned seed = 0; seed < seedCount; ++seed) {
    SCOPED_TRACE(seed);
    BuiltIndex index = build(randomSpec(seed));
    Table table = decodeOne(index);
    Session session({{".debug_names", index.section},
                     {".debug_str", index.strings},
                     {".debug_info", index.section},
                     {".debug_abbrev", index.section}},
                    index.order);
    Dwarf_Dnames_Head head = nullptr;
    Dwarf_Off next = 0;
    ASSERT_TRUE(session.call(dwarf_dnames_header, session.get(), 0, &head, &next));
    std::vector<const Entry *> firstEntries(table.names.size());
    for (const Entry &entry : table.entries)
      if (!firstEntries[entry.name])
        firstEntries[entry.name] = &entry;
    for (size_t i = 0; i < table.names.size(); ++i) {
      char *text = nullptr;
      Dwarf_Unsigned unused = 0;
      Dwarf_Unsigned listOffset = 0;
      Dwarf_Half tag = 0;
      std::array<Dwarf_Half, 4> fields{};
      session.call(dwarf_dnames_name, head, i + 1, &unused, &unused, &unused, &text, &listOffset,
                   &unused, &tag, fields.size(), fields.data(), fields.data(), &unused);
      EXPECT_STREQ(table.names[i].text, text);
      EXPECT_EQ(firstEntries[i]->offset - table.entries[0].offset, listOffset);
      EXPECT_EQ(firstEntries[i]->tag, tag);
    }
    dwarf_dealloc_dnames(head);
  }
}

TEST(DebugNames, ReportsEveryTruncation) {
  BuiltIndex whole = build(nested());
  for (size_t size = 4; size < whole.section.size(); ++size) {
    BuiltIndex cut = whole;
    cut.section.resize(size);
    EXPECT_EQ(faultsOf(cut), "index-header") << size;
    cut.section[0] = char(size - 4); // a length that agrees
    EXPECT_TRUE(size == 4 || !faultsOf(cut).empty()) << size;
  }
}

TEST(DebugNames, LeavesNoCycleWhateverTheBytes) {
  for (unsigned seed = 0; seed < 10 * seedCount; ++seed) {
    std::mt19937 random(seed);
    BuiltIndex index = build(randomSpec(seed));
    for (int flips = 0; flips < 4; ++flips)
      index.section[random() % index.section.size()] = char(random());
    Findings findings;
    for (const Table &table : decodeDebugNames(index.input(), findings)) {
      for (const Entry &entry : table.entries) {
        size_t depth = 0;
        for (const Entry *at = &entry; at->parentKind == ParentKind::Entry;
             at = &table.entries.at(at->parent))
          ASSERT_LT(++depth, table.entries.size()) << seed;
      }
    }
  }
}

TEST(DebugNames, RefusesAnOversizedCountBeforeAllocating) {
  for (size_t field = 8; field < 36; field += 4) {
    BuiltIndex index = build(nested());
    index.section.replace(field, 4, "\xff\xff\xff\xff");
    EXPECT_EQ(faultsOf(index), "index-header") << field;
    Table table = decodeOne(index);
    EXPECT_EQ(table.compileUnits.capacity() + table.names.capacity(), 0U) << field;
  }
}

TEST(DebugNames, GoesOnAfterAnIndexOfAnotherVersion) {
  BuiltIndex index = build(nested());
  index.section += index.section + std::string(7, '\0');
  index.section[4] = 6;
  EXPECT_EQ(faultsOf(index), "index-header");
  Findings findings;
  EXPECT_EQ(decodeDebugNames(index.input(), findings).at(1).entries.size(), 2U);
}

TEST(DebugNames, AcceptsAnEmptyIndex) {
  IndexSpec spec;
  spec.bucketCount = 0;
  spec.abbreviations = {0};
  EXPECT_EQ(faultsOf(build(spec)), "");
}

TEST(DebugNames, AcceptsAParentThatNoNameLeadsTo) {
  BuiltIndex index = build({{{"", {{0x10}}}, {"a", {{0x30, 2}}}, {"", {{0x20, 0}}}}});
  EXPECT_EQ(faultsOf(index), "");
  EXPECT_EQ(decodeOne(index).entries.at(1).parent, 2U);
}

TEST(DebugNames, ReportsEachCycleOnce) {
  // The first entry only leads into a cycle.
  EXPECT_EQ(faultsOf(build({{{"a", {{1, 1}, {2, 2}, {3, 3}, {4, 1}}}, {"b", {{5, 4}}}}})),
            "parent-cycle parent-cycle");
}

TEST(DebugNames, ReportsFaultyLists) {
  EXPECT_EQ(faultsOf(build({{{"a", {}}}})), "entry-list");

  BuiltIndex outside = build(nested());
  outside.section[outside.listOffsetsAt + 5] = 1;
  EXPECT_EQ(faultsOf(outside), "entry-list");

  BuiltIndex endless = build(nested());
  endless.section.back() = 2;
  EXPECT_EQ(faultsOf(endless), "entry-list");
}

TEST(DebugNames, ReportsFaultyNames) {
  EXPECT_EQ(faultsOf(build({{{"a", {{1}}}, {"A", {{2}}}, {"a", {{3}}}}})), "name-duplicate");

  BuiltIndex unterminated = build(nested());
  unterminated.strings.pop_back();
  EXPECT_EQ(faultsOf(unterminated), "string-offset");
}

TEST(DebugNames, HashesANameThatIsNotUtf8) {
  for (const char *name : {"\xff\xf0z", "\xc3\xa9\xe0z", "a\xf4\xf4"})
    EXPECT_EQ(faultsOf(build({{{name, {{1}}}}})), "hash");
}

TEST(DebugNames, ReportsAUnitOutsideTheList) {
  EXPECT_EQ(faultsOf(build({{{"a", {{.unit = 1}}}}})), "entry-unit");
}

TEST(DebugNames, ReportsFaultyAbbreviations) {
  auto with = [](size_t position, uint8_t byte) {
    IndexSpec spec = nested();
    spec.abbreviations.at(position) = byte;
    return faultsOf(build(spec));
  };
  EXPECT_EQ(with(1, 0), "abbrev-table");                         // no tag
  EXPECT_EQ(with(2, DW_IDX_parent), "abbrev-form abbrev-table"); // an attribute twice
  EXPECT_EQ(with(3, DW_FORM_ref1), "abbrev-form");
  EXPECT_EQ(with(4, 0x7f), "abbrev-table"); // no DIE offset
  EXPECT_EQ(with(5, DW_FORM_string), "abbrev-form");
  EXPECT_EQ(with(10, 1), "abbrev-table entry-abbrev"); // a code twice
  EXPECT_EQ(with(20, 3), "abbrev-table");              // no end
}

TEST(DebugNames, TakesAPaddedNumberButNoneOfMoreThan64Bits) {
  auto withFirstCodeOfSize = [](size_t size, uint8_t lastDigit) {
    IndexSpec spec = nested();
    spec.abbreviations[0] |= 0x80;
    spec.abbreviations.insert(spec.abbreviations.begin() + 1, size - 1, 0x80);
    spec.abbreviations[size - 1] = lastDigit;
    return faultsOf(build(spec));
  };
  EXPECT_EQ(withFirstCodeOfSize(10, 0), "");
  EXPECT_EQ(withFirstCodeOfSize(11, 0), "");
  EXPECT_EQ(withFirstCodeOfSize(10, 2), "abbrev-table");
  EXPECT_EQ(withFirstCodeOfSize(11, 1), "abbrev-table");
}

TEST(DebugNames, ReadsParentsByGdbsRules) {
  IndexSpec spec{{{"a", {{1}}}, {"b", {{2}}}, {"c", {{3, 1}}}}};
  spec.bucketCount = 0;
  spec.abbreviations[5] = DW_FORM_ref_addr;
  spec.abbreviations[7] = DW_FORM_data4;
  EXPECT_EQ(faultsOf(build(spec)), "abbrev-form abbrev-form");
  spec.augmentation = "GDB3";
  EXPECT_EQ(faultsOf(build(spec)), "");
  spec.augmentation = "GDB2"; // the parent's pool offset is too high for a name's position
  EXPECT_EQ(faultsOf(build(spec)), "parent-range");
}

} // namespace
} // namespace dsymkit::verify::test
