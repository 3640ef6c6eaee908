#include "core/ClusterFile.h"
#include "RandomGraph.h"

#include <gtest/gtest.h>

namespace dsymkit::plugin {
namespace {

std::string clustersOf(llvm::StringRef text, llvm::StringRef function,
                       llvm::StringRef source = "") {
  auto file = ClusterFile::parse(text, "file");
  if (!file)
    return toString(file.takeError());
  const Clusters *clusters = file->find(function, source);
  return clusters ? encodeClusters(*clusters) : "none";
}

TEST(ClusterFile, ReadsTextAsUsersSaveIt) {
  for (const char *text : {"v1\nf a\nc 0 2\nc 1", "\xEF\xBB\xBFv1\r\nf a\r\nc 0 2\r\n\r\nc 1\r\n",
                           "v1\rf a\rc 0 2\rc 1\r", "v1\r\nf a\nc 0 2\rc 1\n",
                           "# hot\n\n v1 \n\tf\ta \nc  0\t2 # loop\ng 0:5,2:5\nc 1\n",
                           "v1\u00A0\nf\u3000a\u00A0\nc 0\u202F2\u200B\n\uFEFFc 1\n",
                           "!a\n!!0 2\n!!1\n", "v0\n! b/a \n!! 0 2\n!!1\n"})
    EXPECT_EQ(clustersOf(text, "a"), "0 2;1") << text;
}

TEST(ClusterFile, PrefersTheEntryForTheSourceFile) {
  const char *text = "v1\nf a\nc 0\nm ./x.c\nf a\nc 0 1\nm y.c\nf b\nc 0\n";
  EXPECT_EQ(clustersOf(text, "a", "x.c"), "0 1");
  EXPECT_EQ(clustersOf(text, "a", "y.c"), "0");
  EXPECT_EQ(clustersOf(text, "b", "x.c"), "none");
}

TEST(ClusterFile, TakesAHashInAPathAsText) {
  for (const char *path : {"c#/a.c", "take #2/a.c", "#a.c", "a\u00A0b.c"}) {
    EXPECT_EQ(clustersOf(std::string("v1\nm ") + path + "\nf a\nc 0 1\n", "a", path), "0 1");
    EXPECT_EQ(clustersOf(std::string("!a M=") + path + "\n!!0 1\n", "a", path), "0 1");
    EXPECT_EQ(clustersOf(std::string("v1\nm ") + path + "\nf a\nc 0 1\n", "a", "b.c"), "none");
  }
  EXPECT_EQ(clustersOf("v1 # new\nm c#/a.c # hot\nf a# b\nc 0 1#2\n", "a", "c#/a.c"), "0 1");
  EXPECT_EQ(clustersOf("!a # M=b.c\n!!0 1\n", "a", "a.c"), "0 1");
}

TEST(ClusterFile, FindsAFunctionThatThinLtoWillRename) {
  EXPECT_EQ(clustersOf("v1\nf a.llvm.123\nc 0 1\n", "a"), "0 1");
  EXPECT_EQ(clustersOf("v1\nf a.llvm.123\nc 0 1\nf a\nc 0 2\n", "a"), "0 2");
}

TEST(ClusterFile, NamesTheLineAndTheCause) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, const char *> cases[] = {
      {"v2\n", "file:1: unknown version 'v2'; expected 'v0' or 'v1'"},
      {"f a\n",
       "file:1: expected UTF-8 text with '!function' or '!!blocks', or 'v1' on the first line"},
      {"!a b\n", "file:1: expected 'M=file' after the function, not 'b'"},
      {"v1\r\n\r\nc 0\r\n", "file:3: the cluster comes before any function"},
      {"v1\nf\n", "file:2: the function has no name"},
      {"v1\nf a\xA0\n", "file:2: the function's name is not UTF-8 text"},
      {"v1\nm\n", "file:2: 'm' needs a file name"},
      {"v1\nf a\nf b a\n", "file:3: function 'a' is listed twice"},
      {"v1\nf a\nc\n", "file:3: the cluster has no blocks"},
      {"v1\nf a\nc 0,1\n", "file:3: '0,1' is not a block ID"},
      {"v1\nf a\nc 4294967295\nc 4294967295\n", "file:4: block 4294967295 is listed twice"},
      {"v1\nf a\nx 0\n", "file:3: expected 'm', 'f' or 'c', not 'x'"},
      {"v1\nf a\np 0 1\n",
       "file:3: cloning and prefetching ('p') need clang's own -fbasic-block-sections=list="},
      {"\xFF\xFEv\0"sv,
       "file:1: expected UTF-8 text with '!function' or '!!blocks', or 'v1' on the first line"},
  };
  for (auto [text, message] : cases)
    EXPECT_EQ(clustersOf(text, "a"), message);
}

TEST(ClusterFileProperty, AnyTextGivesClustersThatDecodeOrAnError) {
  constexpr llvm::StringLiteral pieces[] = {"\nf a", "\nf b", "\nc 0", "\nc 7", " 1", " 2",
                                            "3",     "\r\n",  "#",     "\nm ",  "!",  ";"};
  unsigned accepted = 0;
  for (unsigned seed = 0; seed < seedsPerProperty; ++seed) {
    Dice dice(seed);
    std::string text = "v1\nf a\nc 9";
    while (!dice.oneIn(5))
      text += pieces[dice.below(std::size(pieces))];
    const std::string result = clustersOf(text, "a");
    if (result.starts_with("file:"))
      continue;
    ++accepted;
    ASSERT_EQ(encodeClusters(cantFail(decodeClusters(result))), result) << text;
  }
  EXPECT_GT(accepted, seedsPerProperty / 4);
}

} // namespace
} // namespace dsymkit::plugin
