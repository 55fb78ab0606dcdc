#include "cli/job.h"

#include <stdlib.h>

#include "run/load.h"

const cli_option CLI_INPUT_OPTIONS[] = {
    {"delimiter", 0, "CHAR", "The character between cells; \\t or tab for a tab."},
    {"encoding", 0, "NAME", "The files' encoding, as iconv names it, or bytes."},
    {"decimal", 0, "CHAR", "The decimal mark: . or ,"},
    {"thousands", 0, "CHAR", "The mark between groups of digits."},
    {"skip-lines", 0, "N", "Skip this many lines of each file first."},
    {0},
};

const cli_option CLI_JOB_OPTIONS[] = {
    {"threads", 'j', "N", "Workers; by default, one for each CPU."},
    {"on-error", 0, "fail|skip", "What a bad row does; by default, fail."},
    {"max-errors", 0, "N", "Skip up to N bad rows, and fail on the next."},
    {"rejects", 0, "FILE", "Write the skipped rows there, as JSON lines."},
    {"shard", 0, "I/N", "Read only part I (from 0) of N of the files' bytes."},
    {"quiet", 'q', NULL, "Show no progress bar and no summary."},
    {0},
};

fc_overrides cli_overrides(const cli_arguments *arguments) {
    return (fc_overrides){cli_value(arguments, "delimiter"), cli_value(arguments, "encoding"),
                          cli_value(arguments, "decimal"), cli_value(arguments, "thousands"),
                          cli_value(arguments, "skip-lines")};
}

void cli_say_diagnostic(const fc_diagnostic *diagnostic) {
    fc_buffer place = {0};
    if (diagnostic->line > 0)
        fc_buffer_format(&place, ":%zu:%zu", diagnostic->line, diagnostic->column);
    cli_say("%s%s: %s%s%s%s", FC_PATH(diagnostic->file), fc_buffer_string(&place),
            diagnostic->is_warning ? "warning: " : "", diagnostic->message,
            diagnostic->hint != NULL ? "; " : "", diagnostic->hint != NULL ? diagnostic->hint : "");
    fc_buffer_free(&place);
}

fc_status cli_load_model(const cli_arguments *arguments, fc_model *model, fc_error *error) {
    enum { MOST_SHOWN = 20 };
    const char *path = arguments->operands[0];
    fc_diagnostics list = {0};
    fc_status status = fc_model_load(model, path, cli_overrides(arguments), &list, error);
    size_t count = 0;
    for (size_t i = 0; (status == FC_OK || status == FC_BAD_SPEC) && i < list.count; i++)
        if (list.items[i].is_warning == (status == FC_OK) && count++ < MOST_SHOWN)
            cli_say_diagnostic(&list.items[i]);
    if (count > MOST_SHOWN)
        cli_say("%s: and %zu more", FC_PATH(path), count - MOST_SHOWN + list.dropped);
    if (count > 0)
        error->message[0] = '\0';
    fc_diagnostics_free(&list);
    return status;
}

fc_status cli_print_draft(fc_status status, fc_draft *draft, fc_error *error) {
    for (size_t i = 0; status == FC_OK && i < draft->note_count; i++)
        cli_say("note: %s", draft->notes[i]);
    if (status == FC_OK)
        status = cli_print(&draft->text, error);
    fc_draft_free(draft);
    return status;
}

fc_status cli_choose_simd(fc_simd *simd, fc_error *error) {
    const char *wanted = getenv("FEATCOL_SIMD");
    *simd = fc_simd_best();
    if (wanted == NULL || *wanted == '\0' || strcmp(wanted, fc_simd_name(*simd)) == 0)
        return FC_OK;
    if (strcmp(wanted, fc_simd_name(FC_SIMD_SCALAR)) != 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "FEATCOL_SIMD is %s, but this machine has only scalar and %s",
                       FC_NAME(wanted), fc_simd_name(*simd));
    *simd = FC_SIMD_SCALAR;
    return FC_OK;
}

