#include "cli/summary.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/progress.h"
#include "sink/folder.h"
#include "json/writer.h"

enum { MOST_WARNINGS = 10, MOST_OUTPUTS = 12 };

#define WARN(format, ...)                                                                          \
    cli_say("%s " format, cli_has_colour() ? "\033[33mwarning:\033[0m" : "warning:", __VA_ARGS__)

void cli_say_summary(const fc_report *report, double seconds) {
    static const char *const nouns[FC_PASSED_KINDS] = {"title line", "blank line", "comment line",
                                                       "empty row", "repeated header"};
    cli_say("%" PRIu64 " row%s in %.2f s (%.0f rows/s, %.1f MB/s)", report->rows,
            fc_plural(report->rows), seconds, (double)report->rows / seconds,
            (double)report->bytes / seconds / 1e6);
    fc_buffer passed = {0};
    for (size_t kind = 0; kind < FC_PASSED_KINDS; kind++)
        if (report->passed.counts[kind] > 0)
            fc_buffer_format(&passed, "%s%" PRIu64 " %s%s", passed.size > 0 ? ", " : "",
                             report->passed.counts[kind], nouns[kind],
                             fc_plural(report->passed.counts[kind]));
    if (passed.size > 0)
        cli_say("skipped %s", fc_buffer_string(&passed));
    fc_buffer_free(&passed);
}

static void say_output(const fc_output *output, int name_width, uint64_t rows) {
    fc_shape row = output->is_fixed ? output->shape : fc_shape_vector(output->width);
    fc_shape whole = fc_shape_prepend((int64_t)rows, &row);
    const char *dtype = FC_DTYPE_NAMES[output->dtype];
    if (fc_output_is_ragged(output))
        cli_say("  %-*s  %-7s  [%" PRIu64 ", ragged]", name_width, output->name, dtype, rows);
    else
        cli_say("  %-*s  %-7s  %s%s", name_width, output->name, dtype, FC_SHAPE(&whole),
                output->is_fixed ? "" : " sparse");
}

void cli_say_result(const fc_destination *destination, const fc_report *report) {
    const fc_program *program = destination->request.program;
    size_t count = destination->format == &FC_TFRECORD_FIELDS ? 0 : program->output_count;
    size_t shown = FC_MIN(count, MOST_OUTPUTS);
    size_t name_width = 0;
    for (size_t i = 0; i < shown; i++)
        name_width = FC_MAX(name_width, strlen(program->outputs[i]->name));
    for (size_t i = 0; i < shown; i++)
        say_output(program->outputs[i], (int)name_width, report->rows);
    if (shown < count)
        cli_say("  and %zu more output%s", count - shown, fc_plural(count - shown));
    for (size_t i = 0; destination->share_names != NULL && i < report->share_count; i++) {
        uint64_t rows = report->shares[i].rows;
        if (rows == 0 && report->rows > 0)
            WARN("share %s has no rows", destination->share_names[i]);
        else
            cli_say("share %s: %" PRIu64 " row%s", destination->share_names[i], rows,
                    fc_plural(rows));
    }
}

void cli_write_counts(const fc_destination *destination, const fc_report *report, fc_buffer *out) {
    fc_json_writer top = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_INLINE);
    fc_json_put_integer(&top, "format_version", 1);
    fc_json_put_count(&top, "rows", report->rows);
    fc_json_put_count(&top, "skipped", report->skipped);
    if (destination->share_names != NULL) {
        fc_json_writer shares = fc_json_open_object(&top, "shares", FC_JSON_INLINE);
        for (size_t i = 0; i < report->share_count; i++)
            fc_json_put_count(&shares, destination->share_names[i], report->shares[i].rows);
        fc_json_close(&shares);
    }
    fc_json_end(&top);
}

void cli_say_hazards(const fc_destination *destination, const fc_hazards hazards[FC_HAZARD_KINDS]) {
    const fc_request *request = &destination->request;
    const fc_format *format = destination->format;
    for (size_t i = 0; i < FC_HAZARD_KINDS; i++)
        if (hazards[i].count > 0)
            WARN("%" PRIu64 " %s%s", hazards[i].count, hazards[i].format->hazard,
                 hazards[i].format->hazard_setting != NULL ? *hazards[i].format->hazard_setting
                                                           : "");
    bool shows_formulas = format != &FC_JSONL && !request->escapes_formulas;
    for (size_t i = 0; shows_formulas && i < request->passthrough_count; i++)
        if (fc_is_formula(request->passthrough[i].name))
            WARN("a spreadsheet would run the copied name %s as a formula; if one will open the "
                 "file, add --escape-formulas",
                 FC_QUOTE(request->passthrough[i].name));
    if (request->packing == FC_PACK_ZSTD &&
        (format == &FC_TFRECORD || format == &FC_TFRECORD_FIELDS))
        WARN("%s",
             "TensorFlow cannot read a .tfrecord.zst; write .tfrecord.gz, or unpack it first");
}

void cli_say_stale_passthrough(const fc_destination *destination) {
    if (destination->request.passthrough_count > 0 && !destination->format->holds_passthrough)
        return;
    fc_buffer path = {0};
    fc_buffer_format(&path, "%s." FC_PASSTHROUGH_FILE, destination->path);
    if (access(fc_buffer_string(&path), F_OK) == 0)
        WARN("%s is from an earlier run, and may not match these rows",
             FC_PATH(fc_buffer_string(&path)));
    fc_buffer_free(&path);
}

void cli_say_skipped(const fc_report *report, const char *rejects_path) {
    const fc_passed *passed = &report->passed;
    if (passed->doubt_count > 0)
        WARN("%s%s%s", CLI_PLACE(&passed->first_doubt), passed->first_doubt.message,
             passed->doubt_count > 1 ? " (later files have such lines too)" : "");
    if (report->skipped > 0)
        WARN("skipped %" PRIu64 " bad row%s (%s %s); the first: %s%s", report->skipped,
             fc_plural(report->skipped), rejects_path != NULL ? "listed in" : "to list them, use",
             rejects_path != NULL ? FC_PATH(rejects_path) : "--rejects",
             CLI_PLACE(&report->first_skipped), report->first_skipped.message);
}

static double percent(uint64_t part, uint64_t whole) {
    return 100 * (double)part / (double)whole;
}

/* Returns whether there is something to say of the field or column. */
static bool word_warning(const fc_node *step, fc_tally tally, fc_error *warning) {
    const char *name = FC_NAME(step->name);
    if (tally.rounded > 0 && fc_is_field(step))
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
                     percent(tally.missing, tally.values));
    else if (tally.oov > (tally.values - tally.missing) / 2)
        fc_error_set(warning, FC_OK,
                     "column %s: %.0f%% of its values are unknown (oov); check that it suits this "
                     "data, letter case and spaces too",
                     name, percent(tally.oov, tally.values - tally.missing));
    else
        return false;
    return true;
}

void cli_say_warnings(const fc_program *program, const fc_report *report) {
    if (report->rows == 0)
        WARN("%s", report->skipped > 0 ? "every row was bad, so the result has no rows"
                                       : "no data rows were read");
    size_t count = 0;
    for (size_t slot = 0; slot < program->step_count; slot++) {
        fc_error warning;
        if (word_warning(program->steps[slot], fc_report_tally(report, slot), &warning) &&
            count++ < MOST_WARNINGS)
            WARN("%s", warning.message);
    }
    if (count > MOST_WARNINGS)
        WARN("and %zu more such fields and columns", count - MOST_WARNINGS);
}
