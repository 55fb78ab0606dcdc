#include "run/fit/fit.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/threads.h"
#include "model/tables.h"
#include "run/fit/matches.h"
#include "run/survey.h"

enum { MOST_FINISHERS = 64 };

/* Fails with the first fault, without its place, which is in a text that the user has not seen. But
 * a trained table cannot grow before the vocabulary has, so with `spares_tables` its shape only
 * earns a warning. */
static fc_status judge_faults(fc_fit *fit, const fc_diagnostics *list, bool spares_tables,
                              fc_error *error) {
    for (const fc_diagnostic *at = list->items; at < list->items + list->count; at++) {
        const char *hint = at->hint != NULL ? at->hint : "";
        if (at->is_warning)
            continue;
        if (!spares_tables || strcmp(at->code, "bad-table") != 0)
            return fc_fail_in(error, FC_BAD_SPEC, fit->spec_path, 0, "once fitted, %s; %s",
                              at->message, hint);
        fc_buffer_format(&fit->warnings, "replace a table before the spec is used: %s%s%s%c",
                         at->message, *hint ? "; " : "", hint, '\0');
    }
    return error->status = FC_OK;
}

/* `spec` lacks only the text and the overrides. */
static fc_status compile_rewritten(fc_fit *fit, fc_spec spec, bool spares_tables, fc_model *model,
                                   fc_error *error) {
    fc_buffer text = {0};
    fc_diagnostics diagnostics = {0};
    fc_status status = fc_rewrite_print(&fit->rewrite, &text, error);
    spec.text = fc_buffer_text(&text);
    spec.overrides = fit->overrides;
    if (status == FC_OK)
        status = fc_model_compile(model, &spec, &diagnostics, error);
    if (status == FC_BAD_SPEC)
        status = judge_faults(fit, &diagnostics, spares_tables, error);
    fc_diagnostics_free(&diagnostics);
    fc_buffer_free(&text);
    return status;
}

static const fc_member_row *learnt_file_of(const fc_node *column) {
    for (const fc_member_row *row = column->type->members; row->name != NULL; row++)
        if (row->is_learnt && row->file_ending != NULL)
            return row;
    return NULL;
}

static void name_learnt_files(fc_fit *fit, const char *prefix) {
    fc_rewrite *rewrite = &fit->rewrite;
    for (size_t i = 0; i < rewrite->column_count; i++) {
        const fc_node *column = fit->model->columns[i];
        const fc_member_row *row = rewrite->is_learnt[i] ? learnt_file_of(column) : NULL;
        if (row == NULL)
            continue;
        char name[sizeof FC_STAGED + FC_MEMBER_NAME_BYTES];
        (void)snprintf(name, sizeof name, "%s%s", prefix,
                       FC_MEMBER_NAME(column->name, row->file_ending));
        fc_json_set(&rewrite->builder, rewrite->declarations[i], row->name,
                    fc_json_new_string(name));
    }
}

static fc_status compile_again(fc_fit *fit, fc_error *error) {
    name_learnt_files(fit, FC_STAGED);
    fc_program_free(&fit->program);
    fc_model_free(fit->model);
    fc_loader loader = fc_loader_between_passes(&fit->files);
    return compile_rewritten(fit, (fc_spec){fit->spec_path, .loader = loader}, false, fit->model,
                             error);
}

static bool is_unfinished(const char *path) {
    const char *slash = strrchr(path, '/');
    return strcmp(slash != NULL ? slash + 1 : path, FC_UNFINISHED_SPEC) == 0;
}

fc_status fc_fit_start(fc_fit *fit, fc_error *error) {
    const fc_model *model = fit->model;
    fit->spec_path = model->document.file;
    fit->spec_hash = model->hash;
    fit->extends |= is_unfinished(fit->spec_path);
    for (size_t i = 0; i < model->column_count; i++)
        fit->extends |= model->columns[i]->is_counted;
    FC_TRY(fc_rewrite_start(&fit->rewrite, model, error));
    if ((fit->gists = calloc(model->column_count + 1, sizeof *fit->gists)) == NULL)
        return fc_fail_memory(error);
    if ((fit->table_digests = calloc(model->join_count + 1, sizeof(uint64_t))) == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < model->join_count; i++)
        fit->table_digests[i] = fc_join_of(model->joins[i])->rows_digest;
    bool has_changed = false;
    for (size_t i = 0; i < model->column_count; i++) {
        const fc_node *column = model->columns[i];
        if (fc_fit_owner(column) == column && (!fit->extends || column->awaits_fit))
            has_changed |= fc_rewrite_forget(&fit->rewrite, i, column);
    }
    return has_changed ? compile_again(fit, error) : FC_OK;
}

