#include "json/diagnostics.h"

static bool is_listed(const fc_diagnostics *list, const fc_diagnostic *new) {
    for (const fc_diagnostic *old = list->items; old < list->items + list->count; old++)
        if (old->line == new->line &&
            old->column == new->column &&strcmp(old->code, new->code) == 0 &&
            strcmp(old->file, new->file) == 0 &&
            (old->hint == NULL ? new->hint == NULL
                               : new->hint != NULL &&strcmp(old->hint, new->hint) == 0))
            return true;
    return false;
}

static bool keep(fc_arena *arena, const char **string) {
    return *string == NULL || (*string = fc_arena_copy(arena, fc_text_of(*string))) != NULL;
}

void fc_diagnostics_add(fc_diagnostics *list, const fc_diagnostic *diagnostic) {
    list->error_count += !diagnostic->is_warning;
    if (list->count == FC_MAX_DIAGNOSTICS) {
        list->dropped++;
        return;
    }
    if (list->count > 0 && is_listed(list, diagnostic))
        return;
    fc_arena *arena = &list->arena;
    fc_diagnostic kept = *diagnostic;
    if (keep(arena, &kept.file) && keep(arena, &kept.path) && keep(arena, &kept.message) &&
        keep(arena, &kept.hint))
        FC_APPEND(arena, list->items, list->count, kept);
}

void fc_diagnostic_write(const fc_diagnostic *diagnostic, fc_buffer *out) {
    fc_buffer_add(out, FC_PATH(diagnostic->file));
    if (diagnostic->line > 0)
        fc_buffer_format(out, ":%zu:%zu", diagnostic->line, diagnostic->column);
    fc_buffer_format(out, ": %s%s%s%s\n", diagnostic->is_warning ? "warning: " : "",
                     diagnostic->message, diagnostic->hint != NULL ? "; " : "",
                     diagnostic->hint != NULL ? diagnostic->hint : "");
}

void fc_diagnostics_write(const fc_diagnostics *list, bool warnings, fc_buffer *out) {
    enum { MOST_SHOWN = 20 };
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].is_warning == warnings && count++ < MOST_SHOWN)
            fc_diagnostic_write(&list->items[i], out);
    if (count > MOST_SHOWN)
        fc_buffer_format(out, "%s: and %zu more\n", FC_PATH(list->items->file),
                         count - MOST_SHOWN + list->dropped);
}

void fc_diagnostics_free(fc_diagnostics *list) {
    fc_arena_free(&list->arena);
    *list = (fc_diagnostics){0};
}
