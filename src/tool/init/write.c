/* Writing the draft, once all is known of the sample. */
#include <inttypes.h>
#include <math.h>

#include "model/input.h"
#include "source/csv/header.h"
#include "tool/init/drafter.h"

enum { DAY = 86400, MOST_CLASSES = 100, MOST_TITLES_PASSED = 50 };

/* Whole numbers from here on do not all fit float32. */
static const double FLOAT32_WHOLE_LIMIT = 0x1p24;

static bool can_be_comment(const fc_drafter *self, fc_text title) {
    const fc_sample *sample = &self->sample;
    if (sample->dialect.syntax.comment.size > 0 || !fc_draft_can_hold(title) ||
        fc_count_line_ends(title) > 0 ||
        (sample->dialect.header && fc_text_starts_with(self->layout.names[0], title)))
        return false;
    for (size_t i = 0; i < sample->row_count; i++)
        if (fc_text_starts_with(fc_sample_row_text(sample, &sample->rows[i]), title))
            return false;
    return true;
}

/* `run` passes over titles by itself only while it seeks names in a header. */
static void skip_titles(fc_drafter *self) {
    const fc_layout *layout = &self->layout;
    fc_dialect *dialect = &self->sample.dialect;
    if (layout->title_count <= (self->states_names ? 0 : MOST_TITLES_PASSED) &&
        layout->top_line - layout->title_line < FC_SEARCHED_RECORDS)
        return;
    /* Unlike a count of lines, a comment costs no row of a file that lacks the title. */
    bool as_comment = layout->title_count == 1 && can_be_comment(self, layout->first_title);
    if (as_comment)
        dialect->syntax.comment = layout->first_title;
    else
        dialect->skip_lines = layout->top_line - 1;
    FC_NOTE_AT(&self->sample, 0, "the spec's \"%s\" skips what stands above line %" PRIu64 "%s",
               as_comment ? "comment" : "skip_lines", layout->top_line,
               as_comment ? "" : ", in every file");
}

static void write_names(fc_drafter *self) {
    fc_json *names = fc_json_add_array(self->json, self->draft->input, "names");
    const bool are_given = self->sample.dialect.name_count > 0;
    if (!self->sample.dialect.header && !are_given) {
        fc_json_add_string(self->json, names, NULL,
                           self->layout.width == 1 ? "column_1"
                                                   : fc_draft_format(self->draft, "column_{1..%zu}",
                                                                     self->layout.width));
        return;
    }
    for (size_t i = 0; i < self->layout.width; i++)
        fc_json_add_string(self->json, names, NULL, self->cells[i].name);
    if (!are_given)
        fc_draft_note(self->draft, "the header does not name every column once, so the spec's "
                                   "\"names\" replace it, and bind by position");
}

static void write_syntax(fc_drafter *self) {
    const fc_syntax *syntax = &self->sample.dialect.syntax;
    fc_json *input = self->draft->input;
    const char *delimiter = fc_spell_delimiter(syntax, &self->draft->arena);
    /* Where rows may be short, their count of cells cannot tell `run` the delimiter. */
    if (delimiter != NULL &&
        (strcmp(delimiter, ",") != 0 || self->sample.dialect.pad_rows ||
         self->layout.separator != '\0' || self->options->overrides.delimiter != NULL))
        fc_json_add_string(self->json, input, "delimiter", delimiter);
    if (syntax->quote == '\0')
        fc_json_add_bool(self->json, input, "quote", false);
    else if (syntax->quote != '"')
        fc_json_add_text(self->json, input, "quote", ((fc_text){&syntax->quote, 1}));
    if (syntax->escape != '\0')
        fc_json_add_text(self->json, input, "escape", ((fc_text){&syntax->escape, 1}));
}

