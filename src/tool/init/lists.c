/* Whether a column's cells are lists, and of what. */
#include "base/settings.h"
#include "model/field/parse.h"
#include "model/field/printed.h"
#include "tool/init/guess.h"
#include "tool/init/names.h"

enum { FEWEST_WORDS_OF_TEXT = 5, SHORTEST_VECTOR_OF_INTEGERS = 8 };

/* The items of a column's cells, were they lists. */
typedef struct {
    fc_histogram items;
    size_t cells;
    size_t cells_with_several;
    size_t shortest, longest;
    fc_shape shape; /* of the first */
    bool shapes_differ;
    bool has_quotes;
    bool is_unread;      /* they are printed lists, but one cannot be read */
    bool has_whole_list; /* one with items, of which none stands for a missing number */
} lists;

/* Returns whether it would have a value as a number. */
static bool add_item(lists *found, fc_text item, fc_occurrences entry) {
    fc_histogram_add(&found->items, item, entry);
    return found->has_whole_list || !fc_stands_for_missing(item);
}

static void count_list(lists *found, size_t length, fc_shape shape, fc_occurrences entry) {
    found->shape = found->cells == 0 ? shape : found->shape;
    found->shapes_differ |= !fc_shape_equal(&shape, &found->shape);
    found->shortest = found->cells == 0 ? length : FC_MIN(found->shortest, length);
    found->longest = FC_MAX(found->longest, length);
    found->cells += entry.count;
    found->cells_with_several += length > 1 ? entry.count : 0;
}

static lists split_cells(const fc_histogram *histogram, char separator) {
    lists found = {0};
    for (size_t i = 0; i < histogram->words.count; i++) {
        fc_text cell = fc_words_at(&histogram->words, i);
        fc_occurrences entry = fc_histogram_at(histogram, i);
        if (fc_stands_for_missing(cell))
            continue;
        size_t length = 0;
        bool is_whole = true;
        while (cell.size > 0) {
            fc_text item = fc_text_trim(fc_take_until(&cell, separator));
            is_whole &= item.size == 0 || add_item(&found, item, entry);
            length += item.size > 0;
        }
        found.has_whole_list |= is_whole && length > 0;
        count_list(&found, length, fc_shape_vector((int64_t)length), entry);
    }
    return found;
}

/* Returns NULL, or what is wrong with the cell. */
static const char *add_printed(lists *found, fc_text cell, fc_occurrences entry,
                               fc_arena *scratch) {
    size_t room = cell.size / 2 + 1;
    fc_printed list = {fc_arena_alloc(scratch, room, sizeof(fc_text)), room, true, false, scratch};
    const char *fault = list.items != NULL ? fc_read_printed(cell, &list) : NULL;
    bool is_whole = list.count > 0;
    for (size_t i = 0; fault == NULL && list.items != NULL && i < list.count; i++)
        is_whole &= add_item(found, list.items[i], entry);
    found->has_whole_list |= is_whole;
    count_list(found, list.count,
               list.shape.rank > 1 ? list.shape : fc_shape_vector((int64_t)list.count), entry);
    found->has_quotes |= list.has_quotes;
    bool is_nested = list.shape.rank > 1 || found->shape.rank > 1;
    return fault == NULL && is_nested && found->shapes_differ
               ? "holds lists of another shape than the column's first cell; flatten them"
               : fault;
}

static void keep_missing_cells(fc_studied *self) {
    for (size_t i = 0; i < self->histogram.words.count; i++)
        if (fc_is_placeholder(fc_words_at(&self->histogram.words, i)))
            fc_keep_marker(self, fc_words_at(&self->histogram.words, i));
}

static bool guess_list_of_numbers(fc_studied *self, const lists *found, const fc_reading *numbers) {
    bool is_vector = !found->shapes_differ && !fc_names_id(self->name) &&
                     (found->longest >= SHORTEST_VECTOR_OF_INTEGERS || found->shape.rank > 1);
    if (self->ruling == FC_UNRULED ? !numbers->has_fractions && !is_vector
                                   : self->ruling == FC_RULED_WORDS)
        return false;
    /* Else a fit might have no value to learn a mean from. */
    self->guess->kind = found->has_whole_list ? FC_GUESS_NUMBER : FC_GUESS_EMPTY;
    self->guess->useless = found->has_whole_list ? NULL : "has no list without a missing number";
    self->guess->reading = *numbers;
    self->guess->shape = found->shapes_differ ? (fc_shape){0} : found->shape;
    fc_keep_placeholders(self, &found->items.words);
    fc_keep_placeholders(self, &self->histogram.words);
    return true;
}

static void guess_list_of_words(fc_studied *self, const lists *found, const fc_dialect *dialect) {
    fc_choose_buckets(self, &found->items);
    self->guess->is_integer =
        !found->has_quotes && fc_are_integers(&found->items, dialect, &self->sample->scratch);
    self->guess->shape = found->shape.rank > 1 ? found->shape : (fc_shape){0};
    if (self->guess->is_integer) {
        fc_keep_placeholders(self, &found->items.words);
        fc_keep_placeholders(self, &self->histogram.words);
    }
}

static bool are_plain_numbers(const fc_reading *numbers) {
    return numbers->holds && numbers->stray_count == 0 && numbers->unit == NULL;
}

