// Runs the programs of hardened_programs.py. For each it prints a hash of all that the program
// computed, and at how many instructions the unwinder failed to find the caller.

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unwind.h>

// Debian's unwinder overwrites the shadow stack's register, and does not know pac-ret+pc.
#ifdef NO_THROWS
#define throw return
#endif

using Word = unsigned long;
extern Word (*programs[])(Word);
volatile Word cells[64];
static Word hash, lostSteps;

Word mix(Word x) { return hash = (hash ^ x ^ x >> 29) * 0x9e3779b97f4a7c15; }
Word mixMany(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) {
  if (mix(a + b + c + d + e + f + g + h + i + j) >> 61 == 0)
    throw j;
  return hash;
}
Word complain(Word x) { return mix(x + 1); }
void touch(volatile char *bytes) { bytes[0] = 1; }
struct Guard {
  Word value;
  ~Guard();
};
Guard::~Guard() { mix(value); }

#ifdef UNWIND_AT_EACH_STEP
// Calls `program` with the processor's trap flag set, and with a known value in each register that
// the callee must save. The unwinder must recover them all from wherever the program stops.
extern "C" Word callStepping(Word x, Word (*program)(Word));
extern "C" char afterStepping[], __executable_start[], etext[];
constexpr Word marker = 0x5a5a;
asm(R"(
  .text
callStepping:
  .cfi_startproc
  .irp reg, rbx, rbp, r12, r13, r14, r15
  push %\reg
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset \reg, 0
  mov $0x5a5a, %\reg
  .endr
  pushf
  .cfi_adjust_cfa_offset 8
  pushf
  orl $0x100, (%rsp)
  popf
beforeStepping:
  call *%rsi
afterStepping:
  popf
  .irp reg, r15, r14, r13, r12, rbp, rbx
  pop %\reg
  .endr
  ret
  .cfi_endproc)");

// Clang may put a spill between an argument's push and its unwind directive, split or not. The
// unwinder can crash at such a step, which then counts as lost in both builds.
static sigjmp_buf beforeUnwinding;
static volatile bool isUnwinding;

static void onCrash(int number) {
  if (isUnwinding)
    siglongjmp(beforeUnwinding, 1);
  signal(number, SIG_DFL);
}

static bool findsCaller() {
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *found) {
        if (_Unwind_GetIP(frame) != Word(afterStepping))
          return _URC_NO_REASON;
        int right = 0;
        for (int saved : (int[]){3, 6, 12, 13, 14, 15})
          right += _Unwind_GetGR(frame, saved) == marker;
        *static_cast<bool *>(found) = right == 6;
        return _URC_END_OF_STACK;
      },
      &found);
  return found;
}

static void onStep(int, siginfo_t *, void *context) {
  greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  const char *place = reinterpret_cast<char *>(registers[REG_RIP]);
  if (place < __executable_start || place >= etext) {
    registers[REG_EFL] &= ~0x100; // The C++ library would take too long to step through.
    return;
  }
  if (labs(place - afterStepping) < 16)
    return;
  isUnwinding = true;
  if (sigsetjmp(beforeUnwinding, /*savemask=*/0) != 0)
    ++lostSteps;
  else
    lostSteps += !findsCaller();
  isUnwinding = false;
}

static Word call(Word x, Word (*program)(Word)) {
  struct sigaction action = {};
  action.sa_handler = onCrash;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
  action.sa_sigaction = onStep;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  return x < 10 ? callStepping(x, program) : program(x);
}
#else
static Word call(Word x, Word (*program)(Word)) { return program(x); }
#endif

#ifdef PATCH_SLEDS
extern "C" int __xray_set_handler(void (*)(int, int)), __xray_patch();
#endif

#ifdef __x86_64__
asm(".text; .globl __x86_return_thunk; __x86_return_thunk: ret");
#else
asm(R"(
  .text
  .globl _start, __dso_handle
_start:
  bti jc
  adrp x18, shadowStack
  add x18, x18, :lo12:shadowStack
  bl main
  bl exit
  .bss
  .balign 16
__dso_handle:
shadowStack:
  .zero 65536
  .text)");
#endif

#if __has_feature(shadow_call_stack)
[[clang::no_sanitize("shadow-call-stack")]]
#endif
int main() {
#ifdef PATCH_SLEDS
  __xray_set_handler([](int, int kind) { mix(kind); });
  __xray_patch();
#endif
  for (auto *program = programs; *program; ++program) {
    hash = lostSteps = 0;
    for (Word x = 0; x < 60; ++x) {
      for (volatile Word &cell : cells)
        cell = mix(cell) >> 7;
#if __has_feature(shadow_call_stack)
      asm volatile("adrp x18, shadowStack; add x18, x18, :lo12:shadowStack");
#endif
      try {
        mix(call(x, *program));
      } catch (Word thrown) {
        mix(~thrown);
      }
    }
    printf("%lx %lu\n", hash, lostSteps);
  }
}
