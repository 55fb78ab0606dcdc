#include "task/warnings.h"

#include <inttypes.h>
#include <unistd.h>

#include "model/skew.h"
#include "sink/folder.h"

enum { MOST_VALUE_WARNINGS = 10, MOST_FIT_WARNINGS = 50 };

#define WARN(lines, format, ...) fc_buffer_format(lines, format "\n", __VA_ARGS__)

/* Returns whether there is something to say of the field or column. */
static bool word_warning(const fc_node *step, fc_tally tally, fc_error *warning) {
    const char *name = FC_NAME(step->name);
    if (fc_is_join(step) && tally.oov > tally.values / 2)
        fc_error_set(warning, FC_OK,
                     "join %s: %.0f%% of its keys have no match; check that the table writes them "
                     "as the input does, letter case and leading zeros too",
                     name, 100 * fc_rate(tally.oov, tally.values));
    else if (tally.rounded > 0 && fc_is_field(step))
        fc_error_set(warning, FC_OK,
                     "field %s: float32 rounded %" PRIu64
                     " whole number%s; to keep them exact, set its "
                     "\"dtype\" to \"int64\" or \"float64\"",
                     name, tally.rounded, fc_plural(tally.rounded));
    else if (tally.rounded > 0)
        fc_error_set(warning, FC_OK,
                     "column %s: float64 arithmetic rounded %" PRIu64
                     " integer%s beyond 2^53; only an "
                     "int64 field without \"expr\", \"center\" and \"scale\" stays exact",
                     name, tally.rounded, fc_plural(tally.rounded));
    else if (tally.narrowed > 0)
        fc_error_set(warning, FC_OK,
                     "column %s: an output's dtype rounded %" PRIu64
                     " whole number%s; give that output \"dtype\": \"int64\" or \"float64\"",
                     name, tally.narrowed, fc_plural(tally.narrowed));
    else if (tally.missing > tally.values / 2)
        fc_error_set(warning, FC_OK, "column %s: %.0f%% of its values are missing", name,
                     100 * fc_rate(tally.missing, tally.values));
    else if (tally.oov > (tally.values - tally.missing) / 2)
        fc_error_set(warning, FC_OK,
                     "column %s: %.0f%% of its values are unknown (oov); check that it suits this "
                     "data, letter case and spaces too",
                     name, 100 * fc_rate(tally.oov, tally.values - tally.missing));
    else
        return false;
    return true;
}

static void warn_of_values(const fc_program *program, const fc_report *report, fc_buffer *lines) {
    if (report->rows == 0)
        WARN(lines, "%s",
             fc_report_left_out(report) > 0 ? "no row was chosen, so the result has no rows"
             : report->skipped > 0          ? "every row was bad, so the result has no rows"
                                            : "no data rows were read");
    size_t count = 0;
    for (size_t slot = 0; slot < program->step_count; slot++) {
        fc_tally tally = fc_report_tally(report, slot);
        fc_error warning;
        if (word_warning(program->steps[slot], tally, &warning) && count++ < MOST_VALUE_WARNINGS)
            WARN(lines, "%s", warning.message);
        for (fc_sign sign = 0; sign < FC_SIGN_KINDS; sign++)
            if (fc_has_sign(&tally, sign) &&
                fc_word_skew(program, program->steps[slot], sign, &warning) &&
                count++ < MOST_VALUE_WARNINGS)
                WARN(lines, "%s", warning.message);
    }
    if (count > MOST_VALUE_WARNINGS)
        WARN(lines, "and %zu more such fields and columns", count - MOST_VALUE_WARNINGS);
}

/* The bad rows that were skipped, and titles that may be data. */
static void warn_of_skipped(const fc_report *report, const char *rejects, fc_buffer *lines) {
    const fc_passed *passed = &report->passed;
    if (passed->doubt_count > 0)
        WARN(lines, "%s%s%s", FC_PLACE(&passed->first_doubt.where), passed->first_doubt.message,
             passed->doubt_count > 1 ? " (later files have such lines too)" : "");
    if (report->skipped > 0)
        WARN(lines, "skipped %" PRIu64 " bad row%s (%s %s); the first: %s%s", report->skipped,
             fc_plural(report->skipped), rejects != NULL ? "listed in" : "to list them, use",
             rejects != NULL ? FC_PATH(rejects) : FC_SETTINGS.rejects,
             FC_PLACE(&report->first_skipped.where), report->first_skipped.message);
}

