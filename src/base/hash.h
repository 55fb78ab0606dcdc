/* The hash functions that ids depend on. Their results must never change. */
#pragma once

#include "base/cpu.h"
#include "base/text.h"

/* FarmHash Fingerprint64, as the library computes it. */
uint64_t fc_farmhash(const char *data, size_t size);
uint64_t fc_xxh3(const char *data, size_t size, uint64_t seed);

/* Each hash is its text's seed, and is replaced. */
void fc_xxh3_each(const fc_text *texts, size_t count, uint64_t *hashes);

typedef enum { FC_HASH_FARMHASH, FC_HASH_XXH3, FC_HASH_LEGACY, FC_HASH_COUNT } fc_hash_kind;

/* Hashes every text. FC_SLACK bytes after each must be readable. */
void fc_hash_texts(fc_simd simd, fc_hash_kind kind, const fc_text *texts, size_t count,
                   uint64_t *hashes);

/* Each id is `first` plus its hash's remainder. The two arrays may be the same. There are 1 to 2^63
 * - 1 buckets. */
void fc_bucket_hashes(fc_simd simd, const uint64_t *hashes, size_t count, uint64_t first,
                      uint64_t buckets, uint64_t *ids);

/* The hash of an empty text, and the base of the multiplier for a short one. */
#define FC_FARMHASH_EMPTY UINT64_C(0x9AE16A3B2F90404F)
#define FC_MURMUR_MULTIPLIER UINT64_C(0xC6A4A7935BD1E995)
#define FC_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)
#define FC_TENSORFLOW_SEED UINT64_C(0xDECAFCAFFE)

static inline uint64_t fc_shift_mix(uint64_t value) {
    return value ^ (value >> 47);
}

static inline uint64_t fc_fold(uint64_t word, uint64_t multiplier) {
    __uint128_t product = (__uint128_t)word * multiplier;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* What SplitMix64 gives in that state. Its next state is FC_GOLDEN_RATIO further on. */
static inline uint64_t fc_scramble(uint64_t bits) {
    bits += FC_GOLDEN_RATIO;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* TensorFlow's FingerprintCat64. */
static inline uint64_t fc_fingerprint_cat(uint64_t a, uint64_t b) {
    const uint64_t m = FC_MURMUR_MULTIPLIER;
    return fc_shift_mix(fc_shift_mix((a ^ m ^ fc_shift_mix(b * m) * m) * m) * m);
}

#define FC_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Whether no byte is above nine. */
static inline bool fc_are_digit_values(uint64_t bytes) {
    return ((bytes | (bytes + FC_EACH_BYTE(0x80 - 10))) & FC_EACH_BYTE(0x80)) == 0;
}

static inline uint32_t fc_load32(const void *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint64_t fc_load64(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}
