#include "tool/init/guess.h"

#include <math.h>

#include "base/normal.h"
#include "base/settings.h"
#include "model/field/parse.h"
#include "tool/init/names.h"

enum {
    TELLING_ROWS = 20, /* in fewer, it means nothing that all cells differ or agree */
    MOST_VOCABULARY_WORDS = 10000,
    MOST_BUCKETS = 10000000,
    MOST_RULED_STRAYS = 1000,
};

static const char ROW_ID[] = "looks like a row id, since it differs in every row";

static bool all_differ(const fc_studied *self) {
    return self->histogram.words.count == self->sample->row_count && self->sample->row_count > 1;
}

static bool is_between(const fc_reading *reading, double low, double high) {
    return reading->low >= low && reading->high <= high;
}

/* Dates without marks and counts of seconds are numbers too, so the name or the range must tell. */
static bool guess_time_in_digits(fc_studied *self, const fc_reading *numbers) {
    const char *format = NULL;
    bool is_named = fc_names_time(self->name);
    if (is_named && is_between(numbers, 19000101, 21001231))
        format = "%Y%m%d";
    else if (is_named && is_between(numbers, 10010100, 18123123))
        format = "%y%m%d%H";
    else if (is_named && is_between(numbers, 19000101e6, 21001232e6))
        format = "%Y%m%d%H%M%S";
    else if (is_named ? is_between(numbers, 1e8, 4.2e9)
                      : is_between(numbers, 6e8, 2.2e9) && numbers->values >= TELLING_ROWS &&
                            numbers->high - numbers->low > 86400 && !numbers->has_fractions)
        format = "unix";
    if (format == NULL || fc_names_id(self->name) || self->is_label)
        return false;
    fc_reading times = fc_read_times(&self->histogram, format, &self->sample->scratch);
    if (!times.holds || times.stray_cells > numbers->stray_cells)
        return false;
    self->guess->reading = times;
    return true;
}

static bool are_ids(const fc_studied *self, const fc_reading *numbers) {
    if (numbers->has_fractions || numbers->unit != NULL)
        return false;
    if (fc_names_id(self->name))
        return !self->is_label;
    if (fc_names_time(self->name) || is_between(numbers, 1e12, 2.2e12)) /* milliseconds */
        return false;
    bool are_of_one_long_length = numbers->low >= 1e10 && numbers->values >= TELLING_ROWS &&
                                  floor(log10(numbers->low)) == floor(log10(numbers->high)) &&
                                  numbers->high - numbers->low > 1e6;
    return numbers->has_long_digits ||
           (!self->is_label && (numbers->has_leading_zeros || are_of_one_long_length));
}

/* pandas and R write a row's name first, and give that column none. */
static bool is_row_name(const fc_studied *self) {
    return fc_names_row_id(self->name) ||
           (self->name.size == 0 && self->sample->dialect.header && self->position == 0);
}

static bool counts_rows(const fc_studied *self, const fc_reading *numbers) {
    size_t rows = self->sample->row_count;
    if (!all_differ(self) || numbers->has_fractions || numbers->values != rows)
        return false;
    bool steps_by_one = numbers->rises && numbers->high - numbers->low == (double)(rows - 1);
    return is_row_name(self) ||
           (steps_by_one && rows >= TELLING_ROWS &&
            (numbers->low == 0 || numbers->low == 1 || (self->position == 0 && rows >= 200)));
}

void fc_keep_placeholders(fc_studied *self, const fc_words *words) {
    for (size_t i = 0; i < words->count; i++)
        if (fc_is_placeholder(fc_words_at(words, i)))
            self->draft->json.failed |=
                fc_words_add(&self->guesser->placeholders, fc_words_at(words, i)) < 0;
}

void fc_keep_marker(fc_studied *self, fc_text word) {
    fc_guess *guess = self->guess;
    if (fc_draft_can_hold(word))
        FC_APPEND(&self->draft->arena, guess->markers, guess->marker_count,
                  fc_draft_format(self->draft, "%.*s", FC_TEXT_ARGS(word)));
}

