/* A line for each row: the label, then INDEX:VALUE for each feature. */
#include "base/settings.h"
#include "sink/numbers.h"
#include "sink/stream.h"

#define LABEL "label"

/* Of the two outputs. */
static size_t place_of_label(const fc_program *program) {
    return strcmp(program->outputs[0]->name, LABEL) == 0 ? 0 : 1;
}

static fc_status check_libsvm(const fc_request *request, fc_error *error) {
    const fc_program *program = request->program;
    const fc_output *label = NULL;
    const fc_output *features = NULL;
    for (size_t i = 0; i < program->output_count; i++) {
        const fc_output *output = program->outputs[i];
        if (strcmp(output->name, LABEL) == 0)
            label = output;
        else if (fc_output_is_sparse(output) || (fc_output_is_dense(output) && features == NULL))
            features = output;
    }
    if (label == NULL)
        return fc_fail(error, FC_BAD_USAGE, "it needs an output named \"" LABEL "\"");
    if (!label->is_fixed || fc_output_is_sequence(label) || label->width != 1)
        return fc_fail(error, FC_BAD_USAGE,
                       "output \"" LABEL "\" must be dense or ids, with one value a row");
    if (features == NULL)
        return fc_fail(error, FC_BAD_USAGE,
                       "it needs a dense or sparse output besides \"" LABEL "\"");
    if (program->output_count > 2)
        return fc_fail(error, FC_BAD_USAGE,
                       "it takes \"" LABEL
                       "\" and one other output, not %zu others; choose one, as "
                       "in %s " LABEL ",%s",
                       program->output_count - 1, FC_SETTINGS.only, features->name);
    return FC_OK;
}

FC_ALWAYS_INLINE char *put_feature(char *at, int64_t index, fc_dtype dtype, const void *values,
                                   size_t item) {
    *at++ = ' ';
    at = fc_put_integer(at, index);
    *at++ = ':';
    return fc_put_element(at, dtype, values, item, false);
}

FC_ALWAYS_INLINE bool is_zero(fc_dtype dtype, const void *values, size_t item) {
    return dtype == FC_FLOAT32 ? ((const float *)values)[item] == 0
                               : fc_element_float64(dtype, values, item) == 0;
}

/* A sparse row is written as it is stored; a dense one without its zeros. */
static char *put_features(char *at, fc_dtype dtype, fc_block block, size_t start, size_t end,
                          int64_t base) {
    for (size_t i = start; block.indices != NULL && i < end; i++)
        at = put_feature(at, base + block.indices[i], dtype, block.values, i);
    for (size_t i = start; block.indices == NULL && i < end; i++)
        if (!is_zero(dtype, block.values, i))
            at = put_feature(at, base + (int64_t)(i - start), dtype, block.values, i);
    return at;
}

static void write_libsvm_rows(const fc_stream_sink *stream, const fc_rows *rows, fc_buffer *out) {
    const fc_program *program = stream->request->program;
    const size_t label = place_of_label(program);
    const fc_output *output = program->outputs[1 - label];
    const fc_block *block = &rows->blocks[1 - label];
    const size_t feature_bytes = fc_longest_text(FC_INT64) + fc_longest_text(output->dtype);
    for (size_t row = 0; row < rows->batch.rows; row++) {
        size_t start = fc_block_start(block, (size_t)output->width, row);
        size_t end = fc_block_start(block, (size_t)output->width, row + 1);
        char *at = fc_buffer_reserve(out, FC_DIGITS_BYTES + (end - start) * feature_bytes);
        if (at == NULL)
            return;
        at = fc_put_element(at, program->outputs[label]->dtype, rows->blocks[label].values, row,
                            false);
        at = put_features(at, output->dtype, *block, start, end, stream->request->index_base);
        *at++ = '\n';
        fc_buffer_end_at(out, at);
    }
}

static uint64_t count_nans(const fc_request *request, const fc_rows *rows) {
    uint64_t count = 0;
    for (size_t i = 0; i < request->program->output_count; i++) {
        const fc_dtype dtype = request->program->outputs[i]->dtype;
        const fc_block *block = &rows->blocks[i];
        for (size_t item = 0; FC_DTYPES[dtype].is_float && item < block->count; item++)
            count +=
                isnan(dtype == FC_FLOAT32 ? ((const float *)block->values)[item]
                                          : fc_element_float64(dtype, block->values, item)) != 0;
    }
    return count;
}

const fc_format FC_LIBSVM = {
    .name = "libsvm",
    .endings = FC_LIST(".svm", ".libsvm"),
    .is_text = true,
    .check = check_libsvm,
    .count_hazards = count_nans,
    .hazard = "value(s) are written as nan, which XGBoost silently misreads and Spark refuses; put "
              "the features in a \"sparse\" output, which leaves missing values out (a label needs "
              "a number as its \"fill\")",
    FC_STREAM_OF(.write_rows = write_libsvm_rows),
};
