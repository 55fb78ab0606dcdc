/* Four or eight hashes at a time. hash.c has the portable twin of each, and does what these leave.
 */
#pragma once

#include "base/cpu.h"
#include "base/hash.h"

#if FC_HAS_AVX2
/* Stops before the first eight texts of which one is neither empty nor of 8 to 16 bytes. Returns
 * how many it has hashed. */
size_t fc_farmhash_avx2(const fc_text *texts, size_t count, uint64_t *hashes);
/* Hashes texts of any size, eight at a time. Returns how many. */
size_t fc_farmhash_avx512(const fc_text *texts, size_t count, uint64_t *hashes);
/* For fewer than 2^31 buckets. Returns how many ids it has given. */
size_t fc_bucket_hashes_avx2(const uint64_t *hashes, size_t count, uint64_t first, uint64_t buckets,
                             uint64_t *ids);
#endif
