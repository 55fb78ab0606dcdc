/* Files in which each line lists some things, in no fixed places. */
#include "tool/init/rows.h"

static bool has_many_widths(const fc_sample *sample) {
    uint64_t widths = 0;
    for (size_t i = 0; i < sample->row_count; i++)
        widths |= UINT64_C(1) << FC_MIN(sample->rows[i].record.cell_count, 63);
    return __builtin_popcountll(widths) >= 3;
}

/* In a table a word keeps to its column. Here an entry's line is a word's first position. */
static size_t count_wandering(fc_sample *sample, fc_histogram *items) {
    fc_words wanderers = {0};
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        for (size_t i = 0; i < row->record.cell_count && !items->failed; i++) {
            fc_text item = fc_sample_cell(sample, row, i);
            int64_t known = fc_words_find(&items->words, item);
            if (known >= 0 && fc_histogram_at(items, (size_t)known).first_line != i)
                items->failed = fc_words_add(&wanderers, item) < 0;
            fc_histogram_add(items, item, (fc_occurrences){1, i});
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < wanderers.count && !items->failed; i++)
        count +=
            fc_histogram_at(items, (size_t)fc_words_find(&items->words, fc_words_at(&wanderers, i)))
                .count;
    fc_words_free(&wanderers);
    return count;
}

static bool first_row_recurs(fc_sample *sample, const fc_histogram *items) {
    for (size_t i = 0; i < sample->rows[0].record.cell_count; i++) {
        int64_t known = fc_words_find(&items->words, fc_sample_cell(sample, sample->rows, i));
        if (known >= 0 && fc_histogram_at(items, (size_t)known).count > 1)
            return true;
    }
    return false;
}

static bool first_row_is_widest(const fc_sample *sample) {
    for (size_t i = 1; i < sample->row_count; i++)
        if (sample->rows[i].record.cell_count > sample->rows[0].record.cell_count)
            return false;
    return true;
}

/* The sample is scanned with the separator as its delimiter. */
static fc_status judge_baskets(fc_sample *sample, bool *are, bool *has_header, fc_error *error) {
    *are = has_many_widths(sample) && fc_count_quoted(sample) == 0;
    if (!*are)
        return FC_OK;
    fc_histogram items = {0};
    *are = count_wandering(sample, &items) * 2 >= items.total;
    bool has_new_names = !items.failed && !first_row_recurs(sample, &items);
    *are &= !(has_new_names && first_row_is_widest(sample));
    *has_header = has_new_names && sample->rows[0].record.cell_count == 1;
    fc_status status = items.failed ? fc_fail_memory(error) : FC_OK;
    fc_histogram_free(&items);
    return status;
}

fc_status fc_find_baskets(fc_sample *sample, fc_layout *layout, fc_error *error) {
    fc_dialect *dialect = &sample->dialect;
    const fc_syntax own = dialect->syntax;
    const char *absent = FC_FOUND_DELIMITERS;
    while (*absent != '\0' && memchr(sample->text.data, *absent, sample->text.size) != NULL)
        absent++;
    bool is_steady =
        layout->width > 1 && fc_count_fitting(sample, layout->width) * 4 >= sample->row_count * 3;
    if (is_steady || *absent == '\0' || own.is_spaced || own.delimiter_tail.size > 0)
        return FC_OK;
    for (const char *tried = FC_FOUND_DELIMITERS; *tried != '\0' && !layout->separator; tried++) {
        bool are_baskets = false;
        bool has_header = false;
        if (layout->width > 1 && *tried != own.delimiter)
            continue;
        dialect->syntax.delimiter = *tried;
        FC_TRY(fc_sample_scan(sample, FC_JUDGED_ROWS, error));
        FC_TRY(judge_baskets(sample, &are_baskets, &has_header, error));
        if (are_baskets) {
            layout->separator = *tried;
            layout->width = 1;
            dialect->header = dialect->header_is_overridden ? dialect->header : has_header;
        }
    }
    dialect->syntax.delimiter = (char)(layout->separator != '\0' ? *absent : own.delimiter);
    return fc_sample_scan_all(sample, error);
}
