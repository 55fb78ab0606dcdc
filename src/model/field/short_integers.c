/* Both versions move a text's last digit to the top of a 64-bit word, check that no byte is above
 * nine, and join neighbours: into pairs, then fours, then all eight. */
#include "model/field/short_integers.h"

#include "base/hash.h"

static inline int32_t parse_portably(fc_text text) {
    uint64_t word = fc_load64(text.data);
    uint64_t negative = (word & 0xFF) == '-';
    uint64_t digits = (word ^ FC_EACH_BYTE('0')) & ~(negative * 0xFF);
    digits <<= 8 * (8 - text.size) & 63;
    bool are_digits = fc_are_digit_values(digits);
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    digits = digits * (UINT64_C(10000) << 32 | 1) >> 32;
    bool is_short = (text.size <= 8) & are_digits & (digits >= negative);
    int32_t number =
        is_short ? (int32_t)(uint32_t)((digits ^ (0 - negative)) + negative) : FC_SHORT_OTHER;
    return text.size == 0 ? FC_SHORT_EMPTY : number;
}

#if FC_HAS_AVX2
#include <immintrin.h>

FC_TARGET_AVX2 static inline __m256i each_lane(int64_t value) {
    return _mm256_set1_epi64x(value);
}

FC_TARGET_AVX2 static inline __m128i parse_four(const fc_text *texts) {
    const __m256i zero = _mm256_setzero_si256();
    /* Unpacking leaves the lanes in the order 0, 2, 1, 3. */
    __m256i sizes = _mm256_unpackhi_epi64(_mm256_loadu_si256((const __m256i *)texts),
                                          _mm256_loadu_si256((const __m256i *)(texts + 2)));
    __m256i words =
        _mm256_setr_epi64x((int64_t)fc_load64(texts[0].data), (int64_t)fc_load64(texts[2].data),
                           (int64_t)fc_load64(texts[1].data), (int64_t)fc_load64(texts[3].data));
    __m256i negative = _mm256_cmpeq_epi64(_mm256_and_si256(words, each_lane(0xFF)), each_lane('-'));
    __m256i digits = _mm256_andnot_si256(_mm256_and_si256(negative, each_lane(0xFF)),
                                         _mm256_xor_si256(words, _mm256_set1_epi8('0')));
    digits =
        _mm256_sllv_epi64(digits, _mm256_sub_epi64(each_lane(64), _mm256_slli_epi64(sizes, 3)));
    __m256i are_digits = _mm256_cmpeq_epi64(_mm256_subs_epu8(digits, _mm256_set1_epi8(9)), zero);
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    __m256i size =
        _mm256_add_epi64(_mm256_mul_epu32(fours, each_lane(10000)), _mm256_srli_epi64(fours, 32));

    __m256i minus_zero = _mm256_and_si256(negative, _mm256_cmpeq_epi64(size, zero));
    __m256i is_short = _mm256_andnot_si256(
        _mm256_or_si256(_mm256_cmpgt_epi64(sizes, each_lane(8)), minus_zero), are_digits);
    __m256i numbers = _mm256_sub_epi64(_mm256_xor_si256(size, negative), negative);
    numbers = _mm256_blendv_epi8(each_lane(FC_SHORT_OTHER), numbers, is_short);
    numbers =
        _mm256_blendv_epi8(numbers, each_lane(FC_SHORT_EMPTY), _mm256_cmpeq_epi64(sizes, zero));
    return _mm256_castsi256_si128(
        _mm256_permutevar8x32_epi32(numbers, _mm256_setr_epi32(0, 4, 2, 6, 0, 0, 0, 0)));
}

/* Returns how many it has read: a multiple of four. */
FC_TARGET_AVX2 static size_t parse_with_avx2(const fc_text *texts, size_t count, int32_t *numbers) {
    size_t done = 0;
    for (; done + 4 <= count; done += 4)
        _mm_storeu_si128((__m128i *)(numbers + done), parse_four(texts + done));
    return done;
}
#endif

void fc_parse_short_integers(fc_simd simd, const fc_text *texts, size_t count, int32_t *numbers) {
    size_t done = 0;
#if FC_HAS_AVX2
    if (simd >= FC_SIMD_AVX2)
        done = parse_with_avx2(texts, count, numbers);
#else
    (void)simd;
#endif
    for (; done < count; done++)
        numbers[done] = parse_portably(texts[done]);
}
