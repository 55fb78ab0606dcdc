#include "cli/summary.h"

#include <inttypes.h>

#include "cli/progress.h"

enum { MOST_OUTPUTS = 12 };

static const char *warning_mark(void) {
    return cli_has_colour() ? "\033[33mwarning:\033[0m " : "warning: ";
}

void cli_warn(fc_buffer *lines) {
    cli_say_lines(warning_mark(), lines);
}

static void say_left_out(const fc_report *report, size_t kind, const char *setting) {
    uint64_t count = report->passed.counts[FC_UNCHOSEN + kind];
    cli_say("%s left out %" PRIu64 " row%s", setting, count, fc_plural(count));
}

static void say_matches(const fc_program *program, const fc_report *report) {
    for (size_t slot = 0; slot < program->step_count; slot++) {
        if (!fc_is_join(program->steps[slot]))
            continue;
        fc_tally tally = fc_report_tally(report, slot);
        cli_say("join %s: %" PRIu64 " of %" PRIu64 " key%s unmatched (%.4g%%)",
                FC_NAME(program->steps[slot]->name), tally.oov, tally.values,
                fc_plural(tally.values), 100 * fc_rate(tally.oov, tally.values));
    }
}

void cli_say_summary(const fc_program *program, const fc_report *report, double seconds) {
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
    for (size_t kind = 0; kind < FC_CHOICE_KINDS; kind++)
        if (program->choosers[kind] != NULL)
            say_left_out(report, kind, program->model->choices[kind]->name);
    say_matches(program, report);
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
        cli_say("share %s: %" PRIu64 " row%s", destination->share_names[i], rows, fc_plural(rows));
    }
}