static void write_input(fc_drafter *self) {
    const fc_dialect *dialect = &self->sample.dialect;
    const fc_syntax *syntax = &dialect->syntax;
    fc_json *input = self->draft->input;
    skip_titles(self);
    if (!dialect->header)
        fc_json_add_bool(self->json, input, "header", false);
    if (self->states_names)
        write_names(self);
    write_syntax(self);
    if (dialect->pad_rows)
        fc_json_add_bool(self->json, input, "pad_rows", true);
    if (syntax->comment.size > 0)
        fc_json_add_text(self->json, input, "comment", syntax->comment);
    if (dialect->skip_lines > 0)
        fc_json_add_integer(self->json, input, "skip_lines", (int64_t)dialect->skip_lines);
    if (dialect->decimal != '.')
        fc_json_add_text(self->json, input, "decimal", ((fc_text){&dialect->decimal, 1}));
    if (dialect->thousands.size > 0)
        fc_json_add_text(self->json, input, "thousands", dialect->thousands);
    if (self->options->overrides.encoding != NULL)
        fc_json_add_string(self->json, input, "encoding", self->options->overrides.encoding);
}

/* A placeholder that one column has will likely turn up in the others, beyond the sample. */
static void write_na_values(fc_drafter *self, fc_json *field, const fc_guess *guess) {
    const fc_words *placeholders = &self->guesser.placeholders;
    const bool is_parsed =
        guess->kind == FC_GUESS_NUMBER || guess->kind == FC_GUESS_TIME || guess->is_integer;
    const size_t count = is_parsed ? placeholders->count : 0;
    if (count == 0 && guess->marker_count == 0)
        return;
    fc_json *list = fc_json_add_array(self->json, field, "na_values");
    for (size_t i = 0; i < count; i++)
        fc_json_add_text(self->json, list, NULL, fc_words_at(placeholders, i));
    for (size_t i = 0; i < guess->marker_count; i++)
        if (!is_parsed || fc_words_find(placeholders, fc_text_of(guess->markers[i])) < 0)
            fc_json_add_string(self->json, list, NULL, guess->markers[i]);
    if (!is_parsed || !fc_guess_is_list(guess))
        return;
    /* Those stand for whole cells; a list's items go through the map. */
    fc_json *map = fc_json_add_object(self->json, field, "map");
    for (const fc_json *word = list != NULL ? list->child : NULL; word != NULL; word = word->next)
        fc_json_add(self->json, map, fc_json_string(word), fc_json_new_null());
}

static bool needs_float64(const fc_reading *numbers) {
    double size = fmax(fabs(numbers->low), fabs(numbers->high));
    double range = numbers->high - numbers->low;
    return size >= FLOAT32_WHOLE_LIMIT || (numbers->has_fractions && size > 100 * range);
}

static bool is_integer_label(const fc_drafter *self, const fc_drafted_cell *at) {
    const fc_guess *guess = &at->guess;
    return at == self->label && !guess->has_missing && !guess->reading.has_fractions &&
           !guess->reading.has_exponents &&
           (self->sample.is_whole || guess->distinct <= MOST_CLASSES);
}

/* Of a field of numbers or a label's output, unless float32 does. */
static void write_dtype(fc_drafter *self, fc_json *declaration, const fc_drafted_cell *at) {
    if (is_integer_label(self, at) || needs_float64(&at->guess.reading))
        fc_json_add_string(self->json, declaration, "dtype",
                           is_integer_label(self, at) ? "int64" : "float64");
}

