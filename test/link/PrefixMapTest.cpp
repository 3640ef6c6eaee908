// Which paths a prefix map replaces.

#include "support/PrefixMap.h"

#include <gtest/gtest.h>

using namespace dsymkit;

namespace {

PrefixMap mapOf(std::initializer_list<const char *> rules) {
  PrefixMap map;
  for (const char *rule : rules)
    map.parse(rule);
  return map;
}

TEST(PrefixMap, MatchesWholeComponents) {
  PrefixMap map = mapOf({"/src/app/=/new"});
  EXPECT_EQ(map.mapPath("/src/app"), "/new");
  EXPECT_EQ(map.mapPath("/src/app/a.c"), "/new/a.c");
  EXPECT_EQ(map.mapPath("/src/apple/a.c"), std::nullopt);
  EXPECT_EQ(map.mapPath("/src/app two/a.c"), std::nullopt);
}

TEST(PrefixMap, TakesTheLastRuleThatMatchesAndMapsOnce) {
  EXPECT_EQ(mapOf({"/a/b=/x", "/a=/y"}).mapPath("/a/b/c"), "/y/b/c");
  EXPECT_EQ(mapOf({"/a=/y", "/a/b=/x"}).mapPath("/a/b/c"), "/x/c");
  EXPECT_EQ(mapOf({"/a=/b", "/b=/c"}).mapText("/a/f /b/f"), "/b/f /c/f");
}

TEST(PrefixMap, MakesAPathRelative) {
  EXPECT_EQ(mapOf({"/a="}).mapPath("/a/b.c"), "b.c");
  EXPECT_EQ(mapOf({"/a="}).mapPath("/a"), ".");
  EXPECT_EQ(mapOf({"/=/root"}).mapPath("/a"), "/root/a");
}

TEST(PrefixMap, FindsOnlyTheStartsOfPathsInText) {
  PrefixMap map = mapOf({"/src=.", "src=relative"});
  EXPECT_EQ(map.mapText("f<(lambda at /src/a.cc:1:2)>"), "f<(lambda at ./a.cc:1:2)>");
  EXPECT_EQ(map.mapText("cc -I/src -DROOT=\"/src\""), "cc -I. -DROOT=\".\"");
  EXPECT_EQ(map.mapText("-working-directory/src @/src/flags"), "-working-directory. @./flags");
  EXPECT_EQ(mapOf({"/src=/b"}).mapText("file:///src/a.dart"), "file:///b/a.dart");
  EXPECT_EQ(mapOf({"/src=/b"}).mapPath("file:///src/a.dart"), "file:///b/a.dart");
  EXPECT_EQ(map.mapText("my-app/src -I../src https://src"), std::nullopt);
  EXPECT_EQ(map.mapText("/usr/src/a.c a/src src"), std::nullopt);
  EXPECT_EQ(mapOf({"/=/root"}).mapText("HALF(x) x / 2"), std::nullopt);
}

TEST(PrefixMap, RefusesARuleWithoutBothSides) {
  EXPECT_THROW(mapOf({"/src"}), Error);
  EXPECT_THROW(mapOf({"=/new"}), Error);
}

} // namespace
