/* The start of a file, held in memory and cut into cells by the grammar that `run` uses. */
#pragma once

#include "source/csv/stream.h"
#include "tool/common/draft.h"

/* The delimiter and the header are judged by the first few of them. */
enum { FC_SAMPLE_ROWS = 50000, FC_JUDGED_ROWS = 1000 };

typedef struct {
    fc_record record;
    uint64_t line;
    bool is_repeat; /* see fc_mark_repeats */
} fc_sample_row;

/* What the values of a typed column were, before they were spelt. */
typedef struct {
    featcol_kind kind; /* theirs, or their items' */
    bool is_list;
    bool is_no_word;   /* one was a time, a fraction, or a float too large to be exact */
    bool is_of_folder; /* a partition, whose type nobody has stated */
    const char *unfit; /* NULL, or why no field can read it, to follow its name */
} fc_column_type;

/* Set the first five members, and zero the rest. */
typedef struct {
    fc_draft *draft;
    const fc_overrides *given; /* what is not to be guessed */
    bool skips_errors;         /* rows that do not fit are left out */
    fc_dialect dialect;
    const char *name; /* of the file, for messages */
    fc_stream stream;
    fc_text text;
    uint64_t lines_dropped; /* before that */
    bool text_is_whole;

    fc_scan scan;
    fc_buffer row_storage;
    fc_sample_row *rows; /* no blank lines, empty rows or comments */
    size_t row_count;
    bool is_whole; /* the file has no rows but these */
    fc_arena scratch;
    const fc_column_type *types; /* NULL for CSV */
} fc_sample;

/* The stream's source is open. */
fc_status fc_sample_read(fc_sample *sample, fc_error *error) FC_CHECKED;
/* Cuts up to `most` rows anew, by the dialect as it stands. */
fc_status fc_sample_scan(fc_sample *sample, size_t most, fc_error *error) FC_CHECKED;
/* The whole sample: one row more than FC_SAMPLE_ROWS, for the header. */
fc_status fc_sample_scan_all(fc_sample *sample, fc_error *error) FC_CHECKED;
void fc_sample_free(fc_sample *sample);

/* Adds a note to the draft, after the file's name and that line, which may be 0. */
#define FC_NOTE_AT(sample, line, format, ...)                                                      \
    fc_draft_note((sample)->draft, "%s" format, FC_PLACE(&((fc_location){(sample)->name, line})),  \
                  __VA_ARGS__)

static inline bool fc_row_fits(const fc_sample_row *row, size_t width) {
    return row->record.kind == FC_RECORD_CELLS && row->record.cell_count == width;
}

size_t fc_count_fitting(const fc_sample *sample, size_t width);
/* `row_count` if there is none. */
size_t fc_first_fitting(const fc_sample *sample, size_t width);
/* The commonest count of cells above one. But where rows of one cell come first and keep coming,
 * the file has one column, and the delimiter is just part of some of its cells. */
size_t fc_usual_width(const fc_sample *sample);

/* Marks the rows that `run` would pass over if this one, which may be NULL, were the header.
 * Running out of memory shows in `scratch`. */
void fc_mark_repeats(fc_sample *sample, const fc_sample_row *header);

bool fc_cell_has_quotes(const fc_sample *sample, const fc_sample_row *row, size_t position);
/* Of all the rows' cells. */
size_t fc_count_quoted(const fc_sample *sample);

fc_text fc_sample_row_text(const fc_sample *sample, const fc_sample_row *row);
/* Valid until `scratch` is reset. Empty if the row is too short, or if memory ran out, which shows
 * there. */
fc_text fc_sample_cell(fc_sample *sample, const fc_sample_row *row, size_t position);
/* Resets `scratch`, but remembers if memory ran out. Else each look at a long cell keeps a copy. */
void fc_sample_reset_scratch(fc_sample *sample);

typedef struct {
    size_t count;
    uint64_t first_line;
} fc_occurrences;

/* Distinct words in order of arrival, with their counts. All zeros is an empty one. */
typedef struct {
    fc_words words;
    fc_buffer entries;
    size_t total; /* with repeats */
    bool failed;
} fc_histogram;

/* An empty word is not counted. */
void fc_histogram_add(fc_histogram *histogram, fc_text word, fc_occurrences entry);
/* Counts the cells at one position of every row. Resets `scratch`. */
fc_status fc_histogram_of_cells(fc_histogram *histogram, fc_sample *sample, size_t position,
                                fc_error *error) FC_CHECKED;
fc_occurrences fc_histogram_at(const fc_histogram *histogram, size_t word);
void fc_histogram_free(fc_histogram *histogram);
