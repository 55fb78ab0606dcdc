/* A tf.train.Example for each row, with a flat feature for each part of each output. */
#include "sink/example.h"
#include "sink/stream.h"

static fc_status check_tfrecord(const fc_request *request, fc_error *error) {
    const fc_program *program = request->program;
    for (size_t i = 0; i < program->output_count; i++)
        if (program->outputs[i]->dtype == FC_FLOAT64)
            return fc_fail(error, FC_BAD_USAGE,
                           "output %s is float64, and an Example's floats have 32 bits; set its "
                           "\"dtype\" to \"float32\" or \"int64\"",
                           FC_NAME(program->outputs[i]->name));
    return FC_OK;
}

typedef struct {
    size_t start;
    size_t end;
} span;

static span span_of(const fc_output *output, const fc_block *block, size_t row) {
    size_t size = fc_block_row_size(output);
    return (span){fc_block_start(block, size, row), fc_block_start(block, size, row + 1)};
}

static void add_feature(fc_example *example, const char *name, const char *suffix, fc_dtype dtype,
                        const void *items, span part) {
    fc_example_add_numbers(example, dtype, items, part.start, part.end);
    fc_example_end_feature(example, FC_DTYPES[dtype].is_float ? FC_FLOAT_LIST : FC_INT64_LIST, name,
                           suffix);
}

static void add_output(fc_example *example, const fc_output *output, const fc_block *block,
                       size_t row) {
    const span values = span_of(output, block, row);
    if (block->lengths != NULL)
        add_feature(example, output->name, ".length", FC_INT64, block->lengths,
                    (span){row, row + 1});
    if (block->weights != NULL)
        add_feature(example, output->name, ".weights", FC_FLOAT32, block->weights, values);
    add_feature(example, output->name, block->indices != NULL ? ".values" : "", output->dtype,
                block->values, values);
    if (block->indices != NULL)
        add_feature(example, output->name, ".indices", FC_INT64, block->indices, values);
}

static size_t row_bound(const fc_program *program, const fc_block *blocks, size_t row) {
    size_t bound = 0;
    for (size_t i = 0; i < program->output_count; i++) {
        const fc_output *output = program->outputs[i];
        span values = span_of(output, &blocks[i], row);
        size_t key_bytes = strlen(output->name) + strlen(".indices");
        /* The values, and perhaps one of indices, weights and a length. */
        bound += fc_feature_bound(values.end - values.start, key_bytes) +
                 fc_feature_bound(output->is_fixed ? 1 : values.end - values.start, key_bytes);
    }
    return bound;
}

static void write_tfrecord_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_program *program = stream->request->program;
    for (size_t row = 0; row < rows->batch.rows; row++) {
        fc_example example;
        if (!fc_example_begin(&example, row_bound(program, rows->blocks, row), out))
            return;
        for (size_t i = program->output_count; i-- > 0;)
            add_output(&example, program->outputs[i], &rows->blocks[i], row);
        fc_example_end(&example, out);
    }
}

const fc_format FC_TFRECORD = {
    .name = "tfrecord",
    .endings = FC_LIST(".tfrecord", ".tfrecords"),
    .check = check_tfrecord,
    FC_STREAM_OF(.write_rows = write_tfrecord_rows),
};
