/* featcol check */
#include <unistd.h>

#include "base/digits.h"
#include "cli/job.h"
#include "tool/check/compare.h"
#include "tool/check/report.h"
#include "tool/check/warnings.h"

static const cli_option OPTIONS[] = {
    {"strict", 0, NULL, "Fail on warnings too."},
    {"format", 'f', "text|json|github", "How to report; by default, text."},
    {"against", 0, "OLD", "Fail if an output of the spec OLD would change. May be repeated."},
    {"data", 0, "FILE", "Read this CSV file, fail on bad rows, and report rates. May be repeated."},
    {"max-missing", 0, "R", "Fail if more than this share of a column's values is missing."},
    {"max-oov", 0, "R", "Fail if more than this share of a column's values is unknown."},
    {"threads", 'j', "N", "Workers for --data; by default, one for each CPU."},
    {0},
};

/* A spec of --against. */
typedef struct older {
    struct older *next;
    fc_plan plan;
    fc_meaning meaning; /* without a plan if the spec is faulty */
} older;

typedef struct {
    const cli_arguments *arguments;
    bool has_data;
    bool has_read_standard_input;
    fc_gates gates;
    bool has_overrides;
    older *olds;
    fc_arena arena;
    fc_check_report report;
    fc_status worst;
} checker;

static fc_status read_rate(const checker *self, const char *name, double *rate, fc_error *error) {
    const char *value = cli_value(self->arguments, name);
    *rate = 1;
    if (value == NULL)
        return FC_OK;
    if (!self->has_data)
        return fc_fail(error, FC_BAD_USAGE, "--%s needs --data FILE", name);
    if (fc_read_float64(value, strlen(value), rate) == FC_DIGITS_OK && *rate >= 0 && *rate <= 1)
        return FC_OK;
    return fc_fail(error, FC_BAD_USAGE, "--%s must be from 0 to 1, such as 0.05 for 5%%, not %s",
                   name, FC_NAME(value));
}

static fc_status read_options(checker *self, fc_error *error) {
    int format = FC_REPORT_TEXT;
    FC_TRY(
        cli_choice(self->arguments, "format", FC_LIST("text", "json", "github"), &format, error));
    self->report.format = (fc_report_format)format;
    self->has_data = cli_value(self->arguments, "data") != NULL;
    for (const cli_option *option = CLI_INPUT_OPTIONS; option->name != NULL; option++) {
        self->has_overrides |= cli_value(self->arguments, option->name) != NULL;
        if (self->has_overrides && !self->has_data)
            return fc_fail(error, FC_BAD_USAGE, "--%s needs --data FILE", option->name);
    }
    FC_TRY(read_rate(self, "max-missing", &self->gates.max_missing, error));
    return read_rate(self, "max-oov", &self->gates.max_oov, error);
}

/* Notes how one step went. Only wrong usage keeps the other specs from being checked. */
static fc_status note(checker *self, const char *spec, const char *file, fc_status status,
                      const fc_error *error) {
    if (status == FC_SYSTEM)
        fc_report_diagnostic(
            &self->report, spec,
            (fc_diagnostic){.code = "unreadable", .file = file, .message = error->message});
    self->worst = FC_MAX(self->worst, status);
    return status == FC_BAD_USAGE ? status : FC_OK;
}

static fc_status load_old(checker *self, const char *path, older *old, fc_error *error) {
    fc_status status = fc_plan_load(&old->plan, path, NULL, error);
    if (status == FC_BAD_SPEC)
        fc_report_diagnostics(&self->report, &old->plan.document);
    if (status == FC_OK && (status = fc_meaning_of(&old->plan, &old->meaning, error)) != FC_OK)
        old->meaning.plan = NULL;
    return status;
}

static fc_status load_olds(checker *self, fc_error *error) {
    older **link = &self->olds;
    const char *path;
    for (size_t at = 0; (path = cli_next_value(self->arguments, "against", &at)) != NULL;
         link = &(*link)->next) {
        if ((*link = fc_arena_zeroed(&self->arena, 1, sizeof **link)) == NULL)
            return fc_fail_memory(error);
        FC_TRY(note(self, path, path, load_old(self, path, *link, error), error));
    }
    return FC_OK;
}

static fc_status measure(checker *self, fc_plan *plan, const char *data, cli_job *job,
                         fc_error *error) {
    fc_data_summary summary;
    fc_diagnostics_free(&plan->diagnostics); /* its warnings have been reported */
    FC_TRY(cli_job_start(job, self->arguments, plan, &data, 1, error));
    bool is_standard_input = strcmp(data, "-") == 0;
    if ((job->pipe != NULL && self->arguments->operand_count > 1) ||
        (is_standard_input && self->has_read_standard_input))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s can be read only once; give --data a file, or check one spec",
                       FC_PATH(job->pipe));
    self->has_read_standard_input |= is_standard_input;
    FC_TRY(fc_check_data(plan, job->job, self->gates, &summary, error));
    fc_report_rates(&self->report, &summary);
    return summary.bad_rows > 0 ? FC_BAD_DATA : FC_OK;
}