static fc_status read_chunk_bytes(fc_job *job, fc_error *error) {
    const char *value = getenv("FEATCOL_CHUNK_BYTES");
    int64_t bytes = 0;
    if (value != NULL && *value != '\0' && (!fc_string_is_integer(value, &bytes) || bytes < 1))
        return fc_fail(error, FC_BAD_USAGE, "FEATCOL_CHUNK_BYTES must be 1 or more, not %s",
                       FC_NAME(value));
    job->chunk_bytes = FC_MIN((size_t)bytes, FC_MAX_RECORD_BYTES);
    return FC_OK;
}

static fc_status read_error_policy(fc_job *job, const cli_arguments *arguments, fc_error *error) {
    bool is_bounded = cli_value(arguments, "max-errors") != NULL;
    int skips = is_bounded;
    FC_TRY(cli_choice(arguments, "on-error", FC_LIST("fail", "skip"), &skips, error));
    if (!skips && (is_bounded || cli_value(arguments, "rejects") != NULL))
        return fc_fail(error, FC_BAD_USAGE, "--%s needs --on-error skip",
                       is_bounded ? "max-errors" : "rejects");
    job->skips_errors = skips;
    job->max_errors = skips ? FC_UNLIMITED : 0;
    return cli_count(arguments, "max-errors", 0, INT64_MAX, &job->max_errors, error);
}

static fc_status read_shard(cli_job *job, const cli_arguments *arguments, fc_error *error) {
    const char *value = cli_value(arguments, "shard");
    if (value == NULL)
        return FC_OK;
    const char *slash = strchr(value, '/');
    const char *first = fc_arena_copy(&job->arena, (fc_text){value, strcspn(value, "/")});
    if (first == NULL)
        return fc_fail_memory(error);
    int64_t index = 0;
    int64_t count = 0;
    if (slash == NULL || !fc_string_is_integer(first, &index) ||
        !fc_string_is_integer(slash + 1, &count) || index < 0 || index >= count)
        return fc_fail(error, FC_BAD_USAGE,
                       "--shard must be I/N with I from 0 to N - 1, such as 0/8, not %s",
                       FC_NAME(value));

    job->job.inputs.shard_index = (uint64_t)index;
    job->job.inputs.shard_count = (uint64_t)count;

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

fc_status cli_read_job(const cli_arguments *arguments, fc_job *job, fc_error *error) {
    *job = (fc_job){.source = &FC_CSV_SOURCE, .limit = FC_UNLIMITED};
    FC_TRY(cli_choose_simd(&job->simd, error));
    FC_TRY(read_chunk_bytes(job, error));
    FC_TRY(read_error_policy(job, arguments, error));
    return cli_count(arguments, "threads", 1, FC_MAX_THREADS, &job->threads, error);
}

fc_status cli_job_start(cli_job *job, const cli_arguments *arguments, const fc_model *model,
                        fc_error *error) {
    static const char *const standard_input[] = {"-"};
    fc_job *engine = &job->job;
    size_t count = arguments->operand_count - 1;
    FC_TRY(cli_read_job(arguments, engine, error));
    engine->inputs =
        (fc_inputs){count > 0 ? arguments->operands + 1 : standard_input, FC_MAX(count, 1), 1};
    job->quiet = cli_value(arguments, "quiet") != NULL;
    FC_TRY(read_shard(job, arguments, error));
    FC_TRY(fc_job_measure(engine, &job->arena, error));
    FC_TRY(protect_inputs(engine, model, arguments->stage, error));
    const char *rejects = cli_value(arguments, "rejects");
    if (rejects != NULL)
        FC_TRY(fc_rejects_open(&job->rejects, arguments->stage, rejects, engine, error));
    engine->inputs.is_eager = job->rejects.file.is_stream;
    return FC_OK;
}

fc_status cli_job_publish(cli_job *job, const cli_arguments *arguments, fc_error *error) {
    FC_TRY(fc_rejects_finish(&job->rejects, error));
    return fc_stage_publish(arguments->stage, error);
}

void cli_job_free(cli_job *job) {
    fc_rejects_free(&job->rejects);
    fc_arena_free(&job->arena);
}
