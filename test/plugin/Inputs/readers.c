// Does in work.cold what its argument says, for a reader to report.

#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

volatile int sink;

#ifdef LIBBACKTRACE
#include LIBBACKTRACE

static void ignoreError(void *data, const char *message, int number) {}

static void printSymbol(void *data, uintptr_t pc, const char *name, uintptr_t start,
                        uintptr_t size) {
  printf("%s\n", name ? name : "???");
}

static int printFrame(void *state, uintptr_t pc) {
  backtrace_syminfo(state, pc, printSymbol, ignoreError, NULL);
  return 0;
}

__attribute__((noinline)) void report(void) {
  struct backtrace_state *state = backtrace_create_state(NULL, 0, ignoreError, NULL);
  backtrace_simple(state, 0, printFrame, ignoreError, state);
  backtrace_print(state, 0, stdout);
  fflush(stdout);
}
#else
__attribute__((noinline)) void report(void) {
  void *frames[8];
  backtrace_symbols_fd(frames, backtrace(frames, 8), 1);
}
#endif

__attribute__((noinline)) int work(char action, int *numbers) {
  if (__builtin_expect(action != 0, 0)) {
    if (action == 'b')
      report();
    if (action == 'o')
      sink = numbers[4];
    if (action == 'u')
      sink = action * (sink + 100000000);
    if (action == 'f') {
      free(numbers);
      sink = *(volatile int *)numbers;
    }
    while (action == 's' && clock() < CLOCKS_PER_SEC / 10) {
      for (int turn = 0; turn < 1000000; ++turn)
        sink = turn;
    }
  }
  return sink;
}

int main(int count, char **arguments) {
  sink = work(count > 1 ? arguments[1][0] : 0, (int *)calloc(4, sizeof(int)));
  return 0;
}
