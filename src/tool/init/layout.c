#include "tool/init/layout.h"

#include <inttypes.h>

#include "base/settings.h"
#include "source/csv/titles.h"
#include "tool/init/reading.h"
#include "tool/init/rows.h"
#include "json/object.h"

enum { MOST_PADDED_TITLES = 50, TELLING_VALUES = 20 };

/* How a cell of the first row compares with the cells beneath it. */
typedef struct {
    size_t values;
    size_t figures;
    size_t fractions;
    size_t dashes;
    size_t repeats;
} beneath;

/* As in a range or a date, and not as a sign. */
static bool has_dash(fc_text cell) {
    for (size_t i = 1; i < cell.size; i++)
        if (cell.data[i] == '-' && fc_is_digit(cell.data[i - 1]))
            return true;
    return false;
}

/* The repeats of `top` are marked. */
static beneath look_beneath(fc_sample *sample, const fc_sample_row *top, size_t position) {
    const fc_sample_row *end = sample->rows + FC_MIN(sample->row_count, FC_JUDGED_ROWS);
    fc_text top_cell = fc_sample_cell(sample, top, position);
    beneath found = {0};
    size_t twins = 0;
    for (const fc_sample_row *row = top + 1; row < end; row++) {
        twins += row->is_repeat;
        if (row->is_repeat || !fc_row_fits(row, top->record.cell_count))
            continue;
        fc_text cell = fc_sample_cell(sample, row, position);
        if (fc_stands_for_missing(cell))
            continue;
        found.values++;
        found.figures += fc_is_figure(cell);
        found.fractions += memchr(cell.data, '.', cell.size) != NULL;
        found.dashes += has_dash(cell);
        found.repeats += fc_text_equal(cell, top_cell);
    }
    /* A twin is the header of a joined file. But a lone word among words just comes again. */
    found.repeats += top->record.cell_count == 1 && found.figures * 2 <= found.values ? twins : 0;
    return found;
}

/* Whether the row's figures are names: years in a row, or 0, 1, 2 above fractions or words. */
static bool figures_are_names(fc_sample *sample, const fc_sample_row *row) {
    int64_t first = 0;
    int64_t count = 0;
    bool are_above_others = true;
    for (size_t i = 0; i < row->record.cell_count; i++) {
        fc_text cell = fc_sample_cell(sample, row, i);
        if (!fc_is_figure(cell))
            continue;
        const char *digits = cell.size <= 6 ? fc_arena_copy(&sample->scratch, cell) : NULL;
        int64_t number = 0;
        if (digits == NULL || !fc_string_is_integer(digits, &number) ||
            (count > 0 && number != first + count))
            return false;
        first = count++ == 0 ? number : first;
        const beneath found = look_beneath(sample, row, i);
        are_above_others &= found.fractions > 0 || found.figures == 0;
    }
    const bool has_rows_beneath = row + 1 < sample->rows + sample->row_count;
    return count >= 2 && ((first >= 1900 && first <= 2100) ||
                          (first == 0 && are_above_others && has_rows_beneath));
}

static bool is_year(fc_text cell) {
    return cell.size == 4 && fc_is_digit(cell.data[2]) && fc_is_digit(cell.data[3]) &&
           (memcmp(cell.data, "19", 2) == 0 || memcmp(cell.data, "20", 2) == 0);
}

/* A figure names the cells beneath it if they are of another kind: any figure above words, a year
 * above fractions, or a range such as 0-1 above numbers. */
static bool is_unlike_those_beneath(fc_text figure, const beneath *found) {
    return found->values >= TELLING_VALUES / 2 &&
           (found->figures == 0 || (is_year(figure) && found->fractions == found->values) ||
            (has_dash(figure) && found->dashes == 0));
}

/* A row of words above words is a header only for want of any sign that it is not. */
typedef enum { DATA, PERHAPS_HEADER, HEADER } look;

