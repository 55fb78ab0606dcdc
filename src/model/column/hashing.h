/* The hashes of a value's words. An integer is hashed as its decimal text, as TensorFlow does. */
#pragma once

#include "base/digits.h"
#include "base/hash.h"
#include "model/column/column.h"
#include "model/field/coded.h"

static inline uint64_t fc_hash_word(fc_hash_kind kind, const fc_value *words, size_t item) {
    char digits[FC_DIGITS_BYTES + FC_SLACK] = "";
    fc_text text =
        words->kind == FC_KIND_TEXT
            ? words->texts[item]
            : (fc_text){digits, (size_t)(fc_print_int64(digits, words->integers[item]) - digits)};
    uint64_t hash;
    fc_hash_texts(FC_SIMD_SCALAR, kind, &text, 1, &hash);
    return hash;
}

/* All are printed before any is hashed, which would else wait for its digits to be stored. */
static inline const fc_text *fc_digits_of(const fc_value *words, fc_batch *batch) {
    enum { LONGEST = sizeof "-9223372036854775808" - 1 };
    fc_text *texts = fc_batch_alloc(batch, words->count, sizeof *texts);
    char *digits = fc_batch_alloc(batch, words->count * LONGEST + FC_DIGITS_BYTES, 1);
    for (size_t i = 0; texts != NULL && digits != NULL && i < words->count; i++) {
        texts[i] = (fc_text){digits, (size_t)(fc_print_int64(digits, words->integers[i]) - digits)};
        digits += texts[i].size;
    }
    return digits != NULL ? texts : NULL;
}

/* NULL if the arena gives no memory. */
static inline uint64_t *fc_hash_words(fc_hash_kind kind, const fc_value *words, fc_batch *batch) {
    const fc_text *texts = words->kind == FC_KIND_TEXT ? words->texts : fc_digits_of(words, batch);
    uint64_t *hashes = texts != NULL ? fc_batch_alloc(batch, words->count, sizeof *hashes) : NULL;
    if (hashes != NULL)
        fc_hash_texts(batch->simd, kind, texts, words->count, hashes);
    return hashes;
}

static inline void fc_hash_some(const void *kind, fc_simd simd, const fc_text *texts, size_t count,
                                uint64_t *hashes) {
    fc_hash_texts(simd, *(const fc_hash_kind *)kind, texts, count, hashes);
}

/* The same for the words of an input. Its strings are fingerprinted once, however many ask. */
static inline const uint64_t *fc_hash_input(fc_hash_kind kind, const fc_node *input,
                                            const fc_value *words, fc_batch *batch) {
    static const fc_hash_kind KINDS[] = {FC_HASH_FARMHASH, FC_HASH_XXH3, FC_HASH_LEGACY};
    if (words->kind != FC_KIND_TEXT)
        return fc_hash_words(kind, words, batch);
    if (kind != FC_HASH_FARMHASH)
        return fc_ask_of_words(input, words, fc_hash_some, &KINDS[kind], batch);
    const uint64_t **known = &batch->fingerprints[batch->slots.of_nodes[input->index]];
    if (*known == NULL)
        *known = fc_ask_of_words(input, words, fc_hash_some, &KINDS[kind], batch);
    return *known;
}
