#include "tool/explain/find.h"

#include <inttypes.h>

#include "source/csv/grammar.h"

enum { PART_BYTES = 1 << 17 };

static fc_status fail_absent(const fc_found_row *found, fc_error *error) {
    const fc_row_query *query = found->query;
    const char *name = FC_PATH(fc_input_name(query->path));
    if (query->line > 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s has no row at line %" PRIu64
                       ": that is a header, a comment, empty or past the end",
                       name, query->line);
    return fc_fail(error, FC_BAD_USAGE, "there is no row %" PRIu64 ", since %s has only %" PRIu64,
                   query->row, name, found->where.row);
}

/* Sets `where`, and returns the row's last line. */
static uint64_t locate(fc_found_row *found, size_t row) {
    fc_text text;
    uint64_t number = found->where.row;
    found->where = found->query->source->locate(found->part, row, &text);
    found->where.row = number;
    return found->where.line + fc_count_line_ends(text);
}

static fc_status search_frame(fc_found_row *found, fc_error *error) {
    const fc_row_query *query = found->query;
    const fc_frame *frame = &found->frame;
    const bool has_line = query->line > 0 && query->line <= locate(found, frame->rows - 1);
    for (uint32_t row = 0; row < frame->rows && !found->is_found; row++) {
        found->is_sound = frame->sift == NULL || frame->sift(frame->self, row, 1, &found->odd) == 1;
        if (!found->is_sound && found->odd.kind < FC_ROW_BAD)
            continue;
        bool is_fatal = !found->is_sound && found->odd.kind == FC_ROW_FATAL;
        bool is_wanted = ++found->where.row == query->row && query->line == 0;
        if (!is_wanted && !has_line && !is_fatal)
            continue;
        found->is_found = locate(found, found->row = row) >= query->line;
        if (has_line && found->where.line > query->line)
            return fail_absent(found, error);
        if (is_fatal) {
            *error = found->odd.why;
            error->where = found->where;
            return FC_BAD_DATA;
        }
    }
    return FC_OK;
}

static fc_status search_next_part(fc_found_row *found, fc_error *error) {
    fc_claim claim;
    FC_TRY(fc_source_next(found->query->source, found->source, found->part, PART_BYTES, &claim,
                          &found->frame, &(fc_passed){0}, error));
    if (claim.ends_input)
        return fail_absent(found, error);
    return found->frame.rows > 0 ? search_frame(found, error) : FC_OK;
}

fc_status fc_find_row(const fc_program *program, fc_found_row *found, fc_error *error) {
    const fc_row_query *query = found->query;
    found->source = fc_arena_zeroed(&found->arena, 1, query->source->size);
    found->part = fc_arena_zeroed(&found->arena, 1, query->source->part_size);
    if (found->source == NULL || found->part == NULL)
        return fc_fail_memory(error);
    query->source->open(found->source, &(fc_source_request){&(fc_inputs){&query->path, 1, 1},
                                                            program, query->simd});
    while (!found->is_found)
        FC_TRY(search_next_part(found, error));
    return FC_OK;
}

void fc_found_row_free(fc_found_row *found) {
    if (found->source != NULL && found->part != NULL) {
        found->query->source->release(found->part);
        found->query->source->close(found->source);
    }
    fc_arena_free(&found->arena);
}
