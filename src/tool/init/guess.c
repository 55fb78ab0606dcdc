#include "tool/init/guess.h"

#include <inttypes.h>
#include <math.h>

#include "base/normal.h"
#include "base/settings.h"

enum {
    TELLING_ROWS = 20, /* in fewer, it means nothing that all cells differ or agree */
    MOST_VOCABULARY_WORDS = 10000,
    MOST_BUCKETS = 10000000,
    FEWEST_WORDS_OF_TEXT = 5,
};

static const char ROW_ID[] = "looks like a row id, since it differs in every row";

typedef struct {
    fc_guesser *guesser;
    fc_sample *sample;
    fc_draft *draft;
    size_t position;
    fc_text name;
    const char *shown;
    bool is_label;
    fc_histogram histogram;
    fc_guess *guess;
} column;

static bool is_small_letter(char byte) {
    return byte >= 'a' && byte <= 'z';
}

static bool is_letter(char byte) {
    return is_small_letter(fc_lower(byte));
}

/* Takes the last word off a name in snake_case, camelCase or plain words. */
static fc_text take_last_word(fc_text *name) {
    while (name->size > 0 && !is_letter(name->data[name->size - 1]))
        name->size--;
    size_t end = name->size;
    while (name->size > 0 && is_letter(name->data[name->size - 1])) {
        const char *at = &name->data[--name->size];
        if (name->size > 0 && !is_small_letter(at[0]) && is_small_letter(at[-1]))
            break;
    }
    return (fc_text){name->data + name->size, end - name->size};
}

static bool names_id(fc_text name) {
    fc_text last = take_last_word(&name);
    fc_text first = last;
    for (fc_text word; (word = take_last_word(&name)).size > 0;)
        first = word;
    return fc_is_one_of(first, FC_LIST("id")) ||
           fc_is_one_of(last, FC_LIST("id", "ids", "uid", "uuid", "guid", "userid", "itemid",
                                      "movieid", "productid", "customerid", "code", "zip",
                                      "zipcode", "postcode", "sku", "isbn", "phone"));
}

static bool names_row_id(fc_text name) {
    return fc_is_one_of(
        name, FC_LIST("id", "index", "idx", "row", "rowid", "row_id", "uuid", "#", "Unnamed: 0"));
}

static bool names_time(fc_text name) {
    for (fc_text word; (word = take_last_word(&name)).size > 0;)
        if (fc_is_one_of(word, FC_LIST("time", "timestamp", "ts", "date", "datetime", "day", "hour",
                                       "epoch", "at", "created", "updated")))
            return true;
    return false;
}

static bool all_differ(const column *self) {
    return self->histogram.words.count == self->sample->row_count && self->sample->row_count > 1;
}

static bool is_between(const fc_reading *reading, double low, double high) {
    return reading->low >= low && reading->high <= high;
}

/* Dates without marks and counts of seconds are numbers too, so the name or the range must tell. */
static bool guess_time_in_digits(column *self, const fc_reading *numbers) {
    const char *format = NULL;
    bool is_named = names_time(self->name);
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
    if (format == NULL || names_id(self->name) || self->is_label)
        return false;
    fc_reading times = fc_read_times(&self->histogram, format, &self->sample->scratch);
    if (!times.holds || times.stray_cells > numbers->stray_cells)
        return false;
    self->guess->reading = times;
    return true;
}

static bool are_ids(const column *self, const fc_reading *numbers) {
    if (numbers->has_fractions || numbers->unit != NULL)
        return false;
    if (names_id(self->name))
        return !self->is_label;
    if (names_time(self->name) || is_between(numbers, 1e12, 2.2e12)) /* milliseconds */
        return false;
    bool are_of_one_long_length = numbers->low >= 1e10 && numbers->values >= TELLING_ROWS &&
                                  floor(log10(numbers->low)) == floor(log10(numbers->high)) &&
                                  numbers->high - numbers->low > 1e6;
    return numbers->has_long_digits ||
           (!self->is_label && (numbers->has_leading_zeros || are_of_one_long_length));
}

