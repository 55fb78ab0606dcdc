/* Sixty-four bytes as bit masks, once for each instruction set. All intrinsics of the scanner are
 * here. */
#pragma once

#include "base/cpu.h"
#include "base/hash.h"

typedef struct {
    uint64_t delimiters;
    uint64_t line_ends;
    uint64_t quotes;
    uint64_t blanks;    /* a delimiter is none */
    uint64_t non_ascii; /* it only matters whether any bit is set */
} fc_masks;

/* The top bit of each byte that equals `byte`. */
static inline uint64_t fc_word_equal(uint64_t word, char byte) {
    uint64_t differs = word ^ FC_EACH_BYTE(byte);
    return ~(((differs & FC_EACH_BYTE(0x7F)) + FC_EACH_BYTE(0x7F)) | differs);
}

/* The bytes' top bits, gathered into one byte. */
static inline uint64_t fc_word_bits(uint64_t word) {
    return (word & FC_EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56;
}

static inline fc_masks fc_masks_portable(const char *block, char delimiter, char quote) {
    fc_masks masks = {0};
    for (int at = 0; at < 64; at += 8) {
        uint64_t word = fc_load64(block + at);
        masks.delimiters |= fc_word_bits(fc_word_equal(word, delimiter)) << at;
        masks.line_ends |= fc_word_bits(fc_word_equal(word, '\n') | fc_word_equal(word, '\r'))
                           << at;
        masks.quotes |= fc_word_bits(fc_word_equal(word, quote)) << at;
        masks.blanks |= fc_word_bits((fc_word_equal(word, ' ') | fc_word_equal(word, '\t')) &
                                     ~fc_word_equal(word, delimiter))
                        << at;
        masks.non_ascii |= word & FC_EACH_BYTE(0x80);
    }
    return masks;
}

/* Stores `base` plus the position of each set bit, and may write up to 64 entries. Storing a dozen
 * whether or not there are that many is cheaper than the mispredicted branch of an exact loop. */
static inline void fc_store_positions_portable(uint32_t *out, uint64_t bits, uint32_t base) {
    for (int stored = 0; stored < 12 || bits != 0; stored += 4) {
        for (int i = 0; i < 4; i++) {
            out[stored + i] = base + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
            bits &= bits - 1;
        }
    }
}

/* The bytes from each opening quote up to its closing one. */
static inline uint64_t fc_parity_portable(uint64_t quotes) {
    for (int shift = 1; shift < 64; shift *= 2)
        quotes ^= quotes << shift;
    return quotes;
}

#if FC_HAS_AVX2
#include <immintrin.h>

FC_TARGET_AVX2 static inline uint64_t fc_parity_avx2(uint64_t quotes) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)quotes), _mm_set1_epi8(-1), 0));
}

/* For each byte, the positions of its set bits, a byte each. Each step puts one more bit in front.
 */
#define FC_POSITIONS_1(later) (later), (later) << 8
#define FC_POSITIONS_2(later) FC_POSITIONS_1(later), FC_POSITIONS_1((later) << 8 | 1)
#define FC_POSITIONS_3(later) FC_POSITIONS_2(later), FC_POSITIONS_2((later) << 8 | 2)
#define FC_POSITIONS_4(later) FC_POSITIONS_3(later), FC_POSITIONS_3((later) << 8 | 3)
#define FC_POSITIONS_5(later) FC_POSITIONS_4(later), FC_POSITIONS_4((later) << 8 | 4)
#define FC_POSITIONS_6(later) FC_POSITIONS_5(later), FC_POSITIONS_5((later) << 8 | 5)
#define FC_POSITIONS_7(later) FC_POSITIONS_6(later), FC_POSITIONS_6((later) << 8 | 6)
#define FC_POSITIONS_8(later) FC_POSITIONS_7(later), FC_POSITIONS_7((later) << 8 | 7)

/* From a table, eight bits at a time, with no branch at all. */
FC_TARGET_AVX2 static inline void fc_store_positions_avx2(uint32_t *out, uint64_t bits,
                                                          uint32_t base) {
    static const uint64_t positions[256] = {FC_POSITIONS_8(UINT64_C(0))};
    __m256i bases = _mm256_set1_epi32((int)base);
    for (int i = 0; i < 8; i++, bits >>= 8) {
        __m256i found =
            _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&positions[bits & 0xFF]));
        _mm256_storeu_si256((__m256i *)out, _mm256_add_epi32(found, bases));
        out += __builtin_popcountll(bits & 0xFF);
        bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
    }
}

