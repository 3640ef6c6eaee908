// Each fast path against the plain way to get its answer, on seeded random input.

#include "dwarf/Expression.h"
#include "index/GdbIndex.h"
#include "index/NameHash.h"
#include "index/Spellings.h"
#include "live/CodeMap.h"
#include "support/Cursor.h"
#include "support/IntegerMap.h"
#include "support/KeyTable.h"
#include "support/OffsetIndex.h"
#include "support/Sort.h"
#include "support/Workers.h"

#include "llvm/Support/DJB.h"
#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

using namespace dsymkit;

namespace {

class Property : public testing::TestWithParam<unsigned> {
protected:
  uint64_t below(uint64_t limit) { return random() % limit; }
  /// Of any magnitude.
  uint64_t number() { return random() >> below(64); }

private:
  std::mt19937_64 random{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Seeds, Property, testing::Range(0U, 3U));

TEST_P(Property, NameHashesAreLlvms) {
  const char *pieces[] = {"@", "A", "Z", "[", "`", "a", "z", "{", "_ZN", "\x7f", "É", "ǅ"};
  for (int round = 0; round < 2000; ++round) {
    std::string name;
    for (size_t count = below(40), kinds = round % 2 ? 10 : 12; count > 0; --count)
      name += pieces[below(kinds)];
    ASSERT_EQ(hashName(name, Accelerator::Apple), llvm::djbHash(name)) << name;
    ASSERT_EQ(hashName(name, Accelerator::Dwarf), llvm::caseFoldingDjbHash(name)) << name;
  }
}

TEST_P(Property, StrayBytesHashAsReplacementCharacters) {
  for (int round = 0; round < 2000; ++round) {
    std::string name(below(40), 'N');
    std::string replaced = name;
    for (size_t count = 1 + below(6); count > 0; --count) {
      name += char(0xc0 + below(0x40)); // begins a sequence, which nothing continues
      replaced += "\uFFFD";
    }
    ASSERT_EQ(hashName(name, Accelerator::Apple), llvm::djbHash(name)) << name;
    ASSERT_EQ(hashName(name, Accelerator::Dwarf), llvm::caseFoldingDjbHash(replaced)) << name;
  }
}

TEST_P(Property, SortByKeySorts) {
  for (int round = 0; round < 200; ++round) {
    std::vector<std::pair<uint64_t, uint64_t>> items(below(300));
    for (auto &item : items)
      item = {round % 2 ? number() : below(round + 1), below(4)};
    auto expected = items;
    std::sort(expected.begin(), expected.end());
    sortByKey(std::span(items), [](const auto &item) { return item.first; });
    ASSERT_EQ(items, expected);
  }
}

TEST_P(Property, NumbersReadBackAsWritten) {
  for (int round = 0; round < 5000; ++round) {
    uint64_t value = number();
    int64_t signedValue = int64_t(round % 2 ? value : ~value);
    unsigned size = below(9);
    Buffer buffer;
    buffer.uleb(value);
    buffer.sleb(signedValue);
    buffer.sized(value, size);
    Cursor cursor({"test", buffer.bytes()});
    ASSERT_EQ(cursor.uleb(), value);
    ASSERT_EQ(cursor.sleb(), signedValue);
    ASSERT_EQ(cursor.sized(size), value & llvm::maskTrailingOnes<uint64_t>(8 * size));
    ASSERT_THROW(cursor.u8(), Error);
  }
}

TEST_P(Property, CodeMapCountsTheRangesThroughAnAddress) {
  for (int round = 0; round < 200; ++round) {
    CodeMap code;
    std::set<uint64_t> begins;
    for (size_t count = below(round + 1); count > 0; --count) {
      uint64_t begin = round % 2 ? number() : 500 + below(1000);
      code.add({begin, begin});
      begins.insert(begin);
    }
    code.finish();
    std::vector<uint64_t> addresses = {0, number(), UINT64_MAX};
    for (uint64_t begin : begins)
      addresses.insert(addresses.end(), {begin - 1, begin, begin + 1});
    for (uint64_t address : addresses)
      ASSERT_EQ(code.countThrough(address),
                size_t(std::distance(begins.begin(), begins.upper_bound(address))));
  }
}

TEST_P(Property, GdbIndexGivesAnAddressToTheFirstUnitThatClaimsIt) {
  for (int round = 0; round < 200; ++round) {
    GdbUnits units;
    units.compileUnits.resize(1 + below(5));
    std::map<uint64_t, uint32_t> expected;
    for (auto [number, unit] : llvm::enumerate(units.compileUnits)) {
      for (size_t count = below(4); count > 0; --count) {
        uint64_t begin = below(40);
        unit.addresses.push_back({begin, begin + below(12)});
        for (uint64_t address = begin; address < unit.addresses.back().end; ++address)
          expected.emplace(address, number);
      }
    }
    Buffer index = writeGdbIndex(units);
    std::map<uint64_t, uint32_t> listed;
    // The header's fourth and fifth words bound the table of addresses.
    for (size_t row = load<uint32_t>(index.at(12)); row < load<uint32_t>(index.at(16)); row += 20)
      for (auto address = load<uint64_t>(index.at(row));
           address < load<uint64_t>(index.at(row + 8)); ++address)
        ASSERT_TRUE(listed.emplace(address, load<uint32_t>(index.at(row + 16))).second);
    ASSERT_EQ(listed, expected);
  }
}

TEST_P(Property, IntegerMapKeepsTheLastValueOfEachKey) {
  IntegerMap map;
  for (int round = 0; round < 5; ++round) {
    map.reset(below(100));
    std::map<uint64_t, uint32_t> expected;
    for (uint32_t value = 0; value < 2000; ++value) {
      uint64_t key = number();
      ASSERT_EQ(map.find(key), expected.contains(key) ? expected[key] : IntegerMap::absent);
      map.set(key, value);
      expected[key] = value;
    }
    for (auto [key, value] : expected)
      ASSERT_EQ(map.find(key), value);
  }
}

TEST_P(Property, AListHandedOverOutlivesTheReuseOfItsSource) {
  List<uint64_t> scratch;
  std::vector<std::pair<List<uint64_t>, std::vector<uint64_t>>> results;
  // Small lists are copied, and large ones moved.
  for (size_t size : {0, 1000, 200000, 3}) {
    scratch.clear();
    std::vector<uint64_t> expected(size);
    for (uint64_t &item : expected)
      item = scratch.add(number());
    results.emplace_back(scratch.handOver(), std::move(expected));
  }
  for (const auto &[list, expected] : results)
    ASSERT_TRUE(llvm::equal(list, expected)) << expected.size();
}

TEST_P(Property, OffsetIndexFindsExactlyWhatWasAppended) {
  constexpr uint32_t end = 3000;
  OffsetIndex index;
  index.reset(InputOffset(7), InputOffset(end));
  std::map<uint32_t, std::pair<uint32_t, bool>> expected;
  for (uint32_t offset = 11, count = 0; offset < end; offset += 1 + below(below(80) + 1)) {
    bool isNumbered = count == 0 || below(3) == 0;
    count += isNumbered;
    index.append(InputOffset(offset), isNumbered, count);
    expected[offset] = {count - 1, isNumbered};
  }
  decltype(expected) found;
  for (uint32_t offset = 0; offset < end + 100; ++offset)
    if (auto position = index.find(InputOffset(offset)))
      found[offset] = {position->number, position->isNumbered};
  ASSERT_EQ(found, expected);
}

TEST_P(Property, PlainExpressionsDecodeWithNothingToRewrite) {
  int plain = 0;
  for (int round = 0; round < 20000; ++round) {
    std::vector<uint8_t> expression(1 + below(7));
    for (uint8_t &byte : expression)
      byte = below(round % 2 ? 0x100 : 0xb0);
    if (!isPlainExpression(expression))
      continue;
    ++plain;
    forEachOperation(expression, Encoding{5, 8, 4}, [](const Operation &operation) {
      ASSERT_EQ(operation.kind, OperandKind::None) << int(operation.code);
    });
  }
  ASSERT_GT(plain, 1000);
}

TEST_P(Property, KeysShareASlotOnlyIfEqual) {
  KeyTable table;
  std::map<uint64_t, Slot> slotOf;
  std::map<Slot, uint64_t> valueOf;
  for (int batch = 0; batch < 20; ++batch) {
    std::vector<uint64_t> values(below(1000));
    std::vector<Key> keys(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = below(5000);
      keys[i] = Key::of(asBytes(std::to_string(values[i])));
    }
    for (size_t i = 0; Slot slot : table.intern(keys)) {
      ASSERT_LT(slot, table.slotLimit());
      ASSERT_EQ(slotOf.try_emplace(values[i], slot).first->second, slot);
      ASSERT_EQ(valueOf.try_emplace(slot, values[i]).first->second, values[i]);
      ++i;
    }
  }
}

TEST(Workers, AnOptionalTaskHidesNeitherTheWorkNorItsError) {
  for (unsigned threads : {1, 2, 7}) {
    Workers workers(threads);
    int runs = 0;
    auto optional = []() noexcept {};
    workers.runWithOptional([&] { ++runs; }, optional);
    EXPECT_THROW(workers.runWithOptional([] { fail("the disk is full"); }, optional), Error);
    workers.runWithOptional([&] { ++runs; }, optional);
    EXPECT_EQ(runs, 2);
  }
}

TEST(Workers, NestedLoopsRunEachTaskOnceWithAScratchOfItsOwn) {
  constexpr size_t outer = 5, inner = 200;
  for (unsigned threads : {1, 2, 7}) {
    Workers workers(threads);
    std::vector<int> runs(outer * inner * 2);
    workers.forEach(outer, [&](size_t i) {
      workers.forEachWith<std::atomic<int>>(inner, [&](size_t j, std::atomic<int> &users) {
        EXPECT_EQ(++users, 1);
        workers.forEach(2, [&](size_t k) { ++runs[(i * inner + j) * 2 + k]; });
        --users;
      });
    });
    EXPECT_EQ(size_t(llvm::count(runs, 1)), runs.size());
    auto failInside = [&](size_t) { workers.forEach(inner, [](size_t) { fail("damage"); }); };
    EXPECT_THROW(workers.forEach(outer, failInside), Error);
  }
}

TEST(Spellings, TemplateArgumentsComeOffOperators) {
  EXPECT_EQ(withoutTemplateArguments("f<V<int> >"), "f");
  EXPECT_EQ(withoutTemplateArguments("operator<<<int>"), "operator<<");
  EXPECT_EQ(withoutTemplateArguments("operator<=><int>"), "operator<=>");
  EXPECT_EQ(withoutTemplateArguments("operator<=>"), "");
  EXPECT_EQ(withoutTemplateArguments("operator->"), "");
}

} // namespace
