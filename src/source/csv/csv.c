/* CSV files as a source: a part is a chunk of whole records, and a row is a record. */
#include <inttypes.h>

#include "base/settings.h"
#include "model/field/signs.h"
#include "source/csv/reader.h"
#include "source/csv/table.h"

typedef struct {
    fc_reader reader;
    uint64_t lines; /* of the current file, before the next part to be entered */
    bool has_words;
} csv;

typedef struct {
    fc_ahead ahead; /* its size is 0 unless it awaits the claim */
    fc_chunk chunk;
    fc_table table;
    uint64_t line_ends;
    uint64_t lines_before;
    size_t counted; /* bytes of the chunk that have been counted, to place a row */
    uint64_t count; /* their line ends or, if the chunk has an offset, their size in the file */
    bool has_words;
} csv_part;

static bool has_words(const fc_program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (fc_gives_words(program->steps[i]))
            return true;
    return false;
}

static void open_csv(void *self, const fc_source_request *request) {
    ((csv *)self)->reader = (fc_reader){*request, fc_judge_for(request->program)};
    ((csv *)self)->has_words = has_words(request->program);
}

static bool reserve_bytes(void *self, void *part, size_t bytes) {
    return fc_reader_set_aside(&((csv *)self)->reader, bytes, &((csv_part *)part)->ahead);
}

static void fetch_bytes(void *context) {
    csv_part *part = context;
    fc_ahead_read(&part->ahead, &part->chunk.room);
}

static fc_status claim_chunk(void *self, void *context, size_t bytes, fc_claim *claim,
                             fc_error *error) {
    fc_reader *reader = &((csv *)self)->reader;
    csv_part *part = context;
    const fc_ahead *ahead = part->ahead.size > 0 ? &part->ahead : NULL;
    fc_status status = fc_reader_next(reader, bytes, ahead, &part->chunk, claim, error);
    part->ahead.size = 0;
    part->table.dialect = reader->judge.dialect;
    part->table.simd = reader->request.simd;
    part->has_words = ((csv *)self)->has_words;
    part->line_ends = part->counted = part->count = 0;
    return status;
}

static fc_status load_chunk(void *context, fc_frame *frame, fc_error *error) {
    csv_part *part = context;
    fc_table *table = &part->table;
    if (!fc_table_load(table, part->chunk.binding, part->chunk.text))
        return fc_fail_memory(error);
    size_t rows = fc_scan_record_count(&table->scan);
    part->line_ends = table->scan.has_escapes ? fc_count_line_ends(table->text) : rows;
    *frame = (fc_frame){table,          rows,          !table->scan.has_non_ascii,
                        fc_table_cells, fc_table_sift, fc_table_hash};
    frame->lacks_odd_ends = part->has_words && fc_lacks_odd_ends(table->text);
    return FC_OK;
}

static void word_doubt(const fc_chunk *chunk, fc_error *doubt) {
    const uint64_t header_line = chunk->preamble.header_line;
    if (chunk->preamble.doubtful_line == header_line)
        fc_error_set(
            doubt, FC_BAD_DATA,
            "this line may be data, but %s replaces it as the header; give %s yes or %s no",
            FC_SETTINGS.names, FC_SETTINGS.header, FC_SETTINGS.header);
    else
        fc_error_set(doubt, FC_BAD_DATA,
                     "this line may be data, but it is passed over because the header is on line "
                     "%" PRIu64 "; if that is right, set \"skip_lines\": %" PRIu64,
                     header_line, header_line - 1);
    doubt->where = (fc_location){chunk->name, chunk->preamble.doubtful_line};
}

static void enter_chunk(void *context, void *entered, fc_passed *passed) {
    csv *self = context;
    csv_part *part = entered;
    const fc_preamble *preamble = &part->chunk.preamble;
    part->lines_before = part->chunk.starts_file ? preamble->lines : self->lines;
    self->lines = part->lines_before + part->line_ends;
    for (size_t kind = 0; kind < FC_PASSED_KINDS; kind++)
        passed->counts[kind] += preamble->passed[kind];
    if (preamble->doubtful_line > 0 && passed->doubt_count++ == 0)
        word_doubt(&part->chunk, &passed->first_doubt);
}

static fc_location locate_record(void *context, size_t row, fc_text *text) {
    csv_part *part = context;
    const fc_chunk *chunk = &part->chunk;
    const fc_scan *scan = &part->table.scan;
    const char *start = chunk->text.data;
    *text = row != FC_START_OF_PART ? fc_record_text(scan, start, &fc_scan_records(scan)[row])
                                    : (fc_text){start, 0};
    size_t at = (size_t)(text->data - start);
    if (at < part->counted)
        part->counted = part->count = 0;
    fc_text before = {start + part->counted, at - part->counted};
    part->counted = at;
    part->count += chunk->has_offset
                       ? fc_size_in_file(before, part->table.dialect->encoding != NULL)
                       : fc_count_line_ends(before);
    return chunk->has_offset
               ? (fc_location){chunk->name, .has_offset = true, chunk->offset + part->count}
               : (fc_location){chunk->name, part->lines_before + part->count + 1};
}

static bool take_record_apart(void *part, size_t row, fc_arena *arena, fc_names *names,
                              fc_names *cells) {
    const fc_table *table = &((csv_part *)part)->table;
    const fc_dialect *dialect = table->dialect;
    const fc_record *record = &fc_scan_records(&table->scan)[row];
    fc_text *spans = fc_arena_alloc(arena, record->cell_count, sizeof *spans);
    for (size_t i = 0; spans != NULL && i < record->cell_count; i++)
        spans[i] = fc_record_span(&table->scan, table->text.data, record, i, i + 1);
    *names = dialect->name_count > 0 ? (fc_names){dialect->names, dialect->name_count}
                                     : table->binding->header;
    *cells = (fc_names){spans, record->cell_count};
    return spans != NULL;
}

static void release_chunk(void *part) {
    fc_buffer_free(&((csv_part *)part)->chunk.room);
    fc_scan_free(&((csv_part *)part)->table.scan);
}

static void close_csv(void *self) {
    fc_reader_close(&((csv *)self)->reader);
}

const fc_source_type FC_CSV_SOURCE = {
    sizeof(csv),   sizeof(csv_part),  open_csv,      claim_chunk, load_chunk,    enter_chunk,
    locate_record, take_record_apart, release_chunk, close_csv,   reserve_bytes, fetch_bytes};
