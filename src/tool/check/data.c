#include "tool/check/data.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tool/check/types.h"

enum {
    MOST_LISTED_ROWS = 20,
    /* Pairs of id and value that the samples of collisions keep: in all, and for one column. */
    ALL_SAMPLES = 1 << 19,
    LARGEST_SAMPLE = 1 << 16,
    SMALLEST_SAMPLE = 64,
};

typedef enum { UNSEEN, READY, AWAITING } readiness;

/* What the workers share of one field or column. */
typedef struct {
    pthread_mutex_t lock;
    fc_collision_sample sample;
} meter;

typedef struct {
    fc_plan *plan;
    fc_data_summary *summary;
    readiness *columns;
    bool *feeds_a_fit; /* by field */
    meter *meters;     /* one for each of the summary's rates */
    size_t listed_rows;
} survey;

/* Selects the column, or if it awaits a fit, as much as possible of what it reads. */
static fc_status select_column(survey *self, fc_column *column, bool *is_ready, fc_error *error) {
    readiness *state = &self->columns[fc_column_place(self->plan, column)];
    if (*state == UNSEEN) {
        bool can_run = !column->awaits_fit && !column->is_provisional;
        for (const fc_input *at = column->inputs; at < column->inputs + column->input_count; at++)
            if (at->column != NULL)
                FC_TRY(select_column(self, at->column, &can_run, error));
        for (const fc_input *at = column->inputs; at < column->inputs + column->input_count; at++) {
            if (at->field == NULL)
                continue;
            self->feeds_a_fit[fc_field_place(self->plan, at->field)] |= !can_run;
            FC_TRY(fc_plan_select(self->plan, *at, error));
        }
        if (can_run)
            FC_TRY(fc_plan_select(self->plan, (fc_input){.column = column}, error));
        *state = can_run ? READY : AWAITING;
    }
    *is_ready &= *state == READY;
    return FC_OK;
}

/* Outputs are evaluated too, since they have bad rows of their own. */
static fc_status select_outputs(survey *self, fc_error *error) {
    fc_plan *plan = self->plan;
    fc_selection *selection = &plan->selection;
    selection->outputs = fc_arena_alloc(&plan->arena, plan->output_count, sizeof(fc_output *));
    if (selection->outputs == NULL)
        return fc_fail_memory(error);
    for (const fc_output *at = plan->outputs; at < plan->outputs + plan->output_count; at++) {
        bool is_ready = true;
        for (size_t i = 0; i < at->column_count; i++)
            FC_TRY(select_column(self, at->columns[i].column, &is_ready, error));
        if (is_ready)
            selection->outputs[selection->output_count++] = at;
    }
    return FC_OK;
}

static bool is_measured(const survey *self, fc_input step) {
    if (step.column != NULL)
        return fc_column_id_source(step.column) == step.column;
    return step.field->has_default || self->feeds_a_fit[fc_field_place(self->plan, step.field)];
}

static fc_status start_meters(survey *self, fc_error *error) {
    const fc_selection *selection = &self->plan->selection;
    fc_data_summary *summary = self->summary;
    fc_arena *arena = &self->plan->arena;
    summary->rates = fc_arena_zeroed(arena, selection->step_count, sizeof *summary->rates);
    self->meters = fc_arena_zeroed(arena, selection->step_count, sizeof *self->meters);
    if (summary->rates == NULL || self->meters == NULL)
        return fc_fail_memory(error);
    size_t hashed = 0;
    for (size_t slot = 0; slot < selection->step_count; slot++) {
        fc_input step = selection->steps[slot];
        bool is_hashed = step.column != NULL && fc_traits_of(step.column).is_hashed;
        if (is_measured(self, step))
            summary->rates[summary->rate_count++] = (fc_rates){step, .is_hashed = is_hashed};
        hashed += is_hashed;
    }
    size_t share = FC_MIN(ALL_SAMPLES / FC_MAX(hashed, 1), LARGEST_SAMPLE);
    for (size_t i = 0; i < summary->rate_count; i++)
        self->meters[i] =
            (meter){PTHREAD_MUTEX_INITIALIZER, {.capacity = FC_MAX(share, SMALLEST_SAMPLE)}};
    return FC_OK;
}

static bool count_missing(fc_batch *batch, fc_rates *rates, meter *shared) {
    fc_value bare;
    if (!fc_field_without_default(rates->subject.field, batch, &bare))
        return false;
    size_t empty_lists = fc_value_count_empty_lists(&bare, batch->rows);
    size_t missing = fc_value_count_missing(&bare) + empty_lists;
    pthread_mutex_lock(&shared->lock);
    rates->values += bare.count + empty_lists;
    rates->missing += missing;
    pthread_mutex_unlock(&shared->lock);
    return true;
}

