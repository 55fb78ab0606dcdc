#include "source/csv/header.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/settings.h"
#include "model/absent.h"
#include "source/csv/foreign.h"

enum { MOST_DELIMITERS = sizeof FC_FOUND_DELIMITERS - 1, FIRST_READ_BYTES = 4096 };

/* The file as it reads with one delimiter. */
typedef struct {
    fc_syntax syntax;
    size_t start; /* of the record last read */
    size_t next;
    bool ended;
} reading;

typedef struct {
    fc_stream *stream;
    const fc_dialect *dialect;
    fc_preamble *preamble;
    fc_judge *judge; /* its scan has the record last read */
    reading readings[MOST_DELIMITERS];
    size_t reading_count;
    reading best;      /* the record that came nearest to being what is sought */
    size_t best_score; /* 0 until there is one */
} search;

const char *fc_namer_of_cells(const fc_dialect *dialect) {
    return dialect->names_are_overridden ? FC_SETTINGS.names
           : dialect->name_count > 0     ? "\"names\""
                                         : "the header";
}

static const fc_record *last_record(const search *self) {
    return fc_scan_records(&self->judge->scan);
}

static fc_text last_record_text(const search *self) {
    return fc_record_text(&self->judge->scan, fc_buffer_text(&self->stream->text).data,
                          last_record(self));
}

static bool last_is_empty(const search *self, const reading *with) {
    return fc_record_is_empty(&with->syntax, &self->judge->scan, self->stream->text.data,
                              last_record(self));
}

static fc_status last_cells(search *self, const reading *with, fc_names *cells, fc_error *error) {
    return fc_judge_cells(self->judge, &with->syntax, self->stream->text.data, cells, error);
}

/* Reads the next record into the scan, or sets `ended`. */
static fc_status read_record(search *self, reading *with, fc_error *error) {
    fc_stream *stream = self->stream;
    with->start = with->next;
    for (;;) {
        fc_text text = fc_buffer_text(&stream->text);
        size_t seen = text.size - with->start;
        with->next = with->start;
        fc_scan_clear(&self->judge->scan);
        bool whole = fc_parse_record(&with->syntax, text, &with->next, &self->judge->scan);
        if (fc_scan_has_failed(&self->judge->scan))
            return fc_fail_memory(error);
        if (with->next - with->start > FC_LONGEST_RECORD_TEXT)
            return fc_fail_long_record(fc_text_after(text, with->start), error);
        if (whole)
            return FC_OK;
        if (fc_stream_is_done(stream)) {
            with->ended = seen == 0;
            return fc_stream_status(stream, error);
        }
        size_t more = FC_MIN(FC_MAX(seen, FIRST_READ_BYTES), FC_LONGEST_RECORD_TEXT + 1 - seen);
        fc_stream_fill(stream, text.size + more);
    }
}

/* The same, but passes over comments and empty records. */
static fc_status read_filled_record(search *self, reading *with, fc_error *error) {
    fc_status status;
    do
        status = read_record(self, with, error);
    while (status == FC_OK && !with->ended && with->next <= FC_LONGEST_RECORD_TEXT &&
           last_is_empty(self, with));
    return status;
}

static void take_front(search *self, size_t size) {
    fc_buffer *text = &self->stream->text;
    self->preamble->lines += fc_count_line_ends((fc_text){text->data, size});
    self->preamble->bytes +=
        fc_size_in_file((fc_text){text->data, size}, self->dialect->encoding != NULL);
    fc_buffer_drop_front(text, size);
}

