#include "base/hash_vectors.h"

#if FC_HAS_AVX2
#include <immintrin.h>

FC_TARGET_AVX2 static inline __m256i each_lane(uint64_t value) {
    return _mm256_set1_epi64x((int64_t)value);
}

/* AVX2 multiplies only 32-bit halves. The upper half of FarmHash's multiplier never varies. */
FC_TARGET_AVX2 static inline __m256i times(__m256i value, __m256i multiplier) {
    __m256i crossed = _mm256_add_epi64(_mm256_mul_epu32(_mm256_srli_epi64(value, 32), multiplier),
                                       _mm256_mul_epu32(value, each_lane(FC_FARMHASH_EMPTY >> 32)));
    return _mm256_add_epi64(_mm256_mul_epu32(value, multiplier), _mm256_slli_epi64(crossed, 32));
}

FC_TARGET_AVX2 static inline __m256i rotate_right(__m256i value, int bits) {
    return _mm256_or_si256(_mm256_srli_epi64(value, bits), _mm256_slli_epi64(value, 64 - bits));
}

FC_TARGET_AVX2 static inline __m256i shift_mix(__m256i value) {
    return _mm256_xor_si256(value, _mm256_srli_epi64(value, 47));
}

/* Unpacking the sizes leaves the lanes in the order 0, 2, 1, 3. */
FC_TARGET_AVX2 static inline __m256i sizes_of(const fc_text *texts) {
    return _mm256_unpackhi_epi64(_mm256_loadu_si256((const __m256i *)texts),
                                 _mm256_loadu_si256((const __m256i *)(texts + 2)));
}

FC_TARGET_AVX2 static inline __m256i load_two(fc_text low, fc_text high) {
    return _mm256_loadu2_m128i((const __m128i *)high.data, (const __m128i *)low.data);
}

FC_TARGET_AVX2 FC_ALWAYS_INLINE __m256i farmhash_four(const fc_text *texts, __m256i sizes,
                                                      bool all_of_eight) {
    __m256i one = load_two(texts[0], texts[1]);
    __m256i other = load_two(texts[2], texts[3]);
    __m256i front = _mm256_unpacklo_epi64(one, other);
    __m256i last = front;
    __m256i multiplier = each_lane(FC_FARMHASH_EMPTY + 2 * 8);
    if (!all_of_eight) {
        __m256i bits = _mm256_slli_epi64(sizes, 3);
        last = _mm256_or_si256(_mm256_srlv_epi64(front, _mm256_sub_epi64(bits, each_lane(64))),
                               _mm256_sllv_epi64(_mm256_unpackhi_epi64(one, other),
                                                 _mm256_sub_epi64(each_lane(128), bits)));
        multiplier = _mm256_add_epi64(_mm256_add_epi64(sizes, sizes), each_lane(FC_FARMHASH_EMPTY));
    }
    __m256i first = _mm256_add_epi64(front, each_lane(FC_FARMHASH_EMPTY));
    __m256i u = _mm256_add_epi64(times(rotate_right(last, 37), multiplier), first);
    __m256i v = times(_mm256_add_epi64(rotate_right(first, 25), last), multiplier);
    __m256i hash = shift_mix(times(_mm256_xor_si256(u, v), multiplier));
    hash = times(shift_mix(times(_mm256_xor_si256(v, hash), multiplier)), multiplier);
    hash = _mm256_blendv_epi8(hash, each_lane(FC_FARMHASH_EMPTY),
                              _mm256_cmpeq_epi64(sizes, _mm256_setzero_si256()));
    return _mm256_permute4x64_epi64(hash, _MM_SHUFFLE(3, 1, 2, 0));
}

FC_TARGET_AVX2 static inline __m256i is_other_size(__m256i sizes) {
    __m256i is_short = _mm256_and_si256(_mm256_cmpgt_epi64(sizes, _mm256_setzero_si256()),
                                        _mm256_cmpgt_epi64(each_lane(8), sizes));
    return _mm256_or_si256(is_short, _mm256_cmpgt_epi64(sizes, each_lane(16)));
}

/* Eight at once, because each hash is one long chain of multiplications. */
FC_TARGET_AVX2 FC_ALWAYS_INLINE size_t farmhash_from(size_t done, const fc_text *texts,
                                                     size_t count, uint64_t *hashes,
                                                     bool all_of_eight) {
    for (; done + 8 <= count; done += 8) {
        __m256i sizes[] = {sizes_of(texts + done), sizes_of(texts + done + 4)};
        if (all_of_eight ? !_mm256_testc_si256(each_lane(8), _mm256_or_si256(sizes[0], sizes[1]))
                         : _mm256_movemask_epi8(_mm256_or_si256(is_other_size(sizes[0]),
                                                                is_other_size(sizes[1]))) != 0)
            break;
        __m256i both[] = {farmhash_four(texts + done, sizes[0], all_of_eight),
                          farmhash_four(texts + done + 4, sizes[1], all_of_eight)};
        _mm256_storeu_si256((__m256i *)(hashes + done), both[0]);
        _mm256_storeu_si256((__m256i *)(hashes + done + 4), both[1]);
    }
    return done;
}

FC_TARGET_AVX2 size_t fc_farmhash_avx2(const fc_text *texts, size_t count, uint64_t *hashes) {
    /* Click logs are full of 32-bit ids in hex, which take fewer steps. */
    size_t done = farmhash_from(0, texts, count, hashes, true);
    return farmhash_from(done, texts, count, hashes, false);
}

/* Folding the upper half in leaves a number with the same remainder and a quotient below 2^32. A
 * double estimates that quotient to the nearest, so it is right or one too large. */
FC_TARGET_AVX2 size_t fc_bucket_hashes_avx2(const uint64_t *hashes, size_t count, uint64_t first,
                                            uint64_t buckets, uint64_t *ids) {
    /* With many buckets the folded number has more bits than a double, and its last do not count.
     */
    const int dropped = buckets > 1 << 20 ? 11 : 0;
    const __m256d reciprocal = _mm256_set1_pd((double)(1 << dropped) / (double)buckets);
    const __m256d magic = _mm256_set1_pd(0x1p52); /* its low bits are an integer added to it */
    const __m256i wrap = each_lane((UINT64_C(1) << 32) % buckets);
    size_t done = 0;
    for (; done + 4 <= count; done += 4) {
        __m256i hash = _mm256_loadu_si256((const __m256i *)(hashes + done));
        __m256i folded = _mm256_add_epi64(_mm256_mul_epu32(_mm256_srli_epi64(hash, 32), wrap),
                                          _mm256_and_si256(hash, each_lane(UINT32_MAX)));
        __m256d number = _mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(_mm256_srlv_epi64(
                                                        folded, each_lane((uint64_t)dropped))),
                                                    magic),
                                       magic);
        __m256i quotient =
            _mm256_castpd_si256(_mm256_add_pd(_mm256_mul_pd(number, reciprocal), magic));
        __m256i rest = _mm256_sub_epi64(folded, _mm256_mul_epu32(quotient, each_lane(buckets)));
        rest = _mm256_add_epi64(
            rest,
            _mm256_and_si256(_mm256_cmpgt_epi64(_mm256_setzero_si256(), rest), each_lane(buckets)));
        _mm256_storeu_si256((__m256i *)(ids + done), _mm256_add_epi64(rest, each_lane(first)));
    }
    return done;
}
#endif
