#include "base/hash.h"

#include "base/hash_vectors.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "hashes, parsers and file formats read and write words in little-endian order");

/* MurmurHash64A with TensorFlow's seed: tf.strings.to_hash_bucket. */
static uint64_t legacy_hash(const char *data, size_t size) {
    const uint64_t m = FC_MURMUR_MULTIPLIER;
    uint64_t hash = FC_TENSORFLOW_SEED ^ (size * m);
    for (; size >= 8; data += 8, size -= 8)
        hash = (hash ^ fc_shift_mix(fc_load64(data) * m) * m) * m;
    if (size > 0) {
        uint64_t tail = 0;
        memcpy(&tail, data, size);
        hash = (hash ^ tail) * m;
    }
    return fc_shift_mix(fc_shift_mix(hash) * m);
}

uint64_t fc_xxh3(const char *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

__attribute__((flatten)) void fc_xxh3_each(const fc_text *texts, size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++)
        hashes[i] = XXH3_64bits_withSeed(texts[i].data, texts[i].size, hashes[i]);
}

/* FarmHash's rule for texts of 4 to 16 bytes, which most words are, is written out here because a
 * call costs as much as the arithmetic. Tests hold it against the library. */
static inline uint64_t rotate_right(uint64_t word, int bits) {
    return word >> bits | word << (64 - bits);
}

static inline uint64_t farmhash_of_pair(uint64_t u, uint64_t v, uint64_t multiplier) {
    return fc_shift_mix((v ^ fc_shift_mix((u ^ v) * multiplier)) * multiplier) * multiplier;
}

static inline uint64_t farmhash_inline(fc_text text) {
    const uint64_t multiplier = FC_FARMHASH_EMPTY + 2 * text.size;
    /* An empty text goes the way of 8 bytes, since a branch on it could not be predicted. */
    const uint64_t is_empty = text.size == 0;
    const size_t beyond_eight = text.size + 8 * is_empty - 8;
    if (__builtin_expect(beyond_eight > 8, false)) {
        if (text.size < 4 || text.size > 16)
            return fc_farmhash(text.data, text.size);
        return farmhash_of_pair(text.size + 8 * (uint64_t)fc_load32(text.data),
                                fc_load32(text.data + text.size - 4), multiplier);
    }
    uint64_t first = fc_load64(text.data) + FC_FARMHASH_EMPTY;
    uint64_t last = fc_load64(text.data + beyond_eight);
    uint64_t hash = farmhash_of_pair(rotate_right(last, 37) * multiplier + first,
                                     (rotate_right(first, 25) + last) * multiplier, multiplier);
    return ((hash ^ FC_FARMHASH_EMPTY) & (is_empty - 1)) ^ FC_FARMHASH_EMPTY;
}

FC_VECTORISED static void farmhash_all(const fc_text *texts, size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++)
        hashes[i] = farmhash_inline(texts[i]);
}

void fc_hash_texts(fc_simd simd, fc_hash_kind kind, const fc_text *texts, size_t count,
                   uint64_t *hashes) {
    size_t done = 0;
    (void)simd;
#if FC_HAS_AVX2
    if (kind == FC_HASH_FARMHASH && simd >= FC_SIMD_AVX2 && count >= 8)
        done = (simd == FC_SIMD_AVX2 ? fc_farmhash_avx2 : fc_farmhash_avx512)(texts, count, hashes);
#endif
    if (kind == FC_HASH_FARMHASH)
        farmhash_all(texts + done, count - done, hashes + done);
    for (size_t i = 0; kind != FC_HASH_FARMHASH && i < count; i++)
        hashes[i] = kind == FC_HASH_XXH3 ? XXH3_64bits(texts[i].data, texts[i].size)
                                         : legacy_hash(texts[i].data, texts[i].size);
}

void fc_bucket_hashes(fc_simd simd, const uint64_t *hashes, size_t count, uint64_t first,
                      uint64_t buckets, uint64_t *ids) {
    size_t done = 0;
    (void)simd;
#if FC_HAS_AVX2
    if (simd >= FC_SIMD_AVX2 && buckets <= INT32_MAX)
        done = fc_bucket_hashes_avx2(hashes, count, first, buckets, ids);
#endif
    /* A remainder for two multiplications: the estimated quotient is exact or one too small. */
    const uint64_t reciprocal = UINT64_MAX / buckets;
    for (; done < count; done++) {
        uint64_t quotient = (uint64_t)((__uint128_t)hashes[done] * reciprocal >> 64);
        uint64_t less = hashes[done] - quotient * buckets - buckets;
        ids[done] = first + less + (buckets & (uint64_t)((int64_t)less >> 63));
    }
}
