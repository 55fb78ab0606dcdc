#include "tool/explain/find.h"

#include <inttypes.h>

enum { CHUNK_BYTES = 1 << 17 };

fc_status fc_fail_at_row(const fc_found_row *found, const char *reason, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA, "%s:%" PRIu64 ": %s", FC_PATH(found->chunk.name),
                   found->line, reason);
}

static fc_status fail_absent(const fc_row_query *query, const fc_found_row *found, const char *name,
                             fc_error *error) {
    if (query->line > 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s has no row at line %" PRIu64
                       ": that is a header, a comment, empty or past the end",
                       FC_PATH(name), query->line);
    return fc_fail(error, FC_BAD_USAGE, "there is no row %" PRIu64 ", since %s has only %" PRIu64,
                   query->row, FC_PATH(name), found->row);
}

/* Sets `record` if the row is in this chunk. Else it leaves `line` at the next chunk's first. */
static fc_status search_chunk(const fc_row_query *query, fc_found_row *found, fc_error *error) {
    const fc_table *table = &found->table;
    const fc_record *records = fc_scan_records(&table->scan);
    const uint64_t next_chunk_line = found->line + fc_table_line_ends(table);
    const bool has_line = query->line > 0 && query->line <= next_chunk_line;
    const char *counted = table->text.data;
    for (size_t i = 0; i < fc_scan_record_count(&table->scan); i++) {
        int kind = fc_table_classify(table, &records[i], &found->why);
        if (kind < FC_PASSED_KINDS)
            continue;
        bool is_wanted = ++found->row == query->row && query->line == 0;
        if (!is_wanted && !has_line && kind != FC_ROW_FATAL)
            continue;
        fc_text text = fc_record_text(&table->scan, table->text.data, &records[i]);
        found->line += fc_count_line_ends((fc_text){counted, (size_t)(text.data - counted)});
        counted = text.data;
        if (has_line && found->line > query->line)
            return fail_absent(query, found, found->chunk.name, error);
        if (kind == FC_ROW_FATAL)
            return fc_fail_at_row(found, found->why.message, error);
        if (is_wanted || found->line + fc_count_line_ends(text) >= query->line) {
            found->record = &records[i];
            found->is_malformed = kind != FC_ROW_DATA;
            return FC_OK;
        }
    }
    found->line = next_chunk_line;
    return FC_OK;
}

fc_status fc_find_row(const fc_plan *plan, const fc_row_query *query, fc_found_row *found,
                      fc_error *error) {
    fc_chunk *chunk = &found->chunk;
    found->table.dialect = &plan->dialect;
    found->reader = (fc_reader){{&query->path, 1, 1},
                                &plan->dialect,
                                fc_plan_wanted(plan),
                                query->simd,
                                .stop = &found->never_stopped};
    const char *name = query->path;
    while (found->record == NULL) {
        fc_status status = fc_reader_next(&found->reader, CHUNK_BYTES, chunk, error);
        if (chunk->starts_file) {
            name = chunk->name;
            found->line = chunk->preamble.lines + 1;
        }
        if (status == FC_BAD_DATA) {
            found->why = *error;
            return fc_fail_at_row(found, found->why.message, error);
        }
        FC_TRY(status);
        if (chunk->ends_input)
            return fail_absent(query, found, name, error);
        if (chunk->text.size == 0)
            continue;
        if (!fc_table_load(&found->table, query->simd, chunk->binding,
                           fc_buffer_text(&chunk->text)))
            return fc_fail_memory(error);
        FC_TRY(search_chunk(query, found, error));
    }
    return FC_OK;
}

void fc_found_row_free(fc_found_row *found) {
    fc_scan_free(&found->table.scan);
    fc_buffer_free(&found->chunk.text);
    fc_reader_close(&found->reader);
}