static void keep_strays(fc_studied *self) {
    fc_reading *reading = &self->guess->reading;
    const fc_words *words = &self->histogram.words;
    fc_keep_placeholders(self, words);
    for (size_t i = 0; i < reading->stray_count; i++) {
        fc_text stray = fc_words_at(words, reading->strays[i]);
        fc_keep_marker(self, stray);
        FC_NOTE_AT(self->sample, fc_histogram_at(&self->histogram, reading->strays[i]).first_line,
                   "%s in %s is not like the column's other values, so the spec's \"na_values\" "
                   "count it as missing",
                   FC_QUOTE(stray), self->shown);
    }
    if (reading->format != NULL)
        reading->format = fc_draft_format(self->draft, "%s", reading->format);
    if (reading->unit != NULL)
        reading->unit = fc_draft_format(self->draft, "%s", reading->unit);
}

/* Words that repeat get a vocabulary. Else ever more will come, and buckets suit them better. */
void fc_choose_buckets(fc_studied *self, const fc_histogram *words) {
    size_t distinct = words->words.count;
    self->guess->kind = FC_GUESS_WORD;
    if (distinct <= MOST_VOCABULARY_WORDS && (distinct <= 50 || distinct * 2 <= words->total))
        return;
    int64_t wanted = (int64_t)distinct * (self->sample->is_whole ? 4 : 20);
    for (self->guess->buckets = 1000; self->guess->buckets < FC_MIN(wanted, MOST_BUCKETS);)
        self->guess->buckets *= 10;
}

/* Adds the word to the set as a field would respell it. */
typedef bool respeller(fc_words *respelt, fc_text word, fc_arena *scratch);

static bool add_lowered(fc_words *respelt, fc_text word, fc_arena *scratch) {
    /* Short codes may well differ only in case. */
    word = word.size > 2 ? fc_arena_lowered(scratch, word) : word;
    return word.data != NULL && fc_words_add(respelt, word) >= 0;
}

static bool add_normalized(fc_words *respelt, fc_text word, fc_arena *scratch) {
    word = fc_normalize(FC_NORMALIZE_NFKC, word, scratch);
    return word.data != NULL && fc_words_add(respelt, word) >= 0;
}

/* Else the draft would make a bad row of its own sample. */
static bool can_normalize(const fc_words *words) {
    for (size_t i = 0; i < words->count; i++)
        if (!fc_can_normalize(FC_NORMALIZE_NFKC, fc_words_at(words, i)))
            return false;
    return true;
}

/* Whether some word comes in two spellings, as "Paris" and "paris". */
static bool merges_words(fc_studied *self, respeller *add) {
    const fc_words *words = &self->histogram.words;
    fc_words respelt = {0};
    for (size_t i = 0; i < words->count; i++)
        self->draft->json.failed |= !add(&respelt, fc_words_at(words, i), &self->sample->scratch);
    bool merges = respelt.count < words->count;
    fc_words_free(&respelt);
    return merges;
}

typedef bool word_test(fc_studied *self, fc_text word);

/* Takes the words that pass the test out of the histogram, and keeps them as markers. */
static void count_as_missing(fc_studied *self, word_test *test) {
    const fc_words *words = &self->histogram.words;
    size_t first = 0;
    while (first < words->count && !test(self, fc_words_at(words, first)))
        first++;
    if (first == words->count)
        return;
    fc_histogram kept = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (test(self, fc_words_at(words, i)))
            fc_keep_marker(self, fc_words_at(words, i));
        else
            fc_histogram_add(&kept, fc_words_at(words, i), fc_histogram_at(&self->histogram, i));
    }
    self->draft->json.failed |= kept.failed;
    fc_histogram_free(&self->histogram);
    self->histogram = kept;
}

