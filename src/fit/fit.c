#include "fit/fit.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "fit/stand_in.h"

/* A column whose values go to a learner: its own, or that of the vocabulary that it shares. */
typedef struct fc_feed {
    const fc_column *column;
    fc_learner *learner;
} feed;

enum { MOST_FINISHERS = 64 };

/* Appends the diagnostic without its place, which is in a text that the user has not seen. */
static void word_diagnostic(const fc_diagnostic *diagnostic, const char *hidden, const char *path,
                            fc_buffer *out) {
    const char *rest = diagnostic->message;
    for (const char *at; hidden != NULL && (at = strstr(rest, hidden)) != NULL;
         rest = at + strlen(hidden))
        fc_buffer_format(out, "%.*s%s", (int)(at - rest), rest, FC_PATH(path));
    fc_buffer_format(out, "%s%s%s", rest, diagnostic->hint != NULL ? "; " : "",
                     diagnostic->hint != NULL ? diagnostic->hint : "");
}

/* Fails with the plan's first fault. But a trained table cannot grow before the vocabulary has, so
 * when that is extended its table's shape only earns a warning. */
static fc_status judge_faults(fc_fit *fit, const fc_plan *plan, const char *hidden,
                              const char *path, fc_error *error) {
    const fc_diagnostics *list = &plan->diagnostics;
    for (const fc_diagnostic *at = list->items; at < list->items + list->count; at++) {
        if (at->is_warning)
            continue;
        if (fit->extends && hidden != NULL && strcmp(at->code, "bad-table") == 0) {
            fc_buffer_add(&fit->warnings, "replace a table before the spec is used: ");
            word_diagnostic(at, hidden, path, &fit->warnings);
            fc_buffer_append(&fit->warnings, "", 1);
            continue;
        }
        fc_buffer text = {0};
        word_diagnostic(at, hidden, path, &text);
        fc_error_set(error, FC_BAD_SPEC, "%s: once fitted, %s", FC_PATH(fit->spec_path),
                     fc_buffer_string(&text));
        fc_buffer_free(&text);
        return FC_BAD_SPEC;
    }
    error->status = FC_OK;
    return FC_OK;
}

/* As if the rewritten spec lay at `path`. */
static fc_status compile_rewritten(const fc_fit *fit, const char *path, fc_plan *plan,
                                   fc_error *error) {
    fc_buffer text = {0};
    fc_status status = fc_rewrite_print(&fit->rewrite, &text, error);
    if (status == FC_OK)
        status = fc_plan_compile(plan, path, fc_buffer_text(&text), &fit->overrides, error);
    fc_buffer_free(&text);
    return status;
}

static fc_status compile_again(fc_fit *fit, fc_error *error) {
    fc_plan_free(fit->plan);
    fc_status status = compile_rewritten(fit, fit->spec_path, fit->plan, error);
    return status == FC_BAD_SPEC ? judge_faults(fit, fit->plan, NULL, NULL, error) : status;
}

fc_status fc_fit_start(fc_fit *fit, fc_error *error) {
    const fc_plan *plan = fit->plan;
    fit->spec_path = plan->document.file;
    fit->spec_hash = plan->hash;
    FC_TRY(fc_rewrite_start(&fit->rewrite, plan, error));
    bool has_changed = false;
    for (size_t i = 0; i < plan->column_count; i++) {
        const fc_column *column = plan->columns[i];
        if (fc_fit_owner(column) == column && (!fit->extends || column->awaits_fit))
            has_changed |= fc_rewrite_forget(&fit->rewrite, i, column);
    }
    return has_changed ? compile_again(fit, error) : FC_OK;
}

static void free_learners(fc_fit *fit) {
    for (size_t i = 0; i < fit->learner_count; i++) {
        fc_learner *learner = &fit->learners[i];
        if (learner->statistics != NULL)
            learner->type->release(learner);
        free(learner->statistics);
        cJSON_Delete(learner->learnt);
        cJSON_Delete(learner->shortcut);
        fc_buffer_free(&learner->warnings);
    }
    free(fit->learners);
    free(fit->feeds);
    fit->learners = NULL;
    fit->feeds = NULL;
    fit->learner_count = fit->feed_count = 0;
}

static fc_learner *learner_of(const fc_fit *fit, const fc_column *column) {
    return &fit->learners[fc_words_find(&fit->plan->column_names, fc_text_of(column->name))];
}

/* If some column reads an unfitted one, this pass is only for those that are so read. The others
 * gain from waiting too: the last pass knows the most about which rows are bad. */
static void choose_learners(fc_fit *fit) {
    const fc_plan *plan = fit->plan;
    fit->waiting = NULL;
    for (size_t i = plan->column_count; i-- > 0;) {
        const fc_column *source = fc_unfitted_source(plan->columns[i]);
        if (source != NULL && fc_column_learns(plan->columns[i])) {
            fit->waiting = plan->columns[i];
            learner_of(fit, source)->column = source;
        }
    }
    for (size_t i = 0; i < plan->column_count; i++) {
        const fc_column *column = plan->columns[i];
        if (fit->waiting != NULL ? fit->learners[i].column == NULL : !fc_column_learns(column))
            continue;
        fc_learner *learner = learner_of(fit, fc_fit_owner(column));
        learner->column = fc_fit_owner(column);
        fit->feeds[fit->feed_count++] = (feed){column, learner};
    }
}

static bool start_learner(fc_learner *learner, size_t threads) {
    *learner = (fc_learner){fc_learner_type_of(learner->column), learner->column,
                            .lock = PTHREAD_MUTEX_INITIALIZER, .learnt = cJSON_CreateObject()};
    learner->statistics = calloc(1, learner->type->size);
    return learner->learnt != NULL && learner->statistics != NULL &&
           (learner->type->start == NULL || learner->type->start(learner, threads));
}

