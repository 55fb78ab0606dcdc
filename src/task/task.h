/* What `run` and `fit` have in common, whichever door they are asked through: settings come in as
 * text, and become a job. */
#pragma once

#include "base/settings.h"
#include "run/rejects.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    fc_settings given; /* a flag's value is any text */
    fc_stage *stage;

    fc_job job;
    fc_rejects rejects;
    const char **share_names;
    fc_arena arena;
} fc_task;

/* Each leaves its result as it was if `value` is NULL. `name` is the setting's, for messages. */
fc_status fc_read_count(const char *name, const char *value, uint64_t low, uint64_t high,
                        uint64_t *count, fc_error *error) FC_CHECKED;
fc_status fc_read_choice(const char *name, const char *value, const char *const *choices,
                         int *choice, fc_error *error) FC_CHECKED;
/* The names between the commas, each with a NUL byte after it. */
fc_status fc_read_names(const char *setting, const char *list, fc_arena *arena, fc_names *names,
                        fc_error *error) FC_CHECKED;
#define FC_GIVEN(given, member) FC_SETTINGS.member, (given)->member
/* A variable's value; NULL if it is unset or empty. */
const char *fc_environment(const char *name);
#define FC_IN_ENVIRONMENT(name) name, fc_environment(name)

fc_overrides fc_overrides_of(const fc_settings *given);
/* The best scanner, unless FEATCOL_SIMD says "scalar". */
fc_status fc_choose_simd(fc_simd *simd, fc_error *error) FC_CHECKED;
/* Sets a job up, but for its inputs and its split. */
fc_status fc_read_job(const fc_settings *given, fc_job *job, fc_error *error) FC_CHECKED;

/* The same with the inputs' paths or feed, which the task borrows. They, the spec and its files are
 * protected from being overwritten. */
fc_status fc_task_start(fc_task *task, const fc_model *model, fc_inputs inputs,
                        fc_error *error) FC_CHECKED;
fc_status fc_task_split(fc_task *task, fc_error *error) FC_CHECKED;
/* Appends the counts of a finished job's rows, as JSON. */
void fc_task_write_counts(const fc_task *task, const fc_program *program, const fc_report *report,
                          fc_buffer *out);
/* Completes the rejects, and puts every staged result in its place. */
fc_status fc_task_publish(fc_task *task, fc_error *error) FC_CHECKED;
void fc_task_free(fc_task *task);