static bool counts_rows(const column *self, const fc_reading *numbers) {
    size_t rows = self->sample->row_count;
    if (!all_differ(self) || numbers->has_fractions || numbers->values != rows)
        return false;
    bool steps_by_one = numbers->rises && numbers->high - numbers->low == (double)(rows - 1);
    bool has_no_name = self->name.size == 0 && self->sample->dialect.header;
    return names_row_id(self->name) || (has_no_name && self->position == 0) ||
           (steps_by_one && rows >= TELLING_ROWS &&
            (numbers->low == 0 || numbers->low == 1 || (self->position == 0 && rows >= 200)));
}

static void keep_placeholders(column *self, const fc_words *words) {
    for (size_t i = 0; i < words->count; i++)
        if (fc_is_placeholder(fc_words_at(words, i)))
            self->draft->json.failed |=
                fc_words_add(&self->guesser->placeholders, fc_words_at(words, i)) < 0;
}

static void keep_strays(column *self) {
    fc_reading *reading = &self->guess->reading;
    const fc_words *words = &self->histogram.words;
    keep_placeholders(self, words);
    for (size_t i = 0; i < reading->stray_count; i++) {
        fc_text stray = fc_words_at(words, reading->strays[i]);
        if (fc_draft_can_hold(stray))
            self->guess->strays[i] = fc_draft_format(self->draft, "%.*s", FC_TEXT_ARGS(stray));
        fc_draft_note(self->draft,
                      "%s:%" PRIu64 ": %s in %s is not like the column's other values, so the "
                      "spec's \"na_values\" count it as missing",
                      FC_PATH(self->sample->name),
                      fc_histogram_at(&self->histogram, reading->strays[i]).first_line,
                      FC_QUOTE(stray), self->shown);
    }
    if (reading->format != NULL)
        reading->format = fc_draft_format(self->draft, "%s", reading->format);
}

/* The items of a column's cells, were they lists. */
typedef struct {
    fc_histogram items;
    size_t cells;
    size_t cells_with_several;
    size_t shortest, longest;
} lists;

static size_t add_items(fc_histogram *items, fc_text cell, char separator, fc_occurrences entry) {
    size_t length = 0;
    while (cell.size > 0) {
        const char *end = memchr(cell.data, separator, cell.size);
        size_t size = end != NULL ? (size_t)(end - cell.data) : cell.size;
        fc_text item = fc_text_trim((fc_text){cell.data, size});
        fc_histogram_add(items, item, entry);
        length += item.size > 0;
        cell = fc_text_after(cell, size + (end != NULL));
    }
    return length;
}

static lists split_cells(const fc_histogram *histogram, char separator) {
    lists found = {.shortest = SIZE_MAX};
    for (size_t i = 0; i < histogram->words.count; i++) {
        fc_text cell = fc_words_at(&histogram->words, i);
        fc_occurrences entry = fc_histogram_at(histogram, i);
        if (fc_stands_for_missing(cell))
            continue;
        size_t length = add_items(&found.items, cell, separator, entry);
        found.cells += entry.count;
        found.cells_with_several += length > 1 ? entry.count : 0;
        found.shortest = FC_MIN(found.shortest, length);
        found.longest = FC_MAX(found.longest, length);
    }
    return found;
}

/* Words that repeat get a vocabulary. Else ever more will come, and buckets suit them better. */
static void size_words(column *self, const fc_histogram *words) {
    size_t distinct = words->words.count;
    self->guess->kind = FC_GUESS_WORD;
    if (distinct <= MOST_VOCABULARY_WORDS && (distinct <= 50 || distinct * 2 <= words->total))
        return;
    int64_t wanted = (int64_t)distinct * (self->sample->is_whole ? 4 : 20);
    for (self->guess->buckets = 1000; self->guess->buckets < FC_MIN(wanted, MOST_BUCKETS);)
        self->guess->buckets *= 10;
}

