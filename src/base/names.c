#include "base/names.h"

/* The wanted names are indexed, not the cells: a line of any length may be tried as a header. */
typedef struct {
    bool ignore_case;
    fc_words words;
    fc_buffer positions; /* a uint32_t for each word */
    fc_buffer lowered;
} name_index;

fc_names fc_names_of(const char *const *strings, size_t count, fc_arena *arena) {
    fc_text *names = fc_arena_alloc(arena, count, sizeof *names);
    for (size_t i = 0; names != NULL && i < count; i++)
        names[i] = fc_text_of(strings[i]);
    return (fc_names){names, count};
}

fc_names fc_names_copy(fc_names names, fc_arena *arena) {
    fc_text *copies = fc_arena_alloc(arena, names.count, sizeof *copies);
    for (size_t i = 0; copies != NULL && i < names.count; i++)
        copies[i] = (fc_text){fc_arena_copy(arena, names.names[i]), names.names[i].size};
    return (fc_names){copies, names.count};
}

void fc_append_lowered(fc_buffer *out, fc_text name) {
    char *lowered = fc_buffer_extend(out, name.size);
    for (size_t i = 0; lowered != NULL && i < name.size; i++)
        lowered[i] = fc_lower(name.data[i]);
}

static fc_text lowered_in(fc_buffer *scratch, fc_text name) {
    scratch->size = 0;
    fc_append_lowered(scratch, name);
    return fc_buffer_text(scratch);
}

static fc_text key_of(name_index *index, fc_text name) {
    return index->ignore_case ? lowered_in(&index->lowered, name) : name;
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

bool fc_match_wanted(fc_names cells, const fc_wanted *wanted, uint32_t *positions,
                     bool *fell_back) {
    bool ok = fc_match_names(cells, wanted->names, positions);
    for (size_t i = 0; ok && wanted->fallbacks != NULL && i < wanted->names.count; i++) {
        fell_back[i] = positions[i] == FC_NAME_ABSENT && wanted->fallbacks[i].data != NULL;
        if (fell_back[i])
            ok = fc_match_names(cells, (fc_names){&wanted->fallbacks[i], 1}, &positions[i]);
    }
    return ok;
}

bool fc_name_set_add(fc_name_set *set, fc_text name) {
    fc_buffer scratch = {0};
    bool ok = fc_words_add(&set->exact, name) >= 0 &&
              fc_words_add(&set->lowered, lowered_in(&scratch, name)) >= 0 && !scratch.failed;
    fc_buffer_free(&scratch);
    return ok;
}

size_t fc_name_set_count(const fc_name_set *set, fc_names cells, fc_buffer *scratch) {
    size_t count = 0;
    for (size_t i = 0; i < cells.count; i++)
        count += fc_words_find(&set->lowered, lowered_in(scratch, cells.names[i])) >= 0;
    return count;
}

void fc_name_set_free(fc_name_set *set) {
    fc_words_free(&set->exact);
    fc_words_free(&set->lowered);
}

fc_nearest fc_nearest_name(fc_names names, fc_text wanted) {
    fc_nearest nearest = {.wanted = wanted};
    for (size_t i = 0; i < names.count; i++)
        fc_nearest_offer(&nearest, names.names[i]);
    return nearest;
}
