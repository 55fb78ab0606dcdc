#include "model/field/decimal_vectors.h"

#if FC_HAS_AVX2
#include "base/avx512.h"

/* Every other text of eight. */
typedef struct {
    __m512i digits; /* their values, pushed to the end with the mark taken out */
    __m512i tail;   /* in both 64-bit lanes: the bytes from the mark on, or 0 */
} quartet;

/* `sizes` has the text's size in each of its bytes. */
FC_TARGET_AVX512 static inline quartet line_up(char mark, __m512i bytes, __m512i sizes) {
    const __mmask64 first_bytes = UINT64_C(0x0001000100010001);
    const __m512i zero = _mm512_setzero_si512();
    const __m512i rising =
        _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    const __m512i falling = _mm512_sub_epi8(_mm512_set1_epi8(FC_SHORT_BYTES), rising);
    __mmask64 marks = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(mark));
    __m512i tail = _mm512_sad_epu8(_mm512_maskz_subs_epu8(marks, sizes, rising), zero);
    tail = _mm512_add_epi64(tail, _mm512_shuffle_epi32(tail, _MM_PERM_BADC));
    /* Without a mark this is 255, which no place is beyond. Of two marks, one stays and is found.
     */
    __m512i places = _mm512_sub_epi8(_mm512_shuffle_epi8(tail, zero), _mm512_set1_epi8(1));
    __m512i sources = _mm512_sub_epi8(sizes, falling);
    sources = _mm512_mask_sub_epi8(sources, _mm512_cmpgt_epu8_mask(falling, places), sources,
                                   _mm512_set1_epi8(1));
    __mmask64 minus = _mm512_mask_cmpeq_epi8_mask(first_bytes, bytes, _mm512_set1_epi8('-'));
    __m512i values =
        _mm512_mask_blend_epi8(minus, _mm512_sub_epi8(bytes, _mm512_set1_epi8('0')), zero);
    return (quartet){_mm512_shuffle_epi8(values, sources), tail};
}

FC_TARGET_AVX512 static inline __m512i join_fours(__m512i digits) {
    return _mm512_madd_epi16(_mm512_maddubs_epi16(digits, _mm512_set1_epi16(1 << 8 | 10)),
                             _mm512_set1_epi32(1 << 16 | 100));
}

FC_TARGET_AVX512 static inline __m512i join_digits(__m512i even, __m512i odd) {
    __m512i eights = _mm512_madd_epi16(_mm512_packus_epi32(join_fours(even), join_fours(odd)),
                                       _mm512_set1_epi32(1 << 16 | 10000));
    return _mm512_add_epi64(_mm512_mul_epu32(eights, _mm512_set1_epi64(100000000)),
                            _mm512_srli_epi64(eights, 32));
}

FC_TARGET_AVX512 static inline __m512d parse_eight(char mark, const fc_text *texts) {
    const __m512i one = _mm512_set1_epi64(1);
    const __m512i sizes = fc_sizes_of_eight(texts);
    const __m512i even_bytes = fc_load_every_other(texts);
    const __m512i odd_bytes = fc_load_every_other(texts + 1);
    const quartet even = line_up(mark, even_bytes, _mm512_shuffle_epi8(sizes, _mm512_set1_epi8(0)));
    const quartet odd = line_up(mark, odd_bytes, _mm512_shuffle_epi8(sizes, _mm512_set1_epi8(8)));
    __m512i tails = _mm512_unpacklo_epi64(even.tail, odd.tail);
    __m512i places = _mm512_subs_epu8(tails, one);
    __m512i digits = join_digits(even.digits, odd.digits);
    __m512d powers = _mm512_permutex2var_pd(_mm512_loadu_pd(FC_POWERS_OF_TEN), places,
                                            _mm512_loadu_pd(FC_POWERS_OF_TEN + 8));
    __m512d numbers = _mm512_div_pd(_mm512_cvtepi64_pd(digits), powers);
    __mmask8 minus = _mm512_cmpeq_epi64_mask(
        _mm512_and_si512(_mm512_unpacklo_epi64(even_bytes, odd_bytes), _mm512_set1_epi64(0xFF)),
        _mm512_set1_epi64('-'));
    numbers = _mm512_mask_or_pd(numbers, minus, numbers, _mm512_set1_pd(-0.0));

    __m512i highest = _mm512_max_epu8(_mm512_unpacklo_epi64(even.digits, odd.digits),
                                      _mm512_unpackhi_epi64(even.digits, odd.digits));
    __m512i excess = _mm512_or_si512(_mm512_subs_epu8(highest, _mm512_set1_epi8(9)),
                                     _mm512_srli_epi64(digits, FC_EXACT_BITS));
    __m512i no_digits = _mm512_sub_epi64(tails, places);
    no_digits = _mm512_mask_add_epi64(no_digits, minus, no_digits, one);
    __mmask8 is_read = _mm512_testn_epi64_mask(excess, excess);
    is_read = _mm512_mask_cmpgt_epu64_mask(is_read, sizes, no_digits);
    is_read = _mm512_mask_cmple_epu64_mask(is_read, sizes, _mm512_set1_epi64(FC_SHORT_BYTES));
    __m512d unread = _mm512_mask_blend_pd(_mm512_test_epi64_mask(sizes, sizes),
                                          _mm512_set1_pd(FC_EMPTY_DECIMAL), _mm512_set1_pd(NAN));
    return _mm512_mask_blend_pd(is_read, unread, numbers);
}

FC_TARGET_AVX512 size_t fc_parse_decimals_avx512(char mark, const fc_text *texts, size_t count,
                                                 double *numbers) {
    size_t done = 0;
    for (; done + 8 <= count; done += 8)
        _mm512_storeu_pd(numbers + done, parse_eight(mark, texts + done));
    return done;
}
#endif
