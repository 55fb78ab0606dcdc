/* The settings of `run` that say where its result goes, and in which format. */
#include "sink/stage/place.h"
#include "task/run.h"

enum { MOST_FORMATS = 16 };

bool fc_is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static fc_status choose_format(const fc_settings *given, fc_destination *destination,
                               fc_error *error) {
    const char *names[MOST_FORMATS + 1] = {0};
    for (size_t i = 0; i < MOST_FORMATS && FC_FORMATS[i] != NULL; i++)
        names[i] = FC_FORMATS[i]->name;
    int named = -1;
    FC_TRY(fc_read_choice(FC_GIVEN(given, format), names, &named, error));
    const fc_format *by_ending =
        fc_format_of_path(destination->path, &destination->request.packing);
    destination->format = named >= 0                                 ? FC_FORMATS[named]
                          : by_ending != NULL                        ? by_ending
                          : fc_is_standard_output(destination->path) ? &FC_JSONL
                                                                     : &FC_NPY;
    return fc_format_is_built(destination->format)
               ? FC_OK
               : fc_fail(error, FC_BAD_USAGE, "%s cannot be written, since " FC_LACKS_ARROW,
                         destination->format->name);
}

static fc_status read_format_settings(const fc_settings *given, fc_destination *destination,
                                      fc_error *error) {
    if (given->fields != NULL && destination->format != &FC_TFRECORD)
        return fc_fail(error, FC_BAD_USAGE, "%s is for tfrecord, not for %s", FC_SETTINGS.fields,
                       destination->format->name);
    if (given->index_base != NULL && destination->format != &FC_LIBSVM)
        return fc_fail(error, FC_BAD_USAGE, "%s is for libsvm, not for %s", FC_SETTINGS.index_base,
                       destination->format->name);
    destination->request.escapes_formulas = given->escape_formulas != NULL;
    if (destination->request.escapes_formulas && !fc_format_copies_into_csv(destination->format))
        return fc_fail(error, FC_BAD_USAGE, "%s is for cells that are copied into CSV, not into %s",
                       FC_SETTINGS.escape_formulas, destination->format->name);
    if (given->fields != NULL)
        destination->format = &FC_TFRECORD_FIELDS;
    uint64_t base = 0;
    FC_TRY(fc_read_count(FC_GIVEN(given, index_base), 0, 1, &base, error));
    destination->request.index_base = (int64_t)base;
    return FC_OK;
}

/* Refuses what needs more than the one stream. */
static fc_status check_in_place(const fc_settings *given, const fc_destination *destination,
                                fc_error *error) {
    const fc_format *format = destination->format;
    if (format->stream == NULL && !format->is_columnar && fc_is_standard_output(destination->path))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s does not stream, so it needs %s PATH; tfrecord, libsvm, jsonl, csv and "
                       "raw can go to standard output",
                       format->name, FC_SETTINGS.output);
    if (given->split != NULL)
        return fc_fail(error, FC_BAD_USAGE, "%s needs %s PATH, a folder for the shares",
                       FC_SETTINGS.split, FC_SETTINGS.output);
    if (given->passthrough != NULL && !format->holds_passthrough)
        return fc_fail(error, FC_BAD_USAGE,
                       "with %s, %s writes a second file beside the result, so it needs "
                       "%s PATH, a regular file; jsonl and csv hold the cells inline",
                       format->name, FC_SETTINGS.passthrough, FC_SETTINGS.output);
    return FC_OK;
}

fc_status fc_run_choose(fc_run *run, fc_error *error) {
    const fc_settings *given = &run->task->given;
    fc_destination *destination = &run->destination;
    destination->request.scratch_path = destination->path =
        given->output != NULL ? given->output : "-";
    FC_TRY(choose_format(given, destination, error));
    FC_TRY(read_format_settings(given, destination, error));
    return fc_is_stream(destination->path) ? check_in_place(given, destination, error) : FC_OK;
}