static bool sample_collisions(fc_batch *batch, const fc_column *column, meter *shared) {
    const fc_value *ids = &batch->values[column->slot];
    const int64_t *prints = fc_rules_of(column)->fingerprints(column, batch);
    bool ok = prints != NULL;
    pthread_mutex_lock(&shared->lock);
    for (size_t i = 0; ok && i < ids->count; i++)
        if (prints[i] != FC_NO_ID)
            ok = fc_collisions_add(&shared->sample, ids->integers[i], (uint64_t)prints[i]);
    pthread_mutex_unlock(&shared->lock);
    return ok;
}

/* The job has no limit of rows or of errors, so nothing taken is ever to be forgotten. */
static fc_status take(void *context, void *local, size_t share, const fc_rows *rows,
                      size_t *waiting, fc_error *error) {
    (void)share;
    survey *self = context;
    /* Fingerprints get memory and tallies of their own, which leaves the engine's as they are. */
    fc_batch batch = rows->batch;
    batch.arena = local;
    fc_arena_reset(batch.arena, 4 * FC_MIB);
    batch.tallies = fc_batch_zeroed(&batch, self->plan->selection.step_count, sizeof(fc_tally));
    bool ok = batch.tallies != NULL;
    for (size_t i = 0; ok && i < self->summary->rate_count; i++) {
        fc_rates *rates = &self->summary->rates[i];
        if (rates->subject.field != NULL)
            ok = count_missing(&batch, rates, &self->meters[i]);
        else if (rates->is_hashed)
            ok = sample_collisions(&batch, rates->subject.column, &self->meters[i]);
    }
    *waiting = 0;
    return ok ? FC_OK : fc_fail_memory(error);
}

static void end(void *context, void *local) {
    (void)context;
    fc_arena_free(local);
}

static fc_status list_bad_row(void *context, const fc_reject *reject, fc_error *error) {
    (void)error;
    survey *self = context;
    if (self->listed_rows++ < MOST_LISTED_ROWS)
        fc_object_fault_in(&(fc_object){.document = &self->plan->document}, NULL, reject->file,
                           reject->line, "bad-row", "%s", reject->reason);
    return FC_OK;
}

/* The engine's message begins with "FILE:LINE: " or "FILE: ", which becomes the place. */
static void report_unreadable(survey *self, const char *message) {
    const char *file = self->summary->file;
    const char *shown = FC_PATH(file);
    size_t line = 0;
    if (fc_text_starts_with(fc_text_of(message), fc_text_of(shown)) &&
        message[strlen(shown)] == ':') {
        char *rest = NULL;
        message += strlen(shown) + 1;
        line = fc_is_digit(*message) ? strtoull(message, &rest, 10) : 0;
        message = rest != NULL ? rest : message;
        message += strspn(message, ": ");
    }
    fc_object_fault_in(&(fc_object){.document = &self->plan->document}, NULL, file, line,
                       "bad-data", "%s", message);
}

static void report_doubt(survey *self, const fc_doubt *doubt) {
    if (doubt->file_count == 0)
        return;
    char message[160];
    char hint[96];
    (void)snprintf(message, sizeof message, FC_DOUBT_MESSAGE, doubt->header_line);
    (void)snprintf(hint, sizeof hint, FC_DOUBT_HINT, doubt->header_line - 1);
    fc_json_report(&self->plan->document, NULL,
                   (fc_diagnostic){true, "doubtful-title", doubt->file, doubt->line,
                                   .message = message, .hint = hint});
}

static fc_status finish_rates(survey *self, const fc_report *report, fc_error *error) {
    fc_data_summary *summary = self->summary;
    summary->rows = report->rows;
    summary->bad_rows = report->skipped;
    for (size_t i = 0; i < summary->rate_count; i++) {
        fc_rates *rates = &summary->rates[i];
        const fc_column *column = rates->subject.column;
        if (column == NULL)
            continue;
        fc_tally tally = fc_report_tally(report, column->slot);
        fc_column_traits traits = fc_traits_of(column);
        rates->values = tally.values;
        rates->missing = tally.missing;
        rates->has_unknowns = traits.has_unknowns;
        rates->looked_up = tally.values - (traits.missing_is_a_word ? 0 : tally.missing);
        rates->unknown = tally.oov;
        if (rates->is_hashed && !fc_collisions_count(&self->meters[i].sample, &rates->collisions))
            return fc_fail_memory(error);
    }
    return FC_OK;
}

