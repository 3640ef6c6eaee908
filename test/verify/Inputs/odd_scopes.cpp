namespace stream_operators {
struct Printer {
  static int print() { return 1; }
};
} // namespace stream_operators

template <char Letter> struct Token {
  static int letter() { return Letter; }
};

struct Length {
  int value;
};

bool operator<(Length a, Length b) { return a.value < b.value; }

template <bool (*IsLess)(Length, Length)> struct Order {
  static bool precedes() { return IsLess({1}, {2}); }
};

int useAll() {
  return stream_operators::Printer::print() + Token<'<'>::letter() +
         int(Order<(&operator<)>::precedes());
}
