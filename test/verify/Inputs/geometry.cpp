#include "shapes.h"

namespace shapes {

int Polygon::made;
Box<char> crate;

namespace {
struct Cache {
  int hits;
} cache;
} // namespace

int Polygon::area() const { return scaled(corner.y) + cache.hits++ + nextId(); }

int neverCalled(int x) {
  static int calls;
  return calls += x + nextId();
}

} // namespace shapes

int *pointerToGlobal() {
  int *pointer = &shapes::Polygon::made;
  consume(*pointer);
  return pointer;
}
