#include "tool/check/data.h"

#include <inttypes.h>

#include "base/c_locale.h"
#include "base/settings.h"
#include "base/threads.h"
#include "run/survey.h"
#include "tool/check/verdict.h"

enum {
    MOST_LISTED_ROWS = 20,
    /* Pairs of id and value that the samples of collisions keep: in all, and for one column. */
    ALL_SAMPLES = 1 << 19,
    LARGEST_SAMPLE = 1 << 16,
    SMALLEST_SAMPLE = 64,
};

/* What the workers share of one field or column. */
typedef struct {
    pthread_mutex_t lock;
    fc_collision_sample sample;
    fc_gatherer gatherer;
} meter;

typedef struct {
    fc_json_document *document;
    fc_data_summary *summary;
    const fc_data_request *request;
    fc_program needed;   /* by the outputs */
    fc_program program;  /* all of that which awaits no fit */
    bool *has_own_rates; /* by index: the fields whose missing cells no column counts */
    fc_limits *limits;   /* likewise */
    meter *meters;       /* one for each of the summary's rates */
    size_t listed_rows;
} survey;

static bool is_ready(const survey *self, const fc_node *node) {
    return fc_slot_of(&self->program, node) != FC_NO_SLOT;
}

static fc_status add_if_ready(survey *self, const fc_node *node, fc_error *error) {
    bool can_run = !node->is_provisional;
    for (size_t i = 0; i < node->input_count; i++)
        can_run &= is_ready(self, node->inputs[i]);
    for (size_t i = 0; i < node->input_count; i++)
        self->has_own_rates[node->inputs[i]->index] |= !can_run;
    self->has_own_rates[node->index] = node->defaults.count > 0;
    return can_run ? fc_program_add_node(&self->program, node, error) : FC_OK;
}

/* Outputs are evaluated too, since they have bad rows of their own. */
static fc_status make_program(survey *self, const fc_model *model, fc_error *error) {
    if ((self->has_own_rates =
             fc_arena_zeroed(&self->summary->arena, model->node_count, sizeof(bool))) == NULL)
        return fc_fail_memory(error);
    FC_TRY(fc_program_list(&self->needed, model, self->request->only, error));
    FC_TRY(fc_program_start(&self->program, model, FC_TO_RUN, error));
    self->program.keeps_cells = true;
    for (size_t slot = 0; slot < self->needed.step_count; slot++)
        FC_TRY(add_if_ready(self, self->needed.steps[slot], error));
    for (size_t number = 0; number < self->needed.output_count; number++) {
        const fc_output *at = self->needed.outputs[number];
        bool can_run = true;
        for (size_t i = 0; i < at->column_count; i++)
            can_run &= is_ready(self, at->columns[i].column);
        if (can_run)
            FC_TRY(fc_program_add_output(&self->program, at, error));
    }
    return FC_OK;
}

static bool is_measured(const survey *self, const fc_node *step) {
    return fc_is_field(step) ? self->has_own_rates[step->index] : fc_id_source(step) == step;
}

static bool start_profile(const survey *self, fc_rates *rates, meter *shared) {
    const fc_meaning *meaning = self->request->meaning;
    const fc_node *column = rates->subject;
    if (meaning == NULL || !fc_is_column(column))
        return true;
    const fc_part_meaning *part =
        &meaning->nodes[fc_model_column(meaning->model, column->name)->index];
    rates->has_profile = true;
    rates->definition = fc_lasting_digest(part, UINT64_MAX);
    if (self->request->baseline != NULL)
        rates->standing = fc_find_earlier(self->request->baseline, column, part, &rates->earlier);
    return fc_gatherer_start(&shared->gatherer, column,
                             rates->earlier != NULL ? &rates->earlier->distribution : NULL,
                             &self->summary->arena);
}

