/* Which instruction set the kernels use. It is chosen at run time and passed down as an argument,
 * so that tests can hold each against the portable one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__)
#define FC_HAS_AVX2 1
#define FC_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))
#define FC_TARGET_AVX512                                                                           \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx2,bmi,bmi2,pclmul,popcnt")))
#else
#define FC_HAS_AVX2 0
#endif

#if defined(__aarch64__)
#define FC_HAS_NEON 1
#else
#define FC_HAS_NEON 0
#endif

/* For a plain C loop that gains from wide vectors or newer instructions: it is compiled for each,
 * and the loader picks. The sanitizers' runtimes are not ready that early. */
#if !FC_HAS_AVX2 || defined(__clang__) || defined(__SANITIZE_THREAD__) ||                          \
    defined(__SANITIZE_ADDRESS__)
#define FC_VECTORISED
#elif __GNUC__ >= 12
#define FC_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else /* an older GCC can pick by one feature, but not by a level */
#define FC_VECTORISED __attribute__((target_clones("avx2", "default")))
#endif

/* For a body that is compiled once for each instruction set. */
#define FC_ALWAYS_INLINE static inline __attribute__((always_inline))

/* A kernel that has no AVX-512 form takes its AVX2 one. */
typedef enum { FC_SIMD_SCALAR, FC_SIMD_NEON, FC_SIMD_AVX2, FC_SIMD_AVX512, FC_SIMD_COUNT } fc_simd;

/* For the body of a loop that waits for another thread. */
static inline void fc_cpu_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Whether this CPU has it. */
bool fc_simd_runs(fc_simd simd);
fc_simd fc_simd_best(void);
const char *fc_simd_name(fc_simd simd);
/* The CPUs that this process may run on. */
size_t fc_cpu_count(void);