static void free_learners(fc_fit *fit) {
    for (size_t i = 0; i < fit->pupil_count; i++) {
        fc_learner *learner = &fit->pupils[i].learner;
        if (learner->statistics != NULL)
            learner->type->release(learner);
        free(learner->statistics);
        fc_json_free(learner->learnt);
        fc_json_free(learner->shortcut);
        fc_buffer_free(&learner->warnings);
    }
    free(fit->pupils);
    free(fit->feeds);
    fit->pupils = NULL;
    fit->feeds = NULL;
    fit->pupil_count = fit->feed_count = 0;
}

static fc_pupil *pupil_of(const fc_fit *fit, const fc_node *column) {
    return &fit->pupils[fc_column_place(fit->model, column)];
}

/* The program has the outputs by now. */
static bool is_to_learn(const fc_fit *fit, const fc_node *column) {
    return fc_column_learns(column) &&
           (fit->only.count == 0 || fc_slot_of(&fit->program, column) != FC_NO_SLOT);
}

static bool was_counted(const fc_fit *fit, const fc_node *column) {
    const fc_node *owner = fc_fit_owner(column);
    return owner != NULL && owner->is_counted && fit->only.count == 0;
}

static void await_sources(fc_fit *fit, const fc_node *column);

static void await(fc_fit *fit, const fc_node *node) {
    if (node == NULL || node->change == FC_SETTLED || pupil_of(fit, node)->is_awaited)
        return;
    pupil_of(fit, node)->is_awaited = true;
    if (node->joins_lender)
        await(fit, node->lender);
    await_sources(fit, node);
}

static void await_sources(fc_fit *fit, const fc_node *column) {
    await(fit, column->target);
    for (size_t i = 0; i < column->input_count; i++)
        await(fit, column->inputs[i]);
}

/* If some column reads an unfitted one, this pass is only for those that are so read. The others
 * gain from waiting too: the last pass knows the most about which rows are bad. */
static fc_status choose_learners(fc_fit *fit, fc_error *error) {
    const fc_model *model = fit->model;
    fit->waiting = NULL;
    for (size_t i = model->column_count; i-- > 0;) {
        const fc_node *column = model->columns[i];
        if (is_to_learn(fit, column) && fc_unfitted_source(column) != NULL) {
            fit->waiting = column;
            pupil_of(fit, fc_fit_owner(column))->must_wait = true;
            await_sources(fit, column);
        }
    }
    for (size_t i = 0; i < model->column_count; i++) {
        const fc_node *column = model->columns[i];
        fc_pupil *pupil = is_to_learn(fit, column) ? pupil_of(fit, fc_fit_owner(column)) : NULL;
        if (pupil == NULL || (fit->waiting != NULL && (pupil->must_wait || !pupil->is_awaited)))
            continue;
        pupil->learner.column = fc_fit_owner(column);
        fit->feeds[fit->feed_count++] = column;
    }
    if (fit->waiting == NULL || fit->feed_count > 0)
        return FC_OK;
    return fc_fail_in(
        error, FC_BAD_SPEC, fit->spec_path, 0,
        "column %s can never be fitted, since a column with \"vocabulary_of\" reads "
        "an encoding of the words that it adds to; give that one a \"fit\" of its own",
        FC_NAME(fit->waiting->name));
}

static fc_status write_learnt(fc_learner *learner, const fc_buffer *bytes, fc_error *error) {
    return fc_file_write_buffer(&((fc_pupil *)learner)->file, bytes, error);
}

static bool start_learner(fc_pupil *pupil, size_t threads) {
    fc_learner *learner = &pupil->learner;
    const fc_node *column = learner->column;
    *pupil = (fc_pupil){{column->type->learner, column, calloc(1, column->type->learner->size),
                         write_learnt, fc_json_new_object()},
                        PTHREAD_MUTEX_INITIALIZER};
    return learner->learnt != NULL && learner->statistics != NULL &&
           (learner->type->start == NULL || learner->type->start(learner, threads));
}

/* The outputs are evaluated too, since they have bad rows of their own. So are the columns that an
 * earlier pass has counted, and their targets: every pass is to leave out the same rows. */