static look look_of(fc_sample *sample, const fc_sample_row *row) {
    size_t for_header = 0;
    size_t against = 0;
    fc_mark_repeats(sample, row);
    for (size_t i = 0; i < row->record.cell_count; i++) {
        fc_text cell = fc_sample_cell(sample, row, i);
        if (fc_stands_for_missing(cell))
            continue;
        beneath found = look_beneath(sample, row, i);
        if (fc_is_figure(cell) && is_unlike_those_beneath(cell, &found))
            for_header++;
        else if (fc_is_figure(cell) || found.repeats > 0)
            against++;
        else if (found.figures == found.values && found.values >= TELLING_VALUES)
            return HEADER;
        else
            for_header += found.figures * 2 > found.values;
    }
    if (for_header == 0 && against == 0)
        return PERHAPS_HEADER;
    return for_header >= against || figures_are_names(sample, row) ? HEADER : DATA;
}

static size_t count_filled(fc_sample *sample, const fc_sample_row *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->record.cell_count; i++)
        count += fc_sample_cell(sample, row, i).size > 0;
    return count;
}

/* A spreadsheet pads a title with empty cells to the table's width. Returns the row below those. */
static size_t past_padded_titles(fc_sample *sample, size_t first, size_t width) {
    size_t end = FC_MIN(sample->row_count, first + MOST_PADDED_TITLES);
    bool are_lone_words = width > 2;
    for (size_t at = first; at < end; at++) {
        const fc_sample_row *row = &sample->rows[at];
        fc_sample_reset_scratch(sample);
        size_t filled = count_filled(sample, row);
        if (fc_row_fits(row, width) && filled * 2 > width)
            return at > first && (are_lone_words || look_of(sample, row) != DATA) ? at : first;
        fc_text cell = fc_sample_cell(sample, row, 0);
        fc_mark_repeats(sample, row);
        are_lone_words &= filled == 1 && cell.size > 0 && !fc_is_figure(cell) &&
                          look_beneath(sample, row, 0).repeats == 0;
    }
    return first;
}

static bool has_figure(fc_sample *sample, const fc_sample_row *row) {
    for (size_t i = 0; i < row->record.cell_count; i++)
        if (fc_is_figure(fc_sample_cell(sample, row, i)))
            return true;
    return false;
}

/* As `Sales, by region` is, above rows that have no blank after their commas. */
static bool is_prose(const fc_sample *sample, const fc_sample_row *row,
                     const fc_sample_row *table) {
    const fc_syntax *syntax = &sample->dialect.syntax;
    return syntax->is_spaced ? !fc_cell_has_quotes(sample, row, 0)
                             : fc_text_holds(fc_sample_row_text(sample, row), ", ") &&
                                   !fc_text_holds(fc_sample_row_text(sample, table), ", ");
}

/* A header with a cell too few or too many: its rows, or it, end with a delimiter, or the rows
 * begin with a name of their own, as R writes them. */
static bool is_uneven_header(fc_sample *sample, const fc_sample_row *row, size_t width) {
    bool is_short =
        fc_row_fits(row, width - 1) && (width > 2 || fc_cell_has_quotes(sample, row, 0));
    return (is_short ||
            (fc_row_fits(row, width + 1) && fc_sample_cell(sample, row, width).size == 0)) &&
           !has_figure(sample, row);
}

/* Where a table begins. */
typedef struct {
    size_t row;
    bool has_header;
} table_top;

/* A header that is wider than most of its rows, which leave out their last cells. */
static bool find_wide_header(fc_sample *sample, table_top *top, size_t *width) {
    size_t widest = *width;
    for (size_t i = top->row; i < sample->row_count; i++)
        widest = FC_MAX(widest, sample->rows[i].record.cell_count);
    for (size_t i = 0; i < FC_MIN(top->row, FC_JUDGED_ROWS); i++) {
        const fc_sample_row *row = &sample->rows[i];
        size_t cells = row->record.cell_count;
        if (cells > *width && cells >= widest && count_filled(sample, row) + 1 >= cells &&
            !has_figure(sample, row) &&
            (widest > *width || !is_prose(sample, row, &sample->rows[top->row]))) {
            *top = (table_top){i, true};
            *width = cells;
            return true;
        }
    }
    return false;
}

/* Rows of another width, right above rows without a header, are no titles. If they have a header,
 * the table is theirs, and it is the rows below that do not fit. */
