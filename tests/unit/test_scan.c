/* The scanners against the state machine, and all of them against libcsv. */
#include <csv.h>

#include "source/csv/scan.h"
#include "source/csv/table.h"
#include "unit.h"

static void pad(fc_buffer *text) {
    ck_assert_ptr_nonnull(fc_buffer_reserve(text, 1));
    memset(text->data + text->size, 0, FC_SLACK);
}

/* Anything that a file can hold, with the odd things made rare enough to leave clean stretches. */
static void make_messy_text(uint64_t *random, fc_buffer *text) {
    static const char *const usual[] = {"a", "bcd",      "12345678", ",",
                                        ",", ",\"q,\",", "\n",       ",\"\"\n"};
    static const char *const odd[] = {"\"",
                                      "\"\"",
                                      " ",
                                      "\t",
                                      "\r",
                                      "\r\n",
                                      "\n#",
                                      "\n#\"",
                                      ",\"a\nb\",",
                                      ", \"a\" ,",
                                      ", \"a,\"",
                                      ",\t \"a\" \"",
                                      "12\" \"b,",
                                      ",                               ",
                                      "\"                                ",
                                      "\n\xEF\xBB\xBF",
                                      "\\",
                                      "\\\\",
                                      "\\\"",
                                      "\\\n",
                                      "\\\r",
                                      ",'a,''b',",
                                      ",'",
                                      "\xC3\xB6",
                                      ",\"a\"\"b\","};
    size_t rarity = 2 + random_below(random, 40);
    text->size = 0;
    for (size_t pieces = random_below(random, 120); pieces > 0; pieces--)
        fc_buffer_add(text, random_below(random, rarity) ? random_of(random, usual)
                                                         : random_of(random, odd));
    pad(text);
}

static fc_syntax random_syntax(uint64_t *random) {
    static const char quotes[] = "\"\"\"\"\"\"'";
    fc_syntax syntax = {random_below(random, 8) ? ',' : '\t', quotes[random_below(random, 8)],
                        random_below(random, 2) != 0,
                        fc_text_of(random_below(random, 2) ? "#" : ""),
                        fc_text_of(random_below(random, 12) ? "" : ",")};
    syntax.escape = random_below(random, 3) ? '\0' : '\\';
    if (random_below(random, 12) == 0)
        syntax = (fc_syntax){' ', syntax.quote, .is_spaced = true, .escape = syntax.escape};
    return syntax;
}

/* Lists each record's kind and its cells' places, counted from `origin`. */
static void describe(const fc_scan *scan, const char *text, size_t origin, fc_buffer *out) {
    for (size_t i = 0; i < fc_scan_record_count(scan); i++) {
        const fc_record *record = &fc_scan_records(scan)[i];
        for (size_t k = 0; k < record->cell_count; k++) {
            fc_text cell = fc_record_span(scan, text, record, k, k + 1);
            size_t entry[] = {record->kind, k, origin + (size_t)(cell.data - text), cell.size};
            fc_buffer_append(out, entry, sizeof entry);
        }
    }
}

/* Scans as the reader does when `step` more bytes arrive at a time. */
static void scan_in_chunks(fc_simd simd, const fc_syntax *syntax, fc_text text, size_t step,
                           fc_buffer *out) {
    fc_scan scan = {0};
    for (size_t start = 0, end = 0; start < text.size;) {
        end = FC_MIN(end + step, text.size);
        fc_text chunk = {text.data + start, end - start};
        if (end < text.size)
            chunk.size = fc_scan_whole_records(simd, syntax, chunk);
        expect(fc_scan_text(simd, syntax, chunk, &scan), "out of memory");
        describe(&scan, chunk.data, start, out);
        start += chunk.size;
    }
    fc_scan_free(&scan);
}

START_TEST(scanners_equal_the_state_machine_at_every_chunk_size) {
    uint64_t random = 1;
    fc_buffer text = {0};
    fc_buffer wanted = {0};
    fc_buffer got = {0};
    fc_scan scan = {0};
    for (int round = 0; round < 3000; round++) {
        make_messy_text(&random, &text);
        fc_syntax syntax = random_syntax(&random);
        fc_scan_clear(&scan);
        for (size_t at = 0; at < text.size;)
            fc_parse_record(&syntax, fc_buffer_text(&text), &at, &scan);
        wanted.size = 0;
        describe(&scan, text.data, 0, &wanted);
        size_t smallest = round % 20 == 0 ? 1 : text.size;
        for (size_t step = text.size; step >= smallest && step > 0; step--) {
            for (int simd = 0; simd < FC_SIMD_COUNT; simd++) {
                got.size = 0;
                scan_in_chunks(simd_number(simd), &syntax, fc_buffer_text(&text), step, &got);
                expect(fc_text_equal(fc_buffer_text(&got), fc_buffer_text(&wanted)),
                       "round %d, chunks of %zu, simd %d: %s", round, step, simd,
                       FC_PATH(text.data));
            }
        }
    }
    fc_scan_free(&scan);
    fc_buffer_free(&text);
    fc_buffer_free(&wanted);
    fc_buffer_free(&got);
}
END_TEST

