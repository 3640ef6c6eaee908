// Calls stop() from inside each kind of part. stops.clusters makes the numbered one.

extern "C" int printf(const char *, ...);

[[gnu::noinline]] void stop(int number) { printf("stop %d\n", number); }

namespace app {

[[gnu::noinline]] int thrower(int value) {
  if (value > 0)
    throw value;
  return value;
}

[[gnu::noinline]] int clustered(int value) {
  if (value == 1) {
    stop(3);
    printf("clustered %d\n", value);
  }
  return printf("done %d\n", value) + 1;
}

[[gnu::noinline]] int both(int value) {
  if (value == 1) [[unlikely]] {
    stop(1);
    printf("cold %d\n", value);
  }
  try {
    return thrower(value);
  } catch (int) {
    stop(2);
  }
  return clustered(value) + 1;
}

} // namespace app

int main(int argc, char **) { return app::both(argc) == 0; }
