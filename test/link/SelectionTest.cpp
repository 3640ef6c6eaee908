// Keying and resolution, on units that are built in memory.

#include "types/Colours.h"
#include "types/Passes.h"

#include <gtest/gtest.h>

#include <random>

using namespace dsymkit;

namespace {

/// A DIE. Its label is also its name, unless it starts with an underscore.
struct Entry {
  uint16_t tag;
  std::string label;
  std::string type = {};
  std::vector<Entry> children = {};
  bool isDeclaration = false;
  uint8_t size = 0;
};

Entry base(const char *name) { return {DW_TAG_base_type, name}; }
Entry pointer(const char *label, const char *to) { return {DW_TAG_pointer_type, label, to}; }
Entry alias(const char *name, const char *of) { return {DW_TAG_typedef, name, of}; }
Entry field(const char *type) { return {DW_TAG_member, "field", type}; }
Entry method(const char *name) { return {DW_TAG_subprogram, name, {}, {}, true}; }
Entry structure(const char *name, std::vector<Entry> members) {
  return {DW_TAG_structure_type, name, {}, std::move(members), false, 8};
}
Entry declaration(const char *name, uint8_t size = 0, std::vector<Entry> members = {}) {
  return {DW_TAG_structure_type, name, {}, std::move(members), true, size};
}

/// One unit, all of which is live.
class MemorySource final : public Source {
public:
  MemorySource(const std::vector<Entry> &entries, uint16_t language) : language(language) {
    isLinked = true; // so that types without a user are kept
    size_t start = dies.beginLength();
    dies.u16(4);
    dies.u32(0);
    dies.u8(8);
    write({DW_TAG_compile_unit, "unit", {}, entries});
    dies.endLength(start);
    abbreviations.u8(0);
    for (const auto &[position, label] : references)
      store(dies.at(position), offsets.at(label));
  }

  void load() override {
    DwarfSections sections;
    sections.info.bytes = dies.bytes();
    sections.abbrev.bytes = abbreviations.bytes();
    info = std::make_unique<DebugInfo>(sections);
  }
  uint64_t expectedWork() const override { return 1; }
  void release() const override {}
  StringRef name() const override { return "memory"; }
  std::optional<uint64_t> linkedAddress(uint64_t) const override { return std::nullopt; }
  std::optional<CodeRange> liveCode(AddressRange, bool) const override { return std::nullopt; }

  std::map<std::string, InputOffset> offsets;

private:
  void write(const Entry &entry) {
    offsets[entry.label] = InputOffset(dies.size());
    dies.uleb(++lastCode);
    abbreviations.uleb(lastCode);
    abbreviations.uleb(entry.tag);
    abbreviations.u8(!entry.children.empty());
    auto has = [&](bool isPresent, uint8_t name, uint8_t form) {
      if (isPresent)
        abbreviations.append(std::array{name, form});
      return isPresent;
    };
    if (has(entry.label[0] != '_', DW_AT_name, DW_FORM_string))
      dies.string(entry.label);
    if (has(entry.tag == DW_TAG_compile_unit, DW_AT_language, DW_FORM_data2))
      dies.u16(language);
    if (has(entry.size != 0, DW_AT_byte_size, DW_FORM_data1))
      dies.u8(entry.size);
    if (has(!entry.type.empty(), DW_AT_type, DW_FORM_ref4)) {
      references.emplace_back(dies.size(), entry.type);
      dies.u32(0);
    }
    has(entry.isDeclaration, DW_AT_declaration, DW_FORM_flag_present);
    abbreviations.u16(0);
    for (const Entry &child : entry.children)
      write(child);
    dies.zeros(!entry.children.empty());
  }

  uint16_t language;
  Buffer dies, abbreviations;
  uint32_t lastCode = 0;
  std::vector<std::pair<size_t, std::string>> references;
};

class Selection : public testing::Test {
protected:
  void add(const std::vector<Entry> &entries, uint16_t language = DW_LANG_C_plus_plus) {
    batch.push_back(&sources.emplace_back(entries, language));
  }

  void select(uint64_t duplicateThreshold = UINT64_MAX) {
    Workers workers(1);
    InputOptions options;
    options.duplicateThreshold = duplicateThreshold;
    options.shardSize = 8;
    Diagnostics diagnostics;
    link = selectDies(workers, [&] { return std::exchange(batch, {}); }, options, diagnostics);
  }

