#include "tool/init/layout.h"

#include <inttypes.h>

#include "base/settings.h"
#include "tool/init/reading.h"
#include "json/object.h"

/* The delimiter and the header are judged by this many rows. */
enum { JUDGED_ROWS = 1000, MOST_PADDED_TITLES = 50 };

static const char DELIMITERS[] = ",\t;|";

static bool fits(const fc_sample_row *row, size_t width) {
    return row->record.kind == FC_RECORD_CELLS && row->record.cell_count == width;
}

static bool starts_with(const fc_sample *sample, const fc_sample_row *row, const char *prefix) {
    return fc_text_starts_with(fc_sample_row_text(sample, row), fc_text_of(prefix));
}

static size_t count_fitting(const fc_sample *sample, size_t width) {
    size_t count = 0;
    for (size_t i = 0; i < sample->row_count; i++)
        count += fits(&sample->rows[i], width);
    return count;
}

static size_t first_fitting(const fc_sample *sample, size_t width) {
    size_t first = 0;
    while (first < sample->row_count && !fits(&sample->rows[first], width))
        first++;
    return first;
}

/* The commonest count of cells above one. But where rows of one cell come first and keep coming,
 * the file has one column, and the delimiter is just part of some of its cells. */
static size_t usual_width(const fc_sample *sample) {
    size_t width = 1;
    size_t most = 0;
    for (size_t i = 0; i < sample->row_count; i++) {
        size_t cells = sample->rows[i].record.cell_count;
        if (cells == 1 || cells == width || starts_with(sample, &sample->rows[i], "# "))
            continue;
        size_t count = count_fitting(sample, cells);
        if (count > most || (count == most && count > 1 && cells > width)) {
            most = count;
            width = cells;
        }
    }
    size_t first = first_fitting(sample, width);
    bool is_steady = most >= 2 && most * 4 >= (sample->row_count - first) * 3 && most * 10 >= first;
    return width == 1 || sample->rows[0].record.cell_count > 1 || is_steady ? width : 1;
}

/* A name above lines such as `1,5`: one column of decimals, not a title above two columns. */
static bool is_column_of_decimals(fc_sample *sample) {
    bool is = sample->dialect.syntax.delimiter == ',' && fits(&sample->rows[0], 1);
    for (size_t i = 1; is && i < sample->row_count; i++)
        is = fc_is_comma_decimal(fc_sample_row_text(sample, &sample->rows[i]), &sample->scratch);
    return is;
}

/* The fraction of cells that hold no other delimiter. It tells `1,5;2,5` from `1,a;b,2`. */
static double fraction_of_clean_cells(fc_sample *sample, const fc_sample_row *row) {
    size_t clean = 0;
    for (size_t i = 0; i < row->record.cell_count; i++) {
        fc_text cell = fc_sample_cell(sample, row, i);
        bool has_other = false;
        for (const char *other = DELIMITERS; *other != '\0'; other++)
            has_other |= memchr(cell.data, *other, cell.size) != NULL;
        clean += !has_other || fc_is_comma_decimal(cell, &sample->scratch);
    }
    return (double)clean / row->record.cell_count;
}

/* Any reading with several columns beats every reading with one. */
static double score(fc_sample *sample, size_t width) {
    double sum = 0;
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++)
        if (fits(row, width))
            sum += width > 1 ? 1 + fraction_of_clean_cells(sample, row) : 1;
    return (width > 1) + sum / (double)sample->row_count;
}

static fc_status find_delimiter(fc_sample *sample, size_t *width, fc_error *error) {
    const char given[] = {sample->dialect.syntax.delimiter, '\0'};
    char best = ',';
    double best_score = -1;
    *width = 1;
    for (const char *tried = *given ? given : DELIMITERS; *tried != '\0'; tried++) {
        sample->dialect.syntax.delimiter = *tried;
        fc_sample_reset_scratch(sample);
        FC_TRY(fc_sample_scan(sample, JUDGED_ROWS, error));
        if (sample->row_count == 0)
            continue;
        size_t usual = !*given && is_column_of_decimals(sample) ? 1 : usual_width(sample);
        double points = score(sample, usual);
        if (points > best_score) {
            best = *tried;
            best_score = points;
            *width = usual;
        }
    }
    sample->dialect.syntax.delimiter = best;
    return FC_OK;
}

static bool has_comments(const fc_sample *sample, size_t width) {
    bool found = false;
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        if (!starts_with(sample, row, "#"))
            continue;
        if (fits(row, width))
            return false;
        found = true;
    }
    return found;
}

static bool has_broken_quotes(const fc_sample *sample) {
    for (size_t i = 0; i < sample->row_count; i++)
        if (sample->rows[i].record.kind != FC_RECORD_CELLS)
            return true;
    return false;
}

/* One row more than the sample's, for the header. */
static fc_status scan_all(fc_sample *sample, fc_error *error) {
    return fc_sample_scan(sample, FC_SAMPLE_ROWS + 1, error);
}