static bool stands_for_missing(fc_studied *self, fc_text word) {
    (void)self;
    return fc_stands_for_missing(word);
}

static bool is_null_of_database(fc_studied *self, fc_text word) {
    (void)self;
    return fc_text_equal(word, fc_text_of("\\N"));
}

static bool is_marker(fc_studied *self, fc_text word) {
    return fc_is_missing_marker(word) || is_null_of_database(self, word);
}

static bool is_no_number(fc_studied *self, fc_text word) {
    return !fc_reads_as_number(&self->guess->reading, &self->sample->dialect, word,
                               &self->sample->scratch);
}

/* NA may be North America, unless it alone is without quotes, as R writes a missing word. */
static bool are_only_markers_bare(fc_studied *self) {
    fc_sample *sample = self->sample;
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        fc_sample_reset_scratch(sample);
        fc_text cell = fc_sample_cell(sample, row, self->position);
        if (cell.size > 0 &&
            fc_cell_has_quotes(sample, row, self->position) == is_marker(self, cell))
            return false;
    }
    return true;
}

static bool guess_yes_no(fc_studied *self) {
    static const char *const pairs[][3] = {
        {"no", "yes"}, {"n", "y"}, {"f", "t"}, {"neg", "pos"}, {"negative", "positive"}};
    const fc_words *words = &self->histogram.words;
    for (size_t pair = 0; pair < FC_COUNT(pairs); pair++) {
        size_t i = 0;
        /* "unknown" and "none" may well be a third answer. */
        while (i < words->count &&
               (fc_is_one_of(fc_words_at(words, i), pairs[pair]) ||
                FC_SPELLS(fc_words_at(words, i), "NA", "N/A", "NaN", "NULL", "?")))
            i++;
        if (i < words->count)
            continue;
        count_as_missing(self, stands_for_missing);
        self->guess->kind = FC_GUESS_YES_NO;
        self->guess->no = pairs[pair][0];
        self->guess->yes = pairs[pair][1];
        return true;
    }
    return false;
}

/* Figures that are read as words would go unnoticed, and make a poor feature. */
static void note_unread_figures(fc_studied *self, const char *stray, uint64_t stray_line) {
    const fc_histogram *histogram = &self->histogram;
    size_t figures = 0;
    size_t figure_cells = 0;
    for (size_t i = 0; i < histogram->words.count; i++) {
        bool is_figure = fc_is_figure(fc_words_at(&histogram->words, i));
        figures += is_figure;
        figure_cells += is_figure ? fc_histogram_at(histogram, i).count : 0;
    }
    bool has_many = figures * 4 >= histogram->words.count * 3 ||
                    (figures >= TELLING_ROWS / 2 && figure_cells * 4 >= histogram->total * 3);
    if (!has_many || fc_names_id(self->name) || self->ruling != FC_UNRULED)
        return;
    self->guess->remark = "Its cells look like numbers or times, but are not all written alike.";
    FC_NOTE_AT(self->sample, stray_line,
               "%s is not read as numbers or times, since no way of writing them fits all its "
               "cells, such as %s; if it should be, mend the cells or the field, or name it in %s",
               self->shown, stray, FC_SETTINGS.numbers);
}

static void guess_words(fc_studied *self) {
    fc_guess *guess = self->guess;
    fc_choose_buckets(self, &self->histogram);
    if (all_differ(self) && (self->sample->row_count >= TELLING_ROWS || is_row_name(self)))
        guess->useless = ROW_ID;
    if (guess->buckets > 0 || fc_names_id(self->name))
        return;
    guess->lower = merges_words(self, add_lowered);
    guess->normalize = can_normalize(&self->histogram.words) && merges_words(self, add_normalized);
    if (guess->lower || guess->normalize)
        guess->remark = "Some words come in two spellings, which its field makes one.";
}

