#include "api/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "model/program.h"
#include "run/fit/folder.h"
#include "run/load.h"
#include "run/tables.h"

const char *featcol_version(void) {
    return FEATCOL_VERSION;
}

featcol_status fc_api_status(fc_status status, const fc_error *failure, featcol_error *error) {
    if (status == FC_OK)
        return FEATCOL_OK;
    featcol_status public = status == FC_PIPE_CLOSED ? FEATCOL_SYSTEM : (featcol_status)status;
    if (error != NULL) {
        error->status = public;
        error->system_code = failure->system_code;
        (void)snprintf(error->message, sizeof error->message, "%s%s", FC_PLACE(&failure->where),
                       failure->message);
    }
    return public;
}

/* A cell has lists only if all the fields that read it take them. */
static void note_field(featcol_input *input, const fc_field *field) {
    bool is_list = field->is_split && (input->name == NULL || input->is_list);
    if (is_list)
        *input = (featcol_input){NULL, true, field->stated_separator,
                                 (size_t)field->node.shape.rank, field->node.shape.dims};
    else
        *input = (featcol_input){0};
}

static fc_status list_inputs(featcol_model *self, fc_error *error) {
    const fc_model *model = &self->model;
    size_t count = model->cells.exact.count;
    featcol_input *inputs = self->inputs = fc_arena_zeroed(&self->arena, count, sizeof *inputs);
    for (size_t i = 0; inputs != NULL && i < model->field_count + model->own_field_count; i++) {
        const fc_node *node =
            i < model->field_count ? model->fields[i] : model->own_fields[i - model->field_count];
        for (size_t k = 0; node->uses != 0 && !node->is_fit_only && k < node->cell_count; k++) {
            note_field(&inputs[node->cells[k]], fc_field_of(node));
            inputs[node->cells[k]].name = fc_arena_copy(&self->arena, fc_field_of(node)->from[k]);
        }
    }
    for (size_t i = 0; inputs != NULL && i < count; i++)
        if (inputs[i].name != NULL)
            inputs[self->input_count++] = inputs[i];
    return self->arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
}

/* As many whole lines as fit. */
static void put_lines(const fc_buffer *lines, featcol_error *error) {
    const char *end = memrchr(lines->data, '\n', FC_MIN(lines->size, sizeof error->message));
    if (end != NULL)
        *(char *)mempcpy(error->message, lines->data, (size_t)(end - lines->data)) = '\0';
}

static fc_status compile(featcol_model *self, fc_spec spec, fc_error *error) {
    fc_diagnostics found = {0};
    spec.overrides.is_typed = true;
    if ((spec.name = fc_arena_copy(&self->arena, fc_text_of(spec.name))) == NULL)
        return fc_fail_memory(error);
    fc_status status = fc_model_compile(&self->model, &spec, &found, error);
    if (status == FC_OK || status == FC_BAD_SPEC)
        fc_diagnostics_write(&found, status == FC_OK, &self->warnings);
    fc_diagnostics_free(&found);
    FC_TRY(fc_buffer_status(&self->warnings, error));
    (void)fc_buffer_string(&self->warnings);
    FC_TRY(status);
    FC_TRY(fc_model_prepare(&self->model, error));
    return list_inputs(self, error);
}

featcol_status fc_api_compile(fc_spec spec, featcol_model **model, featcol_error *error) {
    fc_error failure;
    featcol_model *self = *model = calloc(1, sizeof *self);
    if (self == NULL)
        return fc_api_status(fc_fail_memory(&failure), &failure, error);
    featcol_status status = fc_api_status(compile(self, spec, &failure), &failure, error);
    if (status == FEATCOL_BAD_SPEC && error != NULL && self->warnings.size > 0)
        put_lines(&self->warnings, error);
    if (status != FEATCOL_OK) {
        featcol_model_close(self);
        *model = NULL;
    }
    return status;
}

static fc_status read_spec(const char *path, fc_buffer *name, fc_buffer *text, fc_error *error) {
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    fc_buffer_format(name, "%s%s", path, is_folder ? "/" FC_FITTED_SPEC : "");
    FC_TRY(fc_buffer_status(name, error));
    return fc_read_spec(fc_buffer_string(name), text, error);
}

featcol_status featcol_model_open(const char *path, featcol_model **model, featcol_error *error) {
    fc_error failure;
    fc_buffer name = {0};
    fc_buffer text = {0};
    *model = NULL;
    featcol_status status = fc_api_status(read_spec(path, &name, &text, &failure), &failure, error);
    if (status == FEATCOL_OK)
        status = fc_api_compile(
            (fc_spec){fc_buffer_string(&name), fc_buffer_text(&text), FC_FILE_LOADER}, model,
            error);
    fc_buffer_free(&name);
    fc_buffer_free(&text);
    return status;
}

typedef struct {
    const featcol_file *files;
    size_t count;
} shelf;

static int read_from_shelf(const void *context, const char *path, fc_buffer *contents) {
    const shelf *self = context;
    for (size_t i = 0; i < self->count; i++) {
        if (strcmp(self->files[i].name, path) != 0)
            continue;
        fc_buffer_append(contents, self->files[i].contents.data, self->files[i].contents.size);
        return contents->failed ? ENOMEM : 0;
    }
    return ENOENT;
}

featcol_status featcol_model_from_memory(featcol_text spec, const featcol_file *files,
                                         size_t file_count, featcol_model **model,
                                         featcol_error *error) {
    return fc_api_compile(
        (fc_spec){"<spec>",
                  {spec.data, spec.size},
                  {read_from_shelf, &(shelf){files, file_count}, fc_read_whole_table}},
        model, error);
}

void featcol_model_close(featcol_model *model) {
    if (model == NULL)
        return;
    fc_model_free(&model->model);
    fc_buffer_free(&model->warnings);
    fc_arena_free(&model->arena);
    free(model);
}

const char *featcol_model_warnings(const featcol_model *model) {
    return fc_buffer_text(&model->warnings).data;
}

const featcol_input *featcol_model_inputs(const featcol_model *model, size_t *count) {
    *count = model->input_count;
    return model->inputs;
}
