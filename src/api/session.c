#include <stdlib.h>

#include "api/model.h"
#include "model/memo.h"
#include "model/skew.h"
#include "sink/memory.h"
#include "source/typed/arrow.h"

struct featcol_session {
    fc_program program;
    fc_typed_binding binding;
    fc_window window;
    bool (*has_warned)[FC_SIGN_KINDS]; /* [slot] */

    /* Of the last call. */
    fc_arena scratch;
    fc_memory tensors;
    fc_buffer rows;
    fc_buffer warnings;
    featcol_result result;
};

static void begin_call(featcol_session *self) {
    fc_arena_reset(&self->scratch, SIZE_MAX);
    fc_memory_clear(&self->tensors);
    self->rows.size = self->warnings.size = 0;
    self->rows.failed = self->warnings.failed = false;
    self->result = (featcol_result){.warnings = ""};
}

static fc_status end_call(featcol_session *self, fc_error *error) {
    FC_TRY(fc_memory_finish(&self->tensors, error));
    if (self->scratch.out_of_memory || self->rows.failed || self->warnings.failed)
        return fc_fail_memory(error);
    size_t count = self->rows.size / sizeof(featcol_row);
    self->result = (featcol_result){self->tensors.tensors,
                                    self->tensors.count,
                                    (const featcol_row *)self->rows.data,
                                    count,
                                    count - self->tensors.rows,
                                    fc_buffer_string(&self->warnings)};
    return FC_OK;
}

static fc_status start(featcol_session *self, const fc_model *model, const char *const *outputs,
                       size_t count, fc_error *error) {
    fc_program *program = &self->program;
    fc_names names = fc_names_of(outputs, count, &self->scratch);
    if (names.names == NULL)
        return fc_fail_memory(error);
    FC_TRY(fc_program_start(program, model, FC_TO_RUN, error));
    FC_TRY(fc_program_add_outputs(program, names, error));
    FC_TRY(fc_spare_joined_fields(program, error));
    self->window.program = program;
    self->window.simd = fc_simd_best();
    self->has_warned =
        fc_arena_zeroed(&program->arena, program->step_count, sizeof *self->has_warned);
    if (self->has_warned == NULL || !fc_memory_start(&self->tensors, program))
        return fc_fail_memory(error);
    return end_call(self, error);
}

featcol_status featcol_session_open(const featcol_model *model, const char *const *outputs,
                                    size_t output_count, featcol_session **session,
                                    featcol_error *error) {
    fc_error failure;
    featcol_session *self = calloc(1, sizeof *self);
    fc_status status = self != NULL ? start(self, &model->model, outputs, output_count, &failure)
                                    : fc_fail_memory(&failure);
    *session = status == FC_OK ? self : NULL;
    if (status != FC_OK)
        featcol_session_close(self);
    return fc_api_status(status, &failure, error);
}

void featcol_session_close(featcol_session *session) {
    if (session == NULL)
        return;
    fc_buffer_free(&session->warnings);
    fc_buffer_free(&session->rows);
    fc_memory_free(&session->tensors);
    fc_arena_free(&session->scratch);
    fc_window_free(&session->window);
    fc_arena_free(&session->binding.arena);
    fc_program_free(&session->program);
    free(session);
}

const featcol_result *featcol_session_result(const featcol_session *session) {
    return &session->result;
}

const featcol_tensor *featcol_result_tensor(const featcol_result *result, const char *name) {
    for (size_t i = 0; i < result->tensor_count; i++)
        if (strcmp(result->tensors[i].name, name) == 0)
            return &result->tensors[i];
    return NULL;
}

featcol_status featcol_session_bind(featcol_session *session, const char *const *names,
                                    size_t count, featcol_error *error) {
    fc_error failure;
    if (session->result.bad_count > 0) /* their reasons are about to go */
        session->result = (featcol_result){.warnings = ""};
    fc_arena_reset(&session->scratch, SIZE_MAX);
    fc_names texts = fc_names_of(names, count, &session->scratch);
    if (texts.names == NULL)
        session->binding.positions = NULL;
    return fc_api_status(texts.names != NULL
                             ? fc_typed_bind(&session->binding, &session->program, texts, &failure)
                             : fc_fail_memory(&failure),
                         &failure, error);
}

bool featcol_session_reads(const featcol_session *session, size_t position) {
    const fc_typed_binding *binding = &session->binding;
    return binding->positions != NULL && position < binding->names.count &&
           binding->is_read[position];
}