fc_status fc_fit_begin_pass(fc_fit *fit, fc_error *error) {
    if (fit->waiting != NULL)
        FC_TRY(compile_again(fit, error));
    size_t count = fit->plan->column_count;
    fit->learners = calloc(count, sizeof *fit->learners);
    fit->feeds = calloc(count, sizeof *fit->feeds);
    if (fit->learners == NULL || fit->feeds == NULL)
        return fc_fail_memory(error);
    fit->learner_count = count;
    choose_learners(fit);
    size_t active = 0;
    for (size_t i = 0; i < count; i++)
        active += fit->learners[i].column != NULL;
    for (size_t i = 0; i < count; i++)
        if (fit->learners[i].column != NULL &&
            !start_learner(&fit->learners[i], fit->threads / FC_MAX(active, 1)))
            return fc_fail_memory(error);
    return fc_select_with_stand_ins(fit->plan, error);
}

/* Statistics do not depend on order, so rows go straight into them and nothing is committed. */
static fc_status take(void *self, void *local, size_t share, const fc_rows *rows, size_t *waiting,
                      fc_error *error) {
    (void)share;
    const fc_fit *fit = self;
    fc_batch batch = rows->batch;
    batch.arena = local;
    *waiting = 0;
    fc_arena_reset(batch.arena, 4 * FC_MIB);
    /* Inputs are worked out again, and must not be tallied again. */
    batch.tallies = fc_batch_zeroed(&batch, fit->plan->selection.step_count, sizeof(fc_tally));
    for (const feed *at = fit->feeds; at < fit->feeds + fit->feed_count; at++)
        if (batch.tallies == NULL || !at->learner->type->take(at->learner, at->column, &batch))
            return fc_fail_memory(error);
    return FC_OK;
}

static void end(void *self, void *local) {
    (void)self;
    fc_arena_free(local);
}

fc_status fc_fit_read(fc_fit *fit, const fc_job *job, fc_report *report, fc_error *error) {
    fc_job pass = *job;
    pass.split.first_only = true;
    if (fit->waiting != NULL)
        pass.on_reject = NULL; /* the last pass meets the same bad rows */
    const fc_consumer consumer = {fit, sizeof(fc_arena), .take = take, .end = end};
    return fc_engine_run(&pass, &consumer, report, error);
}

/* Threads that take learners in turn, to sort and write their vocabularies side by side. */
typedef struct {
    fc_fit *fit;
    const fc_fit_target *target;
    atomic_size_t next;
    pthread_mutex_t lock;
    size_t failed; /* the first column to fail, whatever the threads do; else SIZE_MAX */
    fc_error *error;
} finishers;

static void *finish_learners(void *context) {
    finishers *self = context;
    for (size_t i; (i = atomic_fetch_add(&self->next, 1)) < self->fit->learner_count;) {
        fc_learner *learner = &self->fit->learners[i];
        fc_error error;
        if (learner->type == NULL)
            continue;
        fc_status status = learner->type->finish(learner, self->target, &error);
        learner->type->release(learner);
        pthread_mutex_lock(&self->lock);
        if (status != FC_OK && i < self->failed) {
            self->failed = i;
            *self->error = error;
        }
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

fc_status fc_fit_finish_pass(fc_fit *fit, const fc_fit_target *target, fc_error *error) {
    finishers team = {fit, target, 0, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, error};
    pthread_t threads[MOST_FINISHERS];
    size_t wanted = FC_MIN(FC_MIN(fit->threads, fit->feed_count), MOST_FINISHERS);
    size_t started = 0;
    while (started + 1 < wanted &&
           pthread_create(&threads[started], NULL, finish_learners, &team) == 0)
        started++;
    finish_learners(&team);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    if (team.failed != SIZE_MAX)
        return error->status;
    for (size_t i = 0; i < fit->learner_count; i++) {
        fc_learner *learner = &fit->learners[i];
        if (learner->type == NULL)
            continue;
        fc_rewrite_fill(&fit->rewrite, i, learner);
        FC_TRY(fc_buffer_status(&learner->warnings, error));
        fc_buffer_append(&fit->warnings, learner->warnings.data, learner->warnings.size);
    }
    free_learners(fit);
    return FC_OK;
}

fc_status fc_fit_write(fc_fit *fit, const fc_fit_target *target, const char *path,
                       fc_error *error) {
    const char *name = fit->waiting != NULL ? FC_UNFINISHED_SPEC : FC_FITTED_SPEC;
    FC_TRY(fc_fitted_write(target, &fit->rewrite, fit->spec_path, name, error));
    /* Only now can it be known whether the ids fit the outputs' dtypes, shapes and tables. */
    const char *hidden = fc_stage_folder_path(target->folder);
    char written[2 * PATH_MAX];
    (void)snprintf(written, sizeof written, "%s/%s", hidden, name);
    fc_plan fitted = {0};
    fc_rewrite_take_shortcuts(&fit->rewrite);
    fc_status status = compile_rewritten(fit, written, &fitted, error);
    if (status == FC_BAD_SPEC)
        status = judge_faults(fit, &fitted, hidden, path, error);
    fc_plan_free(&fitted);
    return status != FC_OK ? status : fc_buffer_status(&fit->warnings, error);
}

void fc_fit_free(fc_fit *fit) {
    free_learners(fit);
    fc_rewrite_free(&fit->rewrite);
    fc_buffer_free(&fit->warnings);
}
