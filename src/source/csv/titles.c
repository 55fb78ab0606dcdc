#include "source/csv/titles.h"

#include "base/limits.h"

/* What a record looks like. */
typedef struct {
    size_t at;
    size_t width;
    size_t filled;

    size_t names; /* of the spec */
    bool has_exact_name;
    bool begins_with_figure;
    bool is_label; /* as in `Exported:,2024-01-01` */
    bool is_prose; /* as in `Sales, by region` */
} outline;

bool fc_begins_with_figure(fc_text cell) {
    size_t at = 0;
    while (at < FC_MIN(cell.size, 2) && strchr("+-.", cell.data[at]) != NULL)
        at++;
    return at < cell.size && fc_is_digit(cell.data[at]);
}

fc_status fc_judge_cells(fc_judge *judge, const fc_syntax *syntax, const char *text,
                         fc_names *cells, fc_error *error) {
    const fc_record *record = fc_scan_records(&judge->scan);
    fc_arena_reset(&judge->arena, FC_MIB);
    *cells = (fc_names){fc_record_cells(syntax, &judge->scan, text, record, &judge->arena),
                        record->cell_count};
    return cells->names != NULL ? FC_OK : fc_fail_memory(error);
}

/* Reads the record at `*at`. A comment has no cells. */
static fc_status read_cells(fc_judge *judge, const fc_syntax *syntax, fc_text text, size_t *at,
                            fc_names *cells, fc_error *error) {
    *cells = (fc_names){0};
    fc_scan_clear(&judge->scan);
    (void)fc_parse_record(syntax, text, at, &judge->scan);
    if (fc_scan_has_failed(&judge->scan))
        return fc_fail_memory(error);
    return fc_scan_records(&judge->scan)->kind == FC_RECORD_CELLS
               ? fc_judge_cells(judge, syntax, text.data, cells, error)
               : FC_OK;
}

static outline outline_of(fc_judge *judge, fc_names cells, fc_text text) {
    const fc_name_set *known = judge->wanted.known;
    outline line = {.width = cells.count,
                    .names = fc_name_set_count(known, cells, &judge->lowered)};
    for (size_t i = 0; i < cells.count; i++) {
        const fc_text *cell = &cells.names[i];
        if (cell->size == 0)
            continue;
        if (line.filled++ == 0) {
            line.begins_with_figure = fc_begins_with_figure(*cell);
            line.is_label = cell->data[cell->size - 1] == ':' ||
                            memmem(cell->data, cell->size, ": ", 2) != NULL;
        }

        line.has_exact_name |= fc_words_find(&known->exact, *cell) >= 0;
    }
    line.is_prose = !line.begins_with_figure &&
                    (cells.count == 1 ? memchr(text.data, ' ', text.size) != NULL
                                      : memmem(text.data, text.size, ", ", 2) != NULL);
    return line;
}

/* Whether `head` is a header, and `row` the last of `row_count` rows below it. A preamble of pairs
 * such as `Name,Sales` and `Year,2024` must not be taken for one. */
static bool is_table(const outline *head, const outline *row, size_t row_count, size_t width) {
    if (head->filled == 1)
        return head->has_exact_name && row->filled == 1 && row->begins_with_figure;
    return row->filled >= 2 && !row->is_label &&
           (row->begins_with_figure || head->filled > 2 || head->names >= 2 ||
            (head->has_exact_name && head->width == width && row_count >= 2));
}

/* `width` is the header's, or 0 if that has another delimiter. */
static bool may_be_data(const outline *line, const outline *previous, size_t width) {
    bool follows_its_like =
        previous->width == line->width && !previous->is_label && !previous->is_prose;
    if (line->is_label || line->is_prose)
        return false;
    if (line->width == 1)
        return width == 1 && (line->begins_with_figure || follows_its_like);
    return line->filled >= 2 &&
           (line->width == width || line->has_exact_name ||
            (follows_its_like &&
             (previous->names > 0 || FC_MIN(previous->filled, line->filled) > 2)));
}

