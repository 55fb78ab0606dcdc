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

/* GAP is the run of blanks after a cell, where those part the cells. */
typedef enum { CELL_START, PLAIN, QUOTED, QUOTE_IN_QUOTED, CLOSED, GAP, COMMENT } state;

static void add_bound(fc_scan *scan, size_t position) {
    uint32_t bound = (uint32_t)position;
    if (scan != NULL)
        fc_buffer_append(&scan->bounds, &bound, sizeof bound);
}

/* The state after a byte that ends neither the cell nor the record. */
static state advance(const fc_syntax *syntax, state now, char byte, fc_record *record) {
    bool is_quote = syntax->quote != 0 && byte == syntax->quote;
    bool is_trimmed = fc_trims_cells(syntax) && fc_is_blank(byte);
    if (syntax->is_spaced && is_trimmed && (now == PLAIN || now == QUOTE_IN_QUOTED))
        return GAP;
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

static void add_record(fc_scan *scan, const fc_syntax *syntax, const fc_record *record) {
    if (scan == NULL)
        return;
    fc_buffer_append(&scan->records, record, sizeof *record);
    scan->tail_size = (uint32_t)syntax->delimiter_tail.size;
    scan->has_quotes = scan->has_blanks = scan->has_escapes = scan->has_non_ascii = true;
}

static bool begins_with_delimiter(const fc_syntax *syntax, fc_text rest) {
    return rest.data[0] == syntax->delimiter && !syntax->is_spaced &&
           (syntax->delimiter_tail.size == 0 ||
            fc_text_starts_with(fc_text_after(rest, 1), syntax->delimiter_tail));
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
        const char byte = text.data[i];
        if (now == GAP && !fc_is_blank(byte)) {
            add_bound(scan, i - 1);
            record.cell_count++;
            now = CELL_START;
        }
        if (now != QUOTED && now != COMMENT &&
            begins_with_delimiter(syntax, fc_text_after(text, i))) {
            add_bound(scan, i);
            record.cell_count++;
            now = CELL_START;
            i += syntax->delimiter_tail.size;
        } else {
            now = advance(syntax, now, byte, &record);
            i += syntax->escape != 0 && byte == syntax->escape && now != COMMENT &&
                 i + 1 < text.size;
        }
    }
    add_bound(scan, i);
    if (now == QUOTED)
        record.kind = FC_RECORD_UNCLOSED_QUOTE;
    add_record(scan, syntax, &record);

    size_t left = text.size - i;
    bool is_crlf = left >= 2 && text.data[i] == '\r' && text.data[i + 1] == '\n';
    *at = i + (is_crlf ? 2 : FC_MIN(left, 1));
    return left >= 2 || (left == 1 && text.data[i] == '\n');
}

bool fc_ends_in_escape(const fc_syntax *syntax, fc_text text) {
    size_t count = 0;
    while (syntax->escape != 0 && count < text.size &&
           text.data[text.size - 1 - count] == syntax->escape)
        count++;
    return count % 2 == 1;
}

fc_text fc_cell_trimmed(const fc_syntax *syntax, fc_text cell) {
    if (!fc_trims_cells(syntax))
        return cell;
    fc_text trimmed = fc_text_trim(cell);
    bool ends_early = trimmed.data + trimmed.size < cell.data + cell.size;
    trimmed.size += ends_early && fc_ends_in_escape(syntax, trimmed);
    return trimmed;
}

/* Before any other byte an escape stays, since Spark writes C:\temp as it is. */
static bool needs_escape(const fc_syntax *syntax, char byte) {
    fc_text tail = syntax->delimiter_tail;
    return byte == syntax->escape || byte == '"' || byte == '\'' || fc_is_blank(byte) ||
           fc_is_line_end(byte) || byte == syntax->delimiter ||
           (syntax->quote != 0 && byte == syntax->quote) ||
           (tail.size > 0 && memchr(tail.data, byte, tail.size) != NULL);
}

char fc_take_content(const fc_syntax *syntax, bool is_quoted, fc_text *rest) {
    const char first = rest->data[0];
    bool is_pair =
        rest->size > 1 &&
        ((is_quoted && first == syntax->quote) ||
         (syntax->escape != 0 && first == syntax->escape && needs_escape(syntax, rest->data[1])));
    *rest = fc_text_after(*rest, 1 + is_pair);
    return rest->data[-1];
}

fc_text fc_cell_content(const fc_syntax *syntax, fc_text cell, fc_arena *arena) {
    cell = fc_cell_trimmed(syntax, cell);
    const bool is_quoted = fc_cell_is_quoted(syntax, cell);
    if (is_quoted)
        cell = (fc_text){cell.data + 1, cell.size - 2};
    bool has_escape = syntax->escape != 0 && memchr(cell.data, syntax->escape, cell.size) != NULL;
    if (has_escape && fc_text_equal(cell, (fc_text){(const char[]){syntax->escape, 'N'}, 2}))
        return (fc_text){cell.data, 0};
    if (!has_escape && !(is_quoted && memchr(cell.data, syntax->quote, cell.size) != NULL))
        return cell;
    char *content = fc_arena_alloc(arena, cell.size, 1);
    size_t size = 0;
    while (content != NULL && cell.size > 0)
        content[size++] = fc_take_content(syntax, is_quoted, &cell);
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

bool fc_record_is_empty(const fc_syntax *syntax, const fc_scan *scan, const char *text,
                        const fc_record *record) {
    for (size_t i = 0; record->kind != FC_RECORD_COMMENT && i < record->cell_count; i++) {
        fc_text cell = fc_cell_trimmed(syntax, fc_record_span(scan, text, record, i, i + 1));
        if (cell.size > 0 && !(cell.size == 2 && fc_cell_is_quoted(syntax, cell)))
            return false;
    }
    return true;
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
