#include "tool/init/rows.h"

#include "base/settings.h"
#include "tool/init/reading.h"

fc_status fc_learn_likeness(fc_sample *sample, size_t first, size_t width, fc_likeness *likeness,
                            fc_error *error) {
    *likeness = (fc_likeness){
        width, fc_arena_zeroed(&sample->draft->arena, width, sizeof *likeness->columns)};
    if (likeness->columns == NULL)
        return fc_fail_memory(error);
    for (size_t i = first; i < FC_MIN(sample->row_count, first + FC_JUDGED_ROWS); i++) {
        fc_sample_reset_scratch(sample);
        for (size_t at = 0; fc_row_fits(&sample->rows[i], width) && at < width; at++) {
            fc_text cell = fc_sample_cell(sample, &sample->rows[i], at);
            likeness->columns[at].figures += fc_is_figure(cell);
            likeness->columns[at].words += !fc_is_figure(cell) && !fc_stands_for_missing(cell);
        }
    }
    return FC_OK;
}

bool fc_is_like_the_rows(fc_sample *sample, const fc_likeness *likeness, const fc_sample_row *row) {
    fc_sample_reset_scratch(sample);
    for (size_t at = 0; at < FC_MIN(row->record.cell_count, likeness->width); at++) {
        fc_text cell = fc_sample_cell(sample, row, at);
        const struct fc_votes *votes = &likeness->columns[at];
        if (!fc_stands_for_missing(cell) &&
            (fc_is_figure(cell) ? votes->figures == 0 && votes->words > 0
                                : votes->figures > votes->words * 10))
            return false;
    }
    return true;
}

static bool is_short(const fc_sample_row *row, size_t width) {
    return row->record.kind == FC_RECORD_CELLS && row->record.cell_count < width;
}

/* Padding is right where a program leaves out a row's last empty cells. It is wrong for a note
 * below the table, and for a row that lacks a cell in its midst or is half of another. */
static fc_status may_pad(fc_sample *sample, size_t first, size_t width, bool *may,
                         fc_error *error) {
    fc_likeness likeness;
    FC_TRY(fc_learn_likeness(sample, first, width, &likeness, error));
    size_t above_notes = sample->row_count;
    while (width > 2 && above_notes > first && fc_row_fits(&sample->rows[above_notes - 1], 1))
        above_notes--;
    bool has_short_rows = false;
    *may = true;
    for (size_t i = first; *may && i < sample->row_count; i++) {
        const fc_sample_row *row = &sample->rows[i];
        if (!is_short(row, width))
            continue;
        has_short_rows |= i < above_notes || fc_is_figure(fc_sample_cell(sample, row, 0));
        *may = has_short_rows && fc_is_like_the_rows(sample, &likeness, row);
    }
    *may &= has_short_rows;
    return FC_OK;
}

/* Some of the sample's rows. */
typedef struct {
    size_t count;
    fc_sample_row first;
} some_rows;

static void count_row(some_rows *some, const fc_sample_row *row) {
    if (some->count++ == 0)
        some->first = *row;
}

#define MISFIT "%s is not a row of %zu cell%s (%zu such in the sample)"

static fc_status fail_misfits(const fc_sample *sample, const some_rows *bad, size_t width,
                              fc_error *error) {
    const fc_record *record = &bad->first.record;
    const char *hint =
        record->kind != FC_RECORD_CELLS
            ? "text follows a closing quote: double a quote inside quotes"
        : record->cell_count > width
            ? "it has more: quote a cell that holds the delimiter, or give each table a file"
            : "it has fewer: remove it if it is a note, or give ";
    return fc_fail_in(error, FC_BAD_DATA, sample->name, bad->first.line,
                      MISFIT "; %s%s, or give init, fit and run %s skip",
                      FC_QUOTE(fc_sample_row_text(sample, &bad->first)), width, fc_plural(width),
                      bad->count, hint, is_short(&bad->first, width) ? FC_SETTINGS.pad_rows : "",
                      FC_SETTINGS.on_error);
}

static void note_misfits(const fc_sample *sample, const some_rows *some, size_t width,
                         const char *outcome) {
    if (some->count > 0)
        FC_NOTE_AT(sample, some->first.line, MISFIT "; %s",
                   FC_QUOTE(fc_sample_row_text(sample, &some->first)), width, fc_plural(width),
                   some->count, outcome);
}

fc_status fc_keep_data_rows(fc_sample *sample, size_t first, size_t width, fc_error *error) {
    const bool was_told_to_pad = sample->dialect.pad_rows;
    if (!was_told_to_pad && !sample->skips_errors)
        FC_TRY(may_pad(sample, first, width, &sample->dialect.pad_rows, error));
    size_t kept = 0;
    some_rows bad = {0};
    some_rows padded = {0};
    for (size_t i = first; i < sample->row_count; i++) {
        fc_sample_row row = sample->rows[i];
        bool is_padded = sample->dialect.pad_rows && is_short(&row, width);
        if (row.is_repeat)
            continue;
        if (is_padded && !was_told_to_pad)
            count_row(&padded, &row);
        if (!fc_row_fits(&row, width) && !is_padded)
            count_row(&bad, &row);
        else if (kept < FC_SAMPLE_ROWS)
            sample->rows[kept++] = row;
        else
            sample->is_whole = false;
    }
    sample->row_count = kept;
    if (bad.count > 0 && (!sample->skips_errors || kept == 0))
        return fail_misfits(sample, &bad, width, error);
    note_misfits(
        sample, &padded, width,
        fc_draft_format(sample->draft,
                        "the spec's \"pad_rows\" takes its last cells as missing; to leave "
                        "it out, give init, fit and run %s skip",
                        FC_SETTINGS.on_error));
    note_misfits(sample, &bad, width,
                 fc_draft_format(sample->draft, "mend it, or give fit and run %s skip",
                                 FC_SETTINGS.on_error));
    return FC_OK;
}