static bool guess_list_of_numbers(column *self, const lists *found, const fc_reading *numbers) {
    size_t length = found->shortest == found->longest ? found->longest : 0;
    if (!numbers->has_fractions && (length < 8 || names_id(self->name)))
        return false;
    self->guess->kind = FC_GUESS_NUMBER;
    self->guess->reading = *numbers;
    self->guess->list_length = length;
    keep_placeholders(self, &found->items.words);
    keep_strays(self);
    return true;
}

static bool guess_from_lists(column *self, const lists *found, char separator) {
    size_t distinct = self->histogram.words.count;
    if (found->cells_with_several == 0 || found->cells_with_several * 20 < found->cells)
        return false;
    fc_reading numbers =
        fc_read_numbers(&found->items, &self->sample->dialect, &self->sample->scratch);
    bool are_numbers = numbers.holds && numbers.stray_count == 0 && numbers.unit == NULL &&
                       (separator != ',' || found->longest > 2 || numbers.has_fractions);
    if (are_numbers && guess_list_of_numbers(self, found, &numbers))
        return true;
    bool is_text = separator == ' ' && !are_numbers && distinct * 2 > found->cells &&
                   found->items.total >= FEWEST_WORDS_OF_TEXT * found->cells;
    bool items_recur = found->items.words.count < distinct && found->shortest < found->longest;
    /* Commas, semicolons and spaces are as likely part of a name or a sentence. */
    bool is_list = are_numbers || is_text || separator == '|' ||
                   (separator == ';' && found->cells_with_several * 2 > found->cells &&
                    found->items.words.count * 2 <= found->items.total) ||
                   (separator != ' ' && items_recur && !numbers.holds) ||
                   (items_recur && found->shortest == 1 && found->longest > 2 &&
                    found->items.words.count * 2 < distinct);
    if (!is_list)
        return false;
    size_words(self, &found->items);
    self->guess->lower = is_text;
    self->guess->remark = is_text ? "Free text, as a list of its words." : NULL;
    return true;
}

