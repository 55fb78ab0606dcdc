#include "source/csv/table.h"

#include "base/hash.h"
#include "source/csv/scan.h"

enum { SOUND = -1 }; /* beside the kinds of an fc_odd_row */

static void mark_initials(fc_table *table, fc_names names) {
    for (size_t i = 0; i < names.count; i++) {
        uint8_t first = names.names[i].size > 0 ? (uint8_t)fc_lower(names.names[i].data[0]) : 0;
        table->suspect[first] = true;
        if (first >= 'a' && first <= 'z')
            table->suspect[first - 'a' + 'A'] = true;
    }
}

static void mark_suspects(fc_table *table) {
    const fc_binding *binding = table->binding;
    const char usual[] = {binding->syntax.delimiter,
                          binding->syntax.quote,
                          binding->syntax.escape,
                          ' ',
                          '\t',
                          '\r',
                          '\n',
                          '\0'};
    memset(table->suspect, 0, sizeof table->suspect);
    for (size_t i = 0; i < sizeof usual; i++)
        table->suspect[(uint8_t)usual[i]] = true;
    mark_initials(table, binding->header);
    fc_names stated = fc_names_that_are_skipped(table->dialect);
    mark_initials(table, (fc_names){stated.names, FC_MIN(stated.count, 1)});
}

bool fc_table_load(fc_table *table, const fc_binding *binding, fc_text text) {
    if (binding != table->binding) {
        table->binding = binding;
        mark_suspects(table);
    }
    table->text = text;
    return fc_scan_text(table->simd, &binding->syntax, text, &table->scan);
}

/* Whether a cell, as it stands in the file, spells `name`. One name alone must match exactly:
 * in a file of one column, "Name" under the header "name" is data. */
static bool cell_is_name(const fc_table *table, const fc_record *record, size_t cell,
                         fc_text name) {
    const fc_syntax *syntax = &table->binding->syntax;
    fc_text text = fc_record_span(&table->scan, table->text.data, record, cell, cell + 1);
    text = fc_cell_trimmed(syntax, text);
    bool quoted = fc_cell_is_quoted(syntax, text);
    if (quoted)
        text = (fc_text){text.data + 1, text.size - 2};
    bool exact = record->cell_count == 1;
    size_t at = 0;
    for (; at < name.size && text.size > 0; at++) {
        char byte = fc_take_content(syntax, quoted, &text);
        if (exact ? byte != name.data[at] : fc_lower(byte) != fc_lower(name.data[at]))
            return false;
    }
    return at == name.size && text.size == 0;
}

static bool spells_names(const fc_table *table, const fc_record *record, fc_names names) {
    for (size_t i = 0; i < names.count; i++)
        if (names.count != record->cell_count || !cell_is_name(table, record, i, names.names[i]))
            return false;
    return names.count > 0;
}

bool fc_table_repeats_header(const fc_table *table, const fc_record *record) {
    return spells_names(table, record, table->binding->header) ||
           spells_names(table, record, fc_names_that_are_skipped(table->dialect));
}

static bool holds_name(const fc_table *table, const fc_record *record, fc_text name) {
    for (size_t cell = 0; cell < record->cell_count; cell++)
        if (cell_is_name(table, record, cell, name))
            return true;
    return false;
}

/* Whether the record is the header with its names in another order. */
static bool is_reordered_header(const fc_table *table, const fc_record *record) {
    fc_names header = table->binding->header;
    bool begins_with_name = false;
    for (size_t i = 0; i < header.count && !begins_with_name; i++)
        begins_with_name =
            header.names[i].size > 0 && cell_is_name(table, record, 0, header.names[i]);
    /* A sample of the names keeps this linear in a very wide record. */
    for (size_t i = 0; i < FC_MIN(header.count, 64) && begins_with_name; i++)
        if (!holds_name(table, record, header.names[i]))
            return false;
    return begins_with_name && header.count > 1;
}