static void warn_of_skew(featcol_session *self, const fc_tally *tallies) {
    for (size_t slot = 0; slot < self->program.step_count; slot++) {
        for (fc_sign sign = 0; tallies[slot].signs != 0 && sign < FC_SIGN_KINDS; sign++) {
            if (!fc_has_sign(&tallies[slot], sign) || self->has_warned[slot][sign])
                continue;
            self->has_warned[slot][sign] = true;
            fc_error warning;
            if (fc_word_skew(&self->program, self->program.steps[slot], sign, &warning))
                fc_buffer_format(&self->warnings, "%s\n", warning.message);
        }
    }
}

static void take_window(featcol_session *self) {
    const fc_window *window = &self->window;
    featcol_row *rows = fc_buffer_extend(&self->rows, window->count * sizeof *rows);
    size_t place = self->tensors.rows;
    for (size_t i = 0; rows != NULL && i < window->count; i++) {
        const fc_fault *fault = window->entries[i].fault;
        rows[i] = fault == NULL
                      ? (featcol_row){FEATCOL_OK, place++, "", ""}
                      : (featcol_row){FEATCOL_BAD_DATA, SIZE_MAX, fault->code,
                                      fc_arena_copy(&self->scratch, fc_text_of(fault->reason))};
    }
    if (window->shares->batch.rows == 0)
        return;
    fc_memory_add(&self->tensors, window->shares);
    warn_of_skew(self, window->shares->batch.tallies);
}

static fc_status transform(featcol_session *self, const fc_typed_table *table, fc_error *error) {
    if (table->rows > UINT32_MAX)
        return fc_fail(error, FC_BAD_USAGE, "%zu rows are over the limit of 2^32 - 1 in one call",
                       table->rows);
    fc_typed_rows rows = {table, self->binding.positions};
    fc_frame frame = fc_typed_frame(&rows, table->rows);
    for (size_t next = 0; next < frame.rows && !self->rows.failed; next = self->window.end) {
        FC_TRY(fc_evaluate(&self->window, &frame, next, (fc_budget){FC_UNLIMITED, FC_UNLIMITED},
                           error));
        take_window(self);
    }
    return end_call(self, error);
}

static fc_status transform_columns(featcol_session *self, const featcol_column *columns,
                                   fc_error *error) {
    fc_typed_table table;
    begin_call(self);
    if (self->binding.positions == NULL)
        return fc_fail(error, FC_BAD_USAGE, "no names are bound; call featcol_session_bind first");
    FC_TRY(fc_table_of_columns(self->binding.names, columns, self->binding.is_read, &self->scratch,
                               &table, error));
    return transform(self, &table, error);
}

static fc_status transform_arrow(featcol_session *self, const struct ArrowSchema *schema,
                                 const struct ArrowArray *batch, fc_error *error) {
    fc_typed_table table;
    begin_call(self);
    FC_TRY(fc_arrow_table(schema, batch, &self->scratch, &table, error));
    FC_TRY(fc_typed_bind(&self->binding, &self->program, table.names, error));
    FC_TRY(fc_typed_vet(&self->binding, &table, false, error));
    return transform(self, &table, error);
}

featcol_status featcol_transform(featcol_session *session, const featcol_column *columns,
                                 const featcol_result **result, featcol_error *error) {
    fc_error failure;
    fc_status status = transform_columns(session, columns, &failure);
    *result = status == FC_OK ? &session->result : NULL;
    return fc_api_status(status, &failure, error);
}

featcol_status featcol_transform_arrow(featcol_session *session, const struct ArrowSchema *schema,
                                       const struct ArrowArray *batch,
                                       const featcol_result **result, featcol_error *error) {
    fc_error failure;
    fc_status status = transform_arrow(session, schema, batch, &failure);
    *result = status == FC_OK ? &session->result : NULL;
    return fc_api_status(status, &failure, error);
}

featcol_status featcol_transform_next(featcol_session *session, struct ArrowArrayStream *stream,
                                      const featcol_result **result, featcol_error *error) {
    fc_error failure;
    fc_arrow_batch batch;
    *result = NULL;
    featcol_status status = fc_api_status(fc_arrow_next(stream, &batch, &failure), &failure, error);
    if (batch.array.release != NULL)
        status = featcol_transform_arrow(session, &batch.schema, &batch.array, result, error);
    fc_arrow_release(&batch);
    return status;
}
