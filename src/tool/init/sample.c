#include "tool/init/sample.h"

#include "source/csv/foreign.h"
#include "source/csv/table.h"

/* So that the sample holds at least one record of any size that is allowed. */
#define SAMPLE_BYTES FC_LONGEST_RECORD_TEXT

fc_status fc_sample_read(fc_sample *sample, fc_error *error) {
    fc_stream *stream = &sample->stream;
    fc_preamble preamble;
    FC_TRY(fc_input_convert(stream->source, sample->dialect.encoding, error));
    fc_status status = fc_skip_leading_lines(stream, &sample->dialect, &preamble, error);
    sample->lines_dropped = preamble.lines;
    fc_read_past(stream, SAMPLE_BYTES);
    /* Cut to one size, so that the result does not depend on how a pipe delivered it. */
    sample->text = fc_buffer_text(&stream->text);
    sample->text_is_whole = sample->text.size <= SAMPLE_BYTES;
    sample->text.size = FC_MIN(sample->text.size, SAMPLE_BYTES);
    if (status == FC_OK && sample->text_is_whole)
        status = fc_stream_status(stream, error);
    const fc_foreign *foreign = status != FC_SYSTEM ? fc_find_foreign(sample->text) : NULL;
    if (foreign != NULL)
        status = fc_fail_foreign(foreign, error);
    if (status == FC_BAD_DATA)
        error->where = (fc_location){sample->name};
    return status;
}

/* Whether the record that the sample's end cuts short is more likely a quote that is never closed.
 */
static bool swallows_rows(fc_text record) {
    return record.size > SAMPLE_BYTES / 2 && fc_count_line_ends(record) > FC_JUDGED_ROWS;
}

fc_status fc_sample_scan(fc_sample *sample, size_t most, fc_error *error) {
    const fc_syntax *syntax = &sample->dialect.syntax;
    fc_scan *scan = &sample->scan;
    fc_text text = sample->text;
    fc_scan_clear(scan);
    sample->row_storage.size = sample->row_count = 0;
    uint64_t line = sample->lines_dropped + 1;
    size_t at = 0;
    while (at < text.size && sample->row_count < most) {
        size_t start = at;
        scan->records.size = 0;
        if (!fc_parse_record(syntax, text, &at, scan) && !sample->text_is_whole &&
            !swallows_rows(fc_text_after(text, start)))
            break;
        if (fc_scan_has_failed(scan))
            return fc_fail_memory(error);
        fc_sample_row row = {*fc_scan_records(scan), line};
        line += fc_count_line_ends((fc_text){text.data + start, at - start});
        if (fc_record_is_empty(syntax, scan, text.data, &row.record)) {
            scan->bounds.size = row.record.first * sizeof(uint32_t);
            continue;
        }
        fc_buffer_append(&sample->row_storage, &row, sizeof row);
        sample->row_count++;
    }
    /* Even without rows there is memory, since NULL + 0 is undefined. */
    if (fc_buffer_reserve(&sample->row_storage, 0) == NULL)
        return fc_fail_memory(error);
    sample->rows = (fc_sample_row *)sample->row_storage.data;
    sample->is_whole = sample->text_is_whole && at == text.size;
    return fc_buffer_status(&sample->row_storage, error);
}

fc_status fc_sample_scan_all(fc_sample *sample, fc_error *error) {
    return fc_sample_scan(sample, FC_SAMPLE_ROWS + 1, error);
}

void fc_sample_free(fc_sample *sample) {
    fc_stream_close(&sample->stream);
    fc_scan_free(&sample->scan);
    fc_buffer_free(&sample->row_storage);
    fc_arena_free(&sample->scratch);
}

fc_text fc_sample_row_text(const fc_sample *sample, const fc_sample_row *row) {
    return fc_record_text(&sample->scan, sample->text.data, &row->record);
}

size_t fc_count_fitting(const fc_sample *sample, size_t width) {
    size_t count = 0;
    for (size_t i = 0; i < sample->row_count; i++)
        count += fc_row_fits(&sample->rows[i], width);
    return count;
}

size_t fc_first_fitting(const fc_sample *sample, size_t width) {
    size_t first = 0;
    while (first < sample->row_count && !fc_row_fits(&sample->rows[first], width))
        first++;
    return first;
}

