#include "cli/request.h"

#include <stdlib.h>

#include "sink/stage/place.h"

enum { MOST_FORMATS = 16 };

const cli_option CLI_OUTPUT_OPTIONS[] = {
    {"output", 'o', "PATH",
     "The file or folder to write; by default, standard output. A further ending of .gz or .zst "
     "compresses the formats that stream."},
    {"format", 'f', "FORMAT",
     "npy, npz or safetensors; or, streaming: tfrecord, libsvm, jsonl, csv or raw. By default, "
     "what PATH's ending says, else npy; without -o, jsonl."},
    {"only", 0, "A,B", "Write just these outputs, and read just the fields that they need."},
    {"passthrough", 0, "A,B",
     "Copy these cells row for row: inline in jsonl and csv, else into passthrough.csv in the "
     "folder, or PATH.passthrough.csv."},
    {"escape-formulas", 0, NULL,
     "In CSV, put ' before a copied cell or name that a spreadsheet would run, such as =3+3."},
    {"fields", 0, NULL, "For tfrecord: write the parsed fields instead of the outputs."},
    {"index-base", 0, "0|1", "For libsvm: the first feature's index; by default, 0."},
    {0},
};

bool cli_is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static fc_status choose_format(const cli_arguments *arguments, fc_destination *destination,
                               fc_error *error) {
    const char *names[MOST_FORMATS + 1] = {0};
    for (size_t i = 0; i < MOST_FORMATS && FC_FORMATS[i] != NULL; i++)
        names[i] = FC_FORMATS[i]->name;
    int named = -1;
    FC_TRY(cli_choice(arguments, "format", names, &named, error));
    const fc_format *by_ending =
        fc_format_of_path(destination->path, &destination->request.packing);
    destination->format = named >= 0                                  ? FC_FORMATS[named]
                          : by_ending != NULL                         ? by_ending
                          : cli_is_standard_output(destination->path) ? &FC_JSONL
                                                                      : &FC_NPY;
    return FC_OK;
}

static fc_status read_format_options(const cli_arguments *arguments, fc_destination *destination,
                                     fc_error *error) {
    bool has_fields = cli_value(arguments, "fields") != NULL;
    if (has_fields && destination->format != &FC_TFRECORD)
        return fc_fail(error, FC_BAD_USAGE, "--fields is for tfrecord, not for %s",
                       destination->format->name);
    if (cli_value(arguments, "index-base") != NULL && destination->format != &FC_LIBSVM)
        return fc_fail(error, FC_BAD_USAGE, "--index-base is for libsvm, not for %s",
                       destination->format->name);
    destination->request.escapes_formulas = cli_value(arguments, "escape-formulas") != NULL;
    if (destination->request.escapes_formulas && destination->format == &FC_JSONL)
        return fc_fail(error, FC_BAD_USAGE,
                       "--escape-formulas is for cells that are copied into CSV, not into jsonl");
    if (has_fields)
        destination->format = &FC_TFRECORD_FIELDS;
    uint64_t base = 0;
    FC_TRY(cli_count(arguments, "index-base", 0, 1, &base, error));
    destination->request.index_base = (int64_t)base;
    return FC_OK;
}

/* Refuses what needs more than the one stream. */
static fc_status check_in_place(const cli_arguments *arguments, const fc_destination *destination,
                                fc_error *error) {
    const fc_format *format = destination->format;
    if (format->stream == NULL && cli_is_standard_output(destination->path))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s does not stream, so it needs -o PATH; tfrecord, libsvm, jsonl, csv and "
                       "raw can go to standard output",
                       format->name);
    if (cli_value(arguments, "split") != NULL)
        return fc_fail(error, FC_BAD_USAGE, "--split needs -o PATH, a folder for the shares");
    if (cli_value(arguments, "passthrough") != NULL && !format->holds_passthrough)
        return fc_fail(error, FC_BAD_USAGE,
                       "with %s, --passthrough writes a second file beside the result, so it needs "
                       "-o PATH, a regular file; jsonl and csv hold the cells inline",
                       format->name);
    return FC_OK;
}

fc_status cli_choose_destination(const cli_arguments *arguments, fc_arena *arena,
                                 fc_destination *destination, fc_error *error) {
    const char *path = cli_value(arguments, "output");
    destination->request.scratch_path = destination->path = path != NULL ? path : "-";
    FC_TRY(choose_format(arguments, destination, error));
    FC_TRY(read_format_options(arguments, destination, error));
    if (!fc_is_stream(destination->path))
        return FC_OK;
    const char *temporary = getenv("TMPDIR");
    destination->request.scratch_path =
        fc_arena_format(arena, "%s/featcol", temporary != NULL && *temporary ? temporary : "/tmp");
    return destination->request.scratch_path != NULL ? check_in_place(arguments, destination, error)
                                                     : fc_fail_memory(error);
}

/* The names in the option's list, each with a NUL byte after it; none if it was not given. */
static fc_status read_names(const cli_arguments *arguments, const char *option, fc_arena *arena,
                            fc_names *names, fc_error *error) {
    const char *list = cli_value(arguments, option);
    fc_text *items = NULL;
    size_t count = 0;
    for (const char *at = list; at != NULL; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        fc_text name = fc_text_trim((fc_text){at, strcspn(at, ",")});
        if (name.size == 0)
            return fc_fail(error, FC_BAD_USAGE, "--%s has an empty name in %s", option,
                           FC_NAME(list));
        for (size_t i = 0; i < count; i++)
            if (fc_text_equal(items[i], name))
                return fc_fail(error, FC_BAD_USAGE, "--%s names %s twice", option, FC_QUOTE(name));
        if ((name.data = fc_arena_copy(arena, name)) == NULL ||
            !FC_APPEND(arena, items, count, name))
            return fc_fail_memory(error);
    }
    *names = (fc_names){items, count};
    return FC_OK;
}

fc_status cli_select_request(const cli_arguments *arguments, fc_program *program,
                             fc_request *request, fc_error *error) {
    fc_names only = {0};
    fc_names copied = {0};
    FC_TRY(read_names(arguments, "only", &program->arena, &only, error));
    FC_TRY(read_names(arguments, "passthrough", &program->arena, &copied, error));
    FC_TRY(fc_program_add_outputs(program, only, error));
    fc_copied_cell *cells = fc_arena_alloc(&program->arena, copied.count, sizeof *cells);
    if (cells == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < copied.count; i++) {
        cells[i].name = copied.names[i];
        FC_TRY(fc_program_add_cell(program, "--passthrough", cells[i].name.data, true,
                                   &cells[i].cell, error));
    }
    request->program = program;
    request->passthrough = cells;
    request->passthrough_count = copied.count;
    return FC_OK;
}