static bool guess_list(column *self) {
    fc_text bytes = fc_buffer_text(&self->histogram.words.bytes);
    for (const char *separator = "|;, "; *separator != '\0'; separator++) {
        if (memchr(bytes.data, *separator, bytes.size) == NULL)
            continue;
        lists found = split_cells(&self->histogram, *separator);
        self->draft->json.failed |= found.items.failed;
        bool is_list = !found.items.failed && guess_from_lists(self, &found, *separator);
        fc_histogram_free(&found.items);
        if (is_list) {
            self->guess->separator = fc_draft_format(self->draft, "%c", *separator);
            return true;
        }
    }
    return false;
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
static bool merges_words(column *self, respeller *add) {
    const fc_words *words = &self->histogram.words;
    fc_words respelt = {0};
    for (size_t i = 0; i < words->count; i++)
        self->draft->json.failed |= !add(&respelt, fc_words_at(words, i), &self->sample->scratch);
    bool merges = respelt.count < words->count;
    fc_words_free(&respelt);
    return merges;
}

static bool guess_yes_no(column *self) {
    static const char *const pairs[][3] = {
        {"no", "yes"}, {"n", "y"}, {"f", "t"}, {"neg", "pos"}, {"negative", "positive"}};
    const fc_words *words = &self->histogram.words;
    for (size_t pair = 0; pair < FC_COUNT(pairs); pair++) {
        size_t i = 0;
        while (i < words->count && fc_is_one_of(fc_words_at(words, i), pairs[pair]))
            i++;
        if (i < words->count)
            continue;
        self->guess->kind = FC_GUESS_YES_NO;
        self->guess->no = pairs[pair][0];
        self->guess->yes = pairs[pair][1];
        return true;
    }
    return false;
}

/* Figures that are read as words would go unnoticed, and make a poor feature. */
static void note_unread_figures(column *self, const fc_reading *numbers) {
    const fc_histogram *histogram = &self->histogram;
    size_t figures = 0;
    for (size_t i = 0; i < histogram->words.count; i++)
        figures += fc_is_figure(fc_words_at(&histogram->words, i));
    if (figures * 4 < histogram->words.count * 3 || names_id(self->name))
        return;
    self->guess->remark = "Its cells look like numbers or times, but are not all written alike.";
    fc_draft_note(self->draft,
                  "%s:%" PRIu64 ": %s is not read as numbers or times, since no way of writing "
                  "them fits all its cells, such as %s; if it should be, mend the cells or the "
                  "field",
                  FC_PATH(self->sample->name),
                  fc_histogram_at(histogram, numbers->strays[0]).first_line, self->shown,
                  FC_QUOTE(fc_words_at(&histogram->words, numbers->strays[0])));
}

static void guess_words(column *self) {
    fc_guess *guess = self->guess;
    size_words(self, &self->histogram);
    if (all_differ(self) && (self->sample->row_count >= TELLING_ROWS || names_row_id(self->name)))
        guess->useless = ROW_ID;
    if (guess->buckets > 0 || names_id(self->name))
        return;
    guess->lower = merges_words(self, add_lowered);
    guess->normalize = can_normalize(&self->histogram.words) && merges_words(self, add_normalized);
    if (guess->lower || guess->normalize)
        guess->remark = "Some words come in two spellings, which its field makes one.";
}

static fc_status guess_from_text(column *self, const fc_reading *numbers, fc_error *error) {
    size_t doubtful = SIZE_MAX;
    fc_reading times = {0};
    if (!self->is_label)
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
    } else if (!(self->is_label ? guess_yes_no(self) : guess_list(self))) {
        guess_words(self);
        note_unread_figures(self, numbers);
    }
    return FC_OK;
}

static void guess_from_numbers(column *self, const fc_reading *numbers) {
    fc_guess *guess = self->guess;
    guess->reading = *numbers;
    if (guess_time_in_digits(self, numbers)) {
        guess->kind = FC_GUESS_TIME;
        keep_strays(self);
        return;
    }
    if (are_ids(self, numbers)) {
        guess_words(self);
        guess->remark = "Read as ids or codes, not as quantities.";
    } else {
        guess->kind = FC_GUESS_NUMBER;
        keep_strays(self);
    }
    if (counts_rows(self, numbers))
        guess->useless = ROW_ID;
}

static fc_status guess_kind(column *self, fc_error *error) {
    fc_sample *sample = self->sample;
    fc_guess *guess = self->guess;
    FC_TRY(fc_histogram_of_cells(&self->histogram, sample, self->position, error));
    fc_reading numbers = fc_read_numbers(&self->histogram, &sample->dialect, &sample->scratch);
    guess->distinct = self->histogram.words.count;
    if (numbers.holds)
        guess_from_numbers(self, &numbers);
    else if (numbers.stray_count > 0)
        FC_TRY(guess_from_text(self, &numbers, error));
    else
        guess->useless = "has no values in the sample";
    size_t present = guess->kind == FC_GUESS_NUMBER ? guess->reading.values : self->histogram.total;
    guess->has_missing = present < sample->row_count;
    if (guess->kind != FC_GUESS_EMPTY && guess->distinct == 1 && !guess->has_missing &&
        sample->is_whole && sample->row_count >= TELLING_ROWS)
        guess->useless = "is the same in every row";
    return sample->scratch.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

fc_status fc_guess_column(fc_guesser *guesser, size_t position, fc_text name, const char *shown,
                          bool is_label, fc_guess *guess, fc_error *error) {
    *guess = (fc_guess){0};
    column self = {guesser, guesser->sample, guesser->draft, position,
                   name,    shown,           is_label,       .guess = guess};
    fc_status status = guess_kind(&self, error);
    fc_histogram_free(&self.histogram);
    return status;
}
