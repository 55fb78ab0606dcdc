/* The draft is tried on its own sample, by the reader and the evaluator that `fit` uses. */
#include <inttypes.h>
#include <stdio.h>

#include "base/settings.h"
#include "run/survey.h"
#include "tool/init/drafter.h"

/* The sample is already converted, and lacks its first lines. */
static fc_status compile(const fc_drafter *self, fc_model *model, fc_error *error) {
    const fc_sample *sample = &self->sample;
    char skip_lines[24];
    (void)snprintf(skip_lines, sizeof skip_lines, "%" PRIu64,
                   FC_MAX(sample->dialect.skip_lines, sample->lines_dropped) -
                       sample->lines_dropped);
    const fc_spec spec = {"", fc_buffer_text(&self->draft->text),
                          .overrides = {.encoding = sample->dialect.check_utf8 ? "utf-8" : "bytes",
                                        .skip_lines = skip_lines}};
    fc_diagnostics faults = {0};
    fc_status status = fc_model_compile(model, &spec, &faults, error);
    if (status == FC_BAD_SPEC) /* a very wide file can take it over a limit of specs */
        status = fc_fail_in(error, FC_BAD_DATA, sample->name, 0, "no valid spec can be drafted: %s",
                            faults.items[0].message);
    fc_diagnostics_free(&faults);
    return status;
}

static bool ignore(void *context, fc_batch *batch) {
    (void)context;
    (void)batch;
    return true;
}

static fc_status read_sample(const fc_drafter *self, fc_program *program, fc_report *report,
                             fc_error *error) {
    const fc_sample *sample = &self->sample;
    const fc_text last = fc_sample_row_text(sample, &sample->rows[sample->row_count - 1]);
    const fc_text text = {sample->text.data, (size_t)(last.data + last.size - sample->text.data)};
    fc_job job = {.source = &FC_CSV_SOURCE,
                  .inputs = {&sample->name, 1, 1, .text = text},
                  .threads = 1,
                  .simd = fc_simd_best(),
                  .limit = FC_UNLIMITED,
                  .max_errors = FC_UNLIMITED,
                  .skips_errors = true};
    FC_TRY(fc_job_adopt(&job, program, error));
    return fc_survey(&job, ignore, NULL, report, error);
}

static fc_status fail_refused(const fc_sample *sample, fc_error cause, fc_error *error) {
    return fc_fail_in(error, FC_BAD_DATA, sample->name, cause.where.line + sample->lines_dropped,
                      "fit would refuse the draft: " FC_CAUSE,
                      FC_CAUSE_ARGS(cause.message, cause.cause_size));
}

static fc_status judge(const fc_drafter *self, const fc_report *report, fc_error *error) {
    const fc_sample *sample = &self->sample;
    if (report->skipped > 0 && (!sample->skips_errors || report->rows == 0))
        return fail_refused(sample, report->first_skipped, error);
    uint64_t not_read = report->skipped + report->passed.counts[FC_PASSED_HEADER];
    if (report->rows <= sample->row_count && report->rows + not_read >= sample->row_count)
        return FC_OK;
    return fc_fail_in(error, FC_BAD_DATA, sample->name, 0,
                      "the draft would read %" PRIu64 " rows where the sample has %zu; say where "
                      "the table begins with %s, or what parts its cells with %s",
                      report->rows, sample->row_count, FC_SETTINGS.skip_lines,
                      FC_SETTINGS.delimiter);
}

static fc_status rehearse(const fc_drafter *self, fc_model *model, fc_program *program,
                          fc_report *report, fc_error *error) {
    FC_TRY(compile(self, model, error));
    FC_TRY(fc_program_start(program, model, FC_TO_FIT, error));
    FC_TRY(fc_program_add_outputs(program, (fc_names){0}, error));
    fc_status status = read_sample(self, program, report, error);
    if (status == FC_BAD_DATA)
        return fail_refused(&self->sample, *error, error);
    FC_TRY(status);
    return judge(self, report, error);
}

fc_status fc_rehearse_draft(const fc_drafter *self, fc_error *error) {
    fc_model model = {0};
    fc_program program = {0};
    fc_report report = {0};
    fc_status status = rehearse(self, &model, &program, &report, error);
    fc_report_free(&report);
    fc_program_free(&program);
    fc_model_free(&model);
    return status;
}
