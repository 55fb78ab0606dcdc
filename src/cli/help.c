#include "cli/help.h"

enum { LINE_COLUMNS = 80, OPTION_COLUMNS = 26 };

/* Continues a line that has reached column `indent`, and breaks it between words. */
static void write_wrapped(const char *text, size_t indent, fc_buffer *out) {
    for (size_t column = indent; *text != '\0'; text += strspn(text, " ")) {
        size_t size = strcspn(text, " ");
        if (column > indent && column + 1 + size > LINE_COLUMNS) {
            fc_buffer_format(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        fc_buffer_format(out, "%s%.*s", column > indent ? " " : "", (int)size, text);
        column += size + (column > indent);
        text += size;
    }
    fc_buffer_add(out, "\n");
}

void cli_write_overview(fc_buffer *out) {
    fc_buffer_add(
        out, "usage: featcol COMMAND [ARGUMENT...]\n\n"
             "Turns CSV and Parquet into tensors, with the ids of TensorFlow's feature columns.\n\n"
             "Commands:\n");
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++)
        fc_buffer_format(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fc_buffer_add(out, "\nfeatcol COMMAND --help shows a command's options and examples.\n"
                       "featcol --version shows the version and the scanner in use.\n");
}

static void write_option(const cli_option *option, fc_buffer *out) {
    size_t start = out->size;
    if (option->letter != 0)
        fc_buffer_format(out, "  -%c, ", option->letter);
    else
        fc_buffer_add(out, "      ");
    fc_buffer_format(out, "--%s%s%s", option->name, option->value ? " " : "",
                     option->value ? option->value : "");
    size_t column = out->size - start;
    bool fits = column + 2 <= OPTION_COLUMNS;
    fc_buffer_format(out, "%s%*s", fits ? "" : "\n", (int)(OPTION_COLUMNS - (fits ? column : 0)),
                     "");
    write_wrapped(option->help, OPTION_COLUMNS, out);
}

void cli_write_help(const cli_command *command, const cli_arguments *arguments, fc_buffer *out) {
    fc_buffer_format(out, "usage: featcol %s %s [OPTION...]\n\n", command->name, command->operands);
    write_wrapped(command->description, 0, out);
    fc_buffer_add(out, "\nOptions:\n");
    for (size_t i = 0; i < arguments->option_count; i++)
        write_option(arguments->options[i], out);
    fc_buffer_add(out, "\nExamples:\n");
    for (const char *const *example = command->examples; *example != NULL; example++)
        fc_buffer_format(out, "  %s\n", *example);
}
