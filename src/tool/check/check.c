#include "tool/check/check.h"

#include "base/settings.h"
#include "base/threads.h"
#include "run/load.h"
#include "run/survey.h"
#include "tool/check/compare.h"
#include "tool/check/data.h"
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
    fc_baseline baseline;
    bool has_baseline;    /* one that is sound */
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
    if (status == FC_BAD_SPEC || status == FC_BAD_DATA)
        fc_report_diagnostics(self->report, path, &self->found);
    if (status == FC_OK && (status = fc_meaning_of(&old->model, &old->meaning, error)) != FC_OK)
        old->meaning.model = NULL;
    return status;
}

static fc_status load_baseline(checker *self, fc_text text, fc_error *error) {
    const char *path = self->request->baseline;
    if (path == NULL)
        return FC_OK;
    const fc_status status = fc_baseline_load(&self->baseline, path, text, &self->found, error);
    fc_report_diagnostics(self->report, path, &self->found);
    self->has_baseline = status == FC_OK;
    return status;
}

/* Distributions take time, so they are gathered only if something will show or compare them. */
static bool wants_distributions(const checker *self) {
    return self->has_baseline || self->report->format->has_distributions;
}

static fc_status ask_of_data(const checker *self, const char *spec, const fc_meaning *meaning,
                             fc_data_request *asked, fc_error *error) {
    *asked = (fc_data_request){self->request->only, self->request->gates,
                               wants_distributions(self) ? meaning : NULL};
    return self->has_baseline ? fc_baseline_choose(&self->baseline, spec, &asked->baseline, error)
                              : FC_OK;
}

/* One file against one spec. */
typedef struct {
    const char *path;
    fc_job job;
    fc_model overridden;
    fc_diagnostics found;
    fc_data_summary summary;
    fc_status status;
    fc_error error;
} trial;

/* Overrides describe the data. They get a model of their own, so they cannot hide a change. */
static fc_status prepare_trial(checker *self, const fc_model *model, trial *made) {
    const fc_overrides *overrides = self->request->overrides;
    if (overrides != NULL)
        FC_TRY(
            fc_model_compile(&made->overridden,
                             &(fc_spec){model->document.file, fc_buffer_text(&model->document.text),
                                        FC_FILE_LOADER, *overrides},
                             &made->found, &made->error));
    fc_diagnostics_free(&made->found); /* its warnings have been reported */
    made->job.inputs = (fc_inputs){&made->path, 1, 1};
    FC_TRY(fc_job_measure(&made->job, &self->arena, &made->error));
    bool is_standard_input = strcmp(made->path, "-") == 0;
    if ((made->job.inputs.pipe != NULL && self->request->specs.count > 1) ||
        (is_standard_input && self->has_read_standard_input))
        return fc_fail(&made->error, FC_BAD_USAGE,
                       "%s can be read only once; give %s a file, or check one spec",
                       FC_PATH(fc_input_name(made->path)), FC_SETTINGS.data);
    self->has_read_standard_input |= is_standard_input;
    return FC_OK;
}

/* Trials that run at once. */
typedef struct {
    const fc_data_request *asked;
    const fc_model *model; /* NULL if each has its own */
    trial *trials;
    size_t count;
    atomic_size_t next;
} trial_group;

static void *run_trials(void *context) {
    trial_group *group = context;
    for (size_t i; (i = atomic_fetch_add(&group->next, 1)) < group->count;) {
        trial *at = &group->trials[i];
        if (at->status != FC_OK)
            continue;
        const fc_model *model = group->model != NULL ? group->model : &at->overridden;
        fc_json_document document = fc_model_document(model, &at->found);
        at->status =
            fc_check_data(model, &document, at->job, group->asked, &at->summary, &at->error);
    }
    return NULL;
}

static fc_status end_trial(checker *self, const char *spec, trial *ended, fc_error *error) {
    if (ended->status == FC_OK)
        fc_report_rates(self->report, &ended->summary);
    fc_report_diagnostics(self->report, spec, &ended->found);
    fc_arena_free(&ended->summary.arena);
    fc_model_free(&ended->overridden);
    bool has_bad_rows = ended->status == FC_OK && ended->summary.bad_rows > 0;
    *error = ended->error;
    return note(self, spec, ended->path, has_bad_rows ? FC_BAD_DATA : ended->status, error);
}

/* Gives the job of each file. Whatever is wrong with one is left for its trial to tell. */
static size_t count_at_once(checker *self, fc_job *job) {
    fc_job all = *job = self->request->job;
    all.inputs = (fc_inputs){self->request->data.paths, self->request->data.count, 1};
    size_t count =
        fc_job_measure(&all, &self->arena, &(fc_error){0}) == FC_OK ? fc_files_at_once(&all) : 1;
    job->threads = count > 1 ? all.threads / count : job->threads;
    return count;
}

/* Each file is judged alone, so that a good one cannot make up for a bad one. */
static fc_status check_data(checker *self, const fc_model *model, const fc_meaning *meaning,
                            fc_error *error) {
    fc_data_request asked;
    FC_TRY(ask_of_data(self, model->document.file, meaning, &asked, error));
    const fc_paths *data = &self->request->data;
    fc_job job;
    const size_t at_once = count_at_once(self, &job);
    trial *trials = fc_arena_alloc(&self->arena, at_once, sizeof *trials);
    fc_status status = trials != NULL ? FC_OK : fc_fail_memory(error);
    for (size_t done = 0; trials != NULL && status == FC_OK && done < data->count;
         done += at_once) {
        trial_group group = {&asked, self->request->overrides == NULL ? model : NULL, trials,
                             FC_MIN(at_once, data->count - done)};
        for (size_t i = 0; i < group.count; i++) {
            trials[i] = (trial){data->paths[done + i], job};
            trials[i].status = prepare_trial(self, model, &trials[i]);
        }
        fc_run_together(run_trials, &group, group.count);
        for (size_t i = 0; i < group.count; i++) {
            fc_status noted = end_trial(self, model->document.file, &trials[i],
                                        status == FC_OK ? error : &(fc_error){0});
            status = status == FC_OK ? noted : status;
        }
    }
    return status;
}