static fc_status take_rows_above(fc_sample *sample, table_top *top, size_t *width,
                                 fc_error *error) {
    const fc_sample_row *table = &sample->rows[top->row];
    fc_likeness likeness;
    FC_TRY(fc_learn_likeness(sample, top->row, *width, &likeness, error));
    const fc_sample_row *row = table;
    while (row > sample->rows && !fc_row_fits(row - 1, *width) &&
           fc_is_like_the_rows(sample, &likeness, row - 1) &&
           (has_figure(sample, row - 1) ||
            (row[-1].record.cell_count > 1 && !is_prose(sample, row - 1, table))))
        row--;
    if (row == table || (top->has_header && table - row < 3))
        return FC_OK;
    row -= row > sample->rows && row->record.cell_count > 1 &&
           fc_row_fits(row - 1, row->record.cell_count);
    *top = (table_top){(size_t)(row - sample->rows),
                       table - row > 1 && row->record.cell_count > 1 &&
                           row[1].record.cell_count == row->record.cell_count &&
                           look_of(sample, row) != DATA};
    *width = top->has_header ? row->record.cell_count : *width;
    return FC_OK;
}

static fc_status find_top(fc_sample *sample, table_top *top, size_t *width, fc_error *error) {
    const fc_dialect *dialect = &sample->dialect;
    const size_t first = fc_first_fitting(sample, *width);
    if (first == sample->row_count) /* they are all told of as rows that do not fit */
        return FC_OK;
    top->row = past_padded_titles(sample, first, *width);
    const fc_sample_row *row = &sample->rows[top->row];
    const bool may_have_header = dialect->header || !dialect->header_is_overridden;
    const look seen = may_have_header ? look_of(sample, row) : DATA;
    top->has_header = seen != DATA;
    if (seen == HEADER || top->row == 0)
        return FC_OK;
    if (may_have_header && is_uneven_header(sample, row - 1, *width) &&
        (seen == DATA || !is_prose(sample, row - 1, row)) &&
        !(top->row > 1 && fc_row_fits(row - 2, row[-1].record.cell_count))) {
        *top = (table_top){top->row - 1, true};
        return FC_OK;
    }
    if (may_have_header && find_wide_header(sample, top, width))
        return FC_OK;
    return dialect->header && dialect->header_is_overridden
               ? FC_OK
               : take_rows_above(sample, top, width, error);
}

static fc_status take_given_names(const fc_sample *sample, fc_layout *layout, fc_error *error) {
    const fc_dialect *dialect = &sample->dialect;
    if (dialect->name_count != layout->width && !dialect->pad_rows)
        return fc_fail(error, FC_BAD_USAGE, "%s has %zu names, but the rows of %s have %zu cells",
                       FC_SETTINGS.names, dialect->name_count, FC_PATH(sample->name),
                       layout->width);
    layout->width = dialect->name_count;
    layout->names = dialect->names;
    return FC_OK;
}

