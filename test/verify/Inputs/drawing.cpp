#include "shapes.h"

namespace figures = shapes;

other::Polygon outline;
shapes::Box<long> chest;
thread_local int pen;
static const int margin = 4;

extern "C" int draw(const figures::Polygon &polygon, unsigned char shade) {
  struct Stroke {
    long width;
  } stroke{shade};
  consume(margin);
again:
  if (polygon < 3.5) {
    struct Dash {
      int length;
    };
    static Dash dash;
    consume(dash.length++);
    goto again;
  }
  auto twice = [&] { return 2 * polygon.scaled(pen); };
  return twice() + polygon.area() + shapes::nextId() + (stroke.width < 0);
}