/* Between which specs an append is. */
typedef struct {
    fc_check_report *report;
    const char *spec, *old;
} comparing;

static void report_append(void *context, const fc_append *append) {
    const comparing *self = context;
    fc_report_append(self->report, (fc_allowed){self->spec, self->old, append});
}

static fc_status compare_with_olds(checker *self, const fc_meaning *meaning, fc_error *error) {
    const fc_paths *olds = &self->request->olds;
    fc_json_document document = fc_model_document(meaning->model, &self->found);
    for (size_t i = 0; i < olds->count; i++) {
        comparing context = {self->report, document.file, olds->paths[i]};
        const fc_comparison asked = {&self->olds[i].meaning, olds->count > 1,
                                     self->request->allows_append, report_append, &context};
        if (asked.old->model != NULL)
            FC_TRY(fc_compare(&asked, meaning, &document, error));
        fc_report_diagnostics(self->report, document.file, &self->found);
    }
    return FC_OK;
}

static fc_status report_warnings(checker *self, const char *path, const fc_model *model,
                                 fc_error *error) {
    fc_json_document document = fc_model_document(model, &self->found);
    FC_TRY(fc_add_warnings(model, &document, error));
    fc_report_diagnostics(self->report, path, &self->found);
    return FC_OK;
}

static fc_status check_text(checker *self, const char *path, fc_model *model, fc_meaning *meaning,
                            fc_error *error) {
    const fc_check_request *request = self->request;
    fc_status status = fc_model_load(model, path, (fc_overrides){0}, &self->found, error);
    if (status == FC_BAD_DATA) /* that of a table */
        fc_report_diagnostics(self->report, path, &self->found);
    if (status != FC_OK && status != FC_BAD_SPEC)
        return status;
    FC_TRY(report_warnings(self, path, model, error));
    const bool needs_meaning =
        request->olds.count > 0 || (request->data.count > 0 && wants_distributions(self));
    if (status != FC_OK || !needs_meaning)
        return status;
    FC_TRY(fc_meaning_of(model, meaning, error));
    return compare_with_olds(self, meaning, error);
}

static fc_status check_spec(checker *self, const char *path, fc_error *error) {
    fc_model model = {0};
    fc_meaning meaning = {0};
    fc_status status = check_text(self, path, &model, &meaning, error);
    bool is_valid = status == FC_OK;
    status = note(self, path, path, status, error);
    if (is_valid && status == FC_OK && self->request->data.count > 0)
        status = check_data(self, &model, &meaning, error);
    fc_meaning_free(&meaning);
    fc_model_free(&model);
    return status;
}

/* Gives the verdict. */
static fc_status end_check(checker *self) {
    const fc_check_report *report = self->report;
    fc_diagnostics_free(&self->found);
    fc_baseline_free(&self->baseline);
    fc_arena_free(&self->arena);
    bool has_findings = report->errors > 0 || (self->request->is_strict && report->warnings > 0);
    return self->worst == FC_OK && has_findings ? FC_BAD_SPEC : self->worst;
}

fc_status fc_check(const fc_check_request *request, fc_check_report *report, fc_status *verdict,
                   fc_error *error) {
    checker self = {request, report};
    const fc_paths *olds = &request->olds;
    self.olds = fc_arena_zeroed(&self.arena, olds->count, sizeof *self.olds);
    if (self.olds == NULL)
        return fc_fail_memory(error);
    report->lists_appends = request->allows_append;
    fc_status status = note(&self, request->baseline, request->baseline,
                            load_baseline(&self, (fc_text){0}, error), error);
    for (size_t i = 0; status == FC_OK && i < olds->count; i++)
        status = note(&self, olds->paths[i], olds->paths[i],
                      load_old(&self, olds->paths[i], &self.olds[i], error), error);
    for (size_t i = 0; status == FC_OK && i < request->specs.count; i++)
        status = check_spec(&self, request->specs.paths[i], error);
    for (size_t i = 0; i < olds->count; i++) {
        fc_meaning_free(&self.olds[i].meaning);
        fc_model_free(&self.olds[i].model);
    }
    *verdict = end_check(&self);
    return status;
}

static fc_status check_source(checker *self, const fc_checked_source *source, fc_meaning *meaning,
                              fc_error *error) {
    const char *spec = source->spec->document.file;
    fc_data_request asked;
    if (load_baseline(self, source->baseline, error) == FC_SYSTEM)
        return FC_SYSTEM;
    FC_TRY(report_warnings(self, spec, source->spec, error));
    FC_TRY(fc_meaning_of(source->spec, meaning, error));
    FC_TRY(ask_of_data(self, spec, meaning, &asked, error));
    asked.name = source->name;
    trial only = {source->name, source->job};
    run_trials(&(trial_group){&asked, source->overridden, &only, 1});
    FC_TRY(end_trial(self, spec, &only, error));
    return only.status == FC_SYSTEM ? FC_SYSTEM : FC_OK;
}

fc_status fc_check_source(const fc_check_request *request, const fc_checked_source *source,
                          fc_check_report *report, fc_status *verdict, fc_error *error) {
    checker self = {request, report};
    fc_meaning meaning = {0};
    const fc_status status = check_source(&self, source, &meaning, error);
    fc_meaning_free(&meaning);
    *verdict = end_check(&self);
    return status;
}
