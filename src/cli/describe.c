/* featcol describe */
#include "tool/describe/describe.h"

#include "cli/job.h"

static const cli_option OPTIONS[] = {
    {"json", 0, NULL, "Print the same as JSON, with nothing left out."},
    {"all", 0, NULL, "Show long lists of columns whole."},
    {0},
};

static fc_status describe(const cli_arguments *arguments, fc_error *error) {
    fc_model model = {0};
    fc_buffer text = {0};
    fc_status status = cli_load_model(arguments, &model, error);
    if (status == FC_OK)
        status = cli_value(arguments, "json") != NULL
                     ? fc_describe_json(&model, &text, error)
                     : fc_describe_text(&model, cli_value(arguments, "all") != NULL, &text, error);
    fc_model_free(&model);
    FC_TRY(cli_print(&text, error));
    return status;
}

const cli_command CLI_DESCRIBE = {
    .name = "describe",
    .operands = "SPEC",
    .summary = "Show each output's layout and the fields' parse spec.",
    .description =
        "Shows, without reading data, each output's tensors, slots and bytes a row, each "
        "column's number of ids, the NumPy dtype of a raw record, and TensorFlow's parse "
        "spec. The spec may still await a fit.",
    .option_lists = (const cli_option *const[]){OPTIONS, NULL},
    .examples = FC_LIST("featcol describe spec.json",
                        "featcol describe spec.json --json | jq .columns.city.num_ids"),
    .fewest_operands = 1,
    .most_operands = 1,
    .main = describe,
};
