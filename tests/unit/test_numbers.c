/* Number parsing and arithmetic against the C library. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/memory.h"
#include "model/expr/functions.h"
#include "model/expr/log1p.h"
#include "model/field/parse.h"
#include "model/field/short_decimals.h"
#include "model/field/time.h"
#include "model/input.h"
#include "unit.h"

enum { ROWS = 250, TEXT_BYTES = 96 };

static char *add_digits(uint64_t *random, char *out, size_t count) {
    while (count-- > 0)
        *out++ = (char)('0' + random_below(random, 10));
    return out;
}

/* Short and long, with and without a point or exponent; some lie exactly between two floats. */
static void make_number(uint64_t *random, bool whole, char *out) {
    static const char *const signs[] = {"", "", "", "-", "+"};
    out = stpcpy(out, random_of(random, signs));
    size_t style = whole ? 0 : random_below(random, 7);
    if (style == 6) { /* so near halfway that a double may lie just there */
        float low = ldexpf((float)(random_below(random, 1 << 23) + (1 << 23)), -20);
        (void)sprintf(out, "%.*g", 13 + (int)random_below(random, 10),
                      ((double)low + nextafterf(low, INFINITY)) / 2);
        return;
    }
    if (style == 5) {
        float low = ldexpf((float)(random_below(random, 1 << 23) + (1 << 23)),
                           (int)random_below(random, 30) - 25);
        (void)sprintf(out, "%.30f%s", ((double)low + nextafterf(low, INFINITY)) / 2,
                      random_below(random, 2) ? "1" : "");
        return;
    }
    out = add_digits(random, out, 1 + random_below(random, random_below(random, 2) ? 4 : 18));
    if (style >= 2)
        out = add_digits(random, stpcpy(out, "."),
                         random_below(random, random_below(random, 2) ? 4 : 20));
    *out = '\0';
    if (style == 4)
        (void)sprintf(out, "e%d", (int)random_below(random, 90) - 70);
}

static void expect_as_libc(const fc_value *value, size_t row, const char *text) {
    double wanted = value->kind == FC_KIND_FLOAT32 ? strtof(text, NULL) : strtod(text, NULL);
    double got = fc_value_number(value, row);
    if (value->kind == FC_KIND_INT64)
        expect(value->integers[row] == strtoll(text, NULL, 10), "%s gave %g", text, got);
    else
        expect(got == wanted && !signbit(got) == !signbit(wanted), "%s gave %a, not %a", text, got,
               wanted);
}

START_TEST(fields_parse_as_the_c_library_does) {
    uint64_t random = 3;
    static char texts[ROWS + 1][TEXT_BYTES];
    const char *cells[ROWS];
    char spec[256];
    (void)snprintf(spec, sizeof spec,
                   "{'version': 1, 'fields': {'x': {'dtype': '%s'}}, 'columns': {'x': {'type': "
                   "'numeric'}}, 'outputs': {'x': {'type': 'dense', 'columns': ['x']}}}",
                   FC_KIND_NAMES[_i]);
    fc_model model;
    fc_program program;
    fc_error error;
    compile_from_memory(&model, spec, NULL);
    ck_assert_int_eq(fc_program_start(&program, &model, FC_TO_RUN, &error), FC_OK);
    ck_assert_int_eq(fc_program_add_node(&program, model.fields[0], &error), FC_OK);
    memory_rows rows = {&program, FC_LIST("x"), (const char *const *const[]){cells}};
    fc_frame frame = frame_of(&rows, ROWS);
    for (int round = 0; round < 400; round++) {
        for (size_t row = 0; row < ROWS; row++) {
            make_number(&random, _i == FC_KIND_INT64 || round % 4 == 0, texts[row]);
            cells[row] = texts[row];
        }
        fc_window window = {&program, round % 3 ? fc_simd_best() : FC_SIMD_SCALAR};
        ck_assert_int_eq(fc_evaluate(&window, &frame, 0, (fc_budget){ROWS, 0}, &error), FC_OK);
        ck_assert_uint_eq(window.shares->batch.rows, ROWS);
        for (size_t row = 0; row < ROWS; row++)
            expect_as_libc(window.shares->batch.values, row, texts[row]);
        fc_window_free(&window);
    }
    fc_program_free(&program);
    fc_model_free(&model);
}
END_TEST

