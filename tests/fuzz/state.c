/* fit --merge, from states to the fitted folder. The input is the payloads of states of
 * state.spec.json, with MAGIC between them. Each is given its checksums here. */
#include "run/fit/state.h"

#include <endian.h>
#include <stdlib.h>

#include "base/hash.h"
#include "fuzz.h"
#include "run/load.h"

static const char MAGIC[] = "featcol state\n";
/* From the top of the tree. The folder is staged, but never published. */
static const char SPEC[] = "tests/fuzz/state.spec.json", FOLDER[] = "build-fuzz/fitted";

static uint64_t add_block(fc_buffer *file, fc_text payload, uint64_t checksum) {
    checksum = fc_xxh3(payload.data, payload.size, checksum);
    fc_buffer_append(file, &(uint32_t){htole32((uint32_t)payload.size)}, sizeof(uint32_t));
    fc_buffer_append(file, payload.data, payload.size);
    fc_buffer_append(file, &(uint64_t){htole64(checksum)}, sizeof(uint64_t));
    return checksum;
}

static const char *path_of_state(fc_text payload) {
    fc_buffer file = {0};
    fc_buffer_add(&file, MAGIC);
    add_block(&file, fc_text_of(""), add_block(&file, payload, 0));
    if (file.failed)
        abort();
    const char *path = path_of_text(fc_buffer_text(&file));
    fc_buffer_free(&file);
    return path;
}

static fc_status merge_all(fc_state *state, fc_fit *fit, fc_text rest, fc_error *error) {
    for (const char *end; (end = memmem(rest.data, rest.size, MAGIC, strlen(MAGIC))) != NULL;) {
        fc_text payload = {rest.data, (size_t)(end - rest.data)};
        FC_TRY(fc_state_merge(state, fit, path_of_state(payload), error));
        rest = fc_text_after(rest, payload.size + strlen(MAGIC));
    }
    FC_TRY(fc_state_merge(state, fit, path_of_state(rest), error));
    return fc_coverage_check_whole(&state->coverage, error);
}

static fc_status write_folder(fc_fit *fit, fc_stage *stage, fc_error *error) {
    fc_fit_target target;
    FC_TRY(fc_fitted_open(&target, stage, FOLDER, error));
    FC_TRY(fc_fit_finish_pass(fit, &target, error));
    return fc_fit_write(fit, &target, FOLDER, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_model model = {0};
    fc_fit fit = {&model, .threads = 1};
    fc_state state = {0};
    fc_stage stage = FC_STAGE_INIT;
    fc_error error = {0};
    fuzz_expect(fc_model_load(&model, SPEC, (fc_overrides){0}, &(fc_diagnostics){0}, &error) ==
                        FC_OK &&
                    fc_fit_start(&fit, &error) == FC_OK && fc_fit_begin_pass(&fit, &error) == FC_OK,
                error.message);
    fc_status status = merge_all(&state, &fit, (fc_text){(const char *)data, size}, &error);
    if (status == FC_OK)
        status = write_folder(&fit, &stage, &error);
    /* A fitted spec that does not compile means that nonsense was believed. */
    fuzz_expect(status == FC_OK || status == FC_BAD_DATA, error.message);
    fc_stage_close(&stage);
    fc_coverage_free(&state.coverage);
    fc_fit_free(&fit);
    fc_model_free(&model);
    return 0;
}
