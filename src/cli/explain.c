/* featcol explain */
#include "tool/explain/explain.h"

#include "cli/job.h"

static const cli_option OPTIONS[] = {
    {"row", 0, "N", "The row to follow, counted from 1; by default, the first."},
    {"line", 0, "N", "Follow the row at this line instead, as an error names it."},
    {"only", 0, "A,B", "Follow only these outputs, and read only their cells."},
    {"all", 0, NULL, "Show long cells and lists whole."},
    {0},
};

static fc_status explain_row(const cli_arguments *arguments, fc_model *model, fc_program *program,
                             fc_error *error) {
    fc_row_query query = {arguments->operand_count > 1 ? arguments->operands[1] : "-", .row = 1};
    if (cli_value(arguments, "row") != NULL && cli_value(arguments, "line") != NULL)
        return fc_fail(error, FC_BAD_USAGE, "give --row or --line, not both");
    FC_TRY(cli_count(arguments, "row", 1, INT64_MAX, &query.row, error));
    FC_TRY(cli_count(arguments, "line", 1, INT64_MAX, &query.line, error));
    FC_TRY(fc_choose_simd(&query.simd, error));
    FC_TRY(cli_load_model(arguments, model, error));
    FC_TRY(fc_program_start(program, model, FC_TO_RUN, error));
    fc_names only = {0};
    FC_TRY(fc_read_names(FC_SETTINGS.only, cli_value(arguments, "only"), &program->arena, &only,
                         error));
    FC_TRY(fc_program_add_outputs(program, only, error));
    fc_buffer text = {0};
    fc_status status =
        fc_explain(program, &query, cli_value(arguments, "all") != NULL, &text, error);
    FC_TRY(cli_print(&text, error));
    return status;
}

static fc_status explain(const cli_arguments *arguments, fc_error *error) {
    fc_model model = {0};
    fc_program program = {0};
    fc_status status = explain_row(arguments, &model, &program, error);
    fc_program_free(&program);
    fc_model_free(&model);
    return status;
}

const cli_command CLI_EXPLAIN = {
    .name = "explain",
    .operands = "SPEC [FILE]",
    .summary = "Follow one row from cells through ids to output slots.",
    .description = "Shows one row's cells, their parsed values, each column's numbers or ids with "
                   "their words or bucket ranges, and the slots that they fill. Of a bad row it "
                   "shows every fault. With no FILE, or with -, it reads standard input.",
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_JOIN_OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples = FC_LIST("featcol explain spec.json train.csv --row 3",
                        "featcol explain spec.json day0.gz --line 48213"),
    .fewest_operands = 1,
    .most_operands = 2,
    .main = explain,
};