/* What the header promises, by other means. */
static double short_decimal_by_libc(char mark, fc_text text) {
    char copy[TEXT_BYTES] = "";
    char digits[TEXT_BYTES] = "";
    size_t count = 0;
    size_t marks = 0;
    for (size_t i = 0; i < text.size; i++) {
        copy[i] = (char)(text.data[i] == mark ? '.' : text.data[i]);
        marks += text.data[i] == mark;
        if (fc_is_digit(text.data[i]))
            digits[count++] = text.data[i];
    }
    bool is_short = text.size <= 16 && count > 0 && marks <= 1 &&
                    count + marks + (copy[0] == '-') == text.size && strtod(digits, NULL) < 0x1p52;
    return text.size == 0 ? FC_EMPTY_DECIMAL : is_short ? strtod(copy, NULL) : NAN;
}

START_TEST(short_decimals_are_read_exactly_or_not_at_all) {
    enum { SLOT = 20 };
    static const char odd[] = "....,,--+e /:\0\xB0\xFF";
    static char bytes[ROWS * SLOT + 256 + FC_SLACK];
    uint64_t random = 10;
    fc_text texts[ROWS];
    double numbers[ROWS];
    for (size_t round = 0; round < 1000; round++) {
        const char mark = round % 4 ? '.' : ',';
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(random_below(&random, 6) ? '0' + (int)random_below(&random, 10)
                                                       : random_of(&random, odd));
        for (size_t row = 0; row < ROWS; row++)
            texts[row] = (fc_text){bytes + row * SLOT, random_below(&random, SLOT)};
        memset(bytes, '1', 257); /* a size whose lowest byte is small */
        texts[0].size = 257;
        fc_parse_short_decimals(simd_number(_i), mark, texts, ROWS, numbers);
        expect(isnan(numbers[0]), "a long text gave %g", numbers[0]);
        for (size_t row = 1; row < ROWS; row++) {
            double wanted = short_decimal_by_libc(mark, texts[row]);
            expect(isnan(wanted)
                       ? isnan(numbers[row])
                       : numbers[row] == wanted && !signbit(numbers[row]) == !signbit(wanted),
                   "%s gave %a, not %a", FC_QUOTE(texts[row]), numbers[row], wanted);
        }
    }
}
END_TEST

/* Beside a point that is halfway between two float32s, with zeros in front, or with a fault. */
START_TEST(long_decimals_round_as_their_whole_text) {
    uint64_t random = 12;
    size_t read = 0;
    for (int round = 0; round < 200000; round++) {
        float low = ldexpf((float)(random_below(&random, 1 << 23) + (1 << 23)),
                           (int)random_below(&random, 40) - 40);
        double offset =
            ldexp((double)random_below(&random, 3) - 1, -(int)random_below(&random, 40));
        char text[TEXT_BYTES + FC_SLACK] = "";
        int size = sprintf(
            text, "%0*.*f", (int)random_below(&random, 26), 10 + (int)random_below(&random, 13),
            (round % 2 ? 1 : -1) * (low + (nextafterf(low, INFINITY) - low) * (1 + offset) / 2));
        const bool has_fault = round % 16 == 0;
        if (has_fault)
            text[random_below(&random, (size_t)size)] = 'x';
        double number = 0;
        fc_parse_long_decimals(FC_SIMD_SCALAR, '.', &(fc_text){text, (size_t)size}, 1, &number);
        read += size > FC_SHORT_BYTES && !isnan(number);
        expect(!fc_narrows_as_its_text(number) ||
                   (!has_fault && (float)number == strtof(text, NULL)),
               "%s gave %a", text, number);
    }
    ck_assert_uint_gt(read, 20000);
}
END_TEST

