/* featcol import */
#include "tool/import/import.h"
#include "cli/job.h"

static const cli_option OPTIONS[] = {
    {"names", 0, "A,B", "The cells of a row, for files without a header."},
    {"lists", 0, "A,B", "The features whose cells hold any number of values."},
    {"separator", 0, "TEXT", "What parts the values in a cell; by default, white space."},
    {"length", 0, "N", "The steps of each sequence output; by default, 100."},
    {0},
};

static fc_status import(const cli_arguments *arguments, fc_error *error) {
    const char *separator = cli_value(arguments, "separator");
    fc_import_options options = {
        .path = arguments->operand_count > 0 ? arguments->operands[0] : "-",
        .names = cli_value(arguments, "names"),
        .lists = cli_value(arguments, "lists"),
        .separator = separator != NULL ? separator : " ",
    };
    FC_TRY(cli_count(arguments, "length", 1, INT32_MAX, &options.length, error));
    fc_draft draft = {0};
    fc_diagnostics faults = {0};
    fc_status status = fc_import(&options, &draft, &faults, error);
    fc_buffer lines = {0};
    for (size_t i = 0; status == FC_BAD_SPEC && i < faults.count; i++)
        fc_diagnostic_write(&faults.items[i], &lines);
    cli_say_lines("", &lines);
    fc_diagnostics_free(&faults);
    return cli_print_draft(status, &draft, error);
}

const cli_command CLI_IMPORT = {
    .name = "import",
    .operands = "[JSON]",
    .summary = "Print the spec for feature columns that TensorFlow serialized.",
    .description = "Reads the JSON of serialize_feature_columns, of a DenseFeatures or "
                   "SequenceFeatures layer, or of a Keras model that has such layers. What the "
                   "JSON cannot hold, such as trained tables, is named on standard error with the "
                   "way to supply it. With no JSON, or with -, it reads standard input.",
    .option_lists = (const cli_option *const[]){OPTIONS, NULL},
    .examples = FC_LIST("featcol import columns.json > spec.json",
                        "featcol import model.json --lists genres --separator '|' > spec.json"),
    .most_operands = 1,
    .main = import,
};
