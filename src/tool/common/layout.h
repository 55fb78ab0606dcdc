/* The sizes of a model's columns and outputs, as far as they are known before a fit. */
#pragma once

#include "model/model.h"

/* Stands for a size that only a fit can tell. */
enum { FC_UNFITTED = -1 };

bool fc_awaits_fit(const fc_model *model);
/* 0 for a numeric column. */
int64_t fc_known_ids(const fc_node *column);
int64_t fc_known_width(const fc_output *output, const fc_placement *placement);
/* The offset after a column's, both of which may be FC_UNFITTED. */
int64_t fc_known_end(const fc_output *output, const fc_placement *placement, int64_t offset);
int64_t fc_known_output_width(const fc_output *output);

/* Over all the output's tensors. An entry is a stored value of a sparse or ragged output. */
int64_t fc_bytes_per_row(const fc_output *output);
int64_t fc_bytes_per_entry(const fc_output *output);
/* The size of a record of the raw format: 0 if no output is fixed. */
int64_t fc_raw_record_bytes(const fc_model *model);

/* The dimensions of one of an output's tensors, as `words` spells those that vary. */
typedef struct {
    const char *rows, *rows_and_one, *entries, *unfitted;
} fc_size_words;
void fc_write_tensor_shape(const fc_output *output, const fc_part *part, const fc_size_words *words,
                           fc_buffer *out);

/* "(2, 3)" or "(2,)". */
void fc_write_tuple(const fc_shape *shape, fc_buffer *out);

/* "4" or "4:9", as in a slice. */
void fc_write_slots(int64_t offset, int64_t width, fc_buffer *out);
/* What an id stands for, escaped; nothing if that is just its number. */
void fc_write_id_name(const fc_node *column, int64_t id, const char *prefix, fc_buffer *out);
/* The names of what the column reads, escaped. */
void fc_write_inputs(const fc_node *column, fc_buffer *out);