static int wrong_cell_count(const fc_table *table, const fc_record *record, fc_error *why) {
    const fc_binding *binding = table->binding;
    if (binding->cell_count == 0) {
        fc_error_set(why, FC_BAD_DATA,
                     "no header is among the first 100 records; set \"skip_lines\"");
        return FC_ROW_FATAL;
    }
    bool too_many = record->cell_count > binding->cell_count;
    fc_text last = fc_record_span(&table->scan, table->text.data, record, record->cell_count - 1,
                                  record->cell_count);
    bool ends_with_delimiter = record->cell_count == binding->cell_count + 1 && last.size == 0;
    fc_error_set(
        why, FC_BAD_DATA, "the record %s has %u cell%s, but %s has %zu; %s",
        FC_QUOTE(fc_record_text(&table->scan, table->text.data, record)), record->cell_count,
        record->cell_count == 1 ? "" : "s", fc_namer_of_cells(table->dialect), binding->cell_count,
        !too_many
            ? "mend the row, or see \"pad_rows\", \"delimiter\", \"comment\" and \"skip_lines\""
        : ends_with_delimiter
            ? "if every line ends with the delimiter, give that last cell a name too in \"names\""
        : binding->syntax.delimiter == ','
            ? "a cell with a comma in it needs quotes (for numbers, see \"decimal\" and "
              "\"thousands\")"
            : "a cell with the delimiter in it needs quotes");
    return FC_ROW_BAD;
}

static bool has_enough_cells(const fc_table *table, const fc_record *record) {
    return record->cell_count == table->binding->cell_count ||
           (table->dialect->pad_rows && record->cell_count < table->binding->cell_count);
}

static int text_after_quote(const fc_syntax *syntax, fc_text text, fc_error *why) {
    bool has_escaped_quote =
        syntax->escape == 0 &&
        memmem(text.data, text.size, (const char[]){'\\', syntax->quote}, 2) != NULL;
    fc_error_set(
        why, FC_BAD_DATA, "text follows a closing quote in %s; %s in \"input\"", FC_QUOTE(text),
        has_escaped_quote ? "if a backslash protects a quote in this file, set \"escape\": \"\\\\\""
                          : "double a quote inside quotes, or set \"quote\": false");
    return FC_ROW_BAD;
}

static int classify(const fc_table *table, const fc_record *record, fc_error *why) {
    const fc_binding *binding = table->binding;
    fc_text text = fc_record_text(&table->scan, table->text.data, record);
    if (text.size > FC_MAX_RECORD_BYTES || record->kind == FC_RECORD_UNCLOSED_QUOTE) {
        (void)(text.size > FC_MAX_RECORD_BYTES ? fc_fail_long_record(text, why)
                                               : fc_fail_unclosed_quote(why));
        return FC_ROW_FATAL;
    }
    if (record->kind == FC_RECORD_COMMENT)
        return FC_PASSED_COMMENT;
    if (record->kind == FC_RECORD_TEXT_AFTER_QUOTE)
        return text_after_quote(&binding->syntax, text, why);
    if (fc_record_is_empty(&binding->syntax, &table->scan, table->text.data, record)) {
        if (record->cell_count == 1 && fc_text_trim(text).size == 0)
            return FC_PASSED_BLANK;
        if (table->dialect->skip_empty_rows)
            return FC_PASSED_EMPTY_ROW;
    }
    if (fc_table_repeats_header(table, record))
        return FC_PASSED_HEADER;
    if (is_reordered_header(table, record)) {
        fc_error_set(why, FC_BAD_DATA,
                     "the header comes again with other cells or in another order: %s; give the "
                     "files one by one instead of joining them",
                     FC_QUOTE(text));
        return FC_ROW_FATAL;
    }
    return has_enough_cells(table, record) ? SOUND : wrong_cell_count(table, record, why);
}

size_t fc_table_sift(void *self, size_t first, size_t most, fc_odd_row *odd) {
    const fc_table *table = self;
    const fc_record *records = fc_scan_records(&table->scan) + first;
    for (size_t i = 0; i < most; i++) {
        fc_text text = fc_record_text(&table->scan, table->text.data, &records[i]);
        bool is_plain = records[i].kind == FC_RECORD_CELLS &&
                        has_enough_cells(table, &records[i]) && text.size <= FC_MAX_RECORD_BYTES &&
                        !table->suspect[(uint8_t)text.data[0]];
        int kind = is_plain ? SOUND : classify(table, &records[i], &odd->why);
        if (kind != SOUND) {
            odd->kind = (unsigned)kind;
            odd->why.code = "bad-record";
            return i;
        }
    }
    return most;
}

