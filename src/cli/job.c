#include "cli/job.h"

#include "run/load.h"

const cli_option CLI_INPUT_OPTIONS[] = {
    {"delimiter", 0, "TEXT", "What parts the cells; tab for a tab, whitespace for runs of blanks."},
    {"quote", 0, "CHAR", "The character around cells, or none."},
    {"escape", 0, "CHAR", "The character that protects the next one, such as \\, or none."},
    {"pad-rows", 0, NULL, "Take a short row's absent cells as missing."},
    {"header", 0, "yes|no", "Whether the files have a header."},
    {"names", 0, "A,B", "The names of all cells, in order. Groups such as C{1..26} work."},
    {"encoding", 0, "NAME", "The files' encoding, as iconv names it, or bytes."},
    {"decimal", 0, "CHAR", "The decimal mark: . or ,"},
    {"thousands", 0, "CHAR", "The mark between groups of digits."},
    {"skip-lines", 0, "N", "Skip this many lines of each file first."},
    {0},
};

const cli_option CLI_JOB_OPTIONS[] = {
    {"threads", 'j', "N", "Workers; by default, one for each CPU."},
    {"on-error", 0, "fail|skip", "What a bad row does; by default, fail."},
    {"max-errors", 0, "N", "Skip up to N bad rows, and fail on the next."},
    {"rejects", 0, "FILE", "Write the skipped rows there, as JSON lines."},
    {"shard", 0, "I/N", "Read only part I (from 0) of N of the files' bytes."},
    {"quiet", 'q', NULL, "Show no progress bar and no summary."},
    {0},
};

const cli_option CLI_SPLIT_OPTIONS[] = {
    {"split", 0, "NAME=SHARE,...",
     "Deal the rows into shares by a hash, as in train=0.8,test=0.2."},
    {"split-by", 0, "FIELD",
     "Hash this field's cell, so that equal values stay together; by default, all cells."},
    {"where", 0, "EXPR", "Keep only the rows for which this holds, such as 'age >= 18'."},
    {"sample", 0, "EXPR", "Keep a row with this probability, such as 0.1, by a hash of its cells."},
    {"seed", 0, "N", "The seed of the hashes of --split and --sample; by default, 0."},
    {0},
};

const cli_option CLI_JOIN_OPTIONS[] = {
    {"join", 0, "NAME=FILE", "Read this file as the table of that join. May be repeated."},
    {0},
};

static bool is_spelt(const cli_option *option, const char *flag) {
    return flag != NULL &&
           (flag[1] == '-' ? strcmp(flag + 2, option->name) == 0 : flag[1] == option->letter);
}

fc_settings cli_settings(const cli_arguments *arguments) {
    fc_settings given = {0};
    for (size_t i = 0; i < arguments->option_count; i++)
        for (size_t k = 0; arguments->values[i] != NULL && k < FC_SETTING_COUNT; k++)
            if (is_spelt(arguments->options[i], FC_SETTINGS.each[k]))
                given.each[k] = arguments->values[i];
    return given;
}

fc_overrides cli_overrides(const cli_arguments *arguments) {
    fc_settings given = cli_settings(arguments);
    return fc_overrides_of(&given);
}

fc_inputs cli_inputs(const cli_arguments *arguments) {
    static const char *const standard_input[] = {"-"};
    size_t count = arguments->operand_count - 1;
    return (fc_inputs){count > 0 ? arguments->operands + 1 : standard_input, FC_MAX(count, 1), 1};
}

fc_status cli_load_model(const cli_arguments *arguments, fc_model *model, fc_error *error) {
    fc_diagnostics list = {0};
    fc_buffer lines = {0};
    fc_status status =
        fc_model_load(model, arguments->operands[0], cli_overrides(arguments), &list, error);
    if (status == FC_OK || status == FC_BAD_SPEC)
        fc_diagnostics_write(&list, status == FC_OK, &lines);
    if (lines.size > 0 && !lines.failed)
        error->message[0] = '\0';
    cli_say_lines("", &lines);
    fc_diagnostics_free(&list);
    return status;
}

fc_status cli_print_draft(fc_status status, fc_draft *draft, fc_error *error) {
    for (size_t i = 0; status == FC_OK && i < draft->note_count; i++)
        cli_say("note: %s", draft->notes[i]);
    if (status == FC_OK)
        status = cli_print(&draft->text, error);
    if (status != FC_OK)
        fc_error_absorb_place(error);
    fc_draft_free(draft);
    return status;
}
