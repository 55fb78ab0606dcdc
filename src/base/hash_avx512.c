#include "base/hash_vectors.h"

#if FC_HAS_AVX2
#include "base/avx512.h"

typedef uint64_t lanes __attribute__((vector_size(64)));

FC_TARGET_AVX512 static inline lanes rotate_right(lanes value, int bits) {
    return value >> bits | value << (64 - bits);
}

FC_TARGET_AVX512 static inline lanes shift_mix(lanes value) {
    return value ^ value >> 47;
}

FC_TARGET_AVX512 static inline lanes choose(__mmask8 which, lanes chosen, lanes other) {
    return (lanes)_mm512_mask_blend_epi64(which, (__m512i)other, (__m512i)chosen);
}

/* Right for the texts that are empty, or have 4 to 16 bytes. */
FC_TARGET_AVX512 static inline lanes farmhash_eight(const fc_text *texts, lanes sizes) {
    const __m512i even = fc_load_every_other(texts);
    const __m512i odd = fc_load_every_other(texts + 1);
    const __m512i front = _mm512_unpacklo_epi64(even, odd);
    const lanes bits = sizes << 3;
    const lanes multiplier = FC_FARMHASH_EMPTY + 2 * sizes;
    const lanes first = (lanes)front + FC_FARMHASH_EMPTY;
    /* These shifts give 0 for a count of 64 or more, unlike C's. */
    const lanes last =
        (lanes)_mm512_srlv_epi64(front, (__m512i)(bits - 64)) |
        (lanes)_mm512_sllv_epi64(_mm512_unpackhi_epi64(even, odd), (__m512i)(128 - bits));
    const __mmask8 are_short = _mm512_cmplt_epu64_mask((__m512i)sizes, _mm512_set1_epi64(8));
    const lanes u = choose(are_short, sizes + (((lanes)front & UINT32_MAX) << 3),
                           rotate_right(last, 37) * multiplier + first);
    const lanes v =
        choose(are_short, (lanes)_mm512_srlv_epi64(front, (__m512i)(bits - 32)) & UINT32_MAX,
               (rotate_right(first, 25) + last) * multiplier);
    const lanes hash = shift_mix((v ^ shift_mix((u ^ v) * multiplier)) * multiplier) * multiplier;
    return choose(_mm512_test_epi64_mask((__m512i)sizes, (__m512i)sizes), hash, multiplier);
}

FC_TARGET_AVX512 size_t fc_farmhash_avx512(const fc_text *texts, size_t count, uint64_t *hashes) {
    size_t done = 0;
    for (; done + 8 <= count; done += 8) {
        const __m512i sizes = fc_sizes_of_eight(texts + done);
        _mm512_storeu_si512(hashes + done, (__m512i)farmhash_eight(texts + done, (lanes)sizes));
        unsigned others =
            _mm512_mask_cmpgt_epu64_mask(_mm512_test_epi64_mask(sizes, sizes),
                                         (__m512i)((lanes)sizes - 4), _mm512_set1_epi64(16 - 4));
        for (; others != 0; others &= others - 1) {
            size_t i = done + (size_t)__builtin_ctz(others);
            hashes[i] = fc_farmhash(texts[i].data, texts[i].size);
        }
    }
    return done;
}
#endif
