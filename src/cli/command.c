#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "task/task.h"

extern const cli_command CLI_RUN, CLI_FIT, CLI_INIT, CLI_CHECK, CLI_DESCRIBE, CLI_EXPLAIN,
    CLI_INSPECT, CLI_IMPORT;

const cli_command *const CLI_COMMANDS[] = {&CLI_RUN,     &CLI_FIT,      &CLI_INIT,
                                           &CLI_CHECK,   &CLI_DESCRIBE, &CLI_EXPLAIN,
                                           &CLI_INSPECT, &CLI_IMPORT,   NULL};

static const cli_option HELP = {"help", 'h', NULL, "Show this help."};

/* The options that a command had in a release, earliest first. Scripts may abbreviate them, so a
 * prefix that has come to fit several options means the one that it fitted then. A new option needs
 * no entry. A new release adds rows and changes none. */
static const struct {
    const cli_command *command;
    const char *names;
} RELEASED[] = {
    {&CLI_RUN, "output format only passthrough fields index-base limit epochs split split-by seed "
               "threads on-error max-errors rejects shard quiet delimiter encoding decimal "
               "thousands skip-lines help"},
    {&CLI_FIT, "output extend partial merge threads on-error max-errors rejects shard quiet split "
               "split-by seed delimiter encoding decimal thousands skip-lines help"},
    {&CLI_INIT, "label header dates delimiter encoding decimal thousands skip-lines help"},
    {&CLI_CHECK, "strict format against data max-missing max-oov threads delimiter encoding "
                 "decimal thousands skip-lines help"},
    {&CLI_DESCRIBE, "json all help"},
    {&CLI_EXPLAIN, "row line all delimiter encoding decimal thousands skip-lines help"},
    {&CLI_INSPECT, "slice all stats verify help"},
    {&CLI_IMPORT, "names lists separator length help"},
};

/* getopt_long's result for an option without a letter. */
enum { FIRST_CODE = 256 };

static int code_of(const cli_arguments *arguments, size_t i) {
    return arguments->options[i]->letter != 0 ? arguments->options[i]->letter : FIRST_CODE + (int)i;
}

static fc_status fail_option(const cli_arguments *arguments, int result, const char *word,
                             fc_error *error) {
    fc_nearest nearest = {
        .wanted = {word + strspn(word, "-"), strcspn(word + strspn(word, "-"), "=")}};
    for (size_t i = 0; i < arguments->option_count; i++) {
        const cli_option *option = arguments->options[i];
        if (optopt == code_of(arguments, i))
            return fc_fail(error, FC_BAD_USAGE, "--%s %s", option->name,
                           result == ':' ? "needs a value" : "takes no value");
        fc_nearest_offer(&nearest, fc_text_of(option->name));
    }
    if (optopt != 0)
        return fc_fail(error, FC_BAD_USAGE, "there is no option %s",
                       FC_NAME(((char[]){'-', (char)optopt, 0})));
    if (!fc_nearest_is_close(&nearest))
        return fc_fail(error, FC_BAD_USAGE, "there is no option %s; see --help", FC_NAME(word));
    return fc_fail(error, FC_BAD_USAGE, "there is no option %s; the nearest is --%s", FC_NAME(word),
                   nearest.best.data);
}

static fc_status add_value(cli_arguments *arguments, size_t place, const char *value,
                           fc_error *error) {
    const cli_option *option = arguments->options[place];
    struct cli_given *given =
        reallocarray(arguments->given, arguments->given_count + 1, sizeof *given);
    if (given == NULL)
        return fc_fail_memory(error);
    arguments->given = given;
    given[arguments->given_count++] = (struct cli_given){option, value};
    /* The last one wins, as usual, but a list looks as if it could be added to. */
    if (arguments->values[place] != NULL && option->value != NULL &&
        strcmp(option->value, "A,B") == 0)
        cli_say("warning: only the last --%s counts; to give several names, write --%s A,B",
                option->name, option->name);
    arguments->values[place] = value;
    if (option->value == NULL || strcmp(option->value, "NAME=FILE") != 0)
        return FC_OK;
    fc_buffer_format(&arguments->pairs, "%s\n", value);
    arguments->values[place] = fc_buffer_string(&arguments->pairs);
    return fc_buffer_status(&arguments->pairs, error);
}

static bool has_word(const char *words, const char *word) {
    for (const char *at = words; (at = strstr(at, word)) != NULL; at++)
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == strlen(word))
            return true;
    return false;
}

