#include "tool/init/syntax.h"

#include "base/settings.h"
#include "tool/init/reading.h"

/* How the sample's first rows read with one delimiter. */
typedef struct {
    fc_syntax syntax;
    size_t width;
    double fitting; /* the fraction of the rows that have that width */
    bool is_clean;  /* all rows have it, and no cell holds another delimiter */
    double score;
} candidate;

/* A name above lines such as `1,5`: one column of decimals, not a title above two columns. */
static bool is_column_of_decimals(fc_sample *sample) {
    bool is = sample->dialect.syntax.delimiter == ',' && fc_row_fits(&sample->rows[0], 1);
    for (size_t i = 1; is && i < sample->row_count; i++)
        is = fc_is_comma_decimal(fc_sample_row_text(sample, &sample->rows[i]), &sample->scratch);
    return is;
}

/* The fraction of cells that hold no other delimiter, but within a number or a list. It tells
 * `1,5;2,5` from `1,a;b,2`. */
static double fraction_of_clean_cells(fc_sample *sample, const fc_sample_row *row) {
    size_t clean = 0;
    for (size_t i = 0; i < row->record.cell_count; i++) {
        fc_text cell = fc_sample_cell(sample, row, i);
        bool has_other = false;
        for (const char *other = FC_FOUND_DELIMITERS; *other != '\0'; other++)
            has_other |= memchr(cell.data, *other, cell.size) != NULL;
        clean += !has_other || fc_is_bracketed(cell) || fc_is_comma_decimal(cell, &sample->scratch);
    }
    return (double)clean / row->record.cell_count;
}

/* A comma or a bar may come equally often in every row's text. These hardly do. */
static bool is_beyond_chance(const fc_sample *sample, const candidate *tried) {
    if (tried->syntax.delimiter == '\t')
        return tried->fitting == 1 && tried->width > 1 && !fc_text_holds(sample->text, ",\t") &&
               !fc_text_holds(sample->text, ";\t") && !fc_text_holds(sample->text, "|\t");
    return tried->fitting == 1 && tried->width > 2 && tried->syntax.delimiter_tail.size > 0;
}

/* Any reading with several columns beats every reading with one. */
static fc_status judge(fc_sample *sample, bool is_given, candidate *tried, fc_error *error) {
    sample->dialect.syntax = tried->syntax;
    fc_sample_reset_scratch(sample);
    FC_TRY(fc_sample_scan(sample, FC_JUDGED_ROWS, error));
    tried->width = 1;
    if (sample->row_count == 0)
        return FC_OK;
    tried->width = !is_given && is_column_of_decimals(sample) ? 1 : fc_usual_width(sample);
    double clean = 0;
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        if (row->record.cell_count != tried->width)
            continue;
        tried->fitting++;
        clean += tried->width > 1 ? fraction_of_clean_cells(sample, row) : 0;
    }
    tried->fitting /= (double)sample->row_count;
    tried->is_clean = clean == (double)sample->row_count;
    tried->score = (tried->width > 1) + tried->fitting + clean / (double)sample->row_count +
                   is_beyond_chance(sample, tried);
    return FC_OK;
}

static bool has_column_of_figures(fc_sample *sample, size_t top, size_t width) {
    for (size_t position = 0; position < width; position++) {
        size_t figures = 0;
        size_t words = 0;
        for (size_t i = top; i < sample->row_count; i++) {
            fc_text cell = fc_sample_cell(sample, &sample->rows[i], position);
            figures += fc_is_figure(cell);
            words += i > top && !fc_is_figure(cell) && !fc_stands_for_missing(cell);
        }
        if (figures > words * 10)
            return true;
    }
    return false;
}

/* Whether most rows have several blanks together, as where columns are lined up. */
static bool is_lined_up(const fc_sample *sample) {
    size_t count = 0;
    for (size_t i = 0; i < sample->row_count; i++) {
        fc_text text = fc_text_trim(fc_sample_row_text(sample, &sample->rows[i]));
        count += fc_text_holds(text, "  ");
    }
    return count * 2 > sample->row_count;
}

static fc_status are_lines_times(fc_sample *sample, bool *are, fc_error *error) {
    fc_histogram lines = {0};
    for (size_t i = sample->row_count > 1; i < sample->row_count; i++)
        fc_histogram_add(&lines, fc_sample_row_text(sample, &sample->rows[i]), (fc_occurrences){1});
    *are = !lines.failed &&
           fc_find_time_format(&lines, FC_DAY_FIRST, &sample->scratch, &(size_t){0}).holds;
    fc_status status = lines.failed ? fc_fail_memory(error) : FC_OK;
    fc_histogram_free(&lines);
    return status;
}

/* Blanks are more often a part of a cell, so they need more than an even count. The sample is
 * scanned with them. */
