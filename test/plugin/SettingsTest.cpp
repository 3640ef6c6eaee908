#include "core/Settings.h"
#include "RandomGraph.h"

#include <gtest/gtest.h>

namespace dsymkit::plugin {
namespace {

std::string errorOf(llvm::StringRef words) { return toString(parseSettings(words).takeError()); }

TEST(Settings, TakesEverySpellingOfAName) {
  for (const char *words : {"index=off", "-dsymkit-index=0", " --dsymkit-index='false'\r\n"})
    EXPECT_FALSE(cantFail(parseSettings(words)).index) << words;
}

TEST(Settings, SaysWhatAnOptionTakes) {
  EXPECT_EQ(errorOf("index=maybe"), "-dsymkit-index takes 'true' or 'false', not 'maybe'");
  EXPECT_EQ(errorOf("cold-count=-1"), "-dsymkit-cold-count takes a whole number, not '-1'");
  EXPECT_EQ(errorOf("unlikely-ratio=0"),
            "-dsymkit-unlikely-ratio takes a whole number from 2 up, not '0'");
  EXPECT_EQ(errorOf("clusters"), "-dsymkit-clusters takes a file name, not ''");
  for (const char *words : {"split", "split=cold,", "split=none,eh", "min-instructions=4294967296"})
    EXPECT_NE(errorOf(words), "") << words;
}

TEST(SettingsProperty, WhatIsPrintedReadsBack) {
  constexpr llvm::StringLiteral characters = "a/ \t\"'\\$=\xC3";
  for (unsigned seed = 0; seed < seedsPerProperty; ++seed) {
    Dice dice(seed);
    Settings settings{dice.oneIn(2),
                      dice.oneIn(2),
                      dice.oneIn(2),
                      dice.below(100),
                      2 + dice.below(100),
                      dice.below(100),
                      {},
                      {}};
    if (dice.oneIn(2))
      settings.coldCount.reset();
    if (dice.oneIn(2))
      settings.exportParts = dice.oneIn(2);
    while (!dice.oneIn(6))
      settings.clusterFile += characters[dice.below(characters.size())];
    ASSERT_TRUE(cantFail(parseSettings(printSettings(settings))) == settings) << "seed " << seed;
  }
}

} // namespace
} // namespace dsymkit::plugin
