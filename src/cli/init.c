/* featcol init */
#include "tool/init/init.h"
#include "cli/job.h"

static const cli_option OPTIONS[] = {
    {"label", 0, "NAME", "The column to predict; by default, one named label or target."},
    {"words", 0, "A,B", "These columns are words or codes. Groups such as C{14..21} work."},
    {"numbers", 0, "A,B", "These columns are quantities; a word among them is missing."},
    {"on-error", 0, "fail|skip", "What a row that does not fit does; by default, fail."},
    {"dates", 0, "day-first|month-first", "How to read 01/02/2024, if the sample does not tell."},
    {0},
};

static fc_status init(const cli_arguments *arguments, fc_error *error) {
    int skips = false;
    int dates = FC_DATES_UNKNOWN;
    FC_TRY(cli_choice(arguments, "on-error", FC_LIST("fail", "skip"), &skips, error));
    FC_TRY(cli_choice(arguments, "dates", FC_LIST("day-first", "month-first"), &dates, error));
    fc_init_options options = {.path = arguments->operand_count > 0 ? arguments->operands[0] : "-",
                               .label = cli_value(arguments, "label"),
                               .words = cli_value(arguments, "words"),
                               .numbers = cli_value(arguments, "numbers"),
                               .skips_errors = skips,
                               .dates = (fc_date_order)dates,
                               .overrides = cli_overrides(arguments)};
    fc_draft draft = {0};
    return cli_print_draft(fc_init(&options, &draft, error), &draft, error);
}

const cli_command CLI_INIT = {
    .name = "init",
    .operands = "[FILE]",
    .summary = "Print a first spec from a sample of the file.",
    .description = "Reads the first 50,000 rows, finds how the file is written, and proposes for "
                   "each column a scaled number, a vocabulary, hash buckets, a list or a time. "
                   "The spec is ready for fit. With no FILE, or with -, it reads standard input.",
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples = FC_LIST("featcol init train.csv --label clicked > spec.json",
                        "featcol init export.csv.gz --encoding windows-1252 > spec.json"),
    .most_operands = 1,
    .main = init,
};
