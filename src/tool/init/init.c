#include "tool/init/init.h"

#include <inttypes.h>
#include <math.h>

#include "base/settings.h"
#include "model/input.h"
#include "tool/init/guess.h"

enum { DAY = 86400, MOST_CLASSES = 100, MOST_TITLES_PASSED = 50 };

/* Whole numbers from here on do not all fit float32. */
static const double FLOAT32_WHOLE_LIMIT = 0x1p24;

/* One cell of a row. Its field and its main column both have `name`. */
typedef struct {
    const char *name;
    fc_text in_header;
    fc_guess guess;
    bool is_used;
} cell;

typedef struct {
    const fc_init_options *options;
    fc_draft *draft;
    fc_json_builder *json;
    fc_sample sample;
    fc_layout layout;
    fc_guesser guesser;
    cell *cells;
    cell *label;
    bool states_names; /* the header, if any, cannot tell the cells apart */
    fc_json *dense, *ids;
} drafter;

static fc_status name_cells(drafter *self, fc_error *error) {
    fc_draft *draft = self->draft;
    self->cells = fc_arena_zeroed(&draft->arena, self->layout.width, sizeof *self->cells);
    if (self->cells == NULL)
        return fc_fail_memory(error);
    /* The header's own names go first, so that none is taken by a name that is made up. */
    for (int made_up = 0; made_up < 2; made_up++) {
        for (size_t i = 0; i < self->layout.width; i++) {
            cell *at = &self->cells[i];
            fc_text wanted = at->in_header = self->layout.names[i];
            if (at->name != NULL ||
                (!made_up &&
                 (wanted.size == 0 || fc_words_find(&draft->column_names, wanted) >= 0)))
                continue;
            if (wanted.size == 0)
                wanted = fc_text_of(fc_draft_format(draft, "column_%zu", i + 1));
            at->name = fc_draft_name(draft, wanted);
        }
    }
    return FC_OK;
}

static cell *find_cell(drafter *self, const char *wanted) {
    cell *found = NULL;
    for (cell *at = self->cells; at < self->cells + self->layout.width; at++) {
        if (strcmp(at->name, wanted) == 0)
            return at;
        if (found == NULL &&
            (fc_text_equal_ignoring_case(at->in_header, fc_text_of(wanted)) ||
             fc_text_equal_ignoring_case(fc_text_of(at->name), fc_text_of(wanted))))
            found = at;
    }
    return found;
}

static fc_status find_label(drafter *self, fc_error *error) {
    const char *wanted = self->options->label;
    self->label = find_cell(self, wanted != NULL ? wanted : "label");
    if (wanted == NULL) {
        self->label = self->label != NULL ? self->label : find_cell(self, "target");
        if (self->label != NULL)
            fc_draft_note(self->draft, "%s is taken as the label; %s names another",
                          FC_NAME(self->label->name), FC_SETTINGS.label);
        return FC_OK;
    }
    if (self->label != NULL)
        return FC_OK;
    if (!self->sample.dialect.header)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s: there is no column %s; %s has no header, so its columns are "
                       "column_1 to column_%zu",
                       FC_SETTINGS.label, FC_NAME(wanted), FC_PATH(self->sample.name),
                       self->layout.width);
    fc_nearest nearest = {.wanted = fc_text_of(wanted)};
    for (size_t i = 0; i < self->layout.width; i++)
        fc_nearest_offer(&nearest, fc_text_of(self->cells[i].name));
    return fc_fail(error, FC_BAD_USAGE, "%s: there is no column %s; the nearest is %s",
                   FC_SETTINGS.label, FC_NAME(wanted), FC_QUOTE(nearest.best));
}