static void apply_gates(fc_plan *plan, const fc_rates *rates, fc_gates gates, const char *file) {
    const fc_field *field = rates->subject.field;
    const cJSON *node = field == NULL                ? rates->subject.column->declaration
                        : field->declaration != NULL ? field->declaration
                                                     : field->first_use;
    fc_object object = {&plan->document, node, field != NULL ? "field" : "column",
                        fc_input_name(rates->subject), false};
    double missing = fc_rate(rates->missing, rates->values);
    double unknown = fc_rate(rates->unknown, rates->looked_up);
    if (missing > gates.max_missing)
        fc_object_fault(&object, NULL, "too-many-missing",
                        "%" PRIu64 " of %" PRIu64 " values (%.4g%%) are missing, over the %g%% of "
                        "--max-missing; find out why %s lacks %s, or raise the limit",
                        rates->missing, rates->values, 100 * missing, 100 * gates.max_missing,
                        FC_NAME(file), FC_NAME(object.name));
    if (unknown > gates.max_oov)
        fc_object_fault(&object, NULL, "too-many-unknown",
                        "%" PRIu64 " of %" PRIu64 " values (%.4g%%) are unknown, over the %g%% of "
                        "--max-oov; check the letter case and spaces of %s in %s, or add the new "
                        "values",
                        rates->unknown, rates->looked_up, 100 * unknown, 100 * gates.max_oov,
                        FC_NAME(object.name), FC_NAME(file));
}

/* A gate with nothing to measure must not pass. */
static void report_unmeasured(const survey *self, fc_gates gates) {
    fc_plan *plan = self->plan;
    const fc_data_summary *summary = self->summary;
    if (summary->rows == 0 && summary->bad_rows == 0)
        fc_json_report(&plan->document, NULL,
                       (fc_diagnostic){gates.max_missing >= 1 && gates.max_oov >= 1, "no-rows",
                                       summary->file, .message = "the file has no data rows",
                                       .hint = "give --data a file that has some"});
    for (size_t i = 0; gates.max_oov < 1 && i < plan->column_count; i++) {
        const fc_column *column = plan->columns[i];
        fc_object object = {&plan->document, column->declaration, "column", column->name, false};
        if (self->columns[i] == AWAITING && fc_traits_of(column).has_unknowns)
            fc_object_fault(&object, NULL, "awaits-fit",
                            "it awaits a fit, so --max-oov has nothing to measure; check the spec "
                            "that featcol fit writes");
    }
}

static void judge(const survey *self, fc_gates gates) {
    const fc_data_summary *summary = self->summary;
    if (summary->bad_rows > MOST_LISTED_ROWS)
        fc_object_fault_in(&(fc_object){.document = &self->plan->document}, NULL, summary->file, 0,
                           "bad-row",
                           "%" PRIu64 " more rows are bad; to list them all, use featcol run "
                           "--on-error skip --rejects FILE",
                           summary->bad_rows - MOST_LISTED_ROWS);
    report_unmeasured(self, gates);
    for (size_t i = 0; i < summary->rate_count; i++)
        apply_gates(self->plan, &summary->rates[i], gates, summary->file);
}

static fc_status read_file(survey *self, fc_job job, fc_error *error) {
    const fc_consumer consumer = {self, sizeof(fc_arena), .take = take, .end = end};
    job.limit = job.max_errors = FC_UNLIMITED;
    job.skips_errors = true;
    job.on_reject = list_bad_row;
    job.reject_context = self;
    fc_report report = {0};
    fc_status status = fc_engine_run(&job, &consumer, &report, error);
    if (status == FC_BAD_DATA)
        report_unreadable(self, error->message);
    else if (status == FC_OK)
        status = finish_rates(self, &report, error);
    report_doubt(self, &report.doubt);
    fc_report_free(&report);
    for (size_t i = 0; i < self->summary->rate_count; i++)
        fc_collisions_free(&self->meters[i].sample);
    return status;
}

fc_status fc_check_data(fc_plan *plan, fc_job job, fc_gates gates, fc_data_summary *summary,
                        fc_error *error) {
    *summary = (fc_data_summary){plan->document.file, fc_source_name(job.inputs.paths[0])};
    survey self = {plan, summary,
                   fc_arena_zeroed(&plan->arena, plan->column_count, sizeof *self.columns),
                   fc_arena_zeroed(&plan->arena, plan->field_count, sizeof *self.feeds_a_fit)};
    if (self.columns == NULL || self.feeds_a_fit == NULL)
        return fc_fail_memory(error);
    fc_plan_clear_selection(plan);
    FC_TRY(select_outputs(&self, error));
    FC_TRY(start_meters(&self, error));
    FC_TRY(read_file(&self, job, error));
    judge(&self, gates);
    return FC_OK;
}
