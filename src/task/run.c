#include "task/run.h"

#include "model/memo.h"
#include "sink/stage/place.h"

static fc_status select_request(const fc_settings *given, fc_program *program, fc_request *request,
                                fc_error *error) {
    fc_names only = {0};
    fc_names copied = {0};
    FC_TRY(fc_read_names(FC_GIVEN(given, only), &program->arena, &only, error));
    FC_TRY(fc_read_names(FC_GIVEN(given, passthrough), &program->arena, &copied, error));
    FC_TRY(fc_program_add_outputs(program, only, error));
    fc_copied_cell *cells = fc_arena_alloc(&program->arena, copied.count, sizeof *cells);
    request->program = program;
    if (cells == NULL || !fc_request_list_parts(request, &program->arena))
        return fc_fail_memory(error);
    for (size_t i = 0; i < copied.count; i++) {
        cells[i].name = copied.names[i];
        FC_TRY(fc_program_add_cell(program, FC_SETTINGS.passthrough, cells[i].name.data, true,
                                   &cells[i].cell, error));
    }
    request->passthrough = cells;
    request->passthrough_count = copied.count;
    return FC_OK;
}

static fc_status read_row_settings(const fc_settings *given, fc_job *job, fc_error *error) {
    FC_TRY(fc_read_count(FC_GIVEN(given, limit), 0, INT64_MAX, &job->limit, error));
    FC_TRY(fc_read_count(FC_GIVEN(given, epochs), 1, INT32_MAX, &job->inputs.epochs, error));
    if (job->inputs.epochs > 1 && job->inputs.pipe != NULL)
        return fc_fail(error, FC_BAD_USAGE, "%s reads its input again, but %s is a pipe; %s",
                       FC_SETTINGS.epochs, FC_PATH(job->inputs.pipe),
                       job->inputs.feed != NULL ? FC_HOW_TO_REPEAT : "name a file");
    return FC_OK;
}

static fc_status read_order(const fc_settings *given, fc_order *order, fc_error *error) {
    order->is_shuffled = given->shuffle != NULL;
    if (!order->is_shuffled)
        return given->shuffle_seed == NULL ? FC_OK
                                           : fc_fail(error, FC_BAD_USAGE, "%s needs %s",
                                                     FC_SETTINGS.shuffle_seed, FC_SETTINGS.shuffle);
    FC_TRY(fc_read_count(FC_IN_ENVIRONMENT("FEATCOL_SHUFFLE_BYTES"), 1, UINT32_MAX, &order->memory,
                         error));
    return fc_read_count(FC_GIVEN(given, shuffle_seed), 0, INT64_MAX, &order->seed, error);
}

fc_status fc_run_prepare(fc_run *run, const fc_model *model, fc_inputs inputs, fc_error *error) {
    fc_task *task = run->task;
    fc_destination *destination = &run->destination;
    FC_TRY(fc_program_start(&run->program, model, FC_TO_RUN, error));
    FC_TRY(select_request(&task->given, &run->program, &destination->request, error));
    FC_TRY(fc_task_start(task, model, inputs, error));
    FC_TRY(read_row_settings(&task->given, &task->job, error));
    FC_TRY(read_order(&task->given, &destination->order, error));
    FC_TRY(fc_task_split(task, error));
    FC_TRY(fc_job_adopt(&task->job, &run->program, error));
    if (task->given.fields == NULL)
        FC_TRY(fc_spare_joined_fields(&run->program, error));
    destination->share_names = task->share_names;
    /* Row by row, a compressed stream would hardly be compressed. */
    task->job.inputs.is_eager |= destination->path != NULL && fc_is_stream(destination->path) &&
                                 destination->request.packing == FC_PACK_NONE;
    return task->given.summary != NULL
               ? fc_stage_file(task->stage, task->given.summary, &run->summary, error)
               : FC_OK;
}

fc_status fc_run_write(fc_run *run, fc_error *error) {
    FC_TRY(fc_transform(&run->task->job, &run->destination, run->task->stage, &run->report,
                        run->hazards, error));
    if (!fc_file_is_open(&run->summary))
        return FC_OK;
    fc_buffer text = {0};
    fc_task_write_counts(run->task, &run->program, &run->report, &text);
    return fc_file_complete(&run->summary, &text, error);
}

void fc_run_free(fc_run *run) {
    fc_file_abandon(&run->summary);
    fc_report_free(&run->report);
    fc_program_free(&run->program);
}
