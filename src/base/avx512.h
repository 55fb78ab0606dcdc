/* Eight texts in AVX-512's vectors. Unpacking the even and the odd ones puts them back in order. */
#pragma once

#include "base/cpu.h"
#include "base/text.h"

#if FC_HAS_AVX2
#include <immintrin.h>

FC_TARGET_AVX512 static inline __m512i fc_sizes_of_eight(const fc_text *texts) {
    return _mm512_permutex2var_epi64(_mm512_loadu_si512(texts),
                                     _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15),
                                     _mm512_loadu_si512(texts + 4));
}

/* The first sixteen bytes of each of four texts. */
FC_TARGET_AVX512 static inline __m512i fc_load_every_other(const fc_text *texts) {
    __m512i bytes = _mm512_castsi128_si512(_mm_loadu_si128((const void *)texts[0].data));
    bytes = _mm512_inserti32x4(bytes, _mm_loadu_si128((const void *)texts[2].data), 1);
    bytes = _mm512_inserti32x4(bytes, _mm_loadu_si128((const void *)texts[4].data), 2);
    return _mm512_inserti32x4(bytes, _mm_loadu_si128((const void *)texts[6].data), 3);
}
#endif
