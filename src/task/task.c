#include "task/task.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "json/writer.h"

fc_status fc_read_count(const char *name, const char *value, uint64_t low, uint64_t high,
                        uint64_t *count, fc_error *error) {
    int64_t read = 0;
    if (value == NULL)
        return FC_OK;
    if (fc_string_is_integer(value, &read) && read >= 0 && (uint64_t)read >= low &&
        (uint64_t)read <= high) {
        *count = (uint64_t)read;
        return FC_OK;
    }
    if (high >= INT64_MAX)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s must be a whole number, %" PRIu64 " or more, not %s", name, low,
                       FC_NAME(value));
    return fc_fail(error, FC_BAD_USAGE,
                   "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not %s", name, low,
                   high, FC_NAME(value));
}

fc_status fc_read_choice(const char *name, const char *value, const char *const *choices,
                         int *choice, fc_error *error) {
    char listed[256] = "";
    for (int i = 0; value != NULL && choices[i] != NULL; i++) {
        if (strcmp(value, choices[i]) == 0) {
            *choice = i;
            return FC_OK;
        }
        size_t size = strlen(listed);
        (void)snprintf(listed + size, sizeof listed - size, "%s%s",
                       i == 0           ? ""
                       : choices[i + 1] ? ", "
                                        : " or ",
                       choices[i]);
    }
    return value == NULL ? FC_OK
                         : fc_fail(error, FC_BAD_USAGE, "%s must be %s, not %s", name, listed,
                                   FC_NAME(value));
}

fc_status fc_read_names(const char *setting, const char *list, fc_arena *arena, fc_names *names,
                        fc_error *error) {
    fc_text *items = NULL;
    size_t count = 0;
    for (const char *at = list; at != NULL; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        fc_text name = fc_text_trim((fc_text){at, strcspn(at, ",")});
        if (name.size == 0)
            return fc_fail(error, FC_BAD_USAGE, "%s has an empty name in %s", setting,
                           FC_NAME(list));
        for (size_t i = 0; i < count; i++)
            if (fc_text_equal(items[i], name))
                return fc_fail(error, FC_BAD_USAGE, "%s names %s twice", setting, FC_QUOTE(name));
        if ((name.data = fc_arena_copy(arena, name)) == NULL ||
            !FC_APPEND(arena, items, count, name))
            return fc_fail_memory(error);
    }
    *names = (fc_names){items, count};
    return FC_OK;
}

fc_overrides fc_overrides_of(const fc_settings *given) {
#define TAKE(member) .member = given->member,
    return (fc_overrides){FC_EACH_MODEL_SETTING(TAKE)};
}

const char *fc_environment(const char *name) {
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

fc_status fc_choose_simd(fc_simd *simd, fc_error *error) {
    const char *wanted = fc_environment("FEATCOL_SIMD");
    *simd = fc_simd_best();
    if (wanted == NULL)
        return FC_OK;
    for (fc_simd named = FC_SIMD_SCALAR; named < FC_SIMD_COUNT; named++) {
        if (fc_simd_runs(named) && strcmp(wanted, fc_simd_name(named)) == 0) {
            *simd = named;
            return FC_OK;
        }
    }
    return fc_fail(error, FC_BAD_USAGE,
                   "FEATCOL_SIMD is %s, but this machine has only scalar%s and %s", FC_NAME(wanted),
                   *simd == FC_SIMD_AVX512 ? ", avx2" : "", fc_simd_name(*simd));
}

static fc_status read_error_policy(const fc_settings *given, fc_job *job, fc_error *error) {
    bool is_bounded = given->max_errors != NULL;
    int skips = is_bounded;
    FC_TRY(fc_read_choice(FC_GIVEN(given, on_error), FC_LIST("fail", "skip"), &skips, error));
    if (!skips && (is_bounded || given->rejects != NULL))
        return fc_fail(error, FC_BAD_USAGE, "%s needs %s skip",
                       is_bounded ? FC_SETTINGS.max_errors : FC_SETTINGS.rejects,
                       FC_SETTINGS.on_error);
    job->skips_errors = skips;
    job->max_errors = skips ? FC_UNLIMITED : 0;
    return fc_read_count(FC_GIVEN(given, max_errors), 0, INT64_MAX, &job->max_errors, error);
}

fc_status fc_read_job(const fc_settings *given, fc_job *job, fc_error *error) {
    *job = (fc_job){.limit = FC_UNLIMITED};
    FC_TRY(fc_choose_simd(&job->simd, error));
    FC_TRY(fc_read_count(FC_IN_ENVIRONMENT("FEATCOL_CHUNK_BYTES"), 1, INT64_MAX, &job->chunk_bytes,
                         error));
    job->chunk_bytes = FC_MIN(job->chunk_bytes, FC_MAX_RECORD_BYTES);
    FC_TRY(read_error_policy(given, job, error));
    return fc_read_count(FC_GIVEN(given, threads), 1, FC_MAX_THREADS, &job->threads, error);
}

static fc_status read_shard(fc_task *task, fc_error *error) {
    const char *value = task->given.shard;
    if (value == NULL)
        return FC_OK;
    const char *slash = strchr(value, '/');
    const char *first = fc_arena_copy(&task->arena, (fc_text){value, strcspn(value, "/")});
    if (first == NULL)
        return fc_fail_memory(error);
    int64_t index = 0;
    int64_t count = 0;
    if (slash == NULL || !fc_string_is_integer(first, &index) ||
        !fc_string_is_integer(slash + 1, &count) || index < 0 || index >= count)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s must be I/N with I from 0 to N - 1, such as 0/8, not %s",
                       FC_SETTINGS.shard, FC_NAME(value));
    task->job.inputs.shard_index = (uint64_t)index;
    task->job.inputs.shard_count = (uint64_t)count;
    return FC_OK;
}

