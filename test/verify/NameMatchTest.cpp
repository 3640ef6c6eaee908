#include "check/NameMatch.h"

#include <gtest/gtest.h>

namespace dsymkit::verify {
namespace {

TEST(NameMatch, TemplateStem) {
  EXPECT_TRUE(isTemplateStem("f", "f<A<int> >"));
  EXPECT_TRUE(isTemplateStem("operator<<", "operator<<<int>"));
  EXPECT_FALSE(isTemplateStem("fo", "foo<int>"));
  EXPECT_FALSE(isTemplateStem("operator", "operator<"));
  EXPECT_FALSE(isTemplateStem("", "<int>"));
}

TEST(NameMatch, ObjCMethod) {
  EXPECT_TRUE(isObjCMethodAlias("run:", "-[K(Cat) run:]"));
  EXPECT_TRUE(isObjCMethodAlias("+[K run:]", "+[K(Cat) run:]"));
  EXPECT_FALSE(isObjCMethodAlias("-[K run:]", "+[K(Cat) run:]"));
  EXPECT_FALSE(isObjCMethodAlias("K", "-[K run]"));
  EXPECT_FALSE(isObjCMethodAlias("", "-[]"));
}

TEST(NameMatch, ObjCClass) {
  EXPECT_TRUE(isObjCClassOf("K", "-[K(Cat) run]"));
  EXPECT_TRUE(isObjCClassOf("K(Cat)", "-[K(Cat) run]"));
  EXPECT_FALSE(isObjCClassOf("Cat", "-[K(Cat) run]"));
  EXPECT_FALSE(isObjCClassOf("K", "K run"));
}

} // namespace
} // namespace dsymkit::verify