static fc_status guess_from_text(fc_studied *self, const fc_reading *numbers, fc_error *error) {
    size_t doubtful = SIZE_MAX;
    fc_reading times = {0};
    if (!self->is_label && self->ruling == FC_UNRULED)
        times = fc_find_time_format(&self->histogram, self->guesser->dates, &self->sample->scratch,
                                    &doubtful);
    if (doubtful != SIZE_MAX)
        return fc_fail_in(error, FC_BAD_DATA, self->sample->name,
                          fc_histogram_at(&self->histogram, doubtful).first_line,
                          "nothing in the sample tells whether the day or the month "
                          "comes first in %s of %s; give %s day-first or %s month-first",
                          FC_QUOTE(fc_words_at(&self->histogram.words, doubtful)), self->shown,
                          FC_SETTINGS.dates, FC_SETTINGS.dates);
    if (times.holds) {
        self->guess->kind = FC_GUESS_TIME;
        self->guess->reading = times;
        keep_strays(self);
        return FC_OK;
    }
    const char *stray = FC_QUOTE(fc_words_at(&self->histogram.words, numbers->strays[0]));
    const uint64_t stray_line = fc_histogram_at(&self->histogram, numbers->strays[0]).first_line;
    count_as_missing(self, are_only_markers_bare(self) ? is_marker : is_null_of_database);
    if (!(self->is_label ? self->ruling == FC_UNRULED && guess_yes_no(self)
                         : fc_guess_list(self))) {
        guess_words(self);
        note_unread_figures(self, stray, stray_line);
    }
    return FC_OK;
}

/* Whatever is no number is then missing. */
static fc_status force_numbers(fc_studied *self, const fc_reading *numbers, fc_error *error) {
    fc_guess *guess = self->guess;
    if (!self->is_label && fc_guess_list(self))
        return FC_OK;
    const size_t cells = self->histogram.total;
    guess->reading = *numbers;
    count_as_missing(self, is_no_number);
    guess->reading =
        fc_read_numbers(&self->histogram, &self->sample->dialect, &self->sample->scratch);
    if (!guess->reading.holds || guess->marker_count > MOST_RULED_STRAYS)
        return fc_fail_in(error, FC_BAD_DATA, self->sample->name, 0,
                          "%s: %s has %s, such as %s; mend its cells, or leave it to be words",
                          FC_SETTINGS.numbers, self->shown,
                          guess->reading.holds ? "over 1,000 different words" : "only words",
                          FC_NAME(guess->marker_count > 0 ? guess->markers[0] : ""));
    guess->kind = FC_GUESS_NUMBER;
    keep_strays(self);
    fc_draft_note(
        self->draft,
        "%zu cell(s) of %s are no numbers, so the spec's \"na_values\" count them as missing",
        cells - self->histogram.total, self->shown);
    return FC_OK;
}

static void guess_ids(fc_studied *self) {
    fc_guess *guess = self->guess;
    guess->is_integer =
        fc_are_integers(&self->histogram, &self->sample->dialect, &self->sample->scratch);
    if (guess->is_integer)
        fc_keep_placeholders(self, &self->histogram.words);
    else
        count_as_missing(self, is_null_of_database);
    guess_words(self);
    guess->remark = "Read as ids or codes, not as quantities.";
}

static void guess_from_numbers(fc_studied *self, const fc_reading *numbers) {
    fc_guess *guess = self->guess;
    guess->reading = *numbers;
    if (self->ruling == FC_UNRULED && guess_time_in_digits(self, numbers)) {
        guess->kind = FC_GUESS_TIME;
        keep_strays(self);
        return;
    }
    if (self->ruling == FC_UNRULED ? are_ids(self, numbers) : self->ruling == FC_RULED_WORDS) {
        guess_ids(self);
    } else {
        guess->kind = FC_GUESS_NUMBER;
        keep_strays(self);
    }
    if (counts_rows(self, numbers))
        guess->useless = ROW_ID;
}

static bool has_type(const fc_studied *self, featcol_kind kind) {
    const fc_column_type *types = self->sample->types;
    return types != NULL && types[self->position].kind == kind &&
           !types[self->position].is_of_folder;
}

