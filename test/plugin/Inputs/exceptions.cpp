// Throws from, through and into every kind of part, and prints what happens.

extern "C" int printf(const char *, ...);

#define OPAQUE extern "C" [[gnu::noinline]]

struct Guard {
  const char *name;
  [[gnu::noinline]] ~Guard() { printf("~%s\n", name); }
};

struct Failure {
  long code;
};

OPAQUE long throwsFromCold(long value) {
  if (value % 7 == 3)
    throw Failure{value * 3};
  return value + 1;
}

// The values that live across the call sit in callee-saved registers.
OPAQUE long callsFromCold(long value, long other) {
  const Guard outer{"outer"};
  if (value > 2) [[unlikely]] {
    const Guard inner{"inner"};
    other += throwsFromCold(value) * value;
    printf("survived %ld\n", other);
  }
  return value + other;
}

OPAQUE long rethrowsFromHandler(long value) {
  const Guard guard{"handler"};
  try {
    return callsFromCold(value, value * 5);
  } catch (const Failure &failure) {
    printf("caught %ld at %ld\n", failure.code, value);
    if (value == 3)
      throw;
    throw static_cast<int>(value);
  }
}

OPAQUE long resumesAfterHandler(long value) {
  long total = value * 11;
  try {
    total += rethrowsFromHandler(value);
  } catch (int number) {
    total += number * 1000;
  } catch (const Failure &failure) {
    total -= failure.code;
  }
  return total;
}

int main(int argc, char **) {
  long sum = 0;
  for (long value = argc; value < argc + 10; ++value)
    sum = sum * 3 + resumesAfterHandler(value);
  printf("sum %ld\n", sum);
}