static void write_field(fc_drafter *self, const fc_drafted_cell *at) {
    const fc_guess *guess = &at->guess;
    fc_json *field = fc_json_add_object(self->json, self->draft->fields, at->name);
    if (!self->states_names && !fc_text_equal(at->in_header, fc_text_of(at->name)))
        fc_json_add_text(self->json, field, "from", at->in_header);
    if (guess->separator != NULL)
        fc_json_add_string(self->json, field, "separator", guess->separator);
    if (guess->is_printed)
        fc_json_add_bool(self->json, field, "list", true);
    fc_json *shape = guess->shape.rank > 0 ? fc_json_add_array(self->json, field, "shape") : NULL;
    for (int i = 0; i < guess->shape.rank; i++)
        fc_json_add_integer(self->json, shape, NULL, guess->shape.dims[i]);
    if (guess->is_integer)
        fc_json_add_string(self->json, field, "dtype", "int64");
    if (guess->normalize)
        fc_json_add_string(self->json, field, "normalize", "nfkc");
    if (guess->lower || guess->kind == FC_GUESS_YES_NO)
        fc_json_add_bool(self->json, field, "lower", true);
    if (guess->kind == FC_GUESS_NUMBER) {
        write_dtype(self, field, at);
        if (guess->reading.unit != NULL)
            fc_json_add_string(self->json, field, "unit", guess->reading.unit);
    } else if (guess->kind == FC_GUESS_TIME) {
        fc_json_add_string(self->json, field, "dtype", "time");
        if (guess->reading.format != NULL)
            fc_json_add_string(self->json, field, "format", guess->reading.format);
    } else if (guess->kind == FC_GUESS_YES_NO) {
        write_dtype(self, field, at);
        fc_json *map = fc_json_add_object(self->json, field, "map");
        fc_json_add_number(self->json, map, guess->no, 0);
        fc_json_add_number(self->json, map, guess->yes, 1);
    }
    write_na_values(self, field, guess);
}

static fc_json *write_scaled(fc_drafter *self, const char *name, const char *key,
                             const char *expr) {
    fc_json *column = fc_draft_column(self->draft, name, "numeric");
    if (strcmp(name, key) != 0)
        fc_json_add_string(self->json, column, "key", key);
    if (expr != NULL)
        fc_json_add_string(self->json, column, "expr", expr);
    fc_json *fit = fc_json_add_object(self->json, column, "fit");
    fc_json_add_string(self->json, fit, "method", "zscore");
    fc_json_add_string(self->json, fit, "fill", "mean");
    fc_draft_list(self->draft, self->dense, name);
    return column;
}

static fc_json *write_number(fc_drafter *self, const fc_drafted_cell *at) {
    const fc_reading *numbers = &at->guess.reading;
    bool has_long_tail = numbers->skewness > 3 && numbers->high >= 100 && numbers->values >= 50 &&
                         numbers->high > 100 * fabs(numbers->low);
    const char *expr = NULL;
    if (fc_guess_is_list(&at->guess) && at->guess.shape.rank == 0)
        expr = "mean(x)";
    else if (has_long_tail)
        expr = "where(x < 0, -log1p(-x), log1p(x))";
    return write_scaled(self, at->name, at->name, expr);
}

/* The instant, and each cycle of the calendar that the times go through. */
static fc_json *write_time(fc_drafter *self, const fc_drafted_cell *at) {
    const fc_reading *times = &at->guess.reading;
    bool has_date = times->format == NULL || strpbrk(times->format, "Yyx") != NULL;
    double span = !has_date ? 0 : self->sample.is_whole ? times->high - times->low : INFINITY;
    /* A sorted log may not leave its first hour within the sample. */
    bool has_hours = times->has_clock || (times->shows_clock && times->high - times->low < DAY);
    const char *parts[] = {span > 31 * DAY ? "month" : NULL, span >= DAY ? "weekday" : NULL,
                           span >= DAY && has_hours ? "hour" : NULL};
    fc_json *column = write_scaled(self, at->name, at->name, NULL);
    for (size_t i = 0; i < FC_COUNT(parts); i++) {
        if (parts[i] == NULL)
            continue;
        const char *name = fc_draft_format(self->draft, "%s_%s", at->name, parts[i]);
        write_scaled(self, fc_draft_name(self->draft, fc_text_of(name)), at->name,
                     fc_draft_format(self->draft, "%s(x)", parts[i]));
    }
    return column;
}

