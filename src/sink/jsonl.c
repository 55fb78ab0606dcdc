/* A JSON object for each row.  */
#include "base/settings.h"
#include "sink/numbers.h"
#include "sink/stream.h"
#include "json/writer.h"

/* More than the quotes, brackets and fixed names around one output's numbers. */
enum { SYNTAX_BYTES = 64 };

static fc_status check_jsonl(const fc_request *request, fc_error *error) {
    const fc_program *program = request->program;
    for (size_t i = 0; i < request->passthrough_count; i++) {
        fc_text name = request->passthrough[i].name;
        for (size_t k = 0; k < program->output_count; k++) {
            fc_text output = fc_text_of(program->outputs[k]->name);
            fc_text rest = fc_text_starts_with(name, output) ? fc_text_after(name, output.size)
                                                             : fc_text_of("no match");
            if (rest.size == 0 || fc_text_equal(rest, fc_text_of(".length")) ||
                fc_text_equal(rest, fc_text_of(".weights")))
                return fc_fail(error, FC_BAD_USAGE,
                               "%s %s and output %s would be members of one name; "
                               "rename the output",
                               FC_SETTINGS.passthrough, FC_QUOTE(name), FC_QUOTE(output));
        }
    }
    return FC_OK;
}

static char *put_list(char *at, fc_dtype dtype, const void *items, size_t start, size_t end) {
    *at++ = '[';
    return fc_json_row_close(fc_put_elements(at, dtype, items, start, end, true), ']');
}

/* Writes the values from `*next` on as nested lists, from dimension `depth` inward. */
static char *put_nested(char *at, const fc_output *output, const void *values, int depth,
                        size_t *next) {
    size_t count = (size_t)output->shape.dims[depth];
    if (depth + 1 == output->shape.rank) {
        *next += count;
        return put_list(at, output->dtype, values, *next - count, *next);
    }
    *at++ = '[';
    for (size_t i = 0; i < count; i++)
        at = put_nested(at, output, values, depth + 1, next);
    return fc_json_row_close(at, ']');
}

static char *put_values(char *at, const fc_output *output, const fc_block *block, size_t start,
                        size_t end) {
    if (block->indices != NULL) {
        *at++ = '{';
        at = put_list(fc_json_row_name(at, "indices", ""), FC_INT64, block->indices, start, end);
        at = put_list(fc_json_row_name(at, "values", ""), output->dtype, block->values, start, end);
        return fc_json_row_close(at, '}');
    }
    if (!output->is_fixed)
        return put_list(at, output->dtype, block->values, start, end);
    if (output->shape.rank > 0)
        return put_nested(at, output, block->values, 0, &start);
    at = fc_put_element(at, output->dtype, block->values, start, true);
    *at = ',';
    return at + 1;
}

static void add_output(const fc_output *output, const fc_block *block, size_t row, fc_buffer *out) {
    size_t start = fc_block_start(block, fc_block_row_size(output), row);
    size_t end = fc_block_start(block, fc_block_row_size(output), row + 1);
    /* Beside each value stand its brackets, or else its index or its weight. */
    size_t beside = output->is_fixed ? 2 * (size_t)output->shape.rank : fc_longest_text(FC_INT64);
    char *at = fc_buffer_reserve(out, (end - start) * (fc_longest_text(output->dtype) + beside) +
                                          2 * strlen(output->name) + SYNTAX_BYTES);
    if (at == NULL)
        return;
    at = put_values(fc_json_row_name(at, output->name, ""), output, block, start, end);
    if (block->weights != NULL)
        at = put_list(fc_json_row_name(at, output->name, ".weights"), FC_FLOAT32, block->weights,
                      start, end);
    if (block->lengths != NULL) {
        at = fc_put_integer(fc_json_row_name(at, output->name, ".length"), block->lengths[row]);
        *at++ = ',';
    }
    fc_buffer_end_at(out, at);
}

static void write_jsonl_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_request *request = stream->request;
    const fc_program *program = request->program;
    for (size_t row = 0; row < rows->batch.rows; row++) {
        fc_json_writer line = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_TIGHT);
        for (const fc_copied_cell *at = request->passthrough;
             at < request->passthrough + request->passthrough_count; at++)
            fc_json_put_text(&line, at->name.data, rows->batch.cells[at->cell][row]);
        fc_buffer_append(out, ",", line.count > 0);
        for (size_t i = 0; i < program->output_count; i++)
            add_output(program->outputs[i], &rows->blocks[i], row, out);
        if (out->failed)
            return;
        out->size--;
        fc_json_end(&line);
    }
}

const fc_format FC_JSONL = {
    .name = "jsonl",
    .endings = FC_LIST(".jsonl", ".ndjson"),
    .is_text = true,
    .holds_passthrough = true,
    .check = check_jsonl,
    FC_STREAM_OF(.write_rows = write_jsonl_rows),
};