static fc_status settle_syntax(fc_sample *sample, size_t width, fc_error *error) {
    fc_syntax *syntax = &sample->dialect.syntax;
    FC_TRY(scan_all(sample, error));
    if (has_comments(sample, width)) {
        syntax->comment = fc_text_of("#");
        FC_TRY(scan_all(sample, error));
    }
    /* Many programs write tab-separated files without quoting, so a quote there may be text. */
    if (syntax->delimiter != '\t' || !has_broken_quotes(sample))
        return FC_OK;
    syntax->quote = false;
    FC_TRY(scan_all(sample, error));
    syntax->quote = first_fitting(sample, width) + count_fitting(sample, width) < sample->row_count;
    return syntax->quote ? scan_all(sample, error) : FC_OK;
}

static fc_status check_rows(const fc_sample *sample, fc_error *error) {

    fc_error cause;
    if (sample->row_count == 0 && !sample->text_is_whole)
        return fc_fail_in(error, fc_fail_long_record(sample->text, &cause), sample->name, 0, "%s",
                          cause.message);
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        fc_text text = fc_sample_row_text(sample, row);
        if (sample->dialect.check_utf8 &&
            !(row == sample->rows ? fc_draft_can_hold(text) : fc_text_is_utf8(text)))
            return fc_fail_in(error, FC_BAD_DATA, sample->name, row->line,
                              "%s is not UTF-8 text; if the file is CSV, state its "
                              "encoding with %s, such as windows-1252 or utf-16",
                              FC_QUOTE(text), FC_SETTINGS.encoding);
        if (row->record.kind == FC_RECORD_UNCLOSED_QUOTE)
            return fc_fail_in(error, FC_BAD_DATA, sample->name, row->line,
                              "a quote is never closed; close it");
    }
    return FC_OK;
}

/* How a cell of the first row compares with the cells beneath it. */
typedef struct {
    size_t values;
    size_t figures;
    size_t fractions;
    size_t repeats;
} beneath;

static beneath look_beneath(fc_sample *sample, const fc_sample_row *top, size_t position) {
    const fc_sample_row *end = sample->rows + FC_MIN(sample->row_count, JUDGED_ROWS);
    fc_text top_cell = fc_sample_cell(sample, top, position);
    beneath found = {0};
    for (const fc_sample_row *row = top + 1; row < end; row++) {
        if (!fits(row, top->record.cell_count) ||
            fc_text_equal(fc_sample_row_text(sample, row), fc_sample_row_text(sample, top)))
            continue;
        fc_text cell = fc_sample_cell(sample, row, position);
        if (fc_stands_for_missing(cell))
            continue;
        found.values++;
        found.figures += fc_is_figure(cell);
        found.fractions += memchr(cell.data, '.', cell.size) != NULL;
        found.repeats += fc_text_equal(cell, top_cell);
    }
    return found;
}

/* Whether the row's figures are names: years in a row, or 0, 1, 2 above fractions. */
static bool figures_are_names(fc_sample *sample, const fc_sample_row *row) {
    int64_t first = 0;
    int64_t count = 0;
    bool are_above_fractions = true;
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
        are_above_fractions &= look_beneath(sample, row, i).fractions > 0;
    }
    return count >= 2 && ((first >= 1900 && first <= 2100) || (first == 0 && are_above_fractions));
}

static bool looks_like_header(fc_sample *sample, const fc_sample_row *row) {
    size_t for_header = 0;
    size_t against = 0;
    for (size_t i = 0; i < row->record.cell_count; i++) {
        fc_text cell = fc_sample_cell(sample, row, i);
        if (fc_stands_for_missing(cell))
            continue;
        beneath found = look_beneath(sample, row, i);
        if (fc_is_figure(cell) || found.repeats > 0)
            against++;
        else if (found.figures == found.values && found.values >= 20)
            return true;
        else
            for_header += found.figures * 2 > found.values;
    }
    return for_header >= against || figures_are_names(sample, row);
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
        if (fits(row, width) && filled * 2 > width)
            return at > first && (are_lone_words || looks_like_header(sample, row)) ? at : first;
        fc_text cell = fc_sample_cell(sample, row, 0);
        are_lone_words &= filled == 1 && cell.size > 0 && !fc_is_figure(cell) &&
                          look_beneath(sample, row, 0).repeats == 0;
    }
    return first;
}

/* A header with a cell too few or too many: its rows, or it, end with a delimiter, or the rows
 * begin with a name of their own, as R writes them. */
static bool is_uneven_header(fc_sample *sample, const fc_sample_row *row, size_t width) {
    if (!(fits(row, width - 1) && width > 2) &&
        !(fits(row, width + 1) && fc_sample_cell(sample, row, width).size == 0))
        return false;
    for (size_t i = 0; i < row->record.cell_count; i++)
        if (fc_is_figure(fc_sample_cell(sample, row, i)))
            return false;
    return true;
}

