/* Tries a column's cells as numbers and as times, with the parsers that `run` uses. */
#pragma once

#include "tool/init/sample.h"

enum { FC_MOST_STRAYS = 5 };

typedef enum { FC_DAY_FIRST, FC_MONTH_FIRST, FC_DATES_UNKNOWN } fc_date_order;

/* What came of one way to read a histogram's words. */
typedef struct {
    bool holds; /* there are values, and no more than a few strays */
    size_t values;
    size_t distinct_values;
    size_t stray_cells;
    size_t stray_count;
    size_t strays[FC_MOST_STRAYS + 1]; /* the words that it cannot read */

    double low, high;
    double skewness;
    bool has_fractions;
    bool has_exponents;
    bool has_leading_zeros;
    bool has_long_digits; /* more than a double holds */
    bool has_clock;       /* a time other than midnight */
    bool shows_clock;     /* even if that is */
    bool rises;           /* in order of arrival */
    const char *unit;     /* such as "%", before or after the numbers; or NULL */
    const char *format;   /* of times; NULL for the default */
} fc_reading;

fc_reading fc_read_numbers(const fc_histogram *histogram, const fc_dialect *dialect,
                           fc_arena *scratch);
/* Whether the word is a number, or missing, with the unit of that reading. */
bool fc_reads_as_number(const fc_reading *numbers, const fc_dialect *dialect, fc_text word,
                        fc_arena *scratch);
/* Whether int64 holds each word, and keeps apart those that differ in more than a ".0". */
bool fc_are_integers(const fc_histogram *histogram, const fc_dialect *dialect, fc_arena *scratch);
fc_reading fc_read_times(const fc_histogram *histogram, const char *format, fc_arena *scratch);
/* Tries the usual ways to write a time. `doubtful` becomes a word that reads as two dates, if
 * neither the other words nor `order` settle which comes first, else SIZE_MAX. */
fc_reading fc_find_time_format(const fc_histogram *histogram, fc_date_order order,
                               fc_arena *scratch, size_t *doubtful);

/* Sets the sample's decimal and thousands marks, but for those that are given. Fails if the numbers
 * read equally well in two ways. */
fc_status fc_find_marks(fc_sample *sample, size_t width, fc_error *error) FC_CHECKED;

/* What people write for a missing number, but `run` has to be told of: "?", "-". */
bool fc_is_placeholder(fc_text text);
/* Empty, a placeholder, or NA and its kin. */
bool fc_stands_for_missing(fc_text text);
/* Whether it looks like a number or a time, however those are written. */
bool fc_is_figure(fc_text text);
/* Whether it stands in square brackets or braces. */
bool fc_is_bracketed(fc_text text);
bool fc_is_comma_decimal(fc_text text, fc_arena *scratch);