static fc_status guess_cells(drafter *self, fc_error *error) {
    bool has_feature = false;
    for (size_t i = 0; i < self->layout.width; i++) {
        cell *at = &self->cells[i];
        FC_TRY(fc_guess_column(&self->guesser, i, at->in_header, FC_NAME(at->name),
                               at == self->label, &at->guess, error));
        has_feature |= at != self->label && at->guess.useless == NULL;
    }
    if (self->label != NULL && self->label->guess.kind == FC_GUESS_EMPTY) {
        if (self->options->label != NULL)
            return fc_fail_in(error, FC_BAD_DATA, self->sample.name, 0,
                              "the label %s has no values in the sample",
                              FC_NAME(self->label->name));
        self->label = NULL;
    }
    /* A doubtful feature is better than none. */
    bool uses_any = false;
    for (cell *at = self->cells; at < self->cells + self->layout.width; at++) {
        at->is_used = at->guess.kind != FC_GUESS_EMPTY &&
                      (at->guess.useless == NULL || at == self->label || !has_feature);
        uses_any |= at->is_used;
    }
    return uses_any ? FC_OK
                    : fc_fail_in(error, FC_BAD_DATA, self->sample.name, 0,
                                 "no column has a value in the sample");
}

/* Whether `run` can find each cell that is used by its name in the header. */
static fc_status check_header(drafter *self, fc_error *error) {
    fc_names names = {self->layout.names, self->layout.width};
    uint32_t *positions = fc_arena_alloc(&self->draft->arena, names.count, sizeof *positions);
    if (positions == NULL || !fc_match_names(names, names, positions))
        return fc_fail_memory(error);
    self->states_names = !self->layout.header_fits;
    for (size_t i = 0; i < names.count; i++)
        self->states_names |=
            self->cells[i].is_used &&
            (positions[i] != i || !names.names[i].size || !fc_draft_can_hold(names.names[i]));
    return FC_OK;
}