/* getopt_long, but a long option that it cannot place is read again as each release read it. */
static int next_option(const cli_command *command, int argc, char **argv, const char *letters,
                       const struct option *longs) {
    int result = getopt_long(argc, argv, letters, longs, NULL);
    for (size_t i = 0; i < sizeof RELEASED / sizeof *RELEASED; i++) {
        bool unplaced = result == '?' && optopt == 0;
        if (!unplaced || RELEASED[i].command != command)
            continue;
        struct option released[CLI_MAX_OPTIONS + 1] = {0};
        size_t count = 0;
        for (const struct option *option = longs; option->name != NULL; option++)
            if (has_word(RELEASED[i].names, option->name))
                released[count++] = *option;
        optind--;
        result = getopt_long(argc, argv, letters, released, NULL);
    }
    return result;
}

static fc_status parse_options(const cli_command *command, int argc, char **argv,
                               cli_arguments *arguments, fc_error *error) {
    struct option longs[CLI_MAX_OPTIONS + 1] = {0};
    char letters[2 * CLI_MAX_OPTIONS + 2] = ":";
    for (size_t i = 0; i < arguments->option_count; i++) {
        const cli_option *option = arguments->options[i];
        longs[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, code_of(arguments, i)};
        if (option->letter != 0)
            (void)sprintf(letters + strlen(letters), "%c%s", option->letter,
                          option->value ? ":" : "");
    }
    for (int result; (result = next_option(command, argc, argv, letters, longs)) != -1;) {
        size_t i = 0;
        while (i < arguments->option_count && code_of(arguments, i) != result)
            i++;
        if (i == arguments->option_count)
            return fail_option(arguments, result, argv[optind - 1], error);
        FC_TRY(add_value(arguments, i, arguments->options[i]->value != NULL ? optarg : "", error));
    }
    return FC_OK;
}

void cli_list_options(const cli_command *command, cli_arguments *arguments) {
    for (const cli_option *const *list = command->option_lists; *list != NULL; list++)
        for (const cli_option *option = *list; option->name != NULL; option++)
            arguments->options[arguments->option_count++] = option;
    arguments->options[arguments->option_count++] = &HELP;
}

fc_status cli_parse(const cli_command *command, int argc, char **argv, cli_arguments *arguments,
                    fc_error *error) {
    cli_list_options(command, arguments);
    FC_TRY(parse_options(command, argc, argv, arguments, error));
    arguments->operands = (const char *const *)argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    if (cli_value(arguments, "help") == NULL &&
        (arguments->operand_count < command->fewest_operands ||
         arguments->operand_count > command->most_operands))
        return fc_fail(error, FC_BAD_USAGE, "usage: featcol %s %s", command->name,
                       command->operands);
    return FC_OK;
}

const char *cli_value(const cli_arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i]->name, name) == 0)
            return arguments->values[i];
    return NULL;
}

const char *cli_next_value(const cli_arguments *arguments, const char *name, size_t *at) {
    while (*at < arguments->given_count)
        if (strcmp(arguments->given[(*at)++].option->name, name) == 0)
            return arguments->given[*at - 1].value;
    return NULL;
}

enum { FLAG_BYTES = 32 };

static const char *flag_of(const char *name, char out[FLAG_BYTES]) {
    (void)snprintf(out, FLAG_BYTES, "--%s", name);
    return out;
}
#define FLAG(name) flag_of(name, (char[FLAG_BYTES]){0})

fc_status cli_count(const cli_arguments *arguments, const char *name, uint64_t low, uint64_t high,
                    uint64_t *count, fc_error *error) {
    return fc_read_count(FLAG(name), cli_value(arguments, name), low, high, count, error);
}

fc_status cli_choice(const cli_arguments *arguments, const char *name, const char *const *choices,
                     int *choice, fc_error *error) {
    return fc_read_choice(FLAG(name), cli_value(arguments, name), choices, choice, error);
}

fc_status cli_print(fc_buffer *text, fc_error *error) {
    fc_status status =
        fc_file_write_buffer(&(fc_file){"standard output", STDOUT_FILENO}, text, error);
    fc_buffer_free(text);
    return status;
}

void cli_say(const char *format, ...) {
    char line[2 * FC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)fc_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s\n", line);
}

void cli_say_lines(const char *prefix, fc_buffer *lines) {
    for (fc_text rest = fc_buffer_text(lines); rest.size > 0;) {
        fc_text line = fc_take_until(&rest, '\n');
        cli_say("%s%.*s", prefix, FC_TEXT_ARGS(line));
    }
    if (lines->failed)
        cli_say("featcol: out of memory, so there is more that could not be said");
    fc_buffer_free(lines);
}
