#include "task/fit.h"

#include <sys/stat.h>

fc_status fc_fit_choose(fc_fit_job *fit, fc_task *task, fc_model *model, size_t path_count,
                        fc_error *error) {
    const fc_settings *given = &task->given;
    const fc_settings *names = &FC_SETTINGS;
    *fit = (fc_fit_job){{model, fc_overrides_of(given), given->extend != NULL},
                        &task->job,
                        task->stage,
                        given->output,
                        given->merge != NULL,
                        given->partial != NULL};
    if (fit->path == NULL)
        return fc_fail(error, FC_BAD_USAGE, "fit needs %s %s", names->output,
                       fit->is_partial ? "STATE" : "DIR");
    if (!fit->is_partial && strcmp(fit->path, "-") == 0)
        return fc_fail(error, FC_BAD_USAGE, "fit writes a folder, so %s cannot be -",
                       names->output);
    if (fit->merges && path_count == 0)
        return fc_fail(error, FC_BAD_USAGE, "%s needs at least one STATE after the spec",
                       names->merge);
    if (fit->merges && (given->shard != NULL || given->rejects != NULL))
        return fc_fail(error, FC_BAD_USAGE, "%s reads no rows, so it takes no %s", names->merge,
                       given->shard != NULL ? names->shard : names->rejects);
    if (given->shard != NULL && !fit->is_partial)
        return fc_fail(error, FC_BAD_USAGE, "%s needs %s; merge all the shards' states with %s",
                       names->shard, names->partial, names->merge);
    return FC_OK;
}

static fc_status check_tables(const fc_model *model, fc_error *error) {
    for (size_t i = 0; i < model->join_count; i++) {
        const char *path = fc_join_of(model->joins[i])->path;
        struct stat status;
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
            return fc_fail(error, FC_BAD_USAGE,
                           "fit copies the table of join %s, but %s can be read only once; save it "
                           "to a file",
                           FC_NAME(model->joins[i]->name), FC_PATH(path));
    }
    return FC_OK;
}

fc_status fc_fit_prepare(fc_fit_job *fit, fc_task *task, fc_inputs inputs, fc_error *error) {
    FC_TRY(fc_read_names(FC_GIVEN(&task->given, only), &task->arena, &fit->fit.only, error));
    FC_TRY(check_tables(fit->fit.model, error));
    fit->fit.overrides.is_typed = fit->fit.model->dialect.is_typed;
    FC_TRY(fc_task_start(task, fit->fit.model, inputs, error));
    fit->fit.threads = task->job.threads;
    return fc_task_split(task, error);
}