static fc_status skip_leading_lines(search *self, fc_error *error) {
    const fc_syntax *syntax = &self->dialect->syntax;
    uint64_t *passed = self->preamble->passed;
    reading lines = {.syntax = {.delimiter = '\n', .comment = syntax->comment}};
    for (uint64_t line = 0;; line++) {
        fc_status status = read_record(self, &lines, error);
        if (status != FC_OK || lines.ended) {
            take_front(self, lines.start);
            return status;
        }
        fc_text text = last_record_text(self);
        if (line < self->dialect->skip_lines)
            passed[FC_PASSED_TITLE]++;
        else if (last_record(self)->kind == FC_RECORD_COMMENT)
            passed[FC_PASSED_COMMENT]++;
        else if (text.size == 0 ||
                 (syntax->trim && fc_text_trim(text).size == 0 &&
                  memchr(text.data, '\t', text.size) == NULL && syntax->delimiter != ' '))
            passed[FC_PASSED_BLANK]++;
        else
            break;
        if (lines.next > self->stream->text.size / 2) {
            take_front(self, lines.next);
            lines.next = 0;
        }
    }
    take_front(self, lines.start);
    return FC_OK;
}

fc_status fc_skip_leading_lines(fc_stream *stream, const fc_dialect *dialect, fc_preamble *preamble,
                                fc_error *error) {
    fc_judge judge = {dialect};
    *preamble = (fc_preamble){0};
    fc_status status = skip_leading_lines(&(search){stream, dialect, preamble, &judge}, error);
    fc_judge_free(&judge);
    return status;
}

static fc_status fail_encoding(fc_text text, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA,
                   "%s is not valid UTF-8; state the file's \"encoding\" in \"input\" or with "
                   "%s, such as \"windows-1252\" or \"utf-16\"",
                   FC_QUOTE(text), FC_SETTINGS.encoding);
}

/* Without a header to fail on, UTF-16 would pass as words full of zero bytes. */
static fc_status vet_first_line(fc_text text, fc_error *error) {
    fc_text line = {text.data, 0};
    while (line.size < text.size && !fc_is_line_end(text.data[line.size]))
        line.size++;
    if (line.size > 0 && (uint8_t)line.data[0] >= 0xFE)
        return fail_encoding(line, error);
    if (memchr(line.data, '\0', line.size) == NULL)
        return FC_OK;
    return fc_fail(error, FC_BAD_DATA,
                   "%s holds a zero byte; state the file's \"encoding\" in \"input\" or with "
                   "%s, such as \"utf-16le\", or \"bytes\" if it is meant",
                   FC_QUOTE(line), FC_SETTINGS.encoding);
}

/* Scores the last record: SIZE_MAX if it is what is sought, else higher the nearer it comes. */
static fc_status score_record(search *self, const reading *with, size_t *score, fc_error *error) {
    size_t cell_count = last_record(self)->cell_count;
    if (self->dialect->name_count > 0) {
        *score = cell_count == self->dialect->name_count ? SIZE_MAX : cell_count;
        return FC_OK;
    }
    if (self->dialect->check_utf8 && !fc_text_is_utf8(last_record_text(self))) {
        fc_status status = fail_encoding(last_record_text(self), error);
        take_front(self, with->start);
        return status;
    }
    fc_names cells;
    size_t absent = 0;
    FC_TRY(last_cells(self, with, &cells, error));
    FC_TRY(fc_count_absent(self->judge, cells, &absent, error));
    const size_t found = self->judge->wanted.names.count - absent;
    /* With no name in it, a record of several cells is still a likelier header than a title. */
    *score = absent == 0 ? SIZE_MAX : 2 * found + 1 + (cell_count > 1);
    return FC_OK;
}

/* Tries the next record as it reads with one delimiter. */
static fc_status try_record(search *self, reading *with, fc_error *error) {
    fc_status status = read_record(self, with, error);
    if (status == FC_OK && !with->ended && last_record(self)->kind == FC_RECORD_UNCLOSED_QUOTE)
        status = fc_fail_unclosed_quote(error);
    if (status == FC_BAD_DATA && (self->best_score > 0 || with != &self->readings[0]) &&
        self->stream->failure.status == FC_OK) {
        with->ended = true; /* likely the wrong delimiter, under which quotes pair up badly */
        return FC_OK;
    }
    if (status != FC_OK) {
        take_front(self, with->start);
        return status;
    }
    if (with->ended || last_record(self)->kind == FC_RECORD_COMMENT ||
        (self->dialect->header && last_is_empty(self, with)))
        return FC_OK;
    size_t score = 0;
    FC_TRY(score_record(self, with, &score, error));
    if (score > self->best_score) {
        self->best = *with;
        self->best_score = score;
    }
    return FC_OK;
}

