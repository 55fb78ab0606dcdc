#include "base/cpu.h"

#include <sched.h>

#include "base/quota.h"

bool fc_simd_runs(fc_simd simd) {
#if FC_HAS_AVX2
    if (simd == FC_SIMD_AVX512)
        return fc_simd_runs(FC_SIMD_AVX2) && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (simd == FC_SIMD_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
#endif
    return simd == FC_SIMD_SCALAR || (FC_HAS_NEON && simd == FC_SIMD_NEON);
}

fc_simd fc_simd_best(void) {
    fc_simd best = FC_SIMD_COUNT - 1;
    while (!fc_simd_runs(best))
        best--;
    return best;
}

const char *fc_simd_name(fc_simd simd) {
    static const char *const names[] = {"scalar", "neon", "avx2", "avx512"};
    return names[simd];
}

size_t fc_cpu_count(void) {
    cpu_set_t cpus;
    size_t allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
    size_t quota = fc_cpu_quota("");
    return quota < allowed ? quota : allowed;
}