static fc_status start_meters(survey *self, fc_error *error) {
    const fc_program *program = &self->program;
    fc_data_summary *summary = self->summary;
    fc_arena *arena = &summary->arena;
    summary->rates = fc_arena_zeroed(arena, program->step_count, sizeof *summary->rates);
    self->meters = fc_arena_zeroed(arena, program->step_count, sizeof *self->meters);
    if (summary->rates == NULL || self->meters == NULL)
        return fc_fail_memory(error);
    size_t hashed = 0;
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const fc_node *step = program->steps[slot];
        if (is_measured(self, step))
            summary->rates[summary->rate_count++] = (fc_rates){step};
        hashed += step->is_hashed;
    }
    size_t each = FC_MIN(ALL_SAMPLES / FC_MAX(hashed, 1), LARGEST_SAMPLE);
    for (size_t i = 0; i < summary->rate_count; i++) {
        self->meters[i] =
            (meter){PTHREAD_MUTEX_INITIALIZER, {.capacity = FC_MAX(each, SMALLEST_SAMPLE)}};
        if (!start_profile(self, &summary->rates[i], &self->meters[i]))
            return fc_fail_memory(error);
    }
    return FC_OK;
}

static bool count_missing(fc_batch *batch, fc_rates *rates, meter *shared) {
    fc_value bare;
    if (!fc_field_without_default(fc_field_of(rates->subject), batch, &bare))
        return false;
    size_t empty_lists = fc_value_count_empty_lists(&bare, batch->rows);
    size_t missing = fc_value_count_missing(&bare) + empty_lists;
    pthread_mutex_lock(&shared->lock);
    rates->values += bare.count + empty_lists;
    rates->missing += missing;
    pthread_mutex_unlock(&shared->lock);
    return true;
}

static bool sample_collisions(fc_batch *batch, const fc_node *column, meter *shared) {
    const fc_value *ids = fc_value_of(column, batch);
    const int64_t *prints = column->type->fingerprints(column, batch);
    fc_lock_eagerly(&shared->lock);
    bool ok =
        prints != NULL && fc_collisions_add(&shared->sample, ids->integers, prints, ids->count);
    pthread_mutex_unlock(&shared->lock);
    return ok;
}

static bool observe(void *context, fc_batch *batch) {
    survey *self = context;
    bool ok = true;
    for (size_t i = 0; ok && i < self->summary->rate_count; i++) {
        fc_rates *rates = &self->summary->rates[i];
        if (fc_is_field(rates->subject))
            ok = count_missing(batch, rates, &self->meters[i]);
        else if (rates->subject->is_hashed)
            ok = sample_collisions(batch, rates->subject, &self->meters[i]);
        ok = ok && (!rates->has_profile || fc_gatherer_add(&self->meters[i].gatherer, batch));
    }
    return ok;
}

/* A finding's place is a line, so a row that has none goes before its message. Those of a caller's
 * own table count from 0. */
enum { ROW_BYTES = 32 };
static const char *row_of(const fc_location *where, char out[ROW_BYTES]) {
    if (where->row_in_file > 0 || where->file == NULL)
        fc_format_into(out, ROW_BYTES, "row %" PRIu64 ": ",
                       where->row_in_file > 0 ? where->row_in_file : where->row - 1);
    return out;
}

static const char *file_of(const survey *self, const fc_location *where) {
    return where->file != NULL ? where->file : self->summary->file;
}

static fc_status list_bad_row(void *context, const fc_reject *reject, fc_error *error) {
    (void)error;
    survey *self = context;
    if (self->listed_rows++ < MOST_LISTED_ROWS)
        fc_object_fault_in(&(fc_object){self->document}, NULL, file_of(self, &reject->where),
                           reject->where.line, "bad-row", "%s" FC_CAUSE,
                           row_of(&reject->where, (char[ROW_BYTES]){0}),
                           FC_CAUSE_ARGS(reject->fault->reason, reject->fault->cause_size));
    return FC_OK;
}

static void report_in_data(survey *self, bool is_warning, const char *code, fc_error found) {
    char *end = found.message + found.cause_size;
    const char *hint = *end != '\0' ? fc_hint_after(end) : NULL;
    *end = '\0';
    fc_json_report(self->document, NULL,
                   (fc_diagnostic){is_warning, code, file_of(self, &found.where), found.where.line,
                                   1, .message = found.message, hint});
}