/* Every delimiter is tried on a record before the next is read, so a slow pipe is not kept
 * waiting for a hundred. */
static fc_status find_best_record(search *self, fc_error *error) {
    for (size_t record = 0; record < FC_SEARCHED_RECORDS; record++) {
        for (reading *with = self->readings; with < self->readings + self->reading_count; with++) {
            if (!with->ended && with->next <= FC_MAX_RECORD_BYTES)
                FC_TRY(try_record(self, with, error));
            if (self->best_score == SIZE_MAX)
                return FC_OK;
        }
    }
    return FC_OK;
}

static size_t count_equal(fc_names cells, fc_text text) {
    size_t count = 0;
    for (size_t i = 0; i < cells.count; i++)
        count += fc_text_equal(cells.names[i], text);
    return count;
}

static bool has_several_filled(fc_names cells) {
    return cells.count - count_equal(cells, fc_text_of("")) > 1;
}

/* When only `city` is read, the title "City" holds every name. Such a record, alone on its line and
 * in another case, yields to the next one if that has the name among several. */
static fc_status pass_over_title(search *self, fc_error *error) {
    fc_names cells;
    FC_TRY(last_cells(self, &self->best, &cells, error));
    if (has_several_filled(cells) || count_equal(cells, self->judge->wanted.names.names[0]) > 0)
        return FC_OK;
    for (size_t i = 0; i < self->reading_count; i++) {
        reading with = {.syntax = self->readings[i].syntax, .next = self->best.next};
        size_t absent = 0;
        fc_status status = read_filled_record(self, &with, error);
        if (status == FC_BAD_DATA || with.ended)
            continue; /* bad data is met again, and placed, when the rows are read */
        FC_TRY(status);
        FC_TRY(last_cells(self, &with, &cells, error));
        FC_TRY(fc_count_absent(self->judge, cells, &absent, error));
        if (absent == 0 && has_several_filled(cells)) {
            self->best = with;
            break;
        }
    }
    return FC_OK;
}

/* So that reading less of a spec does not make a title the header, it yields to a rival right below
 * it. The reader refuses one that comes later, since a pipe must not wait for it here. */
static fc_status yield_to_rival(search *self, size_t *known_count, fc_error *error) {
    const fc_name_set *known = self->judge->wanted.known;
    for (char delimiter = self->best.syntax.delimiter; delimiter != 0;) {
        fc_names cells;
        self->best.syntax.delimiter = delimiter;
        self->best.next = self->best.start;
        FC_TRY(read_record(self, &self->best, error));
        FC_TRY(last_cells(self, &self->best, &cells, error));
        *known_count = fc_name_set_count(known, cells, &self->judge->lowered);
        reading below = self->best;
        fc_status status =
            *known_count < known->lowered.count ? read_filled_record(self, &below, error) : FC_OK;
        if (status == FC_BAD_DATA || below.ended || below.start == self->best.start)
            break; /* bad data is met again, and placed, when the rows are read */
        FC_TRY(status);
        FC_TRY(
            fc_judge_rival(self->judge, last_record_text(self), *known_count, &delimiter, error));
        self->best.start = delimiter != 0 ? below.start : self->best.start;
    }
    return fc_buffer_status(&self->judge->lowered, error);
}

static uint64_t line_at(const search *self, size_t at) {
    return self->preamble->lines + fc_count_line_ends((fc_text){self->stream->text.data, at}) + 1;
}