static fc_status protect_inputs(const fc_job *job, const fc_model *model, fc_stage *stage,
                                fc_error *error) {
    FC_TRY(fc_stage_protect(stage, model->document.file, error));
    for (size_t i = 0; i < model->file_count; i++)
        FC_TRY(fc_stage_protect(stage, model->files[i], error));
    for (size_t i = 0; i < job->inputs.path_count; i++)
        FC_TRY(fc_stage_protect(stage, job->inputs.paths[i], error));
    return FC_OK;
}

fc_status fc_task_start(fc_task *task, const fc_model *model, fc_inputs inputs, fc_error *error) {
    fc_job *job = &task->job;
    FC_TRY(fc_read_job(&task->given, job, error));
    job->inputs = inputs;
    FC_TRY(read_shard(task, error));
    FC_TRY(fc_job_measure(job, &task->arena, error));
    FC_TRY(protect_inputs(job, model, task->stage, error));
    if (task->given.rejects != NULL)
        FC_TRY(fc_rejects_open(&task->rejects, task->stage, task->given.rejects, job, error));
    job->inputs.is_eager = task->rejects.file.is_stream;
    return FC_OK;
}

static void write_matches(const fc_program *program, const fc_report *report, fc_json_writer *top) {
    fc_json_writer joins = fc_json_open_object(top, "joins", FC_JSON_INLINE);
    for (size_t slot = 0; slot < program->step_count; slot++) {
        if (!fc_is_join(program->steps[slot]))
            continue;
        fc_tally tally = fc_report_tally(report, slot);
        fc_json_writer join =
            fc_json_open_object(&joins, program->steps[slot]->name, FC_JSON_INLINE);
        fc_json_put_count(&join, "values", tally.values);
        fc_json_put_count(&join, "unmatched", tally.oov);
        fc_json_close(&join);
    }
    fc_json_close(&joins);
}

void fc_task_write_counts(const fc_task *task, const fc_program *program, const fc_report *report,
                          fc_buffer *out) {
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_INLINE);
    fc_json_put_integer(&top, "format_version", 1);
    fc_json_put_count(&top, "rows", report->rows);
    fc_json_put_count(&top, "skipped", report->skipped);
    if (program->model->choice_id != 0)
        fc_json_put_count(&top, "left_out", fc_report_left_out(report));
    if (program->model->join_count > 0)
        write_matches(program, report, &top);
    if (task->share_names != NULL) {
        fc_json_writer shares = fc_json_open_object(&top, "shares", FC_JSON_INLINE);
        for (size_t i = 0; i < report->share_count; i++)
            fc_json_put_count(&shares, task->share_names[i], report->shares[i].rows);
        fc_json_close(&shares);
    }
    fc_json_end(&top);
}

fc_status fc_task_publish(fc_task *task, fc_error *error) {
    FC_TRY(fc_rejects_finish(&task->rejects, error));
    return fc_stage_publish(task->stage, error);
}

void fc_task_free(fc_task *task) {
    fc_rejects_free(&task->rejects);
    fc_arena_free(&task->arena);
}
