#include "source/csv/grammar.h"

void fc_scan_clear(fc_scan *scan) {
    *scan = (fc_scan){.bounds = scan->bounds, .records = scan->records};
    scan->bounds.size = 0;
    scan->records.size = 0;
}

void fc_scan_free(fc_scan *scan) {
    fc_buffer_free(&scan->bounds);
    fc_buffer_free(&scan->records);
}

typedef enum { CELL_START, PLAIN, QUOTED, QUOTE_IN_QUOTED, CLOSED, COMMENT } state;

static void add_bound(fc_scan *scan, size_t position) {
    uint32_t bound = (uint32_t)position;
    if (scan != NULL)
        fc_buffer_append(&scan->bounds, &bound, sizeof bound);
}

/* The state after a byte that ends neither the cell nor the record. */
static state advance(const fc_syntax *syntax, state now, char byte, fc_record *record) {
    bool is_quote = syntax->quote && byte == '"';
    bool is_trimmed = syntax->trim && fc_is_blank(byte);
    switch (now) {
    case CELL_START:
        return is_quote ? QUOTED : is_trimmed ? CELL_START : PLAIN;
    case QUOTED:
        return is_quote ? QUOTE_IN_QUOTED : QUOTED;
    case QUOTE_IN_QUOTED:
    case CLOSED:
        if (is_quote && now == QUOTE_IN_QUOTED)
            return QUOTED;
        if (is_trimmed)
            return CLOSED;
        record->kind = FC_RECORD_TEXT_AFTER_QUOTE;
        return PLAIN;
    default:
        return now;
    }
}

static void add_record(fc_scan *scan, const fc_record *record) {
    if (scan == NULL)
        return;
    fc_buffer_append(&scan->records, record, sizeof *record);
    scan->has_quotes = scan->has_blanks = scan->has_escapes = scan->has_non_ascii = true;
}

bool fc_parse_record(const fc_syntax *syntax, fc_text text, size_t *at, fc_scan *scan) {
    /* Any record may begin with a byte-order mark, since `cat` joins files. */
    fc_text rest = fc_text_without_mark(fc_text_after(text, *at));
    size_t i = text.size - rest.size;
    bool is_comment = syntax->comment.size > 0 && fc_text_starts_with(rest, syntax->comment);
    state now = is_comment ? COMMENT : CELL_START;
    fc_record record = {scan != NULL ? (uint32_t)(scan->bounds.size / sizeof(uint32_t)) : 0, 1,
                        is_comment ? FC_RECORD_COMMENT : FC_RECORD_CELLS};
    add_bound(scan, i - 1);
    for (; i < text.size && (now == QUOTED || !fc_is_line_end(text.data[i])); i++) {
        if (text.data[i] == syntax->delimiter && now != QUOTED && now != COMMENT) {
            add_bound(scan, i);
            record.cell_count++;
            now = CELL_START;
        } else {
            now = advance(syntax, now, text.data[i], &record);
        }
    }
    add_bound(scan, i);
    if (now == QUOTED)
        record.kind = FC_RECORD_UNCLOSED_QUOTE;
    add_record(scan, &record);

    size_t left = text.size - i;
    bool is_crlf = left >= 2 && text.data[i] == '\r' && text.data[i + 1] == '\n';
    *at = i + (is_crlf ? 2 : FC_MIN(left, 1));
    return left >= 2 || (left == 1 && text.data[i] == '\n');
}

fc_text fc_cell_content(const fc_syntax *syntax, fc_text cell, fc_arena *arena) {
    if (syntax->trim)
        cell = fc_text_trim(cell);
    if (!syntax->quote || cell.size < 2 || cell.data[0] != '"' || cell.data[cell.size - 1] != '"')
        return cell;
    cell = (fc_text){cell.data + 1, cell.size - 2};
    if (memchr(cell.data, '"', cell.size) == NULL)
        return cell;
    char *content = fc_arena_alloc(arena, cell.size, 1);
    size_t size = 0;
    for (size_t i = 0; content != NULL && i < cell.size; i += cell.data[i] == '"' ? 2 : 1)
        content[size++] = cell.data[i];
    return (fc_text){content, size};
}

fc_text *fc_record_cells(const fc_syntax *syntax, const fc_scan *scan, const char *text,
                         const fc_record *record, fc_arena *arena) {
    fc_text *cells = fc_arena_alloc(arena, record->cell_count, sizeof *cells);
    for (size_t i = 0; cells != NULL && i < record->cell_count; i++) {
        cells[i] = fc_cell_content(syntax, fc_record_span(scan, text, record, i, i + 1), arena);
        if (cells[i].data == NULL)
            return NULL;
    }
    return cells;
}

uint64_t fc_count_line_ends(fc_text text) {
    if (text.size == 0)
        return 0;
    uint64_t count = fc_is_line_end(text.data[text.size - 1]);
    /* A block's count fits a byte, which lets the compiler use wide vectors. */
    for (size_t start = 0; start + 1 < text.size; start += 240) {
        uint8_t in_block = 0;
        for (size_t i = start; i < FC_MIN(start + 240, text.size - 1); i++)
            in_block += (uint8_t)((text.data[i] == '\n') |
                                  ((text.data[i] == '\r') & (text.data[i + 1] != '\n')));
        count += in_block;
    }
    return count;
}
