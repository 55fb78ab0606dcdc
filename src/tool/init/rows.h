/* The sample's rows that do not have the table's width. */
#pragma once

#include "tool/init/layout.h"

/* Whether the row has figures where those from `first` on have them, and words where they do. */
typedef struct {
    size_t width;
    struct fc_votes {
        uint32_t figures, words;
    } * columns;
} fc_likeness;

/* The likeness lives in the draft's arena. */
fc_status fc_learn_likeness(fc_sample *sample, size_t first, size_t width, fc_likeness *likeness,
                            fc_error *error) FC_CHECKED;
bool fc_is_like_the_rows(fc_sample *sample, const fc_likeness *likeness, const fc_sample_row *row);

/* Drops the rows before `first` and those marked as repeats. Short rows may set `pad_rows`. Any
 * other that does not fit fails or, if the sample `skips_errors`, is dropped. */
fc_status fc_keep_data_rows(fc_sample *sample, size_t first, size_t width,
                            fc_error *error) FC_CHECKED;

/* If each line is a list of things, such as a shopping basket, makes the file one column, and sets
 * the layout's `separator` and whether there is a header. */
fc_status fc_find_baskets(fc_sample *sample, fc_layout *layout, fc_error *error) FC_CHECKED;