enum { CELLS_A_ROW = 3 };

static void make_well_formed_text(uint64_t *random, fc_buffer *text) {
    static const char *const cells[] = {
        "",        "a",   "12345678", "two words",  "\xC3\xB6", "\"\"",     "\"q\"",
        "\"a,b\"", " x ", " \" y\" ", "\"a\"\"b\"", "\"\"\"\"", "\"a\nb\"", "\"\r\n\""};
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    const char *end = random_of(random, ends);
    size_t kinds = 2 + random_below(random, FC_COUNT(cells) - 1);
    text->size = 0;
    for (size_t count = CELLS_A_ROW * (1 + random_below(random, 30)); count-- > 0;)
        fc_buffer_format(text, "%s%s", cells[random_below(random, kinds)],
                         count % CELLS_A_ROW ? "," : end);
    pad(text);
}

static void note_cell(void *data, size_t size, void *out) {
    fc_buffer_append(out, data, size);
    fc_buffer_add(out, "|");
}

static void cells_by_libcsv(fc_text text, fc_buffer *out) {
    struct csv_parser parser;
    ck_assert_int_eq(csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI), 0);
    ck_assert_uint_eq(csv_parse(&parser, text.data, text.size, note_cell, NULL, out), text.size);
    ck_assert_int_eq(csv_fini(&parser, note_cell, NULL, out), 0);
    csv_free(&parser);
}

static void cells_by_table(fc_simd simd, fc_text text, fc_buffer *out) {
    uint32_t position = 0;
    const fc_binding binding = {{',', '"', true, {"", 0}}, CELLS_A_ROW, &position};
    fc_table table = {&(fc_dialect){.header = false}, simd};
    fc_arena arena = {0};
    ck_assert(fc_table_load(&table, &binding, text));
    /* Lines are counted so. */
    ck_assert(table.scan.has_escapes ||
              fc_scan_record_count(&table.scan) == fc_count_line_ends(text));
    for (uint32_t row = 0; row < fc_scan_record_count(&table.scan); row++) {
        for (position = 0; position < fc_scan_records(&table.scan)[row].cell_count; position++) {
            const fc_text *cell = fc_table_cells(&table, 0, &row, 1, &arena);
            note_cell((void *)cell->data, cell->size, out);
        }
    }
    fc_arena_free(&arena);
    fc_scan_free(&table.scan);
}

START_TEST(cells_equal_those_of_libcsv) {
    uint64_t random = 2;
    for (int round = 0; round < 1000; round++) {
        fc_buffer text = {0};
        fc_buffer wanted = {0};
        make_well_formed_text(&random, &text);
        cells_by_libcsv(fc_buffer_text(&text), &wanted);
        for (int simd = 0; simd < FC_SIMD_COUNT; simd++) {
            fc_buffer got = {0};
            cells_by_table(simd_number(simd), fc_buffer_text(&text), &got);
            ck_assert_str_eq(fc_buffer_string(&got), fc_buffer_string(&wanted));
            fc_buffer_free(&got);
        }
        fc_buffer_free(&text);
        fc_buffer_free(&wanted);
    }
}
END_TEST

/* A record that the state machine takes sets every flag of the scan. */
START_TEST(blanks_around_quotes_and_stray_quotes_stay_with_the_scanner) {
    fc_buffer text = {0};
    fc_scan scan = {0};
    for (int row = 0; row < 64; row++)
        fc_buffer_add(&text, "\"a\", \"b,\" ,12\" \"\"x\n");
    pad(&text);
    ck_assert(fc_scan_text(simd_number(_i), &(fc_syntax){',', '"', true, {"", 0}},
                           fc_buffer_text(&text), &scan));
    ck_assert(!scan.has_escapes && !scan.has_non_ascii && fc_scan_record_count(&scan) == 64);
    ck_assert_uint_eq(fc_scan_records(&scan)[63].cell_count, 3);
    fc_scan_free(&scan);
    fc_buffer_free(&text);
}
END_TEST

START_TEST(line_ends_are_counted_once_each) {
    ck_assert_uint_eq(fc_count_line_ends(fc_text_of("a\r\nb\rc\n\n\r")), 5);
    char many[1001] = "";
    for (size_t i = 0; i < 1000; i++)
        many[i] = i % 2 == 1 ? '\r' : '\n';
    ck_assert_uint_eq(fc_count_line_ends(fc_text_of(many)), 501);
}
END_TEST

void add_scan_tests(TCase *tests) {
    tcase_add_loop_test(tests, blanks_around_quotes_and_stray_quotes_stay_with_the_scanner, 0,
                        FC_SIMD_COUNT);
    tcase_add_test(tests, scanners_equal_the_state_machine_at_every_chunk_size);
    tcase_add_test(tests, cells_equal_those_of_libcsv);
    tcase_add_test(tests, line_ends_are_counted_once_each);
}