static fc_json *write_words(fc_drafter *self, const fc_drafted_cell *at) {
    const fc_guess *guess = &at->guess;
    fc_json *column =
        fc_draft_column(self->draft, at->name, guess->buckets > 0 ? "hash_bucket" : "vocabulary");
    if (guess->buckets > 0) {
        fc_json_add_integer(self->json, column, "hash_bucket_size", guess->buckets);
    } else {
        fc_json_add_object(self->json, column, "fit");
        fc_json_add_number(self->json, column, "num_oov_buckets", 1);
    }
    fc_json_add_string(self->json, column, "missing", "reserve");
    fc_draft_list(self->draft,
                  fc_guess_is_list(guess) ? fc_draft_output(self->draft, at->name, "ragged")
                                          : self->ids,
                  at->name);
    return column;
}

/* A missing label is never made up: it is marked if the sample has some, else it is a bad row. */
static fc_json *write_label(fc_drafter *self, const fc_drafted_cell *at, fc_json *output) {
    const fc_guess *guess = &at->guess;
    bool is_class = guess->kind == FC_GUESS_WORD;
    fc_json *column = fc_draft_column(self->draft, at->name, is_class ? "vocabulary" : "numeric");
    fc_draft_list(self->draft, output, at->name);
    fc_json_add_array(self->json, output, "shape");
    if (is_class) {
        fc_json_add_object(self->json, column, "fit");
        fc_json_add_string(self->json, column, "oov", "error");
    } else {
        write_dtype(self, output, at);
    }
    if (!guess->has_missing)
        return column;
    if (is_class)
        fc_json_add_number(self->json, output, "pad_value", -1);
    else
        fc_json_add_string(self->json, column, "fill", "nan");
    fc_draft_note(self->draft, "some rows have no %s; their label is %s", FC_NAME(at->name),
                  is_class ? "-1" : "NaN");
    return column;
}

static void drop_if_empty(fc_drafter *self, fc_json *output) {
    if (fc_json_count(fc_json_member(output, "columns")) == 0)
        fc_json_free(fc_json_detach(self->draft->outputs, output));
}

static void write_cells(fc_drafter *self) {
    fc_draft *draft = self->draft;
    bool has_classes = self->label != NULL && self->label->guess.kind == FC_GUESS_WORD;
    fc_json *label = fc_draft_output(draft, "label", has_classes ? "ids" : "dense");
    self->dense = fc_draft_output(draft, "dense", "dense");
    self->ids = fc_draft_output(draft, "ids", "ids");
    for (const fc_drafted_cell *at = self->cells; at < self->cells + self->layout.width; at++) {
        if (!at->is_used) {
            fc_buffer_format(&draft->description, " Left out: %s %s.", FC_NAME(at->name),
                             at->guess.useless);
            fc_draft_note(draft, "left out: %s %s", FC_NAME(at->name), at->guess.useless);
            continue;
        }
        write_field(self, at);
        fc_json *column = at == self->label                   ? write_label(self, at, label)
                          : at->guess.kind == FC_GUESS_NUMBER ? write_number(self, at)
                          : at->guess.kind == FC_GUESS_TIME   ? write_time(self, at)
                                                              : write_words(self, at);
        if (at->guess.remark != NULL)
            fc_draft_describe(draft, column, at->guess.remark);
    }
    drop_if_empty(self, label);
    drop_if_empty(self, self->dense);
    drop_if_empty(self, self->ids);
}

void fc_write_draft(fc_drafter *self) {
    const fc_sample *sample = &self->sample;
    fc_draft_start(self->draft);
    fc_buffer_format(&self->draft->description, "Drafted by featcol init from %s%zu row%s.",
                     sample->is_whole ? "" : "the first ", sample->row_count,
                     fc_plural(sample->row_count));
    write_input(self);
    write_cells(self);
}
