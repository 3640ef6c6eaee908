#include "core/NameTable.h"
#include "RandomGraph.h"
#include "core/TextProfile.h"

#include <gtest/gtest.h>

#include <set>

namespace dsymkit::plugin {
namespace {

using llvm::sampleprof::FunctionId;

std::vector<std::string> namesIn(llvm::StringRef text) {
  std::vector<std::string> names;
  for (const FunctionId name : namesInTextProfile(text))
    names.push_back(name.str());
  return names;
}

TEST(NameTable, OutlivesTheProfileThatItWasReadFrom) {
  std::string name = "a name too long to be stored inside the string";
  const NameTable table({FunctionId(name)});
  const std::string copy = name;
  name.assign(name.size(), '?');
  EXPECT_TRUE(table.contains(copy));
}

TEST(NameTable, MayBeEmpty) {
  const NameTable table(std::vector<FunctionId>{});
  EXPECT_FALSE(table.contains("f"));
  EXPECT_FALSE(table.contains(""));
}

TEST(TextProfile, GivesEachNameOnce) {
  constexpr llvm::StringLiteral text = "# comment:1:1\n"
                                       "-[View draw:]:30:1\r\n"
                                       " 1: 10\n"
                                       " 2.1: 9 first:4  pair<a::b, c>:3 -[View draw:]:2\n"
                                       " 3: vtables table:9\n"
                                       " 4: inlinee:6\n"
                                       "  1: 6 first:6\n"
                                       "  !CFGChecksum: 7\n"
                                       " \n"
                                       "[main:3 @ middle:2.1 @ leaf]:5:0";
  EXPECT_EQ(namesIn(text), (std::vector<std::string>{"-[View draw:]", "first", "pair<a::b, c>",
                                                     "inlinee", "main", "middle", "leaf"}));
}

TEST(TextProfile, KeepsNamesWhoseHashesCollide) {
  // 37 bits of a hash are kept, so a million names have a few collisions.
  constexpr size_t count = 1'000'000;
  std::string text;
  for (size_t number = 0; number < count; ++number)
    text += "f" + std::to_string(number) + ":1:1\n";
  EXPECT_EQ(namesInTextProfile(text + text).size(), count);
}

TEST(NameTableProperty, BothKindsAgreeWithASet) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    std::set<std::string> names;
    for (unsigned count = 1 + dice.below(200); count > 0; --count)
      names.insert("f" + std::to_string(dice.below(300)));
    std::vector<FunctionId> strings;
    std::vector<FunctionId> hashes;
    for (const std::string &name : names) {
      strings.emplace_back(name);
      hashes.emplace_back(llvm::MD5Hash(name));
    }
    const NameTable byString(strings);
    const NameTable byHash(hashes);
    ASSERT_FALSE(byString.holdsMd5Keys());
    ASSERT_TRUE(byHash.holdsMd5Keys());
    for (unsigned number = 0; number < 300; ++number) {
      const std::string name = "f" + std::to_string(number);
      ASSERT_EQ(byString.contains(name), names.contains(name));
      ASSERT_EQ(byHash.contains(name), names.contains(name));
    }
  }
}

} // namespace
} // namespace dsymkit::plugin
