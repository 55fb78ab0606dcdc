#include "csv/names.h"

#include "base/words.h"

/* The wanted names are indexed, not the cells: a line of any length may be tried as a header. */
typedef struct {
    bool ignore_case;
    fc_words words;
    fc_buffer positions; /* a uint32_t for each word */
    fc_buffer lowered;
} name_index;

static fc_text key_of(name_index *index, fc_text name) {
    if (!index->ignore_case)
        return name;
    index->lowered.size = 0;
    char *lowered = fc_buffer_extend(&index->lowered, name.size);
    for (size_t i = 0; lowered != NULL && i < name.size; i++)
        lowered[i] = fc_lower(name.data[i]);
    return fc_buffer_text(&index->lowered);
}

static bool match_absent(name_index *index, fc_names cells, fc_names wanted, uint32_t *positions) {
    for (size_t i = 0; i < wanted.count; i++)
        if (fc_words_add(&index->words, key_of(index, wanted.names[i])) < 0)
            return false;
    uint32_t *found = fc_buffer_extend(&index->positions, index->words.count * sizeof *found);
    if (found == NULL)
        return false;
    for (size_t word = 0; word < index->words.count; word++)
        found[word] = FC_NAME_ABSENT;
    for (size_t i = 0; i < cells.count; i++) {
        int64_t word = fc_words_find(&index->words, key_of(index, cells.names[i]));
        if (word >= 0)
            found[word] = found[word] == FC_NAME_ABSENT ? (uint32_t)i : FC_NAME_AMBIGUOUS;
    }
    for (size_t i = 0; i < wanted.count && !index->lowered.failed; i++)
        if (positions[i] == FC_NAME_ABSENT)
            positions[i] = found[fc_words_find(&index->words, key_of(index, wanted.names[i]))];
    return !index->lowered.failed;
}

bool fc_match_names(fc_names cells, fc_names wanted, uint32_t *positions) {
    for (size_t i = 0; i < wanted.count; i++)
        positions[i] = FC_NAME_ABSENT;
    bool ok = true;
    for (int pass = 0; ok && pass < 2; pass++) {
        name_index index = {.ignore_case = pass == 1};
        ok = match_absent(&index, cells, wanted, positions);
        fc_words_free(&index.words);
        fc_buffer_free(&index.positions);
        fc_buffer_free(&index.lowered);
    }
    return ok;
}

fc_nearest fc_nearest_name(fc_names names, fc_text wanted) {
    fc_nearest nearest = {.wanted = wanted};
    for (size_t i = 0; i < names.count; i++)
        fc_nearest_offer(&nearest, names.names[i]);
    return nearest;
}
