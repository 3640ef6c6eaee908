// Names that gdb spells differently from the compilers.

enum Plain : int { First, Second };
enum class Scoped : char { X, Y };
typedef struct {
  int quotient;
} Division;
Division division;
int global;
void function(int) {}
namespace {
struct Hidden {};
} // namespace
namespace outer {
namespace inner {
const long limit = 3;
}
namespace alias = inner;
} // namespace outer

struct S {
  int member;
  int method(int) const;
  S() {}
  template <class T> S(T) {}
  operator const char *() const { return nullptr; }
  operator unsigned long() { return 0; }
  template <class T> operator T *() { return nullptr; }
  void *operator new[](unsigned long) { return &global; }
  void operator delete(void *) {}
  void operator delete[](void *) {}
  int operator<=>(int) { return 0; }
  template <class T> int operator<(T) { return 0; }
  template <class T> int operator<<(T) { return 0; }
  template <class T> int operator()(T) { return 0; }
};
int S::method(int) const { return outer::alias::limit; }
int operator""_x(unsigned long long) { return 0; }

template <class...> struct Types {
  struct Nested {
  } nested;
};
template <auto> struct Value {};
template <template <class...> class> struct Template {};
#define JOIN(a, b) a##b
#define NAME(number) JOIN(variable, number)
#define T(...) Types<__VA_ARGS__> NAME(__COUNTER__)
#define V(...) Value<__VA_ARGS__> NAME(__COUNTER__)

T();
T(const int, Types<>);
T(const char *const *);
T(const volatile S &&);
T(Hidden, const int);
T(long double, signed char, unsigned short, long long unsigned);
T(char16_t, wchar_t, const bool);
T(unsigned __int128, const int);
T(__int128, const int);
T(_Complex double, const int);
T(decltype(nullptr), const int);
T(int *__restrict);
T(int[3]);
T(const char (&)[3][4]);
T(int *[2]);
T(const int[]);
T(int (*)[2]);
T(void(int));
T(void(const S &, unsigned long));
T(int *(long));
T(void(...), const int);
T(void() const);
T(void (*)(const int *, ...));
T(void (*const)());
T(int *(*)(long));
T(void (*(*)(int))(char));
T(void (*[3])(int));
T(void (&)(int));
T(void (*&)(int));
T(void (**)(int));
T(const int &(&&)(const S &));
T(void (*)() noexcept, const int);
T(int S::*);
T(S *S::*);
T(const S S::*const);
T(int (S::*)(int) const);
T(int &(S::*)());
T(int (S::*)() &, const int);
V(1);
V(-1);
V(2u);
V(3ul);
V(-4l);
V(5ull);
V(18446744073709551615ul);
V((short)3);
V((unsigned short)9);
V('a');
V('\n');
V('\0');
V((char)-3);
V((unsigned char)200);
V((signed char)'b');
V(L'x');
V(u'x');
V(true);
V(Second);
V(Scoped::Y);
V((Plain)7);
V(&global);
V(function);
V(&S::member);
V(&S::method);
V(nullptr);
Template<Types> templateArgument;

int main() {
  S s, t(3ul);
  const char *text = s;
  unsigned long number = s;
  const long *pointer = s;
  delete[] new S[2];
  return (s < 3ul) + (s << 3ul) + s(3ul) + (s <=> 1) + 1_x;
}
