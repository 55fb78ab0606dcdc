#include "sink/format.h"

#include <unistd.h>

#include "base/settings.h"

const fc_format *const FC_FORMATS[] = {
    &FC_NPY, &FC_NPZ, &FC_SAFETENSORS, &FC_TFRECORD, &FC_LIBSVM, &FC_JSONL,
    &FC_CSV, &FC_RAW, &FC_PARQUET,     &FC_ARROW,    NULL};

static void add_part(fc_request *request, size_t place, fc_part part, size_t stride,
                     fc_arena *arena) {
    FC_APPEND(
        arena, request->parts, request->part_count,
        {request->program->outputs[place], place, part.role, part.suffix, part.dtype, stride});
}

bool fc_request_list_parts(fc_request *request, fc_arena *arena) {
    for (size_t i = 0; i < request->program->output_count; i++) {
        const fc_output *output = request->program->outputs[i];
        const bool is_sparse = fc_output_is_sparse(output);
        if (is_sparse)
            add_part(request, i, (fc_part){FC_PART_INDICES, ".indices", FC_INT64}, 0, arena);
        add_part(request, i, (fc_part){FC_PART_VALUES, is_sparse ? ".values" : "", output->dtype},
                 output->is_fixed ? fc_block_row_size(output) : 0, arena);
        for (const fc_part *part = output->parts; part < output->parts + output->part_count; part++)
            if (part->role == FC_PART_WEIGHTS || part->role == FC_PART_LENGTHS)
                add_part(request, i, *part, part->role == FC_PART_LENGTHS, arena);
    }
    return !arena->out_of_memory;
}

/* Drops the ending from the path, if it is there in any letter case. */
static bool take_ending(fc_text *path, const char *ending) {
    size_t size = strlen(ending);
    if (path->size < size ||
        !fc_text_equal_ignoring_case(fc_text_after(*path, path->size - size), fc_text_of(ending)))
        return false;
    path->size -= size;
    return true;
}

const fc_format *fc_format_of_path(const char *path, fc_packing *packing) {
    fc_text rest = fc_text_of(path);
    *packing = take_ending(&rest, FC_PACKING_ENDINGS[FC_PACK_GZIP])   ? FC_PACK_GZIP
               : take_ending(&rest, FC_PACKING_ENDINGS[FC_PACK_ZSTD]) ? FC_PACK_ZSTD
                                                                      : FC_PACK_NONE;
    for (const fc_format *const *format = FC_FORMATS; *format != NULL; format++)
        for (const char *const *ending = (*format)->endings; ending && *ending; ending++)
            if (take_ending(&rest, *ending))
                return *format;
    return NULL;
}

static bool can_hold(const fc_format *format, const fc_request *request, fc_error *why) {
    if (request->packing != FC_PACK_NONE && format->stream == NULL) {
        fc_error_set(why, FC_BAD_USAGE, "it is never compressed%s, but the path ends in %s",
                     format->is_columnar ? " as a whole" : "",
                     FC_PACKING_ENDINGS[request->packing]);
        return false;
    }
    return format->check == NULL || format->check(request, why) == FC_OK;
}

fc_status fc_format_check(const fc_format *format, const fc_request *request, fc_error *error) {
    fc_error why;
    if (can_hold(format, request, &why))
        return FC_OK;
    if (why.status == FC_SYSTEM)
        return (*error = why).status;
    fc_buffer others = {0};
    for (const fc_format *const *other = FC_FORMATS; *other != NULL; other++)
        if (fc_format_is_built(*other) && can_hold(*other, request, error))
            fc_buffer_format(&others, "%s%s",
                             others.size > 0 ? ", " : ". Formats that can: ", (*other)->name);
    fc_error_set(error, FC_BAD_USAGE, "%s cannot hold this result: %s%s", format->name, why.message,
                 fc_buffer_string(&others));
    fc_buffer_free(&others);
    return FC_BAD_USAGE;
}

fc_status fc_sink_open_file(const fc_sink *sink, fc_file *file, fc_error *error) {
    if (sink->folder != NULL)
        return fc_stage_member(sink->stage, sink->folder, sink->path, file, error);
    FC_TRY(fc_stage_file(sink->stage, sink->path, file, error));
    bool is_text = sink->format->is_text && sink->request.packing == FC_PACK_NONE;
    if (is_text || !isatty(file->descriptor))
        return FC_OK;
    return fc_fail(error, FC_BAD_USAGE,
                   "%s is a terminal, and this %s is binary; use %s PATH or a pipe, or %s jsonl to "
                   "read the rows",
                   FC_PATH(file->name), sink->format->name, FC_SETTINGS.output,
                   FC_SETTINGS.format_in_brief);
}

fc_status fc_check_fixed_width(const fc_request *request, fc_error *error) {
    const fc_program *program = request->program;
    for (size_t i = 0; i < program->output_count; i++) {
        const fc_output *output = program->outputs[i];
        if (!output->is_fixed)
            return fc_fail(error, FC_BAD_USAGE,
                           "output %s is %s, so its rows have no fixed width; leave it out with "
                           "%s",
                           FC_NAME(output->name), output->type->name, FC_SETTINGS.only);
    }
    return FC_OK;
}
