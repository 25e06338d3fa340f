// The little that the library needs of a system's threads.
#ifndef IDEM_CORE_THREADS_H
#define IDEM_CORE_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#if defined(_WIN32)
#define HAS_THREADS 1
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

typedef HANDLE thread;
typedef struct monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
} monitor;
#define THREAD_FUNCTION(name, argument) DWORD WINAPI name(void *argument)
#define thread_start(made, function, argument) \
    ((*(made) = CreateThread(NULL, 0, function, argument, 0, NULL)) != NULL)
#define thread_join(made) (WaitForSingleObject(made, INFINITE), CloseHandle(made))
#define thread_yield SwitchToThread
#define MONITOR_INIT \
    { SRWLOCK_INIT, CONDITION_VARIABLE_INIT }
#define monitor_free(m) ((void)(m))
#define monitor_lock(m) AcquireSRWLockExclusive(&(m)->lock)
#define monitor_unlock(m) ReleaseSRWLockExclusive(&(m)->lock)
#define monitor_wait(m) SleepConditionVariableSRW(&(m)->condition, &(m)->lock, INFINITE, 0)
#define monitor_wake_all(m) WakeAllConditionVariable(&(m)->condition)
#define spin_pause YieldProcessor

#elif defined(__wasm__) || defined(IDEM_NO_THREADS)
#define HAS_THREADS 0
#define thread_yield() ((void)0)
#define spin_pause() ((void)0)

#else
#define HAS_THREADS 1
#include <pthread.h>
#include <sched.h>

typedef pthread_t thread;
typedef struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t condition;
} monitor;
#define THREAD_FUNCTION(name, argument) void *name(void *argument) // NOLINT(bugprone-macro-parentheses)
#define thread_start(made, function, argument) (pthread_create(made, NULL, function, argument) == 0)
#define thread_join(made) pthread_join(made, NULL)
#define thread_yield sched_yield
#define MONITOR_INIT \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }
#define monitor_free(m) (pthread_cond_destroy(&(m)->condition), pthread_mutex_destroy(&(m)->lock))
#define monitor_lock(m) pthread_mutex_lock(&(m)->lock)
#define monitor_unlock(m) pthread_mutex_unlock(&(m)->lock)
#define monitor_wait(m) pthread_cond_wait(&(m)->condition, &(m)->lock)
#define monitor_wake_all(m) pthread_cond_broadcast(&(m)->condition)
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
#define spin_pause __builtin_ia32_pause
#else
#define spin_pause() ((void)0)
#endif
#endif

// One round of waiting for another thread, which may need this core.
static inline void spin(uint32_t *rounds) {
    if (++*rounds % 1024 == 0) {
        thread_yield();
    } else {
        spin_pause();
    }
}

#endif