static fc_status judge_titles(search *self, size_t width, fc_error *error) {
    fc_judgement judgement;
    FC_TRY(fc_judge_titles(self->judge, (fc_text){self->stream->text.data, self->best.start},
                           &self->best.syntax, width, &judgement, error));
    uint64_t header_line = self->preamble->header_line = line_at(self, self->best.start);
    if (judgement.verdict == FC_PERHAPS_DATA)
        self->preamble->doubtful_line = line_at(self, judgement.at);
    if (judgement.verdict != FC_A_TABLE)
        return FC_OK;
    take_front(self, judgement.at);
    return fc_fail(
        error, FC_BAD_DATA,
        "a table begins here, but the first header with all the names that are read is on "
        "line %" PRIu64 "; give each table a file of its own, or set \"skip_lines\": %" PRIu64
        " to pass over this one",
        header_line, header_line - 1);
}

static fc_status fail_unbound(search *self, const fc_binding *binding, fc_names cells,
                              fc_error *error) {
    const fc_wanted *wanted = &self->judge->wanted;
    size_t first = SIZE_MAX;
    size_t absent = 0;
    for (size_t i = wanted->names.count; i-- > 0;) {
        const uint32_t position = binding->positions[i];
        absent += position == FC_NAME_ABSENT;
        if (position == FC_NAME_ABSENT || (absent == 0 && position == FC_NAME_AMBIGUOUS))
            first = i;
    }
    if (first == SIZE_MAX)
        return FC_OK;
    fc_text name = (binding->fell_back[first] ? wanted->fallbacks : wanted->names.names)[first];
    if (absent == 0)
        return fc_fail(error, FC_BAD_DATA,
                       "more than one cell of the header is named %s; rename one, or list the "
                       "cells in \"names\"",
                       FC_QUOTE(name));
    char others[64] = "";
    if (absent > 1)
        (void)snprintf(others, sizeof others, " (nor %zu more that the spec reads)", absent - 1);
    fc_nearest nearest = fc_nearest_name(cells, name);
    const char *advice =
        fc_advise_on_absent(self->judge->program, cells, &nearest, &self->judge->arena);
    if (advice == NULL)
        return fc_fail_memory(error);
    bool may_be_uncut = cells.count == 1 && self->dialect->name_count == 0;
    if (absent < wanted->names.count || fc_nearest_is_close(&nearest) ||
        self->dialect->name_count > 0)
        return fc_fail(error, FC_BAD_DATA, "%s has no name %s%s; %s%s",
                       fc_namer_of_cells(self->dialect), FC_QUOTE(name), others, advice,
                       may_be_uncut ? " (if its only cell is several, set \"delimiter\")" : "");
    return fc_fail(error, FC_BAD_DATA,
                   "no header with the name %s%s is among the first 100 records, such as %s; if "
                   "the file has none, set \"header\": false and \"names\"; else check "
                   "\"delimiter\", \"skip_lines\" and \"encoding\"",
                   FC_QUOTE(name), others, FC_QUOTE(last_record_text(self)));
}

/* Names that the caller gives would replace the first row of a file that has no header. */
static fc_status vet_replaced_header(search *self, fc_names header, fc_error *error) {
    if (!self->dialect->names_are_overridden || self->dialect->header_is_overridden ||
        fc_name_set_count(self->judge->wanted.known, header, &self->judge->lowered) > 0)
        return fc_buffer_status(&self->judge->lowered, error);
    for (size_t i = 0; i < header.count; i++)
        if (fc_begins_with_figure(header.names[i]))
            return fc_fail(error, FC_BAD_DATA,
                           "%s would replace %s as a header, but that looks like data; give %s no, "
                           "or %s yes if it is a header",
                           FC_SETTINGS.names, FC_QUOTE(last_record_text(self)), FC_SETTINGS.header,
                           FC_SETTINGS.header);
    self->preamble->doubtful_line = self->preamble->header_line = line_at(self, self->best.start);
    return FC_OK;
}

