/* featcol check */
#include <unistd.h>

#include "cli/job.h"
#include "cli/progress.h"
#include "tool/check/check.h"

static const cli_option OPTIONS[] = {
    {"strict", 0, NULL, "Fail on warnings too."},
    {"format", 'f', "text|json|github|html", "How to report; by default, text."},
    {"against", 0, "OLD", "Fail if an output of the spec OLD would change. May be repeated."},
    {"allow", 0, "append", "Pass what has only grown since OLD, while no id or slot moves."},
    {"data", 0, "FILE",
     "Read this file or folder, fail on bad rows, and report rates. May be repeated."},
    {"only", 0, "A,B", "Hold only these outputs against the data, and read only their cells."},
    {"baseline", 0, "REPORT", "Measure each column's drift from the data of this JSON report."},
    {"max-missing", 0, "[COLUMN=]R",
     "Fail if more than this fraction of a column's values is missing. May be repeated."},
    {"max-oov", 0, "[COLUMN=]R",
     "Fail if more than this fraction of a column's values is unknown. May be repeated."},
    {"max-drift", 0, "[COLUMN=]R",
     "Fail if a column's drift is above this, and beyond chance. May be repeated."},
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

static fc_status check_needs(const cli_arguments *arguments, const char *name, const char *needed,
                             const char *operand, fc_error *error) {
    if (cli_value(arguments, name) == NULL || cli_value(arguments, needed) != NULL)
        return FC_OK;
    return fc_fail(error, FC_BAD_USAGE, "--%s needs --%s %s", name, needed, operand);
}

static fc_status check_company(const cli_arguments *arguments, fc_error *error) {
    for (const cli_option *option = CLI_INPUT_OPTIONS; option->name != NULL; option++)
        FC_TRY(check_needs(arguments, option->name, "data", "FILE", error));
    for (const char *const *name = FC_LIST("join", "max-missing", "max-oov", "only", "baseline");
         *name != NULL; name++)
        FC_TRY(check_needs(arguments, *name, "data", "FILE", error));
    size_t baselines = 0;
    for (size_t at = 0; cli_next_value(arguments, "baseline", &at) != NULL;)
        baselines++;
    if (baselines > 1)
        return fc_fail(error, FC_BAD_USAGE, "--baseline is given twice; run a check for each");
    FC_TRY(check_needs(arguments, "max-drift", "baseline", "REPORT", error));
    return check_needs(arguments, "allow", "against", "OLD", error);
}

static fc_status read_gates(const cli_arguments *arguments, fc_arena *arena, fc_gates *gates,
                            fc_error *error) {
    for (fc_gate_kind kind = 0; kind < FC_GATE_KINDS; kind++) {
        const char *name = fc_gate_name(kind) + strlen("--"), *value;
        for (size_t at = 0; (value = cli_next_value(arguments, name, &at)) != NULL;)
            FC_TRY(fc_read_gate(kind, fc_text_of(value), arena, gates, error));
    }
    return FC_OK;
}

static fc_status read_request(const cli_arguments *arguments, const fc_overrides *overrides,
                              fc_arena *arena, fc_check_request *request, fc_error *error) {
    const fc_settings given = cli_settings(arguments);
    *request = (fc_check_request){{arguments->operands, arguments->operand_count},
                                  .is_strict = cli_value(arguments, "strict") != NULL,
                                  .allows_append = given.allow != NULL,
                                  .baseline = given.baseline,
                                  .overrides = overrides->join != NULL ? overrides : NULL};
    for (const cli_option *option = CLI_INPUT_OPTIONS; option->name != NULL; option++)
        if (cli_value(arguments, option->name) != NULL)
            request->overrides = overrides;
    FC_TRY(check_company(arguments, error));
    FC_TRY(cli_choice(arguments, "allow", FC_LIST("append"), &(int){0}, error));
    FC_TRY(read_paths(arguments, "against", arena, &request->olds, error));
    FC_TRY(read_paths(arguments, "data", arena, &request->data, error));
    FC_TRY(read_gates(arguments, arena, &request->gates, error));
    FC_TRY(fc_read_names(FC_GIVEN(&given, only), arena, &request->only, error));
    return request->data.count > 0 ? fc_read_job(&given, &request->job, error) : FC_OK;
}

static void say_findings(const fc_check_report *report) {
    /* As with cli_say, a failure to write there has nowhere to be told. */
    fc_status ignored = fc_file_write_buffer(&(fc_file){"standard error", STDERR_FILENO},
                                             &report->findings, &(fc_error){0});
    (void)ignored;
}

static void say_verdict(const fc_check_request *request, const fc_check_report *report,
                        bool passed) {
    size_t specs = request->specs.count;
    cli_say("%s: %zu spec%s, %zu error%s, %zu warning%s%s", passed ? "ok" : "failed", specs,
            fc_plural(specs), report->errors, fc_plural(report->errors), report->warnings,
            fc_plural(report->warnings),
            request->is_strict && report->warnings > 0 ? " (--strict)" : "");
}

static fc_status check_all(const cli_arguments *arguments, fc_arena *arena, fc_check_report *report,
                           fc_error *error) {
    enum { TEXT, JSON, GITHUB, HTML };
    const fc_report_format *const formats[] = {
        cli_is_capable_terminal(STDOUT_FILENO) ? &FC_TERMINAL_REPORT : &FC_TEXT_REPORT,
        &FC_JSON_REPORT, &FC_GITHUB_REPORT, &FC_HTML_REPORT};
    int format = TEXT;
    FC_TRY(
        cli_choice(arguments, "format", FC_LIST("text", "json", "github", "html"), &format, error));
    report->format = formats[format];
    fc_overrides overrides = cli_overrides(arguments);
    fc_check_request request;
    fc_status verdict = FC_OK;
    FC_TRY(read_request(arguments, &overrides, arena, &request, error));
    FC_TRY(fc_check(&request, report, &verdict, error));
    fc_buffer out = {0};
    fc_report_write(report, verdict == FC_OK, &out);
    FC_TRY(cli_print(&out, error));
    if (format == TEXT)
        say_findings(report);
    if (format == TEXT || format == HTML)
        say_verdict(&request, report, verdict == FC_OK);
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
                   "against data and how that was before.",
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_JOIN_OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples = FC_LIST(
        "featcol check --strict specs/*.json",
        "featcol check spec.json --against released/spec.json --format github",
        "featcol check spec.json --data today.csv --max-missing 0.1 --max-oov 0.05",
        "featcol check spec.json --data monday.csv --format json > baseline.json",
        "featcol check spec.json --data tuesday.csv --baseline baseline.json --max-drift 0.2"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = check,
};