static fc_status make_program(fc_fit *fit, fc_error *error) {
    const fc_model *model = fit->model;
    FC_TRY(fc_program_start(&fit->program, model, FC_TO_FIT, error));
    FC_TRY(fc_program_add_outputs(&fit->program, fit->only, error));
    for (size_t i = 0; i < model->column_count; i++)
        if (is_to_learn(fit, model->columns[i]) || was_counted(fit, model->columns[i]))
            FC_TRY(fc_program_add_node(&fit->program, model->columns[i], error));
    for (size_t slot = 0; slot < fit->program.step_count; slot++)
        if (fit->program.steps[slot]->target != NULL)
            FC_TRY(fc_program_add_node(&fit->program, fit->program.steps[slot]->target, error));
    return FC_OK;
}

fc_status fc_fit_begin_pass(fc_fit *fit, fc_error *error) {
    if (fit->waiting != NULL)
        FC_TRY(compile_again(fit, error));
    size_t count = fit->model->column_count;
    fit->pupils = calloc(count, sizeof *fit->pupils);
    fit->feeds = calloc(count, sizeof(fc_node *));
    if (fit->pupils == NULL || fit->feeds == NULL)
        return fc_fail_memory(error);
    fit->pupil_count = count;
    FC_TRY(make_program(fit, error));
    FC_TRY(choose_learners(fit, error));
    size_t active = 0;
    for (size_t i = 0; i < count; i++)
        active += fit->pupils[i].learner.column != NULL;
    for (size_t i = 0; i < count; i++)
        if (fit->pupils[i].learner.column != NULL &&
            !start_learner(&fit->pupils[i], fit->threads / FC_MAX(active, 1)))
            return fc_fail_memory(error);
    return FC_OK;
}

/* What a batch has for one pupil. */
typedef struct {
    fc_pupil *pupil;
    fc_value values;
} lesson;

/* The caller has taken the pupil's lock, if it needs one. */
static bool teach(const lesson *given, fc_batch *batch) {
    fc_pupil *pupil = given->pupil;
    bool added = pupil->learner.type->add(&pupil->learner, &given->values, batch->arena);
    if (!pupil->learner.type->adds_together)
        pthread_mutex_unlock(&pupil->lock);
    return added;
}

/* What the rows of a pass go to. */
typedef struct {
    const fc_fit *fit;
    fc_matches matches;
} school;

/* A pupil that is busy is left for the end, or all threads would queue behind the slowest. */
static bool teach_all(void *context, fc_batch *batch) {
    const fc_fit *fit = ((const school *)context)->fit;
    fc_matches_add(&((const school *)context)->matches, batch);
    lesson *put_off = fc_batch_alloc(batch, fit->feed_count, sizeof *put_off);
    size_t count = 0;
    bool ok = put_off != NULL;
    for (size_t i = 0; ok && i < fit->feed_count; i++) {
        if (fc_learns_by_matches(fit->feeds[i]))
            continue;
        lesson *next = &put_off[count];
        next->pupil = pupil_of(fit, fc_fit_owner(fit->feeds[i]));
        const fc_learner_type *type = next->pupil->learner.type;
        if (!type->gather(fit->feeds[i], batch, &next->values))
            return false;
        if (type->adds_together || pthread_mutex_trylock(&next->pupil->lock) == 0)
            ok = teach(next, batch);
        else
            count++;
    }
    for (size_t i = 0; ok && i < count; i++) {
        fc_lock_eagerly(&put_off[i].pupil->lock);
        ok = teach(&put_off[i], batch);
    }
    return ok;
}

static fc_status teach_pass(school *self, const fc_job *pass, fc_report *report, fc_error *error) {
    const fc_fit *fit = self->fit;
    for (size_t i = 0; i < fit->feed_count; i++)
        if (fc_learns_by_matches(fit->feeds[i]) && !fc_matches_watch(&self->matches, fit->feeds[i]))
            return fc_fail_memory(error);
    FC_TRY(fc_survey(pass, teach_all, self, report, error));
    for (size_t i = 0; i < fit->feed_count; i++) {
        const fc_node *column = fit->feeds[i];
        if (fc_learns_by_matches(column) &&
            !fc_matches_teach(&self->matches, column,
                              &pupil_of(fit, fc_fit_owner(column))->learner))
            return fc_fail_memory(error);
    }
    return FC_OK;
}

