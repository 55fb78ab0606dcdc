#include "tool/check/data.h"

#include <inttypes.h>

#include "base/c_locale.h"
#include "base/settings.h"
#include "base/threads.h"
#include "run/survey.h"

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
} meter;

typedef struct {
    fc_json_document *document;
    fc_data_summary *summary;
    fc_names only;
    fc_program needed;  /* by the outputs */
    fc_program program; /* all of that which awaits no fit */
    bool *feeds_a_fit;  /* by index */
    meter *meters;      /* one for each of the summary's rates */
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
        self->feeds_a_fit[node->inputs[i]->index] |= !can_run;
    return can_run ? fc_program_add_node(&self->program, node, error) : FC_OK;
}

/* Outputs are evaluated too, since they have bad rows of their own. */
static fc_status make_program(survey *self, const fc_model *model, fc_error *error) {
    if ((self->feeds_a_fit =
             fc_arena_zeroed(&self->summary->arena, model->node_count, sizeof(bool))) == NULL)
        return fc_fail_memory(error);
    FC_TRY(fc_program_start(&self->needed, model, FC_TO_LIST, error));
    FC_TRY(fc_program_add_outputs(&self->needed, self->only, error));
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
    return fc_is_field(step) ? step->defaults.count > 0 || self->feeds_a_fit[step->index]
                             : fc_id_source(step) == step;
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
    for (size_t i = 0; i < summary->rate_count; i++)
        self->meters[i] =
            (meter){PTHREAD_MUTEX_INITIALIZER, {.capacity = FC_MAX(each, SMALLEST_SAMPLE)}};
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
    }
    return ok;
}

/* A finding's place is a line, so a row of a file of columns goes before its message. */
enum { ROW_BYTES = 32 };
static const char *row_of(const fc_location *where, char out[ROW_BYTES]) {
    if (where->row_in_file > 0)
        fc_format_into(out, ROW_BYTES, "row %" PRIu64 ": ", where->row_in_file);
    return out;
}

static fc_status list_bad_row(void *context, const fc_reject *reject, fc_error *error) {
    (void)error;
    survey *self = context;
    if (self->listed_rows++ < MOST_LISTED_ROWS)
        fc_object_fault_in(&(fc_object){self->document}, NULL, reject->where.file,
                           reject->where.line, "bad-row", "%s" FC_CAUSE,
                           row_of(&reject->where, (char[ROW_BYTES]){0}),
                           FC_CAUSE_ARGS(reject->fault->reason, reject->fault->cause_size));
    return FC_OK;
}

static void report_in_data(survey *self, bool is_warning, const char *code, fc_error found) {
    char *end = found.message + found.cause_size;
    const char *hint = *end != '\0' ? fc_hint_after(end) : NULL;
    *end = '\0';
    fc_json_report(
        self->document, NULL,
        (fc_diagnostic){is_warning, code,
                        found.where.file != NULL ? found.where.file : self->summary->file,
                        found.where.line, 1, .message = found.message, hint});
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

static void apply_gates(const survey *self, const fc_rates *rates, fc_gates gates) {
    const char *file = self->summary->file;
    fc_object object = fc_node_object(rates->subject, self->document);
    double missing = fc_rate(rates->missing, rates->values);
    double unknown = fc_rate(rates->unknown, rates->looked_up);
    if (missing > gates.max_missing)
        fc_object_fault(&object, NULL, "too-many-missing",
                        "%" PRIu64 " of %" PRIu64 " values (%.4g%%) are missing, over the %g%% of "
                        "%s; find out why %s lacks %s, or raise the limit",
                        rates->missing, rates->values, 100 * missing, 100 * gates.max_missing,
                        FC_SETTINGS.max_missing, FC_NAME(file), FC_NAME(object.name));
    if (unknown > gates.max_oov)
        fc_object_fault(&object, NULL, "too-many-unknown",
                        "%" PRIu64 " of %" PRIu64 " values (%.4g%%) are unknown, over the %g%% of "
                        "%s; check the letter case and spaces of %s in %s, or add the new "
                        "values",
                        rates->unknown, rates->looked_up, 100 * unknown, 100 * gates.max_oov,
                        FC_SETTINGS.max_oov, FC_NAME(object.name), FC_NAME(file));
}

/* A gate with nothing to measure must not pass. */
static void report_unmeasured(const survey *self, fc_gates gates) {

    const fc_data_summary *summary = self->summary;
    fc_error hint;
    fc_error_set(&hint, FC_OK, "give %s a file that has some", FC_SETTINGS.data);
    if (summary->rows == 0 && summary->bad_rows == 0)
        fc_json_report(self->document, NULL,
                       (fc_diagnostic){gates.max_missing >= 1 && gates.max_oov >= 1, "no-rows",
                                       summary->file, .message = "the file has no data rows",
                                       hint.message});
    for (size_t slot = 0; gates.max_oov < 1 && slot < self->needed.step_count; slot++) {
        const fc_node *column = self->needed.steps[slot];
        fc_object object = fc_node_object(column, self->document);
        if (!is_ready(self, column) && column->has_unknowns)
            fc_object_fault(&object, NULL, "awaits-fit",
                            "it awaits a fit, so %s has nothing to measure; check the spec "
                            "that featcol fit writes",
                            FC_SETTINGS.max_oov);
    }
}

static void judge(const survey *self, fc_gates gates) {
    const fc_data_summary *summary = self->summary;
    if (summary->bad_rows > MOST_LISTED_ROWS)
        fc_object_fault_in(&(fc_object){self->document}, NULL, summary->file, 0, "bad-row",
                           "%" PRIu64 " more rows are bad; to list them all, use featcol run "
                           "%s skip %s FILE",
                           summary->bad_rows - MOST_LISTED_ROWS, FC_SETTINGS.on_error,
                           FC_SETTINGS.rejects);
    report_unmeasured(self, gates);
    for (size_t i = 0; i < summary->rate_count; i++)
        apply_gates(self, &summary->rates[i], gates);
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
    for (size_t i = 0; i < self->summary->rate_count; i++)
        fc_collisions_free(&self->meters[i].sample);
    return status;
}

static fc_status run_survey(survey *self, const fc_model *model, fc_job job, fc_gates gates,
                            fc_error *error) {
    FC_TRY(make_program(self, model, error));
    FC_TRY(start_meters(self, error));
    FC_TRY(read_file(self, job, error));
    judge(self, gates);
    return FC_OK;
}

fc_status fc_check_data(const fc_model *model, fc_json_document *document, fc_job job,
                        fc_names only, fc_gates gates, fc_data_summary *summary, fc_error *error) {
    *summary = (fc_data_summary){document->file, fc_input_name(fc_named_path(&job.inputs, 0))};
    survey self = {document, summary, only};
    fc_status status = run_survey(&self, model, job, gates, error);
    fc_program_free(&self.program);
    fc_program_free(&self.needed);
    return status;
}
