#include "store.h"

namespace {
struct Fee {
  int amount;
};
} // namespace

__attribute__((always_inline)) static inline int tally(int amount) {
  volatile Fee fee{1};
  return amount * shop::stock + fee.amount;
}

namespace shop {

int stock = 3;
int unusedStock = 4;
thread_local int visitors;

__attribute__((cold, noinline)) void complain(int amount) { visitors += amount; }

int Shelf::load() const {
  static int calls;
  const int maxCalls = 100;
  if (__builtin_expect(++calls > maxCalls, 0)) {
    complain(twice(calls));
    complain(twice(stock));
    complain(twice(visitors));
    complain(twice(first.row));
    __builtin_trap();
  }
  return twice(tally(first.weight.amount));
}

int unusedFunction(int amount) { return tally(amount) + unusedStock; }

} // namespace shop
