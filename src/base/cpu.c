#include "base/cpu.h"

#include <sched.h>

#include "base/quota.h"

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
    size_t allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
    size_t quota = fc_cpu_quota("");
    return quota < allowed ? quota : allowed;
}
