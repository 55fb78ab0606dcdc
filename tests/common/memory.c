#include "common/memory.h"

#include <errno.h>
#include <stdlib.h>

static int read_listed(const void *self, const char *path, fc_buffer *contents) {
    for (const char *const *file = self; file != NULL && *file != NULL; file += 2) {
        if (strcmp(*file, path) == 0) {
            fc_buffer_add(contents, file[1]);
            return contents->failed ? ENOMEM : 0;
        }
    }
    return ENOENT;
}

void compile_from_memory(fc_model *model, const char *spec, const char *const *files) {
    fc_buffer text = {0};
    for (; *spec != '\0'; spec++)
        fc_buffer_append(&text, *spec == '\'' ? "\"" : spec, 1);
    fc_diagnostics diagnostics = {0};
    if (fc_model_compile(model,
                         &(fc_spec){"spec.json", fc_buffer_text(&text), {read_listed, files}},
                         &diagnostics, &(fc_error){0}) != FC_OK)
        abort();
    fc_diagnostics_free(&diagnostics);
    fc_buffer_free(&text);
}

void select_outputs(fc_program *program, const fc_model *model, fc_purpose purpose,
                    fc_names outputs) {
    fc_error error;
    if (fc_program_start(program, model, purpose, &error) != FC_OK ||
        fc_program_add_outputs(program, outputs, &error) != FC_OK)
        abort();
}

/* Copies, which have the slack that kernels need. */
static const fc_text *copy_cells(void *context, size_t slot, const uint32_t *rows, size_t count,
                                 fc_arena *arena) {
    const memory_rows *self = context;
    size_t column = 0;
    while (!fc_text_equal(fc_text_of(self->names[column]), self->program->cells[slot]))
        column++;
    fc_text *cells = fc_arena_alloc(arena, count, sizeof *cells);
    for (size_t i = 0; cells != NULL && i < count; i++) {
        cells[i] = fc_text_of(self->columns[column][rows[i]]);
        if ((cells[i].data = fc_arena_copy(arena, cells[i])) == NULL)
            return NULL;
    }
    return cells;
}

fc_frame frame_of(memory_rows *rows, size_t count) {
    return (fc_frame){rows, count, .cells = copy_cells};
}