static void warn_of_stale_passthrough(const fc_destination *destination, fc_buffer *lines) {
    if (destination->request.passthrough_count > 0 && !destination->format->holds_passthrough)
        return;
    fc_buffer path = {0};
    fc_buffer_format(&path, "%s." FC_PASSTHROUGH_FILE, destination->path);
    if (access(fc_buffer_string(&path), F_OK) == 0)
        WARN(lines, "%s is from an earlier run, and may not match these rows",
             FC_PATH(fc_buffer_string(&path)));
    fc_buffer_free(&path);
}

/* What the result's usual readers get wrong, and an earlier run's copied cells beside it. */
static void warn_of_result(const fc_run *run, fc_buffer *lines) {
    const fc_request *request = &run->destination.request;
    const fc_format *format = run->destination.format;
    for (const fc_hazards *at = run->hazards; at < run->hazards + FC_HAZARD_KINDS; at++)
        if (at->count > 0)
            WARN(lines, "%" PRIu64 " %s%s", at->count, at->format->hazard,
                 at->format->hazard_setting != NULL ? *at->format->hazard_setting : "");
    bool shows_formulas = fc_format_copies_into_csv(format) && !request->escapes_formulas;
    for (size_t i = 0; shows_formulas && i < request->passthrough_count; i++)
        if (fc_is_formula(request->passthrough[i].name))
            WARN(lines,
                 "a spreadsheet would run the copied name %s as a formula; if one will open the "
                 "file, add %s",
                 FC_QUOTE(request->passthrough[i].name), FC_SETTINGS.escape_formulas);
    if (request->packing == FC_PACK_ZSTD &&
        (format == &FC_TFRECORD || format == &FC_TFRECORD_FIELDS))
        WARN(lines, "%s",
             "TensorFlow cannot read a .tfrecord.zst; write .tfrecord.gz, or unpack it first");
    warn_of_stale_passthrough(&run->destination, lines);
}

/* A caller who takes one share is told of that one alone. */
static void warn_of_empty_shares(const fc_task *task, const fc_report *report, fc_buffer *lines) {
    const char *taken = task->given.share;
    for (size_t i = 0; i < report->share_count; i++)
        if (report->shares[i].rows == 0 &&
            (taken == NULL || strcmp(taken, task->share_names[i]) == 0))
            WARN(lines, "share %s has no rows", task->share_names[i]);
}

void fc_warn_of_run(const fc_run *run, bool of_values, fc_buffer *lines) {
    if (of_values)
        warn_of_values(&run->program, &run->report, lines);
    if (of_values && run->report.rows > 0 && run->task->share_names != NULL)
        warn_of_empty_shares(run->task, &run->report, lines);
    warn_of_skipped(&run->report, run->task->given.rejects, lines);
    if (run->destination.format != NULL)
        warn_of_result(run, lines);
}

static void warn_of_fitted(const fc_fit_job *fit, fc_buffer *lines) {
    const fc_buffer *warnings = &fit->fit.warnings;
    size_t count = 0;
    for (size_t at = 0; at < warnings->size; at += strlen(warnings->data + at) + 1)
        if (count++ < MOST_FIT_WARNINGS)
            WARN(lines, "%s", warnings->data + at);
    if (count > MOST_FIT_WARNINGS)
        WARN(lines, "and %zu more about columns", count - MOST_FIT_WARNINGS);
    if (fit->is_partial)
        return;
    if (fit->merges && fit->state.skipped > 0)
        WARN(lines, "the states left out %" PRIu64 " bad row(s)", fit->state.skipped);
    if (fit->fit.waiting != NULL)
        WARN(lines,
             "column %s needs a second round: repeat these steps with %s, on the spec "
             "%s/" FC_UNFINISHED_SPEC,
             FC_NAME(fit->fit.waiting->name), FC_SETTINGS.extend, FC_PATH(fit->path));
}

void fc_warn_of_fit(const fc_fit_job *fit, fc_status status, const char *rejects, bool of_values,
                    fc_buffer *lines) {
    if (status == FC_BAD_DATA && fit->has_all_rows) /* they may be why a column has no values */
        warn_of_skipped(&fit->report, NULL, lines);
    if (status != FC_OK)
        return;
    if (of_values && !fit->merges)
        warn_of_values(&fit->fit.program, &fit->report, lines);
    warn_of_fitted(fit, lines);
    warn_of_skipped(&fit->report, rejects, lines);
}
