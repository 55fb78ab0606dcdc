#include "tool/check/check.h"

#include "base/settings.h"
#include "run/load.h"
#include "tool/check/compare.h"
#include "tool/check/warnings.h"

typedef struct {
    fc_model model;
    fc_meaning meaning; /* without a model if the spec is faulty */
} older;

typedef struct {
    const fc_check_request *request;
    fc_check_report *report;
    fc_status worst;
    bool has_read_standard_input;
    older *olds;
    fc_diagnostics found; /* and not yet reported */
    fc_arena arena;
} checker;

/* Notes how one step went. Only wrong usage keeps the other specs from being checked. */
static fc_status note(checker *self, const char *spec, const char *file, fc_status status,
                      const fc_error *error) {
    fc_diagnostics_free(&self->found);
    if (status == FC_SYSTEM)
        fc_report_diagnostic(
            self->report, spec,
            (fc_diagnostic){.code = "unreadable", .file = file, .message = error->message});
    self->worst = FC_MAX(self->worst, status);
    return status == FC_BAD_USAGE ? status : FC_OK;
}

static fc_status load_old(checker *self, const char *path, older *old, fc_error *error) {
    fc_status status = fc_model_load(&old->model, path, (fc_overrides){0}, &self->found, error);
    if (status == FC_BAD_SPEC)
        fc_report_diagnostics(self->report, path, &self->found);
    if (status == FC_OK && (status = fc_meaning_of(&old->model, &old->meaning, error)) != FC_OK)
        old->meaning.model = NULL;
    return status;
}

static fc_status measure(checker *self, const fc_model *model, const char *data, fc_error *error) {
    fc_job job = self->request->job;
    job.inputs = (fc_inputs){&data, 1, 1};
    fc_diagnostics_free(&self->found); /* its warnings have been reported */
    FC_TRY(fc_job_measure(&job, &self->arena, error));
    bool is_standard_input = strcmp(data, "-") == 0;
    if ((job.inputs.pipe != NULL && self->request->specs.count > 1) ||
        (is_standard_input && self->has_read_standard_input))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s can be read only once; give %s a file, or check one spec",
                       FC_PATH(fc_input_name(data)), FC_SETTINGS.data);
    self->has_read_standard_input |= is_standard_input;
    fc_json_document document = fc_model_document(model, &self->found);
    fc_data_summary summary;
    fc_status status = fc_check_data(model, &document, job, self->request->gates, &summary, error);
    if (status == FC_OK)
        fc_report_rates(self->report, &summary);
    fc_arena_free(&summary.arena);
    return status == FC_OK && summary.bad_rows > 0 ? FC_BAD_DATA : status;
}

/* Overrides describe the data. They get a model of their own, so they cannot hide a change. */
static fc_status check_data(checker *self, const fc_model *model, const char *data,
                            fc_error *error) {
    const fc_overrides *overrides = self->request->overrides;
    const char *path = model->document.file;
    fc_model overridden = {0};
    fc_status status = FC_OK;
    if (overrides != NULL)
        status = fc_model_compile(
            &overridden,
            &(fc_spec){path, fc_buffer_text(&model->document.text), FC_FILE_LOADER, *overrides},
            &self->found, error);
    if (status == FC_OK)
        status = measure(self, overrides != NULL ? &overridden : model, data, error);
    fc_report_diagnostics(self->report, path, &self->found);
    fc_model_free(&overridden);
    return status;
}

static fc_status check_text(checker *self, const char *path, fc_model *model, fc_error *error) {
    size_t old_count = self->request->olds.count;
    fc_status status = fc_model_load(model, path, (fc_overrides){0}, &self->found, error);
    if (status != FC_OK && status != FC_BAD_SPEC)
        return status;
    fc_json_document document = fc_model_document(model, &self->found);
    FC_TRY(fc_add_warnings(model, &document, error));
    fc_report_diagnostics(self->report, path, &self->found);
    for (size_t i = 0; status == FC_OK && i < old_count; i++) {
        if (self->olds[i].meaning.model != NULL)
            status = fc_compare(&self->olds[i].meaning, old_count > 1, model, &document, error);
        fc_report_diagnostics(self->report, path, &self->found);
    }
    return status;
}

static fc_status check_spec(checker *self, const char *path, fc_error *error) {
    const fc_paths *data = &self->request->data;
    fc_model model = {0};
    fc_status status = check_text(self, path, &model, error);
    bool is_valid = status == FC_OK;
    status = note(self, path, path, status, error);
    /* Each file is judged alone, so that a good one cannot make up for a bad one. */
    for (size_t i = 0; is_valid && status == FC_OK && i < data->count; i++)
        status = note(self, path, data->paths[i], check_data(self, &model, data->paths[i], error),
                      error);
    fc_model_free(&model);
    return status;
}

fc_status fc_check(const fc_check_request *request, fc_check_report *report, fc_status *verdict,
                   fc_error *error) {
    checker self = {request, report};
    const fc_paths *olds = &request->olds;
    self.olds = fc_arena_zeroed(&self.arena, olds->count, sizeof *self.olds);
    if (self.olds == NULL)
        return fc_fail_memory(error);
    fc_status status = FC_OK;
    for (size_t i = 0; status == FC_OK && i < olds->count; i++)
        status = note(&self, olds->paths[i], olds->paths[i],
                      load_old(&self, olds->paths[i], &self.olds[i], error), error);
    for (size_t i = 0; status == FC_OK && i < request->specs.count; i++)
        status = check_spec(&self, request->specs.paths[i], error);
    bool has_findings = report->errors > 0 || (request->is_strict && report->warnings > 0);
    *verdict = self.worst == FC_OK && has_findings ? FC_BAD_SPEC : self.worst;
    for (size_t i = 0; i < olds->count; i++) {
        fc_meaning_free(&self.olds[i].meaning);
        fc_model_free(&self.olds[i].model);
    }
    fc_arena_free(&self.arena);
    return status;
}
