#include "tool/explain/find.h"

#include <inttypes.h>

#include "source/columnar/folder.h"
#include "source/columnar/opening.h"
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
    found->where = found->type->locate(found->part, row, &text);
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
    FC_TRY(fc_source_next(found->type, found->source, found->part, PART_BYTES, &claim,
                          &found->frame, &(fc_passed){0}, error));
    if (claim.ends_input)
        return fail_absent(found, error);
    return found->frame.rows > 0 ? search_frame(found, error) : FC_OK;
}

static fc_status open_source(const fc_program *program, fc_found_row *found, fc_error *error) {
    const fc_row_query *query = found->query;
    found->inputs = (fc_inputs){&query->path, 1, 1};
    const fc_source_request request = {&found->inputs, program, query->simd,
                                       .first = &found->first};
    FC_TRY(fc_expand_folders(&found->inputs, &found->arena, error));
    FC_TRY(fc_choose_source(&request, &found->type, error));
    if (query->line > 0 && found->type != &FC_CSV_SOURCE)
        return fc_fail(error, FC_BAD_USAGE, "%s has no lines; give the number of the row",
                       FC_PATH(fc_input_name(query->path)));
    found->source = fc_arena_zeroed(&found->arena, 1, found->type->size);
    found->part = fc_arena_zeroed(&found->arena, 1, found->type->part_size);
    if (found->source == NULL || found->part == NULL)
        return fc_fail_memory(error);
    found->type->open(found->source, &request);
    return FC_OK;
}

fc_status fc_find_row(const fc_program *program, fc_found_row *found, fc_error *error) {
    FC_TRY(open_source(program, found, error));
    while (!found->is_found)
        FC_TRY(search_next_part(found, error));
    return FC_OK;
}

void fc_found_row_free(fc_found_row *found) {
    if (found->source != NULL && found->part != NULL) {
        found->type->release(found->part);
        found->type->close(found->source);
    }
    fc_input_close(found->first);
    fc_arena_free(&found->arena);
}