START_TEST(log1p_rounds_to_the_same_float32_as_the_c_library) {
    static const double edges[] = {0,      -0.0, -1,       -2,        1,  1e-45,
                                   -1e-45, 3e38, INFINITY, -INFINITY, NAN};
    uint64_t random = 4;
    for (size_t round = 0; round < 2000; round++) {
        double inputs[ROWS];
        double results[ROWS];
        for (size_t i = 0; i < ROWS; i++) {
            float any;
            memcpy(&any, &(uint32_t){(uint32_t)(random_bits(&random) >> 32)}, sizeof any);
            size_t whole = round / 2 * ROWS + i;
            results[i] = inputs[i] = i < FC_COUNT(edges) && round == 1 ? edges[i]
                                     : round % 2                       ? any
                                                                       : (double)whole;
        }
        fc_log1p_for_float32(results, ROWS);
        for (size_t i = 0; i < ROWS; i++) {
            float wanted = (float)log1p(inputs[i]);
            float got = (float)results[i];
            expect(isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted),
                   "log1p(%a) gave %a, not %a", inputs[i], got, wanted);
        }
    }
}
END_TEST

START_TEST(dates_agree_with_gmtime) {
    uint64_t random = 5;
    for (int round = 0; round < 50000; round++) {
        time_t seconds = (time_t)random_below(&random, 315537897600) - 62135596800;
        struct tm parts;
        gmtime_r(&seconds, &parts);
        const int wanted[] = {parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                              parts.tm_hour,        parts.tm_min,     (parts.tm_wday + 6) % 7};
        for (fc_op op = FC_OP_YEAR; op <= FC_OP_WEEKDAY; op++) {
            double number = (double)seconds;
            fc_apply_unary(op, FC_KIND_FLOAT64, &number, 1);
            expect(number == wanted[op - FC_OP_YEAR], "part %d of %ld is %g", op, seconds, number);
        }
        char text[TEXT_BYTES];
        (void)sprintf(text, "%04d-%02d-%02dT%02d:%02d:%02d", wanted[0], wanted[1], wanted[2],
                      wanted[3], wanted[4], parts.tm_sec);
        int64_t parsed = 0;
        expect(fc_parse_time(NULL, fc_text_of(text), &parsed) == NULL && parsed == seconds, "%s",
               text);
    }
}
END_TEST

START_TEST(float16_rounds_to_the_nearest_even) {
    for (uint16_t bits = 0; bits < 0x7BFF; bits++) {
        double low = fc_float16_value(bits);
        double middle = (low + fc_float16_value((uint16_t)(bits + 1))) / 2;
        expect(fc_float16_of(low) == bits && fc_float16_of(-low) == (bits | 0x8000) &&
                   fc_float16_of(nextafter(middle, 0)) == bits &&
                   fc_float16_of(middle) == bits + (bits & 1) &&
                   fc_float16_of(nextafter(middle, INFINITY)) == bits + 1,
               "around %a", low);
    }
    ck_assert(fc_float16_value(0x3C00) == 1 && fc_float16_value(0x7BFF) == 65504 &&
              fc_float16_value(1) == 0x1p-24);
    ck_assert_uint_eq(fc_float16_of(65520), 0x7C00);
}
END_TEST

void add_numbers_tests(TCase *tests) {
    tcase_add_test(tests, long_decimals_round_as_their_whole_text);
    tcase_add_loop_test(tests, short_decimals_are_read_exactly_or_not_at_all, 0, FC_SIMD_COUNT);
    tcase_add_loop_test(tests, fields_parse_as_the_c_library_does, FC_KIND_INT64,
                        FC_KIND_FLOAT64 + 1);
    tcase_add_test(tests, log1p_rounds_to_the_same_float32_as_the_c_library);
    tcase_add_test(tests, dates_agree_with_gmtime);
    tcase_add_test(tests, float16_rounds_to_the_nearest_even);
}