/* Rows with broken quotes count too, since the quoting is settled after the delimiter. */
size_t fc_usual_width(const fc_sample *sample) {
    const fc_sample_row *rows = sample->rows;
    const size_t row_count = FC_MIN(sample->row_count, FC_JUDGED_ROWS);
    size_t width = 1;
    size_t most = 0;
    size_t first = 0;
    for (size_t i = 0; i < row_count; i++) {
        size_t cells = rows[i].record.cell_count;
        if (cells == 1 || cells == width ||
            fc_text_starts_with(fc_sample_row_text(sample, &rows[i]), fc_text_of("# ")))
            continue;
        size_t count = 0;
        for (size_t k = i; k < row_count; k++)
            count += rows[k].record.cell_count == cells;
        if (count > most || (count == most && count > 1 && cells > width)) {
            most = count;
            width = cells;
            first = i;
        }
    }
    bool is_steady = most >= 2 && most * 4 >= (row_count - first) * 3 && most * 10 >= first;
    return width == 1 || rows[0].record.cell_count > 1 || is_steady ? width : 1;
}

void fc_mark_repeats(fc_sample *sample, const fc_sample_row *header) {
    fc_binding binding = {sample->dialect.syntax};
    if (header != NULL)
        binding.header.names = fc_record_cells(&binding.syntax, &sample->scan, sample->text.data,
                                               &header->record, &sample->scratch);
    binding.header.count = binding.header.names != NULL ? header->record.cell_count : 0;
    const fc_table table = {&sample->dialect, .binding = &binding, sample->text, sample->scan};
    for (fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++)
        row->is_repeat = fc_table_repeats_header(&table, &row->record);
}

static fc_text cell_as_it_stands(const fc_sample *sample, const fc_sample_row *row,
                                 size_t position) {
    return position < row->record.cell_count ? fc_record_span(&sample->scan, sample->text.data,
                                                              &row->record, position, position + 1)
                                             : fc_text_of("");
}

bool fc_cell_has_quotes(const fc_sample *sample, const fc_sample_row *row, size_t position) {
    const fc_syntax *syntax = &sample->dialect.syntax;
    return fc_cell_is_quoted(syntax,
                             fc_cell_trimmed(syntax, cell_as_it_stands(sample, row, position)));
}

size_t fc_count_quoted(const fc_sample *sample) {
    size_t count = 0;
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++)
        for (size_t i = 0; row->record.kind == FC_RECORD_CELLS && i < row->record.cell_count; i++)
            count += fc_cell_has_quotes(sample, row, i);
    return count;
}

fc_text fc_sample_cell(fc_sample *sample, const fc_sample_row *row, size_t position) {
    fc_text cell = cell_as_it_stands(sample, row, position);
    cell = fc_cell_content(&sample->dialect.syntax, cell, &sample->scratch);
    return cell.data != NULL ? cell : fc_text_of("");
}

void fc_sample_reset_scratch(fc_sample *sample) {
    if (!sample->scratch.out_of_memory)
        fc_arena_reset(&sample->scratch, FC_MIB);
}

void fc_histogram_add(fc_histogram *histogram, fc_text word, fc_occurrences entry) {
    if (word.size == 0 || histogram->failed)
        return;
    size_t known = histogram->words.count;
    /* Room comes first, so that no word is ever without its entry. */
    int64_t number = fc_buffer_reserve(&histogram->entries, sizeof entry) != NULL
                         ? fc_words_add(&histogram->words, word)
                         : -1;
    if (histogram->words.count > known)
        fc_buffer_append(&histogram->entries, &entry, sizeof entry);
    else if (number >= 0)
        ((fc_occurrences *)histogram->entries.data)[number].count += entry.count;
    histogram->failed = number < 0;
    histogram->total += entry.count;
}

fc_status fc_histogram_of_cells(fc_histogram *histogram, fc_sample *sample, size_t position,
                                fc_error *error) {
    fc_sample_reset_scratch(sample);
    for (const fc_sample_row *row = sample->rows; row < sample->rows + sample->row_count; row++)
        fc_histogram_add(histogram, fc_sample_cell(sample, row, position),
                         (fc_occurrences){1, row->line});
    return histogram->failed || sample->scratch.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

fc_occurrences fc_histogram_at(const fc_histogram *histogram, size_t word) {
    return ((const fc_occurrences *)histogram->entries.data)[word];
}

void fc_histogram_free(fc_histogram *histogram) {
    fc_words_free(&histogram->words);
    fc_buffer_free(&histogram->entries);
    *histogram = (fc_histogram){0};
}
