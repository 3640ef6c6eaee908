#include "StandIn.h"

#include <pthread.h>

enum { StackSize = 512 << 10 };

struct Start {
  void *(*work)(void *), *argument;
};

static void *runThread(void *given) {
  extern void linux_startThread(void);
  struct Start start = *(struct Start *)given;
  linux_startThread();
  free(given);
  return start.work(start.argument);
}

// glibc's attributes fit in Darwin's.
int pthread_attr_init(pthread_attr_t *attributes) {
  LINUX(pthread_attr_init)(attributes);
  return pthread_attr_setstacksize(attributes, StackSize);
}
int pthread_attr_destroy(pthread_attr_t *attributes) { return 0; }
int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) {
  return size % PageSize ? EINVAL : LINUX(pthread_attr_setstacksize)(attributes, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *argument) {
  pthread_attr_t usual;
  pthread_attr_init(&usual);
  struct Start *start = malloc(sizeof *start);
  *start = (struct Start){work, argument};
  return toDarwin(Errors, LINUX(pthread_create)(thread, attributes ?: &usual, runThread, start));
}

int pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
  *key = 0; // glibc's key is narrower
  return LINUX(pthread_key_create)(key, destroy);
}

void _tlv_atexit(void (*destroy)(void *), void *object) {
  extern int linux___cxa_thread_atexit_impl(void (*)(void *), void *, void *);
  linux___cxa_thread_atexit_impl(destroy, object, &linux_programPath);
}

int pthread_threadid_np(pthread_t thread, uint64_t *number) {
  *number = (uintptr_t)(thread ?: pthread_self());
  return 0;
}
mach_port_t pthread_mach_thread_np(pthread_t thread) { return (uintptr_t)thread >> 12; }
int pthread_getname_np(pthread_t thread, char *name, size_t size) { return *name = 0; }

// A lock starts with a signature, without which Darwin refuses it. glibc's lock goes after that.
#define LOCK_FUNCTION(name, Type, signature)                                                       \
  int name(Type *lock) {                                                                           \
    return lock->__sig != signature ? EINVAL                                                       \
                                    : toDarwin(Errors, LINUX(name)((Type *)lock->__opaque));       \
  }
LOCK_FUNCTION(pthread_mutex_lock, pthread_mutex_t, _PTHREAD_MUTEX_SIG_init)
LOCK_FUNCTION(pthread_mutex_trylock, pthread_mutex_t, _PTHREAD_MUTEX_SIG_init)
LOCK_FUNCTION(pthread_mutex_unlock, pthread_mutex_t, _PTHREAD_MUTEX_SIG_init)
LOCK_FUNCTION(pthread_rwlock_rdlock, pthread_rwlock_t, _PTHREAD_RWLOCK_SIG_init)
LOCK_FUNCTION(pthread_rwlock_wrlock, pthread_rwlock_t, _PTHREAD_RWLOCK_SIG_init)
LOCK_FUNCTION(pthread_rwlock_unlock, pthread_rwlock_t, _PTHREAD_RWLOCK_SIG_init)

int pthread_mutex_destroy(pthread_mutex_t *mutex) { return mutex->__sig = 0; }

// glibc's attributes fit in Darwin's, and its own lock knows its type.
int pthread_mutexattr_init(pthread_mutexattr_t *attributes) {
  return LINUX(pthread_mutexattr_init)(attributes);
}
int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) { return 0; }
int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) {
  return LINUX(pthread_mutexattr_settype)(attributes, type == PTHREAD_MUTEX_RECURSIVE);
}
int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
  mutex->__sig = _PTHREAD_MUTEX_SIG_init;
  return LINUX(pthread_mutex_init)((void *)mutex->__opaque, attributes);
}

int pthread_once(pthread_once_t *once, void (*work)(void)) {
  return LINUX(pthread_once)((void *)once->__opaque, work);
}

/// glibc's condition needs the signature's room too, and starts as zeros.
static pthread_cond_t *unsign(pthread_cond_t *condition) {
  __sync_bool_compare_and_swap(&condition->__sig, _PTHREAD_COND_SIG_init, 0);
  return condition;
}
int pthread_cond_signal(pthread_cond_t *it) { return LINUX(pthread_cond_signal)(unsign(it)); }
int pthread_cond_broadcast(pthread_cond_t *it) { return LINUX(pthread_cond_broadcast)(unsign(it)); }
int pthread_cond_destroy(pthread_cond_t *it) { return LINUX(pthread_cond_destroy)(unsign(it)); }
int pthread_cond_wait(pthread_cond_t *it, pthread_mutex_t *mutex) {
  return LINUX(pthread_cond_wait)(unsign(it), (void *)mutex->__opaque);
}
int pthread_cond_timedwait(pthread_cond_t *it, pthread_mutex_t *mutex, const struct timespec *end) {
  return toDarwin(Errors, LINUX(pthread_cond_timedwait)(unsign(it), (void *)mutex->__opaque, end));
}