static fc_status read_names(fc_sample *sample, const fc_sample_row *header, fc_draft *draft,
                            fc_layout *layout, fc_error *error) {
    size_t width = layout->width;
    size_t count = header != NULL ? header->record.cell_count : 0;
    size_t shift =
        header != NULL && count < width && fc_sample_cell(sample, header + 1, count).size > 0;
    layout->header_fits = count == width;
    layout->names = fc_arena_alloc(&draft->arena, width, sizeof *layout->names);
    for (size_t i = 0; layout->names != NULL && i < width; i++) {
        fc_text name = i >= shift && i - shift < count ? fc_sample_cell(sample, header, i - shift)
                                                       : fc_text_of("");
        layout->names[i] = (fc_text){fc_arena_copy(&draft->arena, name), name.size};
    }
    if (header != NULL && count != width)
        fc_draft_note(draft,
                      "%s:%" PRIu64 ": the header has %zu cells and the rows have %zu; check the "
                      "spec's \"names\"",
                      FC_PATH(sample->name), header->line, count, width);
    return draft->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

/* Drops the rows before `first`, the header's repeats and the bad rows. */
static void keep_data_rows(fc_sample *sample, size_t first, fc_text header, size_t width,
                           fc_draft *draft) {
    size_t kept = 0;
    size_t bad = 0;
    fc_sample_row first_bad = {0};
    for (size_t i = first; i < sample->row_count; i++) {
        fc_sample_row row = sample->rows[i];
        if (fc_text_equal(fc_sample_row_text(sample, &row), header))
            continue;
        if (!fits(&row, width))
            first_bad = bad++ == 0 ? row : first_bad;
        else if (kept < FC_SAMPLE_ROWS)
            sample->rows[kept++] = row;
        else
            sample->is_whole = false;
    }
    sample->row_count = kept;
    if (bad > 0)
        fc_draft_note(draft,
                      "%s:%" PRIu64 ": %s is not a row of %zu cells (%zu such in the sample); mend "
                      "it, or give fit and run %s skip",
                      FC_PATH(sample->name), first_bad.line,
                      FC_QUOTE(fc_sample_row_text(sample, &first_bad)), width, bad,
                      FC_SETTINGS.on_error);
}

static void note_total(fc_sample *sample, fc_draft *draft) {
    const fc_sample_row *last = &sample->rows[sample->row_count - 1];
    if (sample->is_whole &&
        fc_is_one_of(fc_sample_cell(sample, last, 0),
                     FC_LIST("total", "totals", "total:", "grand total", "sum")))
        fc_draft_note(draft,
                      "%s:%" PRIu64 ": this looks like a row of totals, but will be read as data; "
                      "if it is one, remove it",
                      FC_PATH(sample->name), last->line);
}

static fc_status fail_no_rows(const fc_sample *sample, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA, "%s has no data rows to draft a spec from",
                   FC_PATH(sample->name));
}

static fc_status split_top(fc_sample *sample, fc_header_choice choice, fc_draft *draft,
                           fc_layout *layout, fc_error *error) {
    size_t top = past_padded_titles(sample, first_fitting(sample, layout->width), layout->width);
    if (top == sample->row_count)
        return fail_no_rows(sample, error);
    const fc_sample_row *row = &sample->rows[top];
    bool has_header = choice != FC_HEADER_ABSENT && looks_like_header(sample, row);
    if (!has_header && choice != FC_HEADER_ABSENT && top > 0 &&
        is_uneven_header(sample, row - 1, layout->width)) {
        row = &sample->rows[--top];
        has_header = true;
    }
    has_header |= choice == FC_HEADER_PRESENT;
    sample->dialect.header = has_header;
    layout->title_count = top;
    layout->first_title = fc_sample_row_text(sample, &sample->rows[0]);
    layout->top_line = row->line;
    if (!has_header && choice == FC_HEADER_UNKNOWN)
        fc_draft_note(draft,
                      "%s:%" PRIu64 ": this looks like data, so the cells are named by position; "
                      "if it is a header, give %s yes",
                      FC_PATH(sample->name), row->line, FC_SETTINGS.header);
    FC_TRY(read_names(sample, has_header ? row : NULL, draft, layout, error));
    keep_data_rows(sample, top + has_header,
                   has_header ? fc_sample_row_text(sample, row) : fc_text_of(""), layout->width,
                   draft);
    if (sample->row_count == 0)
        return fail_no_rows(sample, error);
    note_total(sample, draft);
    return FC_OK;
}

fc_status fc_find_layout(fc_sample *sample, fc_header_choice header, fc_draft *draft,
                         fc_layout *layout, fc_error *error) {
    bool has_delimiter = sample->dialect.syntax.delimiter != 0;
    FC_TRY(find_delimiter(sample, &layout->width, error));
    FC_TRY(settle_syntax(sample, layout->width, error));
    FC_TRY(check_rows(sample, error));
    if (layout->width > FC_MAX_COLUMNS)
        return fc_fail(error, FC_BAD_DATA,
                       "%s has %zu cells a row, which is over the limit of 100,000 columns",
                       FC_PATH(sample->name), layout->width);
    if (layout->width == 1 && !has_delimiter)
        fc_draft_note(draft, "%s has one column; if it should have more, give %s",
                      FC_PATH(sample->name), FC_SETTINGS.delimiter);
    return split_top(sample, header, draft, layout, error);
}
