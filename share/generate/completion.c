/* What is offered for an option's value follows from what its help calls it. */
#include "generate.h"
#include "sink/format.h"

static bool takes_path(const cli_option *option) {
    static const char *const names[] = {"DIR", "FILE", "OLD", "PATH", "SPEC", "STATE"};
    for (size_t i = 0; i < FC_COUNT(names); i++)
        if (strcmp(option->value, names[i]) == 0)
            return true;
    return false;
}

/* The words that the value may be, with spaces between; none if it is not one of a few. */
static void add_choices(fc_buffer *out, const cli_option *option) {
    if (strcmp(option->value, "FORMAT") == 0)
        for (const fc_format *const *format = FC_FORMATS; *format != NULL; format++)
            fc_buffer_format(out, "%s%s", format == FC_FORMATS ? "" : " ", (*format)->name);
    else if (strchr(option->value, '|') != NULL)
        add_escaped(out, option->value, "|", (const char *const[]){" "});
}

static const char BASH_OPENING[] =
    "# bash completion for featcol. The build writes this file.\n"
    "_featcol() {\n"
    "    local command=${COMP_WORDS[1]} current=$2 previous=$3 words=\n"
    "    # Readline parts --option=value at the sign.\n"
    "    if [[ $previous == = ]]; then\n"
    "        previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    fi\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        command=help\n"
    "    fi\n"
    "    COMPREPLY=()\n"
    "    # To return with no words is to offer files.\n"
    "    case $command in\n";

static const char BASH_CLOSING[] =
    "    esac\n"
    "    compopt +o default 2>/dev/null\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
    "}\n"
    "complete -o default -F _featcol featcol\n";

static void write_bash_value(const cli_option *option, fc_buffer *out) {
    fc_buffer_add(out, "        ");
    if (option->letter != 0)
        fc_buffer_format(out, "-%c | ", option->letter);
    fc_buffer_format(out, "--%s) ", option->name);
    if (takes_path(option)) {
        fc_buffer_add(out, "return ;;\n");
        return;
    }
    fc_buffer_add(out, "words='");
    add_choices(out, option);
    fc_buffer_add(out, "' ;;\n");
}

static void write_bash_command(const cli_command *command, fc_buffer *out) {
    cli_arguments arguments = {0};
    cli_list_options(command, &arguments);
    fc_buffer_format(out, "    %s)\n        case $previous in\n", command->name);
    for (size_t i = 0; i < arguments.option_count; i++)
        if (arguments.options[i]->value != NULL)
            write_bash_value(arguments.options[i], out);
    fc_buffer_add(out, "        *)\n            [[ $current == -* ]] || return 0\n"
                       "            words='");
    for (size_t i = 0; i < arguments.option_count; i++)
        fc_buffer_format(out, "%s--%s", i > 0 ? " " : "", arguments.options[i]->name);
    fc_buffer_add(out, "'\n            ;;\n        esac\n        ;;\n");
}

void write_bash_completion(fc_buffer *out) {
    fc_buffer_add(out, BASH_OPENING);
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++)
        write_bash_command(*command, out);
    fc_buffer_add(out, "    help) words='");
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++)
        fc_buffer_format(out, "%s ", (*command)->name);
    fc_buffer_add(out, "--help --version' ;;\n");
    fc_buffer_add(out, BASH_CLOSING);
}

/* For a place in single quotes where _arguments and _describe give these characters a meaning. */
static void add_zsh_text(fc_buffer *out, const char *text) {
    add_escaped(out, text, "'\\[]:", (const char *const[]){"'\\''", "\\\\", "\\[", "\\]", "\\:"});
}

static void write_zsh_option(const cli_option *option, fc_buffer *out) {
    bool has_value = option->value != NULL;
    fc_buffer_add(out, " \\\n        ");
    if (option->letter != 0)
        fc_buffer_format(out, "'(-%c --%s)'{-%c%s,--%s%s}'[", option->letter, option->name,
                         option->letter, has_value ? "+" : "", option->name, has_value ? "=" : "");
    else
        fc_buffer_format(out, "'--%s%s[", option->name, has_value ? "=" : "");
    add_zsh_text(out, option->help);
    fc_buffer_add(out, "]");
    if (has_value) {
        fc_buffer_add(out, ":");
        add_zsh_text(out, option->value);
        fc_buffer_add(out, takes_path(option) ? ":_files" : ":(");
        add_choices(out, option);
        fc_buffer_add(out, takes_path(option) ? "" : ")");
    }
    fc_buffer_add(out, "'");
}

void write_zsh_completion(fc_buffer *out) {
    fc_buffer_add(out, "#compdef featcol\n"
                       "# zsh completion for featcol. The build writes this file.\n"
                       "local -a subcommands=(\n");
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++) {
        fc_buffer_format(out, "    '%s:", (*command)->name);
        add_zsh_text(out, (*command)->summary);
        fc_buffer_add(out, "'\n");
    }
    fc_buffer_add(out, ")\n"
                       "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
                       "    _describe command subcommands || compadd -- --help --version\n"
                       "    return\n"
                       "fi\n"
                       "shift words\n"
                       "((CURRENT--))\n"
                       "case $words[1] in\n");
    for (const cli_command *const *command = CLI_COMMANDS; *command != NULL; command++) {
        cli_arguments arguments = {0};
        cli_list_options(*command, &arguments);
        fc_buffer_format(out, "%s)\n    _arguments -s -S '*:file:_files'", (*command)->name);
        for (size_t i = 0; i < arguments.option_count; i++)
            write_zsh_option(arguments.options[i], out);
        fc_buffer_add(out, "\n    ;;\n");
    }
    fc_buffer_add(out, "esac\n");
}
