#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SECONDS_BETWEEN_DRAWINGS 0.1
#define ERASE_TO_END "\033[K"

enum { BAR_COLUMNS = 20, USUAL_TERMINAL_COLUMNS = 80 };

bool cli_is_capable_terminal(int descriptor) {
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && (terminal == NULL || strcmp(terminal, "dumb") != 0);
}

bool cli_has_colour(void) {
    return fc_environment("NO_COLOR") == NULL && cli_is_capable_terminal(STDERR_FILENO);
}

static size_t terminal_columns(void) {
    struct winsize size;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_known ? size.ws_col : USUAL_TERMINAL_COLUMNS;
}

/* Three digits and a prefix, such as "12.3 M". */
static void add_amount(fc_buffer *line, double amount) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t power = 0;
    for (; amount >= 999.5 && power + 1 < FC_COUNT(prefixes); power++)
        amount /= 1000;
    fc_buffer_format(line, "%.3g %s", amount, prefixes[power]);
}

/* From 0 to 1; negative if there is no telling. */
static double fraction_done(const cli_progress *self, const fc_report *report) {
    if (self->total_bytes == 0 && self->limit == FC_UNLIMITED)
        return -1;
    double of_bytes = self->total_bytes > 0 ? (double)report->bytes / (double)self->total_bytes : 0;
    double of_rows = self->limit > 0 ? (double)report->rows / (double)self->limit : 1;
    return FC_MIN(FC_MAX(of_bytes, of_rows), 1);
}

static void add_figures(fc_buffer *line, const fc_report *report, double done, double seconds) {
    if (done >= 0)
        fc_buffer_format(line, "%3d%%  ", (int)(100 * done));
    add_amount(line, (double)report->bytes);
    fc_buffer_add(line, "B  ");
    add_amount(line, (double)report->rows / seconds);
    fc_buffer_add(line, "rows/s");
    if (done > 0) {
        uint64_t left = (uint64_t)FC_MIN(seconds * (1 - done) / done + 0.5, 1e9);
        fc_buffer_format(line, "  %" PRIu64 ":%02" PRIu64 " left", left / 60, left % 60);
    }
}

static void add_bar(fc_buffer *line, double done) {
    int filled = (int)(done * BAR_COLUMNS);
    bool has_colour = cli_has_colour();
    fc_buffer_format(line, "[%s%.*s%s%*s] ", has_colour ? "\033[32m" : "", filled,
                     "####################", has_colour ? "\033[0m" : "", BAR_COLUMNS - filled, "");
}

static void draw(void *context, const fc_report *report) {
    cli_progress *self = context;
    double now = fc_now();
    if (report->bytes < self->bytes_seen) /* a fit has begun another pass */
        self->start = now - SECONDS_BETWEEN_DRAWINGS;
    self->bytes_seen = report->bytes;
    if (now < self->next_drawing)
        return;
    self->next_drawing = now + SECONDS_BETWEEN_DRAWINGS;
    self->is_drawn = true;
    double done = fraction_done(self, report);
    fc_buffer bar = {0};
    fc_buffer figures = {0};
    add_figures(&figures, report, done, now - self->start);
    /* A line that wrapped could not be drawn over. */
    size_t room = terminal_columns() - 1;
    if (done >= 0 && figures.size + BAR_COLUMNS + strlen("[] ") <= room)
        add_bar(&bar, done);
    (void)fprintf(stderr, "\r%s%.*s" ERASE_TO_END, fc_buffer_string(&bar), (int)room,
                  fc_buffer_string(&figures));
    fc_buffer_free(&bar);
    fc_buffer_free(&figures);
}

void cli_progress_start(cli_progress *progress, const cli_arguments *arguments, fc_job *job) {
    if (cli_value(arguments, "quiet") != NULL || !cli_is_capable_terminal(STDERR_FILENO))
        return;
    double now = fc_now();
    uint64_t bytes = job->inputs.bytes * job->inputs.epochs;
    *progress = (cli_progress){bytes, job->limit, now, now + SECONDS_BETWEEN_DRAWINGS};
    job->on_progress = draw;
    job->progress_context = progress;
}

void cli_progress_end(cli_progress *progress) {
    if (progress->is_drawn)
        (void)fputs("\r" ERASE_TO_END, stderr);
    progress->is_drawn = false;
}