fc_status fc_fit_read(fc_fit *fit, const fc_job *job, fc_report *report, fc_error *error) {
    fc_job pass = *job;
    pass.split.first_only = true;
    if (fit->waiting != NULL)
        pass.on_reject = NULL; /* the last pass meets the same bad rows */
    school self = {fit, {&fit->program}};
    *report = (fc_report){0};
    fc_status status = teach_pass(&self, &pass, report, error);
    fc_arena_free(&self.matches.arena);
    return status;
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

static fc_status finish_learner(fc_pupil *pupil, const fc_fit_target *target, fc_error *error) {
    fc_learner *learner = &pupil->learner;
    const fc_member_row *row = learnt_file_of(learner->column);
    if (row != NULL) {
        const char *name = FC_MEMBER_NAME(learner->column->name, row->file_ending);
        fc_json_add_string(&learner->builder, learner->learnt, row->name, name);
        FC_TRY(fc_stage_member(target->stage, target->folder, name, &pupil->file, error));
    }
    FC_TRY(learner->type->finish(learner, error));
    return fc_file_close(&pupil->file, error);
}

static void *finish_learners(void *context) {
    finishers *self = context;
    for (size_t i; (i = atomic_fetch_add(&self->next, 1)) < self->fit->pupil_count;) {
        fc_learner *learner = &self->fit->pupils[i].learner;
        fc_error error;
        if (learner->type == NULL)
            continue;
        fc_status status = finish_learner(&self->fit->pupils[i], self->target, &error);
        fc_file_abandon(&self->fit->pupils[i].file);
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
    fc_run_together(finish_learners, &team,
                    FC_MIN(FC_MIN(fit->threads, fit->feed_count), MOST_FINISHERS));
    if (team.failed != SIZE_MAX)
        return error->status;
    for (size_t i = 0; i < fit->pupil_count; i++) {
        fc_learner *learner = &fit->pupils[i].learner;
        if (learner->type == NULL)
            continue;
        fc_rewrite_fill(&fit->rewrite, i, learner);
        fit->gists[i] = learner->gist;
        FC_TRY(fc_buffer_status(&learner->warnings, error));
        fc_buffer_append(&fit->warnings, learner->warnings.data, learner->warnings.size);
    }
    free_learners(fit);
    fit->files.staged = fc_stage_folder_path(target->folder);
    return FC_OK;
}

static bool needs_real_words(const fc_model *model) {
    for (size_t i = 0; i < model->column_count; i++) {
        const fc_learner_type *learner = model->columns[i]->type->learner;
        if (learner != NULL && learner->checks_stamps)
            return true;
    }
    return false;
}

/* The tables have just been copied, and may have been refreshed since the first pass. */
static fc_status check_tables(const fc_fit *fit, fc_error *error) {
    const fc_loader loader = fc_loader_between_passes(&fit->files);
    for (size_t i = 0; i < fit->model->join_count; i++)
        FC_TRY(fc_check_table(fc_join_of(fit->model->joins[i]), fit->table_digests[i], &loader,
                              error));
    return FC_OK;
}

fc_status fc_fit_write(fc_fit *fit, const fc_fit_target *target, const char *path,
                       fc_error *error) {
    const char *name = fit->waiting != NULL ? FC_UNFINISHED_SPEC : FC_FITTED_SPEC;
    name_learnt_files(fit, "");
    if (fit->waiting == NULL)
        fc_rewrite_finish(&fit->rewrite);
    FC_TRY(fc_fitted_write(target, &fit->rewrite, fit->model, &fit->files, name, error));
    FC_TRY(check_tables(fit, error));
    /* Only now can it be known whether the ids fit the outputs' dtypes, shapes and tables. */
    char written[2 * PATH_MAX];
    (void)snprintf(written, sizeof written, "%s/%s", path, name);
    fc_spec spec = {written, .loader = fc_loader_of_staged(&fit->files)};
    fc_model fitted = {0};
    if (!needs_real_words(fit->model))
        fc_rewrite_take_shortcuts(&fit->rewrite);
    fc_status status = compile_rewritten(fit, spec, fit->extends, &fitted, error);
    fc_model_free(&fitted);
    return status != FC_OK ? status : fc_buffer_status(&fit->warnings, error);
}

void fc_fit_free(fc_fit *fit) {
    free_learners(fit);
    fc_program_free(&fit->program);
    fc_rewrite_free(&fit->rewrite);
    fc_buffer_free(&fit->warnings);
    free(fit->gists);
    free(fit->table_digests);
}