/* Overrides describe the data. They get a plan of their own, so they cannot hide a change. */
static fc_status check_data(checker *self, fc_plan *plan, const char *data, fc_error *error) {
    fc_plan overridden = {0};
    cli_job job = {0};
    fc_status status = FC_OK;
    if (self->has_overrides) {
        fc_overrides overrides = cli_overrides(self->arguments);
        status = fc_plan_compile(&overridden, plan->document.file,
                                 fc_buffer_text(&plan->document.text), &overrides, error);
        plan = &overridden;
    }
    if (status == FC_OK)
        status = measure(self, plan, data, &job, error);
    fc_report_diagnostics(&self->report, &plan->document);
    cli_job_free(&job);
    fc_plan_free(&overridden);
    return status;
}

static fc_status check_text(checker *self, const char *path, fc_plan *plan, fc_error *error) {
    fc_status status = fc_plan_load(plan, path, NULL, error);
    if (status != FC_OK && status != FC_BAD_SPEC)
        return status;
    FC_TRY(fc_add_warnings(plan, error));
    fc_report_diagnostics(&self->report, &plan->document);
    for (const older *old = self->olds; status == FC_OK && old != NULL; old = old->next) {
        if (old->meaning.plan != NULL)
            status = fc_compare(&old->meaning, self->olds->next != NULL, plan, error);
        fc_report_diagnostics(&self->report, &plan->document);
    }
    return status;
}

static fc_status check_spec(checker *self, const char *path, fc_error *error) {
    fc_plan plan = {0};
    fc_status status = check_text(self, path, &plan, error);
    bool is_valid = status == FC_OK;
    status = note(self, path, path, status, error);
    /* Each file is judged alone, so that a good one cannot make up for a bad one. */
    const char *data;
    for (size_t at = 0; is_valid && status == FC_OK &&
                        (data = cli_next_value(self->arguments, "data", &at)) != NULL;)
        status = note(self, path, data, check_data(self, &plan, data, error), error);
    fc_plan_free(&plan);
    return status;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static fc_status conclude(checker *self, fc_error *error) {
    fc_check_report *report = &self->report;
    size_t specs = self->arguments->operand_count;
    bool warnings_fail = report->warnings > 0 && cli_value(self->arguments, "strict") != NULL;
    if (self->worst == FC_OK && (report->errors > 0 || warnings_fail))
        self->worst = FC_BAD_SPEC;
    fc_buffer out = {0};
    fc_report_write(report, self->worst == FC_OK, &out);
    FC_TRY(cli_print(&out, error));
    if (report->format == FC_REPORT_TEXT) {
        /* As with cli_say, a failure to write there has nowhere to be told. */
        fc_status ignored = fc_file_write_buffer(&(fc_file){"standard error", STDERR_FILENO},
                                                 &report->findings, error);
        (void)ignored;
        cli_say("%s: %zu spec%s, %zu error%s, %zu warning%s%s",
                self->worst == FC_OK ? "ok" : "failed", specs, plural(specs), report->errors,
                plural(report->errors), report->warnings, plural(report->warnings),
                warnings_fail ? " (--strict)" : "");
    }
    error->message[0] = '\0';
    return self->worst;
}

static fc_status check_all(checker *self, fc_error *error) {
    FC_TRY(read_options(self, error));
    FC_TRY(load_olds(self, error));
    for (size_t i = 0; i < self->arguments->operand_count; i++)
        FC_TRY(check_spec(self, self->arguments->operands[i], error));
    return conclude(self, error);
}

static fc_status check(const cli_arguments *arguments, fc_error *error) {
    checker self = {.arguments = arguments};
    fc_status status = check_all(&self, error);
    fc_check_report_free(&self.report);
    for (older *old = self.olds; old != NULL; old = old->next) {
        fc_meaning_free(&old->meaning);
        fc_plan_free(&old->plan);
    }
    fc_arena_free(&self.arena);
    return status;
}

const cli_command CLI_CHECK = {
    .name = "check",
    .operands = "SPEC...",
    .summary = "Validate specs, for CI.",
    .description = "Reports every fault of every spec, and warns of what is likely a mistake. It "
                   "can also hold a spec against an older one, by meaning and not by text, and "
                   "against data.",
    .option_lists = (const cli_option *const[]){OPTIONS, CLI_INPUT_OPTIONS, NULL},
    .examples =
        FC_LIST("featcol check --strict specs/*.json",
                "featcol check spec.json --against released/spec.json --format github",
                "featcol check spec.json --data today.csv --max-missing 0.1 --max-oov 0.05"),
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .main = check,
};