/* The sample's floats may all be whole, and later ones not. But pandas makes floats of ids. */
static bool is_float_type(const fc_studied *self) {
    return (has_type(self, FEATCOL_IS_FLOAT32) || has_type(self, FEATCOL_IS_FLOAT64)) &&
           !fc_names_id(self->name);
}

/* Why the field that was guessed from a typed column's text could not read its values, or NULL. */
static const char *why_unfit(const fc_studied *self) {
    const fc_column_type *type = &self->sample->types[self->position];
    if (type->unfit != NULL || self->guess->kind == FC_GUESS_EMPTY)
        return type->unfit;
    if (type->is_list && !self->guess->is_printed)
        return self->is_label ? "holds lists, which cannot be a label"
                              : "holds lists that are all empty, or are nested unevenly";
    if (type->is_no_word && self->guess->kind == FC_GUESS_WORD)
        return "holds times, fractions or floats too large to be exact, which cannot be words";
    return NULL;
}

/* The items of a typed list are what their type says. */
static fc_ruling ruling_of_type(const fc_studied *self) {
    if (self->sample->types == NULL || !self->sample->types[self->position].is_list ||
        self->is_label)
        return FC_UNRULED;
    return is_float_type(self)               ? FC_RULED_NUMBERS
           : has_type(self, FEATCOL_IS_TEXT) ? FC_RULED_WORDS
                                             : FC_UNRULED;
}

static fc_status guess_kind(fc_studied *self, fc_error *error) {
    fc_sample *sample = self->sample;
    fc_guess *guess = self->guess;
    FC_TRY(fc_histogram_of_cells(&self->histogram, sample, self->position, error));
    fc_reading numbers = fc_read_numbers(&self->histogram, &sample->dialect, &sample->scratch);
    guess->distinct = self->histogram.words.count;
    numbers.has_fractions |= is_float_type(self) && self->ruling != FC_RULED_WORDS;
    if (numbers.holds && has_type(self, FEATCOL_IS_TEXT) && self->ruling != FC_RULED_NUMBERS)
        guess_words(self);
    else if (numbers.holds)
        guess_from_numbers(self, &numbers);
    else if (numbers.stray_count > 0 && self->ruling == FC_RULED_NUMBERS)
        FC_TRY(force_numbers(self, &numbers, error));
    else if (numbers.stray_count > 0)
        FC_TRY(guess_from_text(self, &numbers, error));
    else
        guess->useless = "has no values in the sample";
    bool is_parsed = guess->kind == FC_GUESS_NUMBER || guess->is_integer;
    size_t present = is_parsed ? guess->reading.values : self->histogram.total;
    guess->has_missing = present < sample->row_count;
    if (guess->kind != FC_GUESS_EMPTY && guess->distinct == 1 && !guess->has_missing &&
        sample->is_whole && sample->row_count >= TELLING_ROWS)
        guess->useless = "is the same in every row";
    if (self->ruling != FC_UNRULED && guess->kind != FC_GUESS_EMPTY)
        guess->useless = NULL;
    return sample->scratch.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

fc_status fc_guess_column(fc_studied column, fc_error *error) {
    *column.guess = (fc_guess){0};
    const bool is_asked_for = column.is_label || column.ruling != FC_UNRULED;
    column.ruling = column.ruling != FC_UNRULED ? column.ruling : ruling_of_type(&column);
    fc_status status = guess_kind(&column, error);
    fc_histogram_free(&column.histogram);
    const char *unfit = status == FC_OK && column.sample->types != NULL ? why_unfit(&column) : NULL;
    if (unfit == NULL)
        return status;
    *column.guess = (fc_guess){FC_GUESS_EMPTY, unfit};
    return is_asked_for ? fc_fail_in(error, FC_BAD_DATA, column.sample->name, 0, "%s %s",
                                     column.shown, unfit)
                        : FC_OK;
}
