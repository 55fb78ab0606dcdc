/* An earlier JSON report of `check`, read back for its distributions. report_json.c writes them. */
#pragma once

#include "tool/check/distribution.h"
#include "json/document.h"

enum { FC_REPORT_VERSION = 1 };

typedef struct {
    uint64_t rows;
    uint64_t definition;   /* see fc_lasting_digest */
    uint64_t words;        /* that its vocabulary had */
    bool has_distribution; /* the reports of release 0.1 have none */
    fc_distribution distribution;
    double missing_rate, oov_rate, collision_rate; /* NaN where it has none */
} fc_earlier_column;

/* One spec on one file. */
typedef struct {
    const char *spec, *file;
    uint64_t rows;
    fc_words names;
    fc_earlier_column *columns; /* one for each name */
} fc_earlier_data;

/* All zeros is an empty one. */
typedef struct {
    fc_json_document document;
    fc_arena arena;
    fc_earlier_data *entries;
    size_t entry_count;
} fc_baseline;

/* Reads the file, unless `text` has data and stands for its contents. Fails with FC_BAD_SPEC once
 * it has given the diagnostics an error. Free it whatever the outcome. */
fc_status fc_baseline_load(fc_baseline *baseline, const char *path, fc_text text,
                           fc_diagnostics *diagnostics, fc_error *error) FC_CHECKED;
/* The only entry, or the only one of that spec. */
fc_status fc_baseline_choose(const fc_baseline *baseline, const char *spec,
                             const fc_earlier_data **chosen, fc_error *error) FC_CHECKED;
void fc_baseline_free(fc_baseline *baseline);

typedef enum {
    FC_NOT_ASKED,
    FC_COMPARED,
    FC_NOT_IN_BASELINE,
    FC_EMPTY_BASELINE,
    FC_CHANGED_SINCE,
} fc_standing;

/* Why a column is not compared. */
const char *fc_standing_text(fc_standing standing);
/* Whether the column, which has that meaning, can be held against its namesake. */
fc_standing fc_find_earlier(const fc_earlier_data *data, const fc_node *column,
                            const fc_part_meaning *meaning, const fc_earlier_column **found);
