#include "generate.h"
#include "public/featcol.h"

static const char OPENING[] =
    ".TH FEATCOL 1 \"\" \"featcol " FEATCOL_VERSION "\" \"User Commands\"\n"
    ".nr HY 0\n.nh\n.ad l\n"
    ".SH NAME\n"
    "featcol \\- turn CSV into tensors, with the ids of TensorFlow's feature columns\n";

static const char DESCRIPTION[] =
    ".B featcol \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "A spec is a JSON file that says how cells become typed fields, how columns compute features "
    "from those, and how outputs lay the columns out as tensors.\n"
    ".PP\n"
    "Data goes to standard output, and all else to standard error. A result appears whole or not "
    "at all: a run that fails or is killed leaves an earlier result as it was.\n"
    ".SH COMMANDS\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nDone.\n"
    ".TP\n1\nAn invalid spec, or a failed check.\n"
    ".TP\n2\nWrong usage.\n"
    ".TP\n3\nBad data.\n"
    ".TP\n4\nThe system failed: input, output or memory.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B FEATCOL_SIMD\nscalar selects the portable scanner. Results are the same.\n"
    ".TP\n.B FEATCOL_CHUNK_BYTES\nHow much input a worker takes at a time. Results are the same.\n"
    ".TP\n.B NO_COLOR\nIf not empty, nothing is shown in colour.\n"
    ".SH FILES\n"
    "Under the prefix of the installation, such as /usr:\n"
    ".TP\n.I share/doc/featcol/\nThe manual, which begins with README.md. Its docs/spec.md is the "
    "reference for specs. The examples run in a copy of this folder.\n"
    ".TP\n.I share/featcol/featcol.schema.json\nA JSON Schema of specs, for editors.\n"
    ".TP\n.I share/featcol/featcol_spark.py\nThe driver for\n.BR spark\\-submit .\n";

/* Plain "-" and "'" may be set as typographic marks, which a shell does not take. */
static void add_text(fc_buffer *out, const char *text) {
    add_escaped(out, text, "\\-'`~^",
                (const char *const[]){"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"});
}

static void add_line(fc_buffer *out, const char *text) {
    fc_buffer_add(out, "\\&"); /* else a leading full stop would be a request */
    add_text(out, text);
    fc_buffer_add(out, "\n");
}

static void write_option(const cli_option *option, fc_buffer *out) {
    fc_buffer_add(out, ".TP\n");
    if (option->letter != 0)
        fc_buffer_format(out, "\\fB\\-%c\\fR, ", option->letter);
    fc_buffer_add(out, "\\fB\\-\\-");
    add_text(out, option->name);
    if (option->value != NULL) {
        fc_buffer_add(out, " \\fI");
        add_text(out, option->value);
    }
    fc_buffer_add(out, "\\fR\n");
    add_line(out, option->help);
}

static void write_command(const cli_command *command, fc_buffer *out) {
    cli_arguments arguments = {0};
    cli_list_options(command, &arguments);
    fc_buffer_format(out, ".SS featcol %s\n", command->name);
    add_line(out, command->description);
    for (size_t i = 0; i < arguments.option_count; i++)
        write_option(arguments.options[i], out);
    fc_buffer_add(out, ".PP\nExamples:\n.RS 2\n.EX\n");
    for (const char *const *example = command->examples; *example != NULL; example++)
        add_line(out, *example);
    fc_buffer_add(out, ".EE\n.RE\n");
}

void write_man_page(fc_buffer *out) {
    fc_buffer_add(out, OPENING);
    fc_buffer_add(out, ".SH SYNOPSIS\n");
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++) {
        fc_buffer_format(out, "\\fBfeatcol %s\\fR ", (*command)->name);
        add_text(out, (*command)->operands);
        fc_buffer_add(out, " [OPTION...]\n.br\n");
    }
    fc_buffer_add(out, DESCRIPTION);
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++)
        write_command(*command, out);
    fc_buffer_add(out, CLOSING);
}
