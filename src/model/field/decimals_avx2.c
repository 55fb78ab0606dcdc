#include "model/field/decimal_vectors.h"

#if FC_HAS_AVX2
#include <immintrin.h>

/* Two texts, each in one half of a vector. */
typedef struct {
    __m256i digits; /* their values, pushed to the end with the mark taken out */
    __m256i minus;  /* all ones in the first byte, or zeros */
    __m256i tail;   /* in both 64-bit lanes: the bytes from the mark on, or 0 */
} pair;

FC_TARGET_AVX2 static inline __m256i each_byte(char value) {
    return _mm256_set1_epi8(value);
}

FC_TARGET_AVX2 static inline __m256i each_lane(int64_t value) {
    return _mm256_set1_epi64x(value);
}

FC_TARGET_AVX2 static inline __m256i load_texts(const fc_text *two) {
    return _mm256_loadu_si256((const __m256i *)two);
}

FC_TARGET_AVX2 static inline pair line_up(char mark, const fc_text *texts) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i rising = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    const __m256i falling = _mm256_sub_epi8(each_byte(FC_SHORT_BYTES), rising);
    __m256i bytes =
        _mm256_loadu2_m128i((const __m128i *)texts[1].data, (const __m128i *)texts[0].data);
    __m256i sizes = _mm256_shuffle_epi8(load_texts(texts), each_byte(offsetof(fc_text, size)));
    __m256i minus =
        _mm256_and_si256(_mm256_cmpeq_epi8(bytes, each_byte('-')), _mm256_cmpeq_epi8(rising, zero));
    __m256i tail = _mm256_sad_epu8(_mm256_and_si256(_mm256_cmpeq_epi8(bytes, each_byte(mark)),
                                                    _mm256_subs_epu8(sizes, rising)),
                                   zero);
    tail = _mm256_add_epi64(tail, _mm256_shuffle_epi32(tail, _MM_SHUFFLE(1, 0, 3, 2)));
    /* Without a mark this is 127, which no place is beyond. Of two marks, one stays and is found.
     */
    __m256i places = _mm256_and_si256(
        _mm256_sub_epi8(_mm256_shuffle_epi8(tail, zero), each_byte(1)), each_byte(INT8_MAX));
    __m256i sources =
        _mm256_add_epi8(_mm256_sub_epi8(sizes, falling), _mm256_cmpgt_epi8(falling, places));
    __m256i values = _mm256_andnot_si256(minus, _mm256_sub_epi8(bytes, each_byte('0')));
    return (pair){_mm256_shuffle_epi8(values, sources), minus, tail};
}

/* From here on, four texts are in 64-bit lanes, in the order 0, 2, 1, 3. */

FC_TARGET_AVX2 static inline __m256i join_fours(__m256i digits) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
                             _mm256_set1_epi32(1 << 16 | 100));
}

FC_TARGET_AVX2 static inline __m256i join_digits(__m256i one, __m256i other) {
    __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(join_fours(one), join_fours(other)),
                                       _mm256_set1_epi32(1 << 16 | 10000));
    return _mm256_add_epi64(_mm256_mul_epu32(eights, each_lane(100000000)),
                            _mm256_srli_epi64(eights, 32));
}

/* A gather would be slow. The first eight powers fit the upper half of a double. */
FC_TARGET_AVX2 static inline __m256d power_of_ten(__m256i exponents) {
    const __m256 uppers =
        _mm256_shuffle_ps(_mm256_castpd_ps(_mm256_setr_pd(1e0, 1e1, 1e4, 1e5)),
                          _mm256_castpd_ps(_mm256_setr_pd(1e2, 1e3, 1e6, 1e7)), 0xDD);
    __m256i small =
        _mm256_slli_epi64(_mm256_castps_si256(_mm256_permutevar8x32_ps(uppers, exponents)), 32);
    __m256d large = _mm256_blendv_pd(_mm256_set1_pd(1), _mm256_set1_pd(1e8),
                                     _mm256_castsi256_pd(_mm256_slli_epi64(exponents, 60)));
    return _mm256_mul_pd(_mm256_castsi256_pd(small), large);
}

FC_TARGET_AVX2 static inline __m256d parse_four(char mark, const fc_text *texts) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256d magic = _mm256_set1_pd(0x1p52); /* its low bits are an integer added to it */
    const pair one = line_up(mark, texts);
    const pair other = line_up(mark, texts + 2);
    __m256i sizes = _mm256_unpackhi_epi64(load_texts(texts), load_texts(texts + 2));
    __m256i signs = _mm256_slli_epi64(_mm256_unpacklo_epi64(one.minus, other.minus), 63);
    __m256i tails = _mm256_unpacklo_epi64(one.tail, other.tail);
    __m256i places = _mm256_subs_epu8(tails, each_lane(1));
    __m256i digits = join_digits(one.digits, other.digits);
    __m256d numbers =
        _mm256_div_pd(_mm256_sub_pd(_mm256_or_pd(_mm256_castsi256_pd(digits), magic), magic),
                      power_of_ten(places));

    __m256i highest = _mm256_max_epu8(_mm256_unpacklo_epi64(one.digits, other.digits),
                                      _mm256_unpackhi_epi64(one.digits, other.digits));
    __m256i excess = _mm256_or_si256(_mm256_subs_epu8(highest, each_byte(9)),
                                     _mm256_srli_epi64(digits, FC_EXACT_BITS));
    __m256i no_digits =
        _mm256_add_epi64(_mm256_sub_epi64(tails, places), _mm256_srli_epi64(signs, 63));
    __m256i is_read =
        _mm256_and_si256(_mm256_cmpeq_epi64(excess, zero),
                         _mm256_andnot_si256(_mm256_cmpgt_epi64(sizes, each_lane(FC_SHORT_BYTES)),
                                             _mm256_cmpgt_epi64(sizes, no_digits)));
    __m256d unread = _mm256_blendv_pd(_mm256_set1_pd(NAN), _mm256_set1_pd(FC_EMPTY_DECIMAL),
                                      _mm256_castsi256_pd(_mm256_cmpeq_epi64(sizes, zero)));
    numbers = _mm256_blendv_pd(unread, _mm256_or_pd(numbers, _mm256_castsi256_pd(signs)),
                               _mm256_castsi256_pd(is_read));
    return _mm256_permute4x64_pd(numbers, _MM_SHUFFLE(3, 1, 2, 0));
}

FC_TARGET_AVX2 size_t fc_parse_decimals_avx2(char mark, const fc_text *texts, size_t count,
                                             double *numbers) {
    size_t done = 0;
    for (; done + 4 <= count; done += 4)
        _mm256_storeu_pd(numbers + done, parse_four(mark, texts + done));
    return done;
}
#endif
