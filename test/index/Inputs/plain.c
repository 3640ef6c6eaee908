struct point {
  struct axis {
    long unsigned int length;
  } x;
  enum { NEAR, FAR } range;
} origin;
typedef struct point point;
static point copy;
extern char **environ;
int renamed(void) __asm__("other_name");
int renamed(void) { return environ != 0; }
static inline int twice(int x) { return 2 * x + copy.range++; }
int main(int argc, char **argv) { return twice(argc) + origin.x.length; }
