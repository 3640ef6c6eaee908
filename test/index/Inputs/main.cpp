#include "store.h"

// Has the name of the nested type, so that only its parents tell the two apart.
struct Slot {
  char letter;
} slot;

int main() {
  shop::Shelf shelf{{{shop::twice(1)}, slot.letter, 0}};
  return shelf.load() == 14 ? 0 : 1;
}
