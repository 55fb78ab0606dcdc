/* featcol inspect */
#include "tool/inspect/inspect.h"

#include "cli/command.h"

static const cli_option OPTIONS[] = {
    {"slice", 0, "S", "Take only these elements, in NumPy's syntax: 0:5,::2"},
    {"all", 0, NULL, "Show every value, not just the edges of more than 1,000."},
    {"stats", 0, NULL, "Show statistics and a histogram instead of the values."},
    {"verify", 0, NULL, "Check dtypes, shapes and checksums against the manifest."},
    {0},
};

static fc_status inspect(const cli_arguments *arguments, fc_error *error) {
    fc_inspection request = {
        .path = arguments->operands[0],
        .tensor = arguments->operand_count > 1 ? arguments->operands[1] : NULL,
        .slice = cli_value(arguments, "slice"),
        .all = cli_value(arguments, "all") != NULL,
        .stats = cli_value(arguments, "stats") != NULL,
        .verify = cli_value(arguments, "verify") != NULL,
    };
    if (request.verify && (request.slice != NULL || request.all || request.stats))
        return fc_fail(error, FC_BAD_USAGE,
                       "--verify checks whole tensors and shows no values; use it alone");
    fc_buffer text = {0};
    fc_status status = fc_inspect(&request, &text, error);
    FC_TRY(cli_print(&text, error));
    return status;
}

const cli_command CLI_INSPECT = {
    .name = "inspect",
    .operands = "PATH [TENSOR]",
    .summary = "Show the dtype, rank, shape, size and values of tensors.",
    .description = "Lists the tensors of an .npy folder, an .npz archive or a safetensors file. "
                   "Given a TENSOR or one .npy file, it prints the values as NumPy would, and "
                   "reads only those that it shows.",
    .option_lists = (const cli_option *const[]){OPTIONS, NULL},
    .examples = FC_LIST("featcol inspect train", "featcol inspect train deep --slice 0:5,::2",
                        "featcol inspect train.npz label --stats",
                        "featcol inspect train.safetensors --verify"),
    .fewest_operands = 1,
    .most_operands = 2,
    .main = inspect,
};
