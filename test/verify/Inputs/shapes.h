#pragma once

namespace shapes {

struct Tag {};

struct Polygon {
  struct Corner {
    int x, y;
  };
  enum Fill { Hollow, Solid };
  using Count = unsigned long;

  int area() const;
  template <typename T> T scaled(T factor) const { return factor * corner.x; }
  template <typename T> bool operator<(T limit) const { return corner.y < limit; }

  static int made;
  Corner corner;
  Fill fill;
  Count count;
  Tag tag;
};

template <typename T> struct Box {
  struct Lid {
    T label;
  } lid;
};

inline int nextId() {
  static int last;
  return ++last;
}

} // namespace shapes

namespace other {
struct Polygon {
  struct Corner {
    float angle;
  } corner;
};
} // namespace other

void consume(long);
