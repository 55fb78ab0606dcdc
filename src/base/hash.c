#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "hashes, parsers and file formats read and write words in little-endian order");

uint64_t fc_legacy_hash(const char *data, size_t size) {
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

void fc_hash_texts(fc_hash_kind kind, const fc_text *texts, size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        fc_text text = texts[i];
        hashes[i] = kind == FC_HASH_FARMHASH ? fc_farmhash(text.data, text.size)
                    : kind == FC_HASH_XXH3   ? XXH3_64bits(text.data, text.size)
                                             : fc_legacy_hash(text.data, text.size);
    }
}
