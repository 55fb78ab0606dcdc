#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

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

bool fuzz_may_hold_slash(fc_text json) {
    return memchr(json.data, '/', json.size) != NULL ||
           memmem(json.data, json.size, "u002", 4) != NULL;
}

static bool is_small(const fc_plan *plan) {
    for (size_t i = 0; i < plan->column_count; i++) {
        const fc_column *column = plan->columns[i];
        if (column->input_count > 64 || fc_shape_size(&column->shape) > LARGEST_FUZZED_SIZE ||
            (column->random_table &&
             fc_shape_size(&column->random_table->shape) > LARGEST_FUZZED_SIZE))
            return false;
    }
    for (size_t i = 0; i < plan->output_count; i++)
        if (fc_output_row_bytes(&plan->outputs[i]) > LARGEST_FUZZED_SIZE)
            return false;
    return plan->column_count < 256;
}

void fuzz_run(fc_text spec, fc_text rows, size_t chunk_bytes) {
    fc_plan plan = {0};
    fc_error error;
    fc_status status = fc_plan_compile(&plan, "no-such-folder/spec.json", spec, NULL, &error);
    if (status == FC_BAD_SPEC && plan.diagnostics.count == 0)
        abort();
    if (status == FC_OK && is_small(&plan) &&
        fc_plan_select_outputs(&plan, NULL, &error) == FC_OK) {
        run_settings settings = {1, fc_simd_best(), 0, FC_UNLIMITED, FC_UNLIMITED};
        run_outcome whole = run_on_text(&plan, rows, settings);
        settings.simd = FC_SIMD_SCALAR;
        settings.chunk_bytes = chunk_bytes;
        run_outcome pieces = run_on_text(&plan, rows, settings);
        if (whole.status == FC_SYSTEM || whole.status != pieces.status ||
            whole.digest != pieces.digest)
            abort();
    }
    fc_plan_free(&plan);
}