static void finish_rates(survey *self, const fc_report *report) {
    fc_data_summary *summary = self->summary;
    summary->rows = report->rows;
    summary->bad_rows = report->skipped;
    for (size_t i = 0; i < summary->rate_count; i++) {
        fc_rates *rates = &summary->rates[i];
        const fc_node *column = rates->subject;
        if (fc_is_field(column))
            continue;
        fc_tally tally = fc_report_tally(report, fc_slot_of(&self->program, column));
        rates->values = tally.values;
        rates->missing = tally.missing;
        rates->looked_up = tally.values - (column->missing == FC_MISSING_KEEP ? 0 : tally.missing);
        rates->unknown = tally.oov;
        if (column->is_hashed)
            rates->collisions = fc_collisions_count(&self->meters[i].sample);
    }
}

static fc_status finish_profiles(survey *self, fc_error *error) {
    fc_data_summary *summary = self->summary;
    size_t compared = 0;
    for (size_t i = 0; i < summary->rate_count; i++) {
        fc_rates *rates = &summary->rates[i];
        rates->standing = summary->rows > 0 ? rates->standing : FC_NOT_ASKED;
        compared += rates->standing == FC_COMPARED;
    }
    for (size_t i = 0; i < summary->rate_count; i++) {
        fc_rates *rates = &summary->rates[i];
        if (rates->has_profile &&
            !fc_gatherer_finish(&self->meters[i].gatherer, &summary->arena, &rates->profile))
            return fc_fail_memory(error);
        if (rates->standing == FC_COMPARED)
            rates->drift = fc_drift_of(rates->subject, &rates->profile, summary->rows,
                                       rates->earlier, compared, &summary->arena);
    }
    return summary->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

static void judge(const survey *self) {
    fc_data_summary *summary = self->summary;
    if (summary->bad_rows > MOST_LISTED_ROWS)
        fc_object_fault_in(&(fc_object){self->document}, NULL, summary->file, 0, "bad-row",
                           "%" PRIu64 " more rows are bad; to list them all, use featcol run "
                           "%s skip %s FILE",
                           summary->bad_rows - MOST_LISTED_ROWS, FC_SETTINGS.on_error,
                           FC_SETTINGS.rejects);
    for (size_t slot = 0; slot < self->needed.step_count; slot++)
        if (!is_ready(self, self->needed.steps[slot]))
            fc_judge_unfitted(self->needed.steps[slot], self->limits, self->document);
    fc_judge_rates(summary, self->limits, self->document);
}

static fc_status read_file(survey *self, fc_job job, fc_error *error) {
    job.program = &self->program;
    job.limit = job.max_errors = FC_UNLIMITED;
    job.skips_errors = true;
    job.on_reject = list_bad_row;
    job.reject_context = self;
    fc_report report = {0};
    fc_status status = fc_survey(&job, observe, self, &report, error);
    if (status == FC_BAD_DATA)
        report_in_data(self, false, "bad-data", *error);
    else if (status == FC_OK)
        finish_rates(self, &report);
    if (report.passed.doubt_count > 0)
        report_in_data(self, true, "doubtful-title", report.passed.first_doubt);
    fc_report_free(&report);
    return status;
}

static fc_status run_survey(survey *self, const fc_model *model, fc_job job, fc_error *error) {
    FC_TRY(make_program(self, model, error));
    FC_TRY(fc_place_gates(&self->request->gates, &self->needed, self->has_own_rates,
                          &self->summary->arena, &self->limits, error));
    FC_TRY(start_meters(self, error));
    FC_TRY(read_file(self, job, error));
    FC_TRY(finish_profiles(self, error));
    judge(self);
    return FC_OK;
}

fc_status fc_check_data(const fc_model *model, fc_json_document *document, fc_job job,
                        const fc_data_request *request, fc_data_summary *summary, fc_error *error) {
    const char *name =
        request->name != NULL ? request->name : fc_input_name(fc_named_path(&job.inputs, 0));
    *summary = (fc_data_summary){document->file, name, .baseline = request->baseline};
    survey self = {document, summary, request};
    fc_status status = run_survey(&self, model, job, error);
    for (size_t i = 0; i < summary->rate_count; i++) {
        fc_collisions_free(&self.meters[i].sample);
        fc_gatherer_free(&self.meters[i].gatherer);
    }
    fc_program_free(&self.program);
    fc_program_free(&self.needed);
    return status;
}