static bool can_be_comment(const drafter *self, fc_text title) {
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
static void skip_titles(drafter *self) {
    const fc_layout *layout = &self->layout;
    fc_dialect *dialect = &self->sample.dialect;
    if (layout->title_count <= (self->states_names ? 0 : MOST_TITLES_PASSED))
        return;
    /* Unlike a count of lines, a comment costs no row of a file that lacks the title. */
    bool as_comment = layout->title_count == 1 && can_be_comment(self, layout->first_title);
    if (as_comment)
        dialect->syntax.comment = layout->first_title;
    else
        dialect->skip_lines = layout->top_line - 1;
    fc_draft_note(self->draft, "%s: the spec's \"%s\" skips what stands above line %" PRIu64 "%s",
                  FC_PATH(self->sample.name), as_comment ? "comment" : "skip_lines",
                  layout->top_line, as_comment ? "" : ", in every file");
}

static void write_names(drafter *self) {
    fc_json *names = fc_json_add_array(self->json, self->draft->input, "names");
    if (!self->sample.dialect.header) {
        fc_json_add_string(self->json, names, NULL,
                           fc_draft_format(self->draft, "column_{1..%zu}", self->layout.width));
        return;
    }
    for (size_t i = 0; i < self->layout.width; i++)
        fc_json_add_string(self->json, names, NULL, self->cells[i].name);
    fc_draft_note(self->draft, "the header does not name every column once, so the spec's "
                               "\"names\" replace it, and bind by position");
}

static void write_input(drafter *self) {
    const fc_dialect *dialect = &self->sample.dialect;
    const fc_syntax *syntax = &dialect->syntax;
    fc_json *input = self->draft->input;
    skip_titles(self);
    if (!dialect->header)
        fc_json_add_bool(self->json, input, "header", false);
    if (self->states_names)
        write_names(self);
    if (syntax->delimiter != ',' || self->options->overrides.delimiter != NULL)
        fc_json_add_text(self->json, input, "delimiter", ((fc_text){&syntax->delimiter, 1}));
    if (!syntax->quote)
        fc_json_add_bool(self->json, input, "quote", false);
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
static void write_na_values(drafter *self, fc_json *field, const fc_guess *guess) {
    const fc_words *placeholders = &self->guesser.placeholders;
    if (placeholders->count == 0 && guess->reading.stray_count == 0)
        return;
    fc_json *list = fc_json_add_array(self->json, field, "na_values");
    for (size_t i = 0; i < placeholders->count; i++)
        fc_json_add_text(self->json, list, NULL, fc_words_at(placeholders, i));
    for (size_t i = 0; i < FC_COUNT(guess->strays); i++)
        if (guess->strays[i] != NULL)
            fc_json_add_string(self->json, list, NULL, guess->strays[i]);
    if (guess->separator == NULL)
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

static bool is_integer_label(const drafter *self, const cell *at) {
    const fc_guess *guess = &at->guess;
    return at == self->label && !guess->has_missing && !guess->reading.has_fractions &&
           !guess->reading.has_exponents &&
           (self->sample.is_whole || guess->distinct <= MOST_CLASSES);
}

static void write_number_field(drafter *self, fc_json *field, const cell *at) {
    const fc_guess *guess = &at->guess;
    if (is_integer_label(self, at) || needs_float64(&guess->reading))
        fc_json_add_string(self->json, field, "dtype",
                           is_integer_label(self, at) ? "int64" : "float64");
    /* Cut at its unit, "45%" is a list of one number. */
    if (guess->reading.unit != NULL)
        fc_json_add_string(self->json, field, "separator", guess->reading.unit);
    if (guess->reading.unit != NULL || guess->list_length > 0)
        fc_json_add_integer(self->json, fc_json_add_array(self->json, field, "shape"), NULL,
                            (int64_t)FC_MAX(guess->list_length, 1));
}

static void write_field(drafter *self, const cell *at) {
    const fc_guess *guess = &at->guess;
    fc_json *field = fc_json_add_object(self->json, self->draft->fields, at->name);
    if (!self->states_names && !fc_text_equal(at->in_header, fc_text_of(at->name)))
        fc_json_add_text(self->json, field, "from", at->in_header);
    if (guess->separator != NULL)
        fc_json_add_string(self->json, field, "separator", guess->separator);
    if (guess->normalize)
        fc_json_add_string(self->json, field, "normalize", "nfkc");
    if (guess->lower || guess->kind == FC_GUESS_YES_NO)
        fc_json_add_bool(self->json, field, "lower", true);
    if (guess->kind == FC_GUESS_NUMBER) {
        write_number_field(self, field, at);
    } else if (guess->kind == FC_GUESS_TIME) {
        fc_json_add_string(self->json, field, "dtype", "time");
        if (guess->reading.format != NULL)
            fc_json_add_string(self->json, field, "format", guess->reading.format);
    } else if (guess->kind == FC_GUESS_YES_NO) {
        if (is_integer_label(self, at))
            fc_json_add_string(self->json, field, "dtype", "int64");
        fc_json *map = fc_json_add_object(self->json, field, "map");
        fc_json_add_number(self->json, map, guess->no, 0);
        fc_json_add_number(self->json, map, guess->yes, 1);
    }
    if (guess->kind == FC_GUESS_NUMBER || guess->kind == FC_GUESS_TIME)
        write_na_values(self, field, guess);
}

static fc_json *write_scaled(drafter *self, const char *name, const char *key, const char *expr) {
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

static fc_json *write_number(drafter *self, const cell *at) {
    const fc_reading *numbers = &at->guess.reading;
    bool has_long_tail = numbers->skewness > 3 && numbers->high >= 100 && numbers->values >= 50 &&
                         numbers->high > 100 * fabs(numbers->low);
    const char *expr = NULL;
    if (at->guess.separator != NULL && at->guess.list_length == 0)
        expr = "mean(x)";
    else if (has_long_tail)
        expr = "where(x < 0, -log1p(-x), log1p(x))";
    return write_scaled(self, at->name, at->name, expr);
}

/* The instant, and each cycle of the calendar that the times go through. */
static fc_json *write_time(drafter *self, const cell *at) {
    const fc_reading *times = &at->guess.reading;
    bool has_date = times->format == NULL || strpbrk(times->format, "Yyx") != NULL;
    double span = !has_date ? 0 : self->sample.is_whole ? times->high - times->low : INFINITY;
    const char *parts[] = {span > 31 * DAY ? "month" : NULL, span >= DAY ? "weekday" : NULL,
                           span >= DAY && times->has_clock ? "hour" : NULL};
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

static fc_json *write_words(drafter *self, const cell *at) {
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
                  guess->separator != NULL ? fc_draft_output(self->draft, at->name, "ragged")
                                           : self->ids,
                  at->name);
    return column;
}

/* A missing label is never made up: it is marked if the sample has some, else it is a bad row. */
static fc_json *write_label(drafter *self, const cell *at, fc_json *output) {
    const fc_guess *guess = &at->guess;
    bool is_class = guess->kind == FC_GUESS_WORD;
    fc_json *column = fc_draft_column(self->draft, at->name, is_class ? "vocabulary" : "numeric");
    fc_draft_list(self->draft, output, at->name);
    fc_json_add_array(self->json, output, "shape");
    if (is_class) {
        fc_json_add_object(self->json, column, "fit");
        fc_json_add_string(self->json, column, "oov", "error");
    } else if (is_integer_label(self, at) || needs_float64(&guess->reading)) {
        fc_json_add_string(self->json, output, "dtype",
                           is_integer_label(self, at) ? "int64" : "float64");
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

static void drop_if_empty(drafter *self, fc_json *output) {
    if (fc_json_count(fc_json_member(output, "columns")) == 0)
        fc_json_free(fc_json_detach(self->draft->outputs, output));
}

static void write_cells(drafter *self) {
    fc_draft *draft = self->draft;
    bool has_classes = self->label != NULL && self->label->guess.kind == FC_GUESS_WORD;
    fc_json *label = fc_draft_output(draft, "label", has_classes ? "ids" : "dense");
    self->dense = fc_draft_output(draft, "dense", "dense");
    self->ids = fc_draft_output(draft, "ids", "ids");
    for (const cell *at = self->cells; at < self->cells + self->layout.width; at++) {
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

/* A very wide file can take the draft over a limit of specs. */
static fc_status check_spec(drafter *self, fc_error *error) {
    fc_diagnostics faults = {0};
    fc_status status = fc_draft_check(self->draft, &faults, error);
    if (status == FC_BAD_SPEC)
        status = fc_fail_in(error, FC_BAD_DATA, self->sample.name, 0,
                            "no valid spec can be drafted: %s", faults.items[0].message);
    fc_diagnostics_free(&faults);
    return status;
}

static fc_status draft_spec(drafter *self, fc_error *error) {
    const fc_init_options *options = self->options;
    fc_sample *sample = &self->sample;
    FC_TRY(fc_override_dialect(&sample->dialect, &options->overrides, error));
    FC_TRY(fc_sample_read(sample, options->path, error));
    FC_TRY(fc_find_layout(sample, options->header, self->draft, &self->layout, error));
    FC_TRY(fc_find_marks(sample, self->layout.width, options->overrides.decimal != NULL,
                         options->overrides.thousands != NULL, error));
    FC_TRY(name_cells(self, error));
    FC_TRY(find_label(self, error));
    FC_TRY(guess_cells(self, error));
    FC_TRY(check_header(self, error));
    fc_draft_start(self->draft);
    fc_buffer_format(&self->draft->description, "Drafted by featcol init from %s%zu row%s.",
                     sample->is_whole ? "" : "the first ", sample->row_count,
                     sample->row_count == 1 ? "" : "s");
    write_input(self);
    write_cells(self);
    FC_TRY(fc_draft_print(self->draft, error));
    return check_spec(self, error);
}

fc_status fc_init(const fc_init_options *options, fc_draft *draft, fc_error *error) {
    drafter self = {options, draft, &draft->json, .sample = {.dialect = fc_default_dialect()}};
    self.guesser = (fc_guesser){&self.sample, draft, .dates = options->dates};
    fc_status status = draft_spec(&self, error);
    fc_words_free(&self.guesser.placeholders);
    fc_sample_free(&self.sample);
    return status;
}
