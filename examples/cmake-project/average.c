// No system header is included, so that this builds for macOS on any machine.
int printf(const char *format, ...);
double strtod(const char *text, char **end);

int main(int count, char **words) {
  double sum = 0;
  for (int i = 1; i < count; ++i) {
    char *end;
    double number = strtod(words[i], &end);
    if (__builtin_expect(*end != '\0', 0)) {
      printf("'%s' is not a number\n", words[i]);
      printf("  it goes wrong at character %d\n", (int)(end - words[i]) + 1);
      printf("  the %d numbers before it add up to %g\n", i - 1, sum);
      printf("usage: %s NUMBER...\n", words[0]);
      return 1;
    }
    sum += number;
  }
  printf("%g\n", count > 1 ? sum / (count - 1) : 0);
  return 0;
}
