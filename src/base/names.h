/* Finding wanted names among the names of a file's cells. */
#pragma once

#include "base/words.h"

#define FC_NAME_ABSENT UINT32_MAX
#define FC_NAME_AMBIGUOUS (UINT32_MAX - 1)

typedef struct {
    const fc_text *names;
    size_t count;
} fc_names;

/* The strings are borrowed. `names` is NULL if memory ran out. */
fc_names fc_names_of(const char *const *strings, size_t count, fc_arena *arena);

/* Copies them, each with a NUL byte after it. Running out of memory shows in the arena. */
fc_names fc_names_copy(fc_names names, fc_arena *arena);

/* Gives each wanted name's position: that of its exact match or, failing that, of its match
 * ignoring ASCII case. Returns false if memory ran out. */
bool fc_match_names(fc_names cells, fc_names wanted, uint32_t *positions) FC_CHECKED;

fc_nearest fc_nearest_name(fc_names names, fc_text wanted);

/* All zeros is an empty set. */
typedef struct {
    fc_words exact;
    fc_words lowered;
} fc_name_set;

bool fc_name_set_add(fc_name_set *set, fc_text name) FC_CHECKED;
/* How many of the cells are in the set, ignoring ASCII case. A failure shows in `scratch`. */
size_t fc_name_set_count(const fc_name_set *set, fc_names cells, fc_buffer *scratch);
void fc_name_set_free(fc_name_set *set);

/* What is sought in each file. */
typedef struct {
    fc_names names;
    /* NULL, or for each name the one that serves if a file lacks it; `data` is NULL if none does.
     */
    const fc_text *fallbacks;
    /* The cells of all the spec's fields, wanted or not. They tell headers from other lines. */
    const fc_name_set *known;
} fc_wanted;

/* fc_match_names with the fallbacks. `fell_back` says for each name whether one served. */
bool fc_match_wanted(fc_names cells, const fc_wanted *wanted, uint32_t *positions,
                     bool *fell_back) FC_CHECKED;

/* Appends the name in lower case. */
void fc_append_lowered(fc_buffer *out, fc_text name);

static inline bool fc_names_equal(fc_names a, fc_names b) {
    bool are = a.count == b.count;
    for (size_t i = 0; are && i < a.count; i++)
        are = fc_text_equal(a.names[i], b.names[i]);
    return are;
}