  const Piece &piece(size_t unit, const char *label) {
    return *link.units[unit]->pieceAt(sources[unit].offsets.at(label));
  }
  bool areOne(size_t first, size_t second, const char *label) {
    return !piece(first, label).isLocal() && piece(first, label).slot == piece(second, label).slot;
  }
  bool isDuplicate(size_t unit, const char *label) {
    return link.units[unit]->pieceAt(sources[unit].offsets.at(label)).unit != link.units[unit];
  }
  const std::vector<MovedPiece> &movedPiecesOf(size_t unit) {
    return link.units[unit]->movedPieces;
  }

private:
  std::deque<MemorySource> sources;
  std::vector<Source *> batch;
  LinkGraph link;
};

TEST_F(Selection, ACycleIsSharedWhateverItsOrder) {
  add({structure("A", {field("_b")}), pointer("_b", "B"), structure("B", {field("_a")}),
       pointer("_a", "A")});
  add({pointer("_a", "A"), structure("B", {field("_a")}), pointer("_b", "B"),
       structure("A", {field("_b")})});
  select();
  for (const char *label : {"A", "B", "_a", "_b"})
    EXPECT_TRUE(areOne(0, 1, label)) << label;
}

TEST_F(Selection, AScopeAndALanguageArePartOfAKey) {
  add({{DW_TAG_namespace, "m", {}, {structure("A", {})}}});
  add({{DW_TAG_namespace, "n", {}, {structure("A", {})}}});
  add({{DW_TAG_namespace, "n", {}, {structure("A", {})}}}, DW_LANG_Rust);
  add({{DW_TAG_namespace, "n", {}, {structure("A", {})}}}, DW_LANG_Rust);
  select();
  EXPECT_FALSE(areOne(0, 1, "A"));
  EXPECT_FALSE(areOne(1, 2, "A"));
  EXPECT_TRUE(areOne(2, 3, "A"));
}

TEST_F(Selection, WhatDependsOnALocalTypeOrOnItselfIsLocal) {
  add({{DW_TAG_namespace, "_", {}, {structure("A", {})}},
       pointer("_a", "A"),
       alias("T", "U"),
       alias("U", "T"),
       pointer("_t", "T")});
  select();
  for (const char *label : {"A", "_a", "T", "U", "_t"})
    EXPECT_TRUE(piece(0, label).isLocal()) << label;
}

TEST_F(Selection, ManyCyclesThroughOneTypeAreQuickToFind) {
  std::vector<Entry> entries{{DW_TAG_subroutine_type, "_function"}};
  for (int i = 0; i < 100; ++i) {
    std::string label = "_" + std::to_string(i);
    entries[0].children.push_back({DW_TAG_formal_parameter, "_", label});
    entries.push_back(pointer(label.c_str(), "_function"));
  }
  add(entries);
  select();
  EXPECT_TRUE(piece(0, "_function").isLocal());
}

TEST_F(Selection, OnlyCxxLooksThroughTypedefs) {
  for (uint16_t language : {DW_LANG_C_plus_plus, DW_LANG_C}) {
    add({base("int"), alias("T", "int"), structure("A", {field("T")})}, language);
    add({base("int"), structure("A", {field("int")})}, language);
  }
  select();
  EXPECT_TRUE(areOne(0, 1, "A"));
  EXPECT_FALSE(areOne(2, 3, "A"));
}

TEST_F(Selection, AMismatchSplitsItsUsersButNotByTheirTypedefs) {
  add({base("int"), structure("A", {field("int")}), structure("B", {field("A")})});
  add({base("long"), structure("A", {field("long")}), structure("B", {field("A")})});
  add({base("long"), structure("A", {field("long")}), alias("T", "A"),
       structure("B", {field("T")})});
  add({declaration("B")});
  select();
  EXPECT_FALSE(areOne(0, 1, "B"));
  EXPECT_TRUE(areOne(1, 2, "B"));
  EXPECT_FALSE(areOne(0, 3, "B") || areOne(1, 3, "B"));
}

TEST_F(Selection, ADeclarationOfAnotherSizeStandsForItself) {
  add({structure("A", {}), structure("B", {})});
  add({declaration("A", 8), declaration("B", 16)});
  select();
  EXPECT_TRUE(areOne(0, 1, "A"));
  EXPECT_FALSE(areOne(0, 1, "B"));
}

TEST_F(Selection, TheFirstDefinitionLeadsAndThenASizedDeclaration) {
  add({declaration("A"), declaration("B")});
  add({structure("A", {}), declaration("B", 4)});
  add({structure("A", {}), declaration("B", 4)});
  select();
  for (const char *label : {"A", "B"})
    for (size_t unit : {0, 1, 2})
      EXPECT_EQ(piece(unit, label).disposition,
                unit == 1 ? Disposition::Written : Disposition::Dropped)
          << label << unit;
}

TEST_F(Selection, ALaterMemberMovesOnce) {
  add({structure("A", {method("early")})});
  for (int copy = 0; copy < 2; ++copy)
    add({structure("A", {structure("Inner", {}), method("early"), method("late")})});
  select();
  ASSERT_EQ(movedPiecesOf(1).size(), 2U);
  for (const MovedPiece &movedPiece : movedPiecesOf(1))
    EXPECT_EQ(movedPiece.owner, piece(0, "A").slot);
  EXPECT_TRUE(movedPiecesOf(2).empty());
  EXPECT_EQ(piece(1, "A").disposition, Disposition::Dropped);
}

TEST_F(Selection, ADefinitionMovesToAnEarlierDeclarationWithMembers) {
  add({declaration("A")});
  add({declaration("A", 0, {structure("Inner", {})})});
  add({structure("A", {})});
  select();
  EXPECT_FALSE(piece(0, "A").isHost);
  EXPECT_TRUE(piece(1, "A").isHost);
  ASSERT_EQ(movedPiecesOf(2).size(), 1U);
  EXPECT_EQ(movedPiecesOf(2)[0].owner, noSlot);
}

TEST_F(Selection, OnlyWhatIsTheSameAllTheWayIsADuplicate) {
  for (const char *leaf : {"int", "int", "long"})
    add({base("char"), base(leaf), structure("A", {field("_b"), field("char")}), pointer("_b", "B"),
         structure("B", {field("_a"), field(leaf)}), pointer("_a", "A")});
  select(/*duplicateThreshold=*/0);
  for (const char *label : {"A", "B", "_a", "_b"}) {
    EXPECT_FALSE(isDuplicate(0, label)) << label;
    EXPECT_TRUE(isDuplicate(1, label)) << label;
    EXPECT_FALSE(isDuplicate(2, label) || areOne(0, 2, label)) << label;
  }
  EXPECT_TRUE(isDuplicate(2, "char") && areOne(0, 2, "char"));
}

/// Units that each have one type of every name. Name n refers to `targets[n]`.
struct RandomTypes {
  static constexpr uint32_t names = 12, units = 6;