static inline fc_text span_between(const char *text, const uint32_t *around) {
    uint32_t start = around[0] + 1;
    return (fc_text){text + start, around[1] - start};
}

static void find_spans(const fc_table *table, const uint32_t *rows, size_t count, size_t position,
                       fc_text *restrict cells) {
    const char *text = table->text.data;
    const uint32_t *bounds = (const uint32_t *)table->scan.bounds.data + position;
    const fc_record *records = fc_scan_records(&table->scan);
    const size_t stride = table->binding->cell_count;
    /* Records with nothing between them, not even the LF of a CRLF, need not be looked at. */
    if (count > 0 &&
        records[rows[count - 1]].first - records[rows[0]].first == (count - 1) * stride) {
        bounds += records[rows[0]].first;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            cells[i] = span_between(text, bounds + i * stride);
        return;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        cells[i] = span_between(text, bounds + records[rows[i]].first);
}

/* For records that may be short, or have a longer delimiter. */
static void find_spans_carefully(const fc_table *table, const uint32_t *rows, size_t count,
                                 size_t position, fc_text *cells) {
    const fc_scan *scan = &table->scan;
    for (size_t i = 0; i < count; i++) {
        const fc_record *record = &fc_scan_records(scan)[rows[i]];
        bool is_there = position < record->cell_count;
        size_t cell = is_there ? position : record->cell_count - 1;
        fc_text span = fc_record_span(scan, table->text.data, record, cell, cell + 1);
        cells[i] = is_there ? span : fc_text_after(span, span.size);
    }
}

/* Returns false if the arena gives no memory. */
static bool find_cells(const fc_table *table, const uint32_t *rows, size_t count, size_t position,
                       fc_arena *arena, fc_text *cells) {
    const fc_scan *scan = &table->scan;
    const fc_syntax *syntax = &table->binding->syntax;
    const char quote = syntax->quote;
    if (table->dialect->pad_rows || scan->tail_size > 0)
        find_spans_carefully(table, rows, count, position, cells);
    else
        find_spans(table, rows, count, position, cells);
    const bool has_escapes = scan->has_escapes && syntax->escape != 0;
    if (scan->has_blanks && fc_trims_cells(syntax) && !has_escapes)
        for (size_t i = 0; i < count; i++)
            cells[i] = fc_text_trim(cells[i]);
    if (scan->has_escapes) {
        for (size_t i = 0; i < count; i++)
            if ((cells[i].data[0] == quote || has_escapes) &&
                (cells[i] = fc_cell_content(syntax, cells[i], arena)).data == NULL)
                return false;
    } else if (scan->has_quotes) {
        /* An empty cell's first byte is the separator after it, so no size need be tested. */
        for (size_t i = 0; i < count; i++) {
            size_t quoted = cells[i].data[0] == quote;
            cells[i] = (fc_text){cells[i].data + quoted, cells[i].size - 2 * quoted};
        }
    }
    return true;
}

const fc_text *fc_table_cells(void *self, size_t slot, const uint32_t *rows, size_t count,
                              fc_arena *arena) {
    const fc_table *table = self;
    fc_text *cells = fc_arena_alloc(arena, count, sizeof *cells);
    return cells != NULL &&
                   find_cells(table, rows, count, table->binding->positions[slot], arena, cells)
               ? cells
               : NULL;
}

/* Column by column, since each of a row's hashes must wait for the one before. */
bool fc_table_hash(void *self, size_t slot, const uint32_t *rows, size_t count, fc_arena *arena,
                   uint64_t *hashes) {
    const fc_table *table = self;
    const fc_binding *binding = table->binding;
    const uint32_t *order = slot != FC_WHOLE_ROW ? &binding->positions[slot] : binding->order;
    fc_text cells[FC_WINDOW_ROWS];
    for (size_t i = 0; i < (slot != FC_WHOLE_ROW ? 1 : binding->cell_count); i++) {
        if (!find_cells(table, rows, count, order != NULL ? order[i] : i, arena, cells))
            return false;
        fc_xxh3_each(cells, count, hashes);
    }
    return true;
}