static fc_status read_names(fc_sample *sample, const fc_sample_row *header, fc_layout *layout,
                            fc_error *error) {
    size_t width = layout->width;
    size_t count = header != NULL ? header->record.cell_count : 0;
    size_t shift = header != NULL && count < width &&
                   header + 1 < sample->rows + sample->row_count &&
                   fc_sample_cell(sample, header + 1, count).size > 0;
    layout->header_fits = count == width;
    fc_text *names = fc_arena_alloc(&sample->draft->arena, width, sizeof *names);
    layout->names = names;
    for (size_t i = 0; names != NULL && i < width; i++) {
        fc_text name = i >= shift && i - shift < count ? fc_sample_cell(sample, header, i - shift)
                                                       : fc_text_of("");
        names[i] = (fc_text){fc_arena_copy(&sample->draft->arena, name), name.size};
    }
    if (header != NULL && count != width)
        FC_NOTE_AT(sample, header->line,
                   "the header has %zu cells and the rows have %zu; check the spec's \"names\"",
                   count, width);
    return sample->draft->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

static void note_titles(fc_sample *sample, const fc_layout *layout) {
    if (layout->title_count == 0 || (layout->title_count == 1 && !has_figure(sample, sample->rows)))
        return;
    FC_NOTE_AT(sample, 0,
               "the %zu line%s above line %" PRIu64
               ", from %s on, will be passed over as titles; if there are data among them, give "
               "those a file of their own",
               layout->title_count, fc_plural(layout->title_count), layout->top_line,
               FC_QUOTE(layout->first_title));
}

/* With no header below them to end them, such lines may be a table of their own. */
static fc_status vet_titles(fc_sample *sample, size_t count, fc_error *error) {
    if (sample->dialect.header || count < 2 ||
        !fc_begins_with_figure(fc_sample_row_text(sample, &sample->rows[count - 1])))
        return FC_OK;
    const fc_sample_row *last = &sample->rows[count - 1];
    return fc_fail_in(error, FC_BAD_DATA, sample->name, last->line,
                      "%s may be data, but is not like the rows below it; mend it, or give %s "
                      "%" PRIu64 " if the table begins below it, or see %s",
                      FC_QUOTE(fc_sample_row_text(sample, last)), FC_SETTINGS.skip_lines,
                      sample->rows[count].line - 1, FC_SETTINGS.delimiter);
}

static void note_total(fc_sample *sample) {
    const fc_sample_row *last = &sample->rows[sample->row_count - 1];
    if (sample->is_whole &&
        fc_is_one_of(fc_sample_cell(sample, last, 0),
                     FC_LIST("total", "totals", "total:", "grand total", "sum")))
        FC_NOTE_AT(
            sample, last->line, "%s",
            "this looks like a row of totals, but will be read as data; if it is one, remove it");
}

static fc_status split_top(fc_sample *sample, fc_layout *layout, fc_error *error) {
    fc_dialect *dialect = &sample->dialect;
    table_top top = {0, dialect->header};
    if (layout->separator == '\0')
        FC_TRY(find_top(sample, &top, &layout->width, error));
    dialect->header = dialect->header_is_overridden ? dialect->header : top.has_header;
    const fc_sample_row row = sample->rows[top.row];
    layout->title_count = top.row;
    layout->first_title = fc_sample_row_text(sample, &sample->rows[0]);
    layout->title_line = sample->rows[0].line;
    layout->top_line = row.line;
    FC_TRY(vet_titles(sample, top.row, error));
    note_titles(sample, layout);
    if (!dialect->header && !dialect->header_is_overridden && dialect->name_count == 0)
        FC_NOTE_AT(sample, row.line,
                   "this looks like data, so the cells are named by position; if it is a header, "
                   "give %s yes",
                   FC_SETTINGS.header);
    FC_TRY(
        dialect->name_count > 0
            ? take_given_names(sample, layout, error)
            : read_names(sample, dialect->header ? &sample->rows[top.row] : NULL, layout, error));
    const bool is_header = dialect->header && row.record.kind == FC_RECORD_CELLS;
    fc_mark_repeats(sample, is_header ? &row : NULL);
    FC_TRY(fc_keep_data_rows(sample, top.row + is_header, layout->width, error));
    if (sample->row_count == 0)
        return fc_fail_in(error, FC_BAD_DATA, sample->name, row.line,
                          "%s is taken as the header, and no data rows follow it; if it is one "
                          "itself, give %s no",
                          FC_QUOTE(fc_sample_row_text(sample, &row)), FC_SETTINGS.header);
    note_total(sample);
    return FC_OK;
}

fc_status fc_find_layout(fc_sample *sample, fc_layout *layout, fc_error *error) {
    FC_TRY(fc_find_syntax(sample, &layout->width, error));
    if (sample->row_count == 0)
        return fc_fail(error, FC_BAD_DATA, "%s has no data rows to draft a spec from",
                       FC_PATH(sample->name));
    if (layout->width > FC_MAX_COLUMNS)
        return fc_fail(error, FC_BAD_DATA,
                       "%s has %zu cells a row, which is over the limit of 100,000 columns",
                       FC_PATH(sample->name), layout->width);
    if (sample->given->delimiter == NULL && sample->given->pad_rows == NULL &&
        sample->dialect.name_count == 0)
        FC_TRY(fc_find_baskets(sample, layout, error));
    if (layout->separator != '\0')
        FC_NOTE_AT(sample, 0, "each line is taken as one list; if they are short rows, give %s",
                   FC_SETTINGS.pad_rows);
    else if (layout->width == 1 && sample->given->delimiter == NULL)
        fc_draft_note(sample->draft, "%s has one column; if it should have more, give %s",
                      FC_PATH(sample->name), FC_SETTINGS.delimiter);
    return split_top(sample, layout, error);
}
