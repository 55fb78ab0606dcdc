#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "run/tables.h"

enum { LARGEST_FUZZED_SIZE = 1 << 16 };

const char FUZZ_ROWS[] =
    "a,b,x,i,n,s,r,g,w,tags,history,dwell,name,age,price,city,t\n"
    "1,2.5,-3,4,0,a,p,f,1|2|4,a|b|a,0;1;2,1.5;2;3,anna,39,1 2,Oslo,2024-02-29\n"
    ",,,,1,,,,,,,,,,,,\n"
    "0,1e38,0.1,-1,2,Z z,q,m,2|-3,z|c,2,7,bob,NA,5 6,\"K\xC3\xB6ln\",19700101T01\n"
    "-7,0,16777217,9223372036854775807,3,7,r,,0,b,-1;NA,1;NA,x,1,9,,1\n";

void fuzz_expect(bool holds, const char *message) {
    if (holds)
        return;
    (void)fprintf(stderr, "unexpected: %s\n", message);
    abort();
}

static bool is_small(const fc_model *model) {
    for (size_t i = 0; i < model->column_count; i++) {
        const fc_node *column = model->columns[i];
        if (column->input_count > 64 || fc_shape_size(&column->shape) > LARGEST_FUZZED_SIZE ||
            (column->random_table &&
             fc_shape_size(&column->random_table->shape) > LARGEST_FUZZED_SIZE))
            return false;
    }
    for (size_t i = 0; i < model->output_count; i++)
        if (fc_output_row_bytes(&model->outputs[i]) > LARGEST_FUZZED_SIZE)
            return false;
    return model->column_count < 256;
}

/* The one file that a spec can name. */
static int read_rows(const void *self, const char *path, fc_buffer *contents) {
    (void)self;
    fc_buffer_add(contents, FUZZ_ROWS);
    return strcmp(path, "rows.csv") == 0 ? 0 : ENOENT;
}

void fuzz_run(fc_text spec, fc_text rows, size_t chunk_bytes) {
    fc_model model;
    fc_program program = {0};
    fc_diagnostics found = {0};
    fc_error error;
    fc_status status = fc_model_compile(
        &model, &(fc_spec){"spec.json", spec, {read_rows, NULL, fc_read_whole_table}}, &found,
        &error);
    if (status == FC_BAD_SPEC && found.count == 0)
        abort();
    if (status == FC_OK && is_small(&model) &&
        fc_program_start(&program, &model, FC_TO_RUN, &error) == FC_OK &&
        fc_program_add_outputs(&program, (fc_names){0}, &error) == FC_OK) {
        run_settings settings = {1, fc_simd_best(), 0, FC_UNLIMITED, FC_UNLIMITED};
        run_outcome whole = run_on_text(&program, rows, settings);
        settings.simd = FC_SIMD_SCALAR;
        settings.chunk_bytes = chunk_bytes;
        run_outcome pieces = run_on_text(&program, rows, settings);
        if (whole.status == FC_SYSTEM || whole.status != pieces.status ||
            whole.digest != pieces.digest)
            abort();
    }
    fc_diagnostics_free(&found);
    fc_program_free(&program);
    fc_model_free(&model);
}
