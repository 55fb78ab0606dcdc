/* featcol check */
#include <unistd.h>

#include "base/digits.h"
#include "cli/job.h"
#include "tool/check/check.h"

static const cli_option OPTIONS[] = {
    {"strict", 0, NULL, "Fail on warnings too."},
    {"format", 'f', "text|json|github", "How to report; by default, text."},
    {"against", 0, "OLD", "Fail if an output of the spec OLD would change. May be repeated."},
    {"data", 0, "FILE",
     "Read this file or folder, fail on bad rows, and report rates. May be repeated."},
    {"only", 0, "A,B", "Hold only these outputs against the data, and read only their cells."},
    {"max-missing", 0, "R", "Fail if more than this fraction of a column's values is missing."},
    {"max-oov", 0, "R", "Fail if more than this fraction of a column's values is unknown."},
    {"threads", 'j', "N", "Workers for --data; by default, one for each CPU."},
    {0},
};

static fc_status read_paths(const cli_arguments *arguments, const char *name, fc_arena *arena,
                            fc_paths *list, fc_error *error) {
    const char **paths = fc_arena_alloc(arena, arguments->given_count + 1, sizeof *paths);
    if ((list->paths = paths) == NULL)
        return fc_fail_memory(error);
    for (size_t at = 0; (paths[list->count] = cli_next_value(arguments, name, &at)) != NULL;)
        list->count++;
    return FC_OK;
}

static fc_status read_rate(const cli_arguments *arguments, const char *name, double *rate,
                           fc_error *error) {
    const char *value = cli_value(arguments, name);
    *rate = 1;
    if (value == NULL)
        return FC_OK;
    if (cli_value(arguments, "data") == NULL)
        return fc_fail(error, FC_BAD_USAGE, "--%s needs --data FILE", name);
    if (fc_read_float64(value, strlen(value), rate) == FC_DIGITS_OK && *rate >= 0 && *rate <= 1)
        return FC_OK;
    return fc_fail(error, FC_BAD_USAGE, "--%s must be from 0 to 1, such as 0.05 for 5%%, not %s",
                   name, FC_NAME(value));
}

static fc_status read_request(const cli_arguments *arguments, const fc_overrides *overrides,
                              fc_arena *arena, fc_check_request *request, fc_error *error) {
    *request = (fc_check_request){{arguments->operands, arguments->operand_count},
                                  .is_strict = cli_value(arguments, "strict") != NULL};
    FC_TRY(read_paths(arguments, "against", arena, &request->olds, error));
    FC_TRY(read_paths(arguments, "data", arena, &request->data, error));
    for (const cli_option *option = CLI_INPUT_OPTIONS; option->name != NULL; option++) {
        if (cli_value(arguments, option->name) == NULL)
            continue;
        if (request->data.count == 0)
            return fc_fail(error, FC_BAD_USAGE, "--%s needs --data FILE", option->name);
        request->overrides = overrides;
    }
    if (overrides->join != NULL && request->data.count == 0)
        return fc_fail(error, FC_BAD_USAGE, "--join needs --data FILE");
    request->overrides = overrides->join != NULL ? overrides : request->overrides;
    FC_TRY(read_rate(arguments, "max-missing", &request->gates.max_missing, error));
    FC_TRY(read_rate(arguments, "max-oov", &request->gates.max_oov, error));
    fc_settings given = cli_settings(arguments);
    if (given.only != NULL && request->data.count == 0)
        return fc_fail(error, FC_BAD_USAGE, "--only needs --data FILE");
    FC_TRY(fc_read_names(FC_GIVEN(&given, only), arena, &request->only, error));
    return request->data.count > 0 ? fc_read_job(&given, &request->job, error) : FC_OK;
}

static void say_findings(const fc_check_request *request, const fc_check_report *report,
                         bool passed) {
    /* As with cli_say, a failure to write there has nowhere to be told. */
    fc_status ignored = fc_file_write_buffer(&(fc_file){"standard error", STDERR_FILENO},
                                             &report->findings, &(fc_error){0});
    (void)ignored;
    size_t specs = request->specs.count;
    cli_say("%s: %zu spec%s, %zu error%s, %zu warning%s%s", passed ? "ok" : "failed", specs,
            fc_plural(specs), report->errors, fc_plural(report->errors), report->warnings,
            fc_plural(report->warnings),
            request->is_strict && report->warnings > 0 ? " (--strict)" : "");
}

static fc_status check_all(const cli_arguments *arguments, fc_arena *arena, fc_check_report *report,
                           fc_error *error) {
    int format = FC_REPORT_TEXT;
    FC_TRY(cli_choice(arguments, "format", FC_LIST("text", "json", "github"), &format, error));
    report->format = (fc_report_format)format;
    fc_overrides overrides = cli_overrides(arguments);
    fc_check_request request;
    fc_status verdict = FC_OK;
    FC_TRY(read_request(arguments, &overrides, arena, &request, error));
    FC_TRY(fc_check(&request, report, &verdict, error));
    fc_buffer out = {0};
    fc_report_write(report, verdict == FC_OK, &out);
    FC_TRY(cli_print(&out, error));
    if (report->format == FC_REPORT_TEXT)
        say_findings(&request, report, verdict == FC_OK);
    error->message[0] = '\0';
    return verdict;
}

static fc_status check(const cli_arguments *arguments, fc_error *error) {
    fc_arena arena = {0};
    fc_check_report report = {0};
    fc_status status = check_all(arguments, &arena, &report, error);
    fc_check_report_free(&report);
    fc_arena_free(&arena);
    return status;
}

const cli_command CLI_CHECK = {
    .name = "check",
    .operands = "SPEC...",
    .summary = "Validate specs, for CI.",
    .description = "Reports every fault of every spec, and warns of what is likely a mistake. It "
                   "can also hold a spec against an older one, by meaning and not by text, and "
                   "against data.",
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_JOIN_OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples =
        FC_LIST("featcol check --strict specs/*.json",
                "featcol check spec.json --against released/spec.json --format github",
                "featcol check spec.json --data today.csv --max-missing 0.1 --max-oov 0.05"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = check,
};