FC_TARGET_AVX2 static inline __m256i fc_avx2_equal(__m256i bytes, char byte) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

FC_TARGET_AVX2 static inline __m256i fc_avx2_either(__m256i bytes, char one, char other) {
    return _mm256_or_si256(fc_avx2_equal(bytes, one), fc_avx2_equal(bytes, other));
}

FC_TARGET_AVX2 static inline uint64_t fc_avx2_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

FC_TARGET_AVX2 static inline fc_masks fc_masks_avx2(const char *block, char delimiter, char quote) {
    __m256i low = _mm256_loadu_si256((const __m256i *)block);
    __m256i high = _mm256_loadu_si256((const __m256i *)(block + 32));
    char space = delimiter == ' ' ? '\t' : ' ';
    char tab = delimiter == '\t' ? ' ' : '\t';
    return (fc_masks){
        fc_avx2_bits(fc_avx2_equal(low, delimiter), fc_avx2_equal(high, delimiter)),
        fc_avx2_bits(fc_avx2_either(low, '\n', '\r'), fc_avx2_either(high, '\n', '\r')),
        fc_avx2_bits(fc_avx2_equal(low, quote), fc_avx2_equal(high, quote)),
        fc_avx2_bits(fc_avx2_either(low, space, tab), fc_avx2_either(high, space, tab)),
        (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(low, high)),
    };
}

FC_TARGET_AVX512 static inline void fc_store_positions_avx512(uint32_t *out, uint64_t bits,
                                                              uint32_t base) {
    __m512i positions =
        _mm512_add_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                         _mm512_set1_epi32((int)base));
    for (int i = 0; i < 4; i++, bits >>= 16) {
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi32((__mmask16)bits, positions));
        out += __builtin_popcountll(bits & 0xFFFF);
        positions = _mm512_add_epi32(positions, _mm512_set1_epi32(16));
    }
}

FC_TARGET_AVX512 static inline uint64_t fc_avx512_equal(__m512i bytes, char byte) {
    return _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte));
}

FC_TARGET_AVX512 static inline fc_masks fc_masks_avx512(const char *block, char delimiter,
                                                        char quote) {
    __m512i bytes = _mm512_loadu_si512(block);
    uint64_t delimiters = fc_avx512_equal(bytes, delimiter);
    return (fc_masks){delimiters, fc_avx512_equal(bytes, '\n') | fc_avx512_equal(bytes, '\r'),
                      fc_avx512_equal(bytes, quote),
                      (fc_avx512_equal(bytes, ' ') | fc_avx512_equal(bytes, '\t')) & ~delimiters,
                      _mm512_movepi8_mask(bytes)};
}
#endif

#if FC_HAS_NEON
#include <arm_neon.h>

/* NEON has no movemask: give each lane its bit, and add neighbours until eight bytes are left. */
static inline uint64_t fc_neon_bits(uint8x16x4_t matches) {
    const uint8x16_t bit = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t low = vpaddq_u8(vandq_u8(matches.val[0], bit), vandq_u8(matches.val[1], bit));
    uint8x16_t high = vpaddq_u8(vandq_u8(matches.val[2], bit), vandq_u8(matches.val[3], bit));
    uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
}

static inline uint64_t fc_neon_either(uint8x16x4_t bytes, char one, char other) {
    for (int i = 0; i < 4; i++)
        bytes.val[i] = vorrq_u8(vceqq_u8(bytes.val[i], vdupq_n_u8((uint8_t)one)),
                                vceqq_u8(bytes.val[i], vdupq_n_u8((uint8_t)other)));
    return fc_neon_bits(bytes);
}

static inline fc_masks fc_masks_neon(const char *block, char delimiter, char quote) {
    uint8x16x4_t bytes = vld1q_u8_x4((const uint8_t *)block);
    uint8x16_t all =
        vorrq_u8(vorrq_u8(bytes.val[0], bytes.val[1]), vorrq_u8(bytes.val[2], bytes.val[3]));
    uint64_t delimiters = fc_neon_either(bytes, delimiter, delimiter);
    return (fc_masks){delimiters, fc_neon_either(bytes, '\n', '\r'),
                      fc_neon_either(bytes, quote, quote),
                      fc_neon_either(bytes, ' ', '\t') & ~delimiters, vmaxvq_u8(all) & 0x80U};
}
#endif
