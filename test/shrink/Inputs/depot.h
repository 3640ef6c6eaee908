namespace depot {

enum class Unit { Box = 3, Pallet = 40 };

struct Crate {
  int weight;
  Unit unit;
  int gross() const { return weight + int(unit); }
  template <typename T> T scaled(T factor) const { return weight * factor; }
};

template <typename T, int capacity> class Rack {
public:
  void put(const T &item) { items[count++ % capacity] = item; }
  int size() const { return count; }
  const T &top() const { return items[(count - 1) % capacity]; }

private:
  T items[capacity] = {};
  int count = 0;
};

struct Carrier {
  virtual int fare(const Crate &crate) const;
  int base = 5;
};

int load(Rack<Crate, 4> &rack, int weight);
extern thread_local int loads;

} // namespace depot
