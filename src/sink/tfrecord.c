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

static void add_feature(fc_example *example, const fc_row_part *part, const fc_rows *rows,
                        size_t row) {
    fc_example_add_numbers(example, part->dtype, fc_row_part_items(part, rows),
                           fc_row_part_start(part, rows, row),
                           fc_row_part_start(part, rows, row + 1));
    fc_example_end_feature(example, FC_DTYPES[part->dtype].is_float ? FC_FLOAT_LIST : FC_INT64_LIST,
                           part->output->name, part->suffix);
}

static size_t feature_bound(const fc_row_part *part, const fc_rows *rows, size_t row) {
    return fc_feature_bound(fc_row_part_start(part, rows, row + 1) -
                                fc_row_part_start(part, rows, row),
                            strlen(part->output->name) + strlen(part->suffix));
}

static void write_tfrecord_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_request *request = stream->request;
    for (size_t row = 0; row < rows->batch.rows; row++) {
        size_t bound = 0;
        for (size_t i = 0; i < request->part_count; i++)
            bound += feature_bound(&request->parts[i], rows, row);
        fc_example example;
        if (!fc_example_begin(&example, bound, out))
            return;
        for (size_t i = request->part_count; i-- > 0;)
            add_feature(&example, &request->parts[i], rows, row);
        fc_example_end(&example, out);
    }
}

const fc_format FC_TFRECORD = {
    .name = "tfrecord",
    .endings = FC_LIST(".tfrecord", ".tfrecords"),
    .check = check_tfrecord,
    FC_STREAM_OF(.write_rows = write_tfrecord_rows),
};
