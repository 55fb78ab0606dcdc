#include "base/cpu.h"

#include <sched.h>

fc_simd fc_simd_best(void) {
#if FC_HAS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return FC_SIMD_AVX2;
#endif
    return FC_HAS_NEON ? FC_SIMD_NEON : FC_SIMD_SCALAR;
}

const char *fc_simd_name(fc_simd simd) {
    static const char *const names[] = {"scalar", "avx2", "neon"};
    return names[simd];
}

size_t fc_cpu_count(void) {
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}