static void note(fc_judgement *judgement, fc_verdict verdict, size_t at) {
    if (verdict > judgement->verdict)
        *judgement = (fc_judgement){verdict, at};
}

static fc_status judge_as(fc_judge *judge, fc_text above, const fc_syntax *syntax, size_t width,
                          fc_judgement *judgement, fc_error *error) {
    outline previous = {0};
    outline head = {0};
    size_t row_count = 0;
    for (size_t at = 0, start = 0; at < above.size; start = at) {
        fc_names cells;
        FC_TRY(read_cells(judge, syntax, above, &at, &cells, error));
        outline line = outline_of(judge, cells, (fc_text){above.data + start, at - start});
        if (line.filled == 0)
            continue;
        line.at = start;
        bool is_row = line.width == head.width;
        if (is_row && is_table(&head, &line, ++row_count, width))
            note(judgement, FC_A_TABLE, head.at);
        if (may_be_data(&line, &previous, width))
            note(judgement, FC_PERHAPS_DATA, start);
        if (!is_row || line.names > head.names) {
            bool may_be_header = line.names > 0 && !line.begins_with_figure && !line.is_label;
            head = may_be_header ? line : (outline){0};
            row_count = 0;
        }
        previous = line;
    }
    return fc_buffer_status(&judge->lowered, error);
}

fc_status fc_judge_titles(fc_judge *judge, fc_text above, const fc_syntax *syntax, size_t width,
                          fc_judgement *judgement, fc_error *error) {
    *judgement = (fc_judgement){FC_TITLES, 0};
    fc_syntax tried = *syntax;
    fc_text delimiters = fc_possible_delimiters(judge->dialect);
    for (size_t i = 0; i < delimiters.size; i++) {
        tried.delimiter = delimiters.data[i];
        FC_TRY(judge_as(judge, above, &tried, tried.delimiter == syntax->delimiter ? width : 0,
                        judgement, error));
    }
    return FC_OK;
}

fc_status fc_count_absent(fc_judge *judge, fc_names cells, size_t *count, fc_error *error) {
    const size_t wanted = judge->wanted.names.count;
    uint32_t *positions = fc_arena_alloc(&judge->arena, wanted, sizeof *positions);
    bool *fell_back = fc_arena_alloc(&judge->arena, wanted, sizeof *fell_back);
    if (positions == NULL || fell_back == NULL ||
        !fc_match_wanted(cells, &judge->wanted, positions, fell_back))
        return fc_fail_memory(error);
    *count = 0;
    for (size_t i = 0; i < wanted; i++)
        *count += positions[i] == FC_NAME_ABSENT;
    return FC_OK;
}

fc_status fc_judge_rival(fc_judge *judge, fc_text record, size_t known_count, char *delimiter,
                         fc_error *error) {
    fc_syntax tried = judge->dialect->syntax;
    fc_text delimiters = fc_possible_delimiters(judge->dialect);
    size_t absent = SIZE_MAX;
    for (size_t i = 0; i < delimiters.size && absent > 0; i++) {
        fc_names cells;
        tried.delimiter = delimiters.data[i];
        if (!tried.is_spaced && memchr(record.data, tried.delimiter, record.size) == NULL)
            continue;
        FC_TRY(read_cells(judge, &tried, record, &(size_t){0}, &cells, error));
        if (fc_name_set_count(judge->wanted.known, cells, &judge->lowered) > known_count)
            FC_TRY(fc_count_absent(judge, cells, &absent, error));
    }
    *delimiter = (char)(absent == 0 ? tried.delimiter : '\0');
    return fc_buffer_status(&judge->lowered, error);
}

void fc_judge_free(fc_judge *judge) {
    fc_scan_free(&judge->scan);
    fc_arena_free(&judge->arena);
    fc_buffer_free(&judge->lowered);
}