static fc_status bind(search *self, fc_arena *arena, fc_binding *binding, fc_error *error) {
    const fc_dialect *dialect = self->dialect;
    fc_names cells = {dialect->names, dialect->name_count};
    reading *best = &self->best;
    binding->syntax = best->syntax;
    if (dialect->header) {
        /* With `names`, the header is whatever record comes first. */
        best->next = cells.count > 0 ? 0 : best->start;
        FC_TRY(read_filled_record(self, best, error));
        FC_TRY(last_cells(self, best, &binding->header, error));
        binding->header = fc_names_copy(binding->header, arena); /* the stream's text moves */
        cells = cells.count > 0 ? cells : binding->header;
    }
    binding->cell_count = cells.count;
    if (arena->out_of_memory ||
        !fc_match_wanted(cells, &self->judge->wanted, binding->positions, binding->fell_back))
        return fc_fail_memory(error);
    fc_status status = fail_unbound(self, binding, cells, error);
    if (status == FC_OK)
        status = fc_check_unjoined(self->judge->program->model, cells, error);
    if (status == FC_OK && dialect->header)
        status = vet_replaced_header(self, binding->header, error);
    if (status == FC_OK && dialect->name_count == 0)
        FC_TRY(judge_titles(self, cells.count, error));
    if (dialect->header) {
        self->preamble->passed[FC_PASSED_TITLE] +=
            fc_count_line_ends((fc_text){self->stream->text.data, best->start});
        take_front(self, status == FC_OK ? best->next : best->start);
    }
    return status;
}

static void start_readings(search *self) {
    fc_text delimiters = fc_possible_delimiters(self->dialect);
    for (size_t i = 0; i < delimiters.size; i++) {
        self->readings[i].syntax = self->dialect->syntax;
        self->readings[i].syntax.delimiter = delimiters.data[i];
    }
    self->reading_count = delimiters.size;
}

static fc_status find_header(search *self, fc_arena *arena, fc_binding *binding, fc_error *error) {
    if (self->dialect->check_utf8)
        FC_TRY(vet_first_line(fc_buffer_text(&self->stream->text), error));
    start_readings(self);
    FC_TRY(find_best_record(self, error));
    bool is_found = self->best_score == SIZE_MAX && self->dialect->name_count == 0;
    if (is_found && self->judge->wanted.names.count == 1)
        FC_TRY(pass_over_title(self, error));
    if (is_found)
        FC_TRY(yield_to_rival(self, &binding->known_count, error));
    if (self->best_score > 0)
        return bind(self, arena, binding, error);
    /* No data so far. Should any follow, it cannot match a count of no cells. */
    binding->syntax = self->readings[0].syntax;
    return FC_OK;
}

/* Where cells go by position, no search would fail. A line of JSON may be meant as one cell. */
static bool would_pass_unseen(const fc_dialect *dialect, const fc_foreign *foreign) {
    bool may_cut_at_commas = dialect->syntax.delimiter == 0 || dialect->syntax.delimiter == ',';
    return dialect->name_count > 0 &&
           (foreign->is_binary ||
            (foreign->is_json && dialect->name_count > 1 && may_cut_at_commas));
}

fc_status fc_read_header(fc_stream *stream, fc_judge *judge, fc_arena *arena, fc_binding *binding,
                         fc_preamble *preamble, fc_error *error) {
    search self = {stream, judge->dialect, preamble, judge};
    const size_t wanted = judge->wanted.names.count;
    *binding = (fc_binding){.positions = fc_arena_zeroed(arena, wanted, sizeof(uint32_t)),
                            .fell_back = fc_arena_zeroed(arena, wanted, sizeof(bool))};
    *preamble = (fc_preamble){0};
    if (binding->positions == NULL || binding->fell_back == NULL)
        return fc_fail_memory(error);
    fc_status status = skip_leading_lines(&self, error);
    const fc_foreign *foreign = fc_find_foreign(fc_buffer_text(&stream->text));
    const fc_preamble top = *preamble;
    if (status == FC_OK)
        status = foreign != NULL && would_pass_unseen(self.dialect, foreign)
                     ? FC_BAD_DATA
                     : find_header(&self, arena, binding, error);
    if (status != FC_BAD_DATA || foreign == NULL)
        return status;
    *preamble = top;
    return fc_fail_foreign(foreign, error);
}
