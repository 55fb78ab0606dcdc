/* A learner gathers the statistics that one column's `fit` member needs, and turns them into the
 * column's parameters. */
#pragma once

#include "model/node/node.h"
#include "stats/blocks.h"
#include "json/print.h"

typedef struct fc_learner fc_learner;

/* What a column's ids stood for when it had only its first `words` words, for those who keep
 * something under each id. Files hold `words` and `digest`, so neither may change. */
typedef struct {
    uint64_t words, digest;
    uint64_t later_words;
    uint64_t ids_after_words; /* its last ids, which later words move up */
} fc_id_stamp;

typedef struct fc_learner_type {
    /* Optional: whether this column's `fit` is about that learnt member. Else it is about all. */
    bool (*fills)(const fc_node *column, const char *member);
    /* For a column with ids. It takes at most that many words. */
    fc_id_stamp (*stamp)(const fc_node *column, uint64_t most_words);
    bool checks_stamps; /* its column holds its sources' ids against those of its fit */
    bool extends; /* extending a fit adds to what the column has learnt, rather than keep it */
    bool adds_together; /* several callers may be in `add` at once */
    size_t size;        /* of its statistics, which start as zeros */

    /* Those that return a bool return false if memory ran out. */

    /* Optional. `callers` is how many will most often be adding at once. */
    bool (*start)(fc_learner *learner, size_t callers);
    /* What the column, which is the learner's or shares its words, has to teach in this batch. */
    fc_kernel *gather;
    bool (*add)(fc_learner *learner, const fc_value *values, fc_arena *scratch);
    /* Optional, if `gather` reads only the first input: the same, each item so many times. */
    bool (*add_repeated)(fc_learner *learner, const fc_value *values, const uint64_t *amounts);
    /* Only one of `save` and `finish` is called, once. */
    bool (*save)(fc_learner *learner, fc_block_writer *writer);
    void (*merge)(fc_learner *learner, fc_block_reader *reader);
    /* Adds members to `learnt`. If a learnt member of the type names a file, it writes that. */
    fc_status (*finish)(fc_learner *learner, fc_error *error);
    /* Safe after a failed start, and twice. */
    void (*release)(fc_learner *learner);
} fc_learner_type;

/* What a column has learnt, in brief. */
typedef struct {
    const char *unit; /* of `size`, such as "word"; NULL if the column has learnt nothing */
    uint64_t size;
    uint64_t seen, covered; /* the values that taught it, and those that it has a word for */
    char details[192];
} fc_gist;

struct fc_learner {
    const fc_learner_type *type;
    const fc_node *column;
    void *statistics;
    /* During `finish`: appends to the column's file. */
    fc_status (*write)(fc_learner *learner, const fc_buffer *bytes, fc_error *error);
    fc_json *learnt;
    /* Optional: members that give the column as many ids at less cost, for checking the spec. */
    fc_json *shortcut;
    fc_json_builder builder;
    fc_buffer warnings; /* each ends with a NUL byte */
    fc_gist gist;
};

/* The column with the `fit` member that learns from this one's values; NULL if there is none. */
const fc_node *fc_fit_owner(const fc_node *column);
/* Whether a column is to learn from the data, in this pass or in a later one. */
bool fc_column_learns(const fc_node *column);
/* A column that this one or its fit reads, and whose values a fit is yet to change: one that is to
 * be fitted afresh, if there is any. Else NULL. */
const fc_node *fc_unfitted_source(const fc_node *column);
/* For a column that has been bound: sets its `change`, and what follows from that. */
void fc_foresee_fit(fc_node *column);

/* At the top of an unfinished spec: tells which rows its rounds so far have chosen. */
#define FC_ROWS_CHECKSUM "rows_checksum"

/* For the types' own use. */

/* For a type whose learner `extends`. */
#define FC_COUNTED "counted"
#define FC_COUNTED_MEMBER                                                                          \
    {                                                                                              \
        FC_COUNTED, "In unfinished.json: it has had the rows, so later rounds leave it alone.",    \
            .schema = "'type': 'boolean'", .is_learnt = true                                       \
    }

/* The `change` of fc_unfitted_source. */
fc_change fc_change_of_sources(const fc_node *column);

void fc_learner_warn(fc_learner *learner, const char *format, ...) FC_PRINTF(2);
/* Each adds to the gist's details: a phrase, or the range of a learnt member, if it has that. */
void fc_learner_tell(fc_learner *learner, const char *format, ...) FC_PRINTF(2);
void fc_learner_tell_of(fc_learner *learner, const char *member);
/* `part` is "" or names a part of the column, such as " in element 3". */
fc_status fc_learner_fail_empty(const fc_learner *learner, const char *part, fc_error *error);
/* The value of a quantile's key, in the fewest digits that read back as it in that kind. */
fc_json *fc_json_of_key(fc_kind kind, uint64_t key);
