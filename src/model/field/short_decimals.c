#include "model/field/short_decimals.h"

#include "base/error.h"
#include "base/hash.h"
#include "model/field/decimal_vectors.h"

static inline size_t take_digits(fc_text text, size_t at, uint64_t *digits) {
    for (; at < text.size && fc_is_digit(text.data[at]); at++)
        *digits = *digits * 10 + (uint64_t)(text.data[at] - '0');
    return at;
}

static inline double parse_portably(char mark, fc_text text) {
    if (text.size == 0 || text.size > FC_SHORT_BYTES)
        return text.size == 0 ? FC_EMPTY_DECIMAL : NAN;
    uint64_t digits = 0;
    const size_t minuses = text.data[0] == '-';
    const size_t point = take_digits(text, minuses, &digits);
    const size_t marks = point < text.size && text.data[point] == mark;
    if (take_digits(text, point + marks, &digits) < text.size || text.size == minuses + marks ||
        digits >> FC_EXACT_BITS != 0)
        return NAN;
    return copysign((double)digits / FC_POWERS_OF_TEN[text.size - point - marks],
                    -(double)minuses + 0.5);
}

void fc_parse_short_decimals(fc_simd simd, char mark, const fc_text *texts, size_t count,
                             double *numbers) {
    size_t done = 0;
#if FC_HAS_AVX2
    if (simd == FC_SIMD_AVX512 && count >= 8)
        done = fc_parse_decimals_avx512(mark, texts, count, numbers);
    if (simd >= FC_SIMD_AVX2 && count - done >= 4)
        done += fc_parse_decimals_avx2(mark, texts + done, count - done, numbers + done);
#else
    (void)simd;
#endif
    for (; done < count; done++)
        numbers[done] = parse_portably(mark, texts[done]);
}

/* `start` is what the text's first bytes read as. The rest adds less than one in their last place.
 */
static inline bool rest_cannot_matter(char mark, fc_text text, double start) {
    const size_t rest = text.size - FC_SHORT_BYTES;
    size_t point = 0;
    while (point < FC_SHORT_BYTES && text.data[point] != mark)
        point++;
    if (rest > 8 || point == FC_SHORT_BYTES)
        return false;
    uint64_t digits = (fc_load64(text.data + FC_SHORT_BYTES) ^ FC_EACH_BYTE('0')) << 8 * (8 - rest);
    double beyond = fabs(start) + 2 / FC_POWERS_OF_TEN[FC_SHORT_BYTES - 1 - point];
    return fc_are_digit_values(digits) && (float)beyond == (float)fabs(start);
}

void fc_parse_long_decimals(fc_simd simd, char mark, const fc_text *texts, size_t count,
                            double *numbers) {
    enum { GROUP = 64 };
    for (size_t done = 0; done < count; done += GROUP) {
        fc_text starts[GROUP];
        const size_t size = FC_MIN(count - done, GROUP);
        for (size_t i = 0; i < size; i++)
            starts[i] =
                (fc_text){texts[done + i].data, FC_MIN(texts[done + i].size, FC_SHORT_BYTES)};
        fc_parse_short_decimals(simd, mark, starts, size, numbers + done);
    }
    for (size_t i = 0; i < count; i++)
        if (texts[i].size > FC_SHORT_BYTES && !rest_cannot_matter(mark, texts[i], numbers[i]))
            numbers[i] = NAN;
}