static fc_status is_spaced_table(fc_sample *sample, size_t width, bool *is, fc_error *error) {
    const size_t top = fc_first_fitting(sample, width);
    const bool is_quoted = fc_count_quoted(sample) >= sample->row_count;
    /* A lone word above is the name of one column. R's header lacks only the rows' names. */
    const bool begins_well = top == 0 || sample->rows[top - 1].record.cell_count > 1 ||
                             fc_row_fits(&sample->rows[0], 1) == is_quoted ||
                             sample->text.data[0] == '#';
    bool are_times = false;
    *is = width > 1 && top < sample->row_count && begins_well &&
          fc_count_fitting(sample, width) * 10 >= (sample->row_count - top) * 9 &&
          (top <= 1 || top * 2 <= sample->row_count) &&
          (is_quoted || is_lined_up(sample) || has_column_of_figures(sample, top, width));
    if (*is)
        FC_TRY(are_lines_times(sample, &are_times, error));
    *is &= !are_times;
    return FC_OK;
}

/* As in `a, b`, where the blank belongs to the delimiter. */
static bool has_blank_after(const fc_sample *sample, char delimiter) {
    return fc_text_holds(sample->text, (char[]){delimiter, ' ', '\0'});
}

static fc_status try_blanks(fc_sample *sample, candidate *best, fc_error *error) {
    const bool has_tabs = best->syntax.delimiter == '\t';
    /* Then blanks win only by fitting every row, as where one of their cells is a list. */
    const bool is_likely = best->width > 1 && best->fitting >= 0.5 && !has_tabs;
    const bool may_cut_decimals = best->syntax.delimiter == ',' && best->width > 2;
    if (is_likely && ((best->fitting == 1 && !may_cut_decimals) ||
                      has_blank_after(sample, best->syntax.delimiter)))
        return FC_OK;
    candidate spaced = {best->syntax};
    spaced.syntax.delimiter = ' ';
    spaced.syntax.delimiter_tail.size = 0;
    spaced.syntax.is_spaced = true;
    bool is_table = false;
    FC_TRY(judge(sample, false, &spaced, error));
    FC_TRY(is_spaced_table(sample, spaced.width, &is_table, error));
    bool beats_tabs = spaced.fitting >= best->fitting &&
                      (spaced.width > best->width ? is_lined_up(sample)
                                                  : spaced.fitting == 1 && best->fitting < 1);
    is_table &= !is_likely || spaced.fitting == 1;
    bool beats_others = spaced.fitting > best->fitting || (is_likely && spaced.is_clean);
    if (is_table && (best->width == 1 || (has_tabs ? beats_tabs : beats_others)))
        *best = spaced;
    return FC_OK;
}

static fc_status find_delimiter(fc_sample *sample, candidate *best, fc_error *error) {
    const fc_syntax own = sample->dialect.syntax;
    *best = (candidate){own};
    if (own.delimiter != 0)
        return judge(sample, true, best, error);
    best->score = -1;
    for (const char *first = FC_FOUND_DELIMITERS ":"; *first != '\0'; first++) {
        candidate tried = {own};
        tried.syntax.delimiter = *first;
        tried.syntax.delimiter_tail = fc_text_of(*first == ':' ? ":" : "");
        FC_TRY(judge(sample, false, &tried, error));
        if (tried.score > best->score && (*first != ':' || tried.width > 1))
            *best = tried;
    }
    return try_blanks(sample, best, error);
}

static bool has_comments(const fc_sample *sample, size_t width) {
    bool found = false;
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        if (!fc_text_starts_with(fc_sample_row_text(sample, row), fc_text_of("#")))
            continue;
        if (fc_row_fits(row, width) &&
            !(sample->dialect.syntax.is_spaced &&
              fc_text_starts_with(fc_sample_row_text(sample, row), fc_text_of("# "))))
            return false;
        found = true;
    }
    return found;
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
                              "a quote is never closed; close it, or give %s none if quotes are "
                              "ordinary text in this file",
                              FC_SETTINGS.quote);
    }
    return FC_OK;
}

fc_status fc_find_syntax(fc_sample *sample, size_t *width, fc_error *error) {
    candidate best;
    FC_TRY(fc_skip_arff_declarations(sample, error));
    FC_TRY(find_delimiter(sample, &best, error));
    sample->dialect.syntax = best.syntax;
    *width = best.width;
    FC_TRY(fc_sample_scan_all(sample, error));
    if (sample->dialect.syntax.comment.size == 0 && has_comments(sample, best.width))
        sample->dialect.syntax.comment = fc_text_of("#");
    FC_TRY(fc_find_quoting(sample, width, error));
    if (best.syntax.is_spaced && sample->given->delimiter == NULL)
        FC_NOTE_AT(sample, 0, "blanks are taken to part its cells; if they do not, give %s",
                   FC_SETTINGS.delimiter);
    return check_rows(sample, error);
}
