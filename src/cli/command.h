/* Commands and their options, as tables: parsing, help, the man page and the shells' completions
 * all come from them. */
#pragma once

#include "sink/stage/stage.h"

typedef struct {
    const char *name;  /* without the dashes; NULL ends a list */
    char letter;       /* 0 if it has none */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
} cli_option;

enum { CLI_MAX_OPTIONS = 48 };

typedef struct {
    const cli_option *options[CLI_MAX_OPTIONS]; /* all that the command has */
    const char *values[CLI_MAX_OPTIONS];        /* NULL if not given; "" for a flag */
    size_t option_count;
    /* Every option as it was given, for those that may be repeated. */
    struct cli_given {
        const cli_option *option;
        const char *value;
    } * given;
    size_t given_count;
    fc_buffer pairs; /* all values of the option that takes NAME=FILE, a line each */
    const char *const *operands;
    size_t operand_count;
    fc_stage *stage; /* a signal that ends the process clears it first */
} cli_arguments;

typedef struct {
    const char *name;
    const char *operands; /* "SPEC [FILE...]" */
    const char *summary;
    const char *description;
    const cli_option *const *option_lists; /* ends with NULL */
    const char *const *examples;           /* ends with NULL */
    size_t fewest_operands;
    size_t most_operands;
    /* A failure's message is printed by the caller, unless it is empty. */
    fc_status (*main)(const cli_arguments *arguments, fc_error *error);
} cli_command;

/* Ends with NULL. */
extern const cli_command *const CLI_COMMANDS[];

/* Fills in the options of empty `arguments`. Every command has `--help`. */
void cli_list_options(const cli_command *command, cli_arguments *arguments);
/* `argv[0]` is the command's name. Free `given` and `pairs` whatever the outcome. */
fc_status cli_parse(const cli_command *command, int argc, char **argv, cli_arguments *arguments,
                    fc_error *error) FC_CHECKED;

/* The option's value; NULL if it was not given, or the command has no such option. */
const char *cli_value(const cli_arguments *arguments, const char *name);
/* For a loop over all values of a repeated option. `at` starts as 0; NULL follows the last. */
const char *cli_next_value(const cli_arguments *arguments, const char *name, size_t *at);

/* Each leaves its result as it was if the option was not given. */
fc_status cli_count(const cli_arguments *arguments, const char *name, uint64_t low, uint64_t high,
                    uint64_t *count, fc_error *error) FC_CHECKED;
fc_status cli_choice(const cli_arguments *arguments, const char *name, const char *const *choices,
                     int *choice, fc_error *error) FC_CHECKED;

/* Writes to standard output, and frees the buffer. */
fc_status cli_print(fc_buffer *text, fc_error *error) FC_CHECKED;

/* A line on standard error, where a failure to write has nowhere to be told. */
void cli_say(const char *format, ...) FC_PRINTF(1);
/* The same for each of the lines, after a prefix. It frees the buffer. */
void cli_say_lines(const char *prefix, fc_buffer *lines);