static void note_unread_list(fc_studied *self, size_t word, const char *fault) {
    FC_NOTE_AT(self->sample, fc_histogram_at(&self->histogram, word).first_line,
               "%s is not read as lists, since %s " FC_CAUSE, self->shown,
               FC_QUOTE(fc_words_at(&self->histogram.words, word)), FC_REASON_ARGS(fault));
}

static bool read_printed(fc_studied *self, lists *found) {
    const fc_histogram *cells = &self->histogram;
    size_t bracketed = 0;
    for (size_t i = 0; i < cells->words.count; i++)
        bracketed += fc_is_bracketed(fc_words_at(&cells->words, i));
    for (size_t i = 0; bracketed * 2 >= cells->words.count && i < cells->words.count; i++) {
        fc_text cell = fc_words_at(&cells->words, i);
        fc_sample_reset_scratch(self->sample);
        const char *fault =
            fc_stands_for_missing(cell)
                ? NULL
                : add_printed(found, cell, fc_histogram_at(cells, i), &self->sample->scratch);
        if (fault != NULL) {
            note_unread_list(self, i, fault);
            found->is_unread = true;
            return false;
        }
    }
    return found->items.total > 0;
}

static bool guess_printed(fc_studied *self, lists *found) {
    if (!read_printed(self, found))
        return false;
    fc_reading numbers = fc_read_numbers(&found->items, &FC_PLAIN_NUMBERS, &self->sample->scratch);
    bool are_lone_words = found->shortest == 1 && found->longest == 1 && !found->has_quotes;
    if (!are_plain_numbers(&numbers) && (are_lone_words || self->ruling == FC_RULED_NUMBERS))
        return false;
    if (!are_plain_numbers(&numbers) || !guess_list_of_numbers(self, found, &numbers))
        guess_list_of_words(self, found, &FC_PLAIN_NUMBERS);
    if (self->guess->kind == FC_GUESS_WORD && !self->guess->is_integer)
        keep_missing_cells(self);
    return self->guess->is_printed = true;
}

/* Whether the items are themselves sentences, or large parts of some. */
static bool are_sentences(const fc_histogram *items) {
    size_t words = 0;
    for (size_t i = 0; i < items->words.count; i++)
        for (fc_text rest = fc_words_at(&items->words, i); rest.size > 0;)
            words += fc_take_until(&rest, ' ').size > 0;
    return items->words.count * 2 > items->total &&
           words >= FEWEST_WORDS_OF_TEXT * items->words.count;
}

/* Commas, semicolons and spaces are as likely part of a name or a sentence. */
static bool parts_items(const lists *found, size_t distinct, char separator, bool are_numbers) {
    const size_t kinds = found->items.words.count;
    const bool items_recur = kinds < distinct && found->shortest < found->longest;
    if (separator != ' ' && are_sentences(&found->items))
        return false;
    return separator == '|' ||
           (separator == ';' && found->cells_with_several * 2 > found->cells &&
            kinds * 2 <= found->items.total) ||
           (separator != ' ' && items_recur && !are_numbers) ||
           (items_recur && found->shortest == 1 && found->longest > 2 && kinds * 2 < distinct);
}

static bool guess_separated(fc_studied *self, const lists *found, char separator) {
    const size_t distinct = self->histogram.words.count;
    const bool is_known = separator == self->guesser->separator;
    if (found->longest > FC_MAX_ROW_IDS)
        return false;
    if (!is_known &&
        (found->cells_with_several == 0 || found->cells_with_several * 20 < found->cells))
        return false;
    const fc_dialect *dialect = &self->sample->dialect;
    fc_reading numbers = fc_read_numbers(&found->items, dialect, &self->sample->scratch);
    bool are_numbers = are_plain_numbers(&numbers) &&
                       (separator != ',' || found->longest > 2 || numbers.has_fractions);
    if (are_numbers && guess_list_of_numbers(self, found, &numbers))
        return true;
    bool is_text = separator == ' ' && !are_numbers && distinct * 2 > found->cells &&
                   found->items.total >= FEWEST_WORDS_OF_TEXT * found->cells;
    if (self->ruling == FC_RULED_NUMBERS ||
        !(is_known || are_numbers || is_text ||
          parts_items(found, distinct, separator, numbers.holds)))
        return false;
    guess_list_of_words(self, found, dialect);
    self->guess->lower = is_text;
    self->guess->remark = is_text ? "Free text, as a list of its words." : NULL;
    return true;
}

bool fc_guess_list(fc_studied *self) {
    lists found = {0};
    bool is_list = guess_printed(self, &found);
    /* Cut at their commas, unread lists would give words with brackets and quotes. */
    const fc_text bytes =
        found.is_unread ? fc_text_of("") : fc_buffer_text(&self->histogram.words.bytes);
    const char known[] = {self->guesser->separator, '\0'};
    for (const char *tried = *known != '\0' ? known : "|;, "; !is_list && *tried != '\0'; tried++) {
        if (memchr(bytes.data, *tried, bytes.size) == NULL || found.items.failed)
            continue;
        fc_histogram_free(&found.items);
        found = split_cells(&self->histogram, *tried);
        if ((is_list = !found.items.failed && guess_separated(self, &found, *tried)))
            self->guess->separator = fc_draft_format(self->draft, "%c", *tried);
    }
    self->draft->json.failed |= found.items.failed;
    fc_histogram_free(&found.items);
    return is_list;
}