  explicit RandomTypes(unsigned seed) : targets(names), nodes(size_t(names) * units) {
    std::mt19937 random(seed);
    for (std::vector<uint32_t> &ofName : targets)
      while (random() % 3 != 0)
        ofName.push_back(random() % names);
    for (uint32_t node = 0; node < nodes.size(); ++node) {
      bool isDeclaration = random() % 5 == 0;
      nodes[node] = {node % names, isDeclaration, 0, !isDeclaration && random() % 30 == 0};
      for (uint32_t i = 0; !isDeclaration && i < targets[node % names].size(); ++i)
        edges.add({node, targetOf(node, i), i, false});
    }
  }
  uint32_t targetOf(uint32_t node, size_t i) const {
    return node - node % names + targets[node % names][i];
  }

  /// Which pairs are the same, found by striking out pairs until none can be.
  std::vector<std::vector<bool>> findSamePairs() const {
    std::vector same(nodes.size(), std::vector(nodes.size(), true));
    auto definitionsDiffer = [&](uint32_t name) {
      for (uint32_t a = name; a < nodes.size(); a += names)
        for (uint32_t b = name; b < nodes.size(); b += names)
          if (!nodes[a].isDeclaration && !nodes[b].isDeclaration && !same[a][b])
            return true;
      return false;
    };
    auto differ = [&](uint32_t a, uint32_t b) {
      if (a % names != b % names || nodes[a].isDeclaration || nodes[b].isDeclaration)
        return a % names != b % names ||
               (nodes[a].isDeclaration != nodes[b].isDeclaration && definitionsDiffer(a % names));
      for (size_t i = 0; i < targets[a % names].size(); ++i)
        if (!same[targetOf(a, i)][targetOf(b, i)])
          return true;
      return nodes[a].contentsDifference != nodes[b].contentsDifference;
    };
    for (bool hasChanged = true; std::exchange(hasChanged, false);)
      for (uint32_t a = 0; a < nodes.size(); ++a)
        for (uint32_t b = 0; b < nodes.size(); ++b)
          if (same[a][b] && differ(a, b)) {
            same[a][b] = false;
            hasChanged = true;
          }
    return same;
  }

  std::vector<std::vector<uint32_t>> targets;
  std::vector<ColouredNode> nodes;
  List<ColouredEdge> edges;
};

TEST(Colours, AreTheSameExactlyIfNoWalkTellsThemApart) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomTypes types(seed);
    std::vector<std::vector<bool>> same = types.findSamePairs();
    refineColours(types.nodes, {&types.edges, 1}, RandomTypes::names);
    for (auto [a, first] : llvm::enumerate(types.nodes))
      for (auto [b, second] : llvm::enumerate(types.nodes))
        ASSERT_EQ(first.colour == second.colour, same[a][b]) << "seed " << seed;
  }
}

} // namespace
