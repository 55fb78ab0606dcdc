#include "tool/common/grid.h"

#include <utf8proc.h>

#include "base/settings.h"

/* A wider cell pushes the rest of its own line aside, instead of widening every line. */
enum { MOST_COLUMNS = 16, WIDEST_ALIGNED = 48, GAP = 2 };

static int terminal_width(fc_text text) {
    int width = 0;
    while (text.size > 0 && width <= WIDEST_ALIGNED) {
        int32_t code = 0;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)text.data, (ptrdiff_t)text.size, &code);
        width += size > 0 ? utf8proc_charwidth(code) : 1;
        text = fc_text_after(text, size > 0 ? (size_t)size : 1);
    }
    return width;
}

static bool has_cells(fc_text line) {
    return memchr(line.data, '\t', line.size) != NULL;
}

static void measure(fc_text line, size_t columns, int *widths) {
    for (size_t i = 0; i < columns; i++) {
        int width = terminal_width(fc_take_until(&line, '\t'));
        if (width <= WIDEST_ALIGNED)
            widths[i] = FC_MAX(widths[i], width);
    }
}

static void write_cells(fc_text line, const char *sides, const int *widths, fc_buffer *out) {
    int owed = 0; /* spaces are written only once text follows them */
    for (size_t i = 0; sides[i] != '\0' && i < MOST_COLUMNS; i++) {
        fc_text cell = fc_take_until(&line, '\t');
        int spare = FC_MAX(widths[i] - terminal_width(cell), 0);
        owed += sides[i] == 'r' ? spare : 0;
        if (cell.size > 0) {
            fc_buffer_format(out, "%*s", owed, "");
            fc_buffer_append(out, cell.data, cell.size);
            owed = 0;
        }
        owed += (sides[i] == 'r' ? 0 : spare) + GAP;
    }
}

void fc_grid_write(fc_buffer *rows, const char *indent, const char *sides, fc_buffer *out) {
    int widths[MOST_COLUMNS] = {0};
    for (fc_text rest = fc_buffer_text(rows); rest.size > 0;) {
        fc_text line = fc_take_until(&rest, '\n');
        if (has_cells(line))
            measure(line, FC_MIN(strlen(sides), MOST_COLUMNS), widths);
    }
    for (fc_text rest = fc_buffer_text(rows); rest.size > 0;) {
        fc_text line = fc_take_until(&rest, '\n');
        fc_buffer_add(out, indent);
        if (has_cells(line))
            write_cells(line, sides, widths, out);
        else
            fc_buffer_append(out, line.data, line.size);
        fc_buffer_add(out, "\n");
    }
    out->failed |= rows->failed;
    fc_buffer_free(rows);
}

bool fc_grid_shows(size_t index, size_t count, bool all, const char *prefix, fc_buffer *rows) {
    enum { LONGEST_WHOLE = 50, HEAD = 20, TAIL = 5 };
    if (all || count <= LONGEST_WHOLE || index < HEAD || index >= count - TAIL)
        return true;
    if (index == HEAD)
        fc_buffer_format(rows, "%s... %s more; see %s\n", prefix, FC_GROUPED(count - HEAD - TAIL),
                         FC_SETTINGS.all);
    return false;
}
