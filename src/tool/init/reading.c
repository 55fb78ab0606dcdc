#include "tool/init/reading.h"

#include <math.h>

#include "base/settings.h"
#include "model/field/parse.h"
#include "model/field/time.h"

enum { DAY = 86400, LONGEST_WITH_UNIT = 64, LONGEST_UNIT = 8 };

bool fc_is_placeholder(fc_text text) {
    bool starts_with_digit = text.size > 0 && fc_is_digit(text.data[0]);
    return !starts_with_digit &&
           fc_is_one_of(text,
                        FC_LIST("?", "-", "--", "–", "—", ".", "..", "\\N", "<NA>", "NaT", "n.a.",
                                "nil", "missing", "unknown", "inf", "-inf", "infinity", "-infinity",
                                "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"));
}

bool fc_stands_for_missing(fc_text text) {
    return fc_text_trim(text).size == 0 || fc_is_missing_marker(fc_text_trim(text)) ||
           fc_is_placeholder(text);
}

bool fc_is_bracketed(fc_text text) {
    return text.size > 1 && (text.data[0] == '[' || text.data[0] == '{') &&
           (text.data[text.size - 1] == ']' || text.data[text.size - 1] == '}');
}

static bool is_time(fc_text text) {
    return text.size > 0 && text.size <= LONGEST_WITH_UNIT &&
           fc_parse_time(NULL, text, &(int64_t){0}) == NULL;
}

bool fc_is_figure(fc_text text) {
    if (fc_is_one_of(text, FC_LIST("true", "false")))
        return true;
    const char *unit = text.size <= LONGEST_WITH_UNIT ? fc_find_usual_unit(text) : NULL;
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (unit != NULL && fc_text_starts_with(fc_text_after(text, i), fc_text_of(unit))) {
            i += strlen(unit) - 1;
            unit = NULL;
            continue;
        }
        const char *allowed = digits > 0 ? "+-.,) '/:eETZ\u00A0\u202F" : "+-.( \u2212";
        if (fc_is_digit(text.data[i]))
            digits++;
        else if (text.data[i] == '\0' || strchr(allowed, text.data[i]) == NULL)
            return is_time(text);
    }
    return digits > 0;
}

bool fc_is_comma_decimal(fc_text text, fc_arena *scratch) {
    const fc_dialect dialect = {.decimal = ',', .thousands = {".", 1}};
    const fc_field field = {.node.kind = FC_KIND_FLOAT64, .base = 10, .dialect = &dialect};
    return fc_parse_item(&field, text, scratch, &(fc_item){0}) == NULL;
}

/* Sums of the powers of each value's distance from the first. */
typedef struct {
    double origin;
    double sums[3];
} moments;

static void add_value(fc_reading *reading, moments *spread, double value, size_t count) {
    if (reading->distinct_values++ == 0)
        spread->origin = value;
    reading->values += count;
    reading->rises &= value > reading->high;
    reading->low = fmin(reading->low, value);
    reading->high = fmax(reading->high, value);
    reading->has_fractions |= value != floor(value);
    double power = (double)count;
    for (size_t i = 0; i < FC_COUNT(spread->sums); i++)
        spread->sums[i] += power *= value - spread->origin;
}

static double skewness(const moments *spread, size_t count) {
    double mean = spread->sums[0] / (double)count;
    double variance = spread->sums[1] / (double)count - mean * mean;
    double third = spread->sums[2] / (double)count - 3 * mean * variance - mean * mean * mean;
    return variance > 0 ? third / (variance * sqrt(variance)) : 0;
}

static void study_digits(fc_reading *reading, fc_text text, double value) {
    reading->has_leading_zeros |= text.size > 1 && text.data[0] == '0' && fc_is_digit(text.data[1]);
    bool has_exponent = false;
    for (size_t i = 1; i + 1 < text.size; i++)
        has_exponent |= fc_lower(text.data[i]) == 'e' && !fc_is_letter(text.data[i - 1]) &&
                        !fc_is_letter(text.data[i + 1]);
    reading->has_exponents |= has_exponent;
    reading->has_long_digits |= fabs(value) >= 0x1p53 && !has_exponent;
}

static bool shows_clock(const fc_field *field, fc_text text) {
    return field->time_format != NULL ? strpbrk(field->time_format, "HI") != NULL ||
                                            strcmp(field->time_format, "unix") == 0
                                      : fc_text_holds(text, ":");
}

static fc_reading read_all(const fc_histogram *histogram, const fc_field *field,
                           fc_arena *scratch) {
    fc_reading reading = {.low = INFINITY,
                          .high = -INFINITY,
                          .rises = true,
                          .unit = field->unit,
                          .format = field->time_format};
    moments spread = {0};
    for (size_t i = 0; i < histogram->words.count && reading.stray_count <= FC_MOST_STRAYS; i++) {
        fc_text text = fc_words_at(&histogram->words, i);
        fc_item item = {0};
        if (fc_is_placeholder(text))
            continue;
        if (fc_parse_item(field, text, scratch, &item) != NULL) {
            reading.strays[reading.stray_count++] = i;
            reading.stray_cells += fc_histogram_at(histogram, i).count;
        } else if (!item.is_missing) {
            double value = field->node.kind == FC_KIND_INT64 ? (double)item.integer : item.number;
            add_value(&reading, &spread, value, fc_histogram_at(histogram, i).count);
            study_digits(&reading, text, value);
            reading.has_clock |= field->is_time && item.integer % DAY != 0;
            reading.shows_clock |= field->is_time && shows_clock(field, text);
        }
    }
    /* Among few numbers, a word such as "3+" is one more category rather than a slip. */
    bool strays_are_slips = reading.stray_count <= FC_MOST_STRAYS &&
                            reading.distinct_values >= 20 &&
                            reading.stray_cells * 20 <= reading.values;
    reading.holds = reading.values > 0 && (reading.stray_count == 0 || strays_are_slips);
    reading.skewness = reading.holds ? skewness(&spread, reading.values) : 0;
    return reading;
}

static fc_field field_of_numbers(const fc_dialect *dialect, const char *unit) {
    return (fc_field){.node.kind = FC_KIND_FLOAT64, .base = 10, .dialect = dialect, .unit = unit};
}

bool fc_reads_as_number(const fc_reading *numbers, const fc_dialect *dialect, fc_text word,
                        fc_arena *scratch) {
    const fc_field field = field_of_numbers(dialect, numbers->unit);
    return fc_is_placeholder(word) || fc_parse_item(&field, word, scratch, &(fc_item){0}) == NULL;
}

static const char *find_sign_of_unit(const fc_words *words, const fc_dialect *dialect,
                                     fc_arena *scratch) {
    if (fc_find_usual_unit(fc_buffer_text(&words->bytes)) == NULL)
        return NULL;
    for (size_t i = 0; i < words->count; i++) {
        fc_text word = fc_words_at(words, i);
        fc_reading tried = {.unit =
                                word.size <= LONGEST_WITH_UNIT ? fc_find_usual_unit(word) : NULL};
        if (tried.unit != NULL && fc_reads_as_number(&tried, dialect, word, scratch))
            return tried.unit;
    }
    return NULL;
}

/* A word such as kg, after a blank. Every number must have it, since the M of "5 M" is no unit. */
static const char *find_word_of_unit(const fc_words *words, fc_arena *scratch) {
    fc_text ending = {0};
    for (size_t i = 0; i < words->count; i++) {
        fc_text word = fc_words_at(words, i);
        if (fc_stands_for_missing(word))
            continue;
        const char *blank = memrchr(word.data, ' ', word.size);
        if (blank == NULL || (ending.size > 0 && !fc_text_ends_with(word, ending)))
            return NULL;
        ending = fc_text_after(word, (size_t)(blank - word.data));
    }
    bool is_unit = ending.size > 1 && ending.size <= 1 + LONGEST_UNIT && fc_text_is_utf8(ending);
    for (size_t i = 1; is_unit && i < ending.size; i++)
        is_unit =
            fc_is_letter(ending.data[i]) || ending.data[i] == '/' || (uint8_t)ending.data[i] > 0x7F;
    return is_unit ? fc_arena_copy(scratch, fc_text_after(ending, 1)) : NULL;
}

/* A field with any unit reads an accountant's (1.25). But a whole (1) may be a code. */
static const char *find_unit_for_parentheses(const fc_words *words, const fc_dialect *dialect,
                                             fc_arena *scratch) {
    const fc_reading tried = {.unit = "$"};
    for (size_t i = 0; i < words->count; i++) {
        fc_text word = fc_words_at(words, i);
        if (word.data[0] == '(' && memchr(word.data, dialect->decimal, word.size) != NULL)
            return fc_reads_as_number(&tried, dialect, word, scratch) ? tried.unit : NULL;
    }
    return NULL;
}

fc_reading fc_read_numbers(const fc_histogram *histogram, const fc_dialect *dialect,
                           fc_arena *scratch) {
    const char *unit = find_sign_of_unit(&histogram->words, dialect, scratch);
    unit = unit != NULL ? unit : find_unit_for_parentheses(&histogram->words, dialect, scratch);
    const fc_field field = field_of_numbers(
        dialect, unit != NULL ? unit : find_word_of_unit(&histogram->words, scratch));
    return read_all(histogram, &field, scratch);
}

bool fc_are_integers(const fc_histogram *histogram, const fc_dialect *dialect, fc_arena *scratch) {
    fc_field field = field_of_numbers(dialect, NULL);
    field.node.kind = FC_KIND_INT64;
    fc_reading reading = read_all(histogram, &field, scratch);
    return reading.values > 0 && reading.stray_count == 0 && !reading.has_leading_zeros;
}

fc_reading fc_read_times(const fc_histogram *histogram, const char *format, fc_arena *scratch) {
    return read_all(histogram,
                    &(fc_field){.node.kind = FC_KIND_INT64, .is_time = true, .time_format = format},
                    scratch);
}

static bool is_better(const fc_reading *reading, const fc_reading *than) {
    return reading->holds && (!than->holds || reading->stray_cells < than->stray_cells);
}

/* The best reading with one of the dates, alone or followed by a clock time. */
static fc_reading try_dates(const fc_histogram *histogram, const char *const *dates,
                            fc_arena *scratch) {
    static const char *const clocks[] = {
        "", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M:%S %z", " %I:%M %p", " %I:%M:%S %p"};
    fc_reading best = {0};
    for (; *dates != NULL; dates++) {
        for (size_t i = 0; i < FC_COUNT(clocks); i++) {
            const char *format = fc_arena_format(scratch, "%s%s", *dates, clocks[i]);
            if (format == NULL || *format == '\0')
                continue;
            fc_reading reading = fc_read_times(histogram, format + (*format == ' '), scratch);
            /* %Y also takes a year of one digit, which would make a date of the version 1.2.3. */
            if (reading.low > -3e10 && is_better(&reading, &best))
                best = reading;
        }
    }
    return best;
}

static size_t find_word_of_two_dates(const fc_histogram *histogram, const char *one,
                                     const char *other) {
    for (size_t i = 0; i < histogram->words.count; i++) {
        fc_text word = fc_words_at(&histogram->words, i);
        int64_t seconds[2];
        if (fc_parse_time(one, word, &seconds[0]) == NULL &&
            fc_parse_time(other, word, &seconds[1]) == NULL && seconds[0] != seconds[1])
            return i;
    }
    return 0;
}

fc_reading fc_find_time_format(const fc_histogram *histogram, fc_date_order order,
                               fc_arena *scratch, size_t *doubtful) {
    *doubtful = SIZE_MAX;
    fc_reading plain = fc_read_times(histogram, NULL, scratch);
    if (!plain.holds)
        plain = try_dates(histogram,
                          FC_LIST("", "%Y-%m", "%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y",
                                  "%b %d %Y", "%a, %d %b %Y", "%Y/%m/%d", "%Y-%m-%d",
                                  order == FC_MONTH_FIRST ? "%m.%d.%Y" : "%d.%m.%Y"),
                          scratch);
    if (plain.holds)
        return plain;
    fc_reading day =
        try_dates(histogram, FC_LIST("%d/%m/%y", "%d/%m/%Y", "%d-%m-%y", "%d-%m-%Y"), scratch);
    fc_reading month =
        try_dates(histogram, FC_LIST("%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y"), scratch);
    if (is_better(&day, &month) || !month.holds)
        return day;
    if (is_better(&month, &day))
        return month;
    if (order == FC_DATES_UNKNOWN)
        *doubtful = find_word_of_two_dates(histogram, day.format, month.format);
    return order == FC_DAY_FIRST ? day : month;
}

static const struct {
    char decimal;
    const char *thousands;
} MARKS[] = {{',', ""},
             {',', "."},
             {'.', ","},
             {'.', "'"},
             {',', " "},
             {',', FC_NO_BREAK_SPACE},
             {',', FC_NARROW_NO_BREAK_SPACE},
             {'.', " "}};

/* What one pair of marks does to the sample, compared with the dialect's own. */
typedef struct {
    fc_dialect dialect;
    bool is_ruled_out;
    bool changes_values; /* of a column that is numbers either way */
    size_t gained_cells;
    char example[96];
    uint64_t example_line;
} trial;

static void set_example(trial *tried, const fc_histogram *histogram, size_t word) {
    fc_text_show(fc_words_at(&histogram->words, word), true, tried->example, sizeof tried->example);
    tried->example_line = fc_histogram_at(histogram, word).first_line;
}

static size_t first_word_with_point(const fc_words *words) {
    for (size_t i = 0; i < words->count; i++)
        if (memchr(fc_words_at(words, i).data, '.', fc_words_at(words, i).size) != NULL)
            return i;
    return 0;
}

static void try_marks(trial *tried, const fc_histogram *histogram, const fc_reading *own,
                      fc_arena *scratch) {
    fc_reading reading = fc_read_numbers(histogram, &tried->dialect, scratch);
    tried->is_ruled_out = is_better(own, &reading);
    if (is_better(&reading, own)) {
        if (tried->gained_cells == 0 && own->stray_count > 0)
            set_example(tried, histogram, own->strays[0]);
        tried->gained_cells += own->holds ? own->stray_cells - reading.stray_cells : reading.values;
    } else if (own->holds && reading.holds && reading.high != own->high &&
               tried->example_line == 0) {
        set_example(tried, histogram, first_word_with_point(&histogram->words));
        tried->changes_values = true;
    }
}

static bool has_mark(const fc_histogram *histogram) {
    fc_text bytes = fc_buffer_text(&histogram->words.bytes);
    for (const char *mark = ".,' \xA0\xAF"; *mark != '\0'; mark++)
        if (memchr(bytes.data, *mark, bytes.size) != NULL)
            return true;
    return false;
}

static fc_status try_marks_on(fc_sample *sample, size_t position, trial *trials, fc_error *error) {
    fc_histogram histogram = {0};
    fc_status status = fc_histogram_of_cells(&histogram, sample, position, error);
    if (status == FC_OK && has_mark(&histogram)) {
        fc_reading own = fc_read_numbers(&histogram, &sample->dialect, &sample->scratch);
        for (trial *tried = trials; tried < trials + FC_COUNT(MARKS); tried++) {
            bool is_moot =
                own.stray_count == 0 && tried->dialect.decimal == sample->dialect.decimal;
            if (!tried->is_ruled_out && !is_moot)
                try_marks(tried, &histogram, &own, &sample->scratch);
            fc_sample_reset_scratch(sample);
        }
    }
    fc_histogram_free(&histogram);
    return status;
}

/* Whether the marks read the sample as well as the best do, but to other numbers. If none are
 * needed, 1.250 is in doubt only among semicolons, which are usual where a point marks thousands.
 */
static bool is_rival(const trial *tried, const trial *best) {
    if (tried->is_ruled_out)
        return false;
    if (best == NULL)
        return tried->changes_values && tried->dialect.syntax.delimiter == ';';
    return tried->gained_cells == best->gained_cells &&
           tried->dialect.decimal != best->dialect.decimal && strpbrk(best->example, ",.") != NULL;
}

fc_status fc_find_marks(fc_sample *sample, size_t width, fc_error *error) {
    const bool has_decimal = sample->given->decimal != NULL;
    const bool has_thousands = sample->given->thousands != NULL;
    const fc_dialect own = sample->dialect;
    trial trials[FC_COUNT(MARKS)];
    for (size_t i = 0; i < FC_COUNT(MARKS); i++) {
        fc_text thousands = fc_text_of(MARKS[i].thousands);
        trials[i] = (trial){own, .is_ruled_out =
                                     (has_decimal && MARKS[i].decimal != own.decimal) ||
                                     (has_thousands && !fc_text_equal(thousands, own.thousands))};
        trials[i].dialect.decimal = MARKS[i].decimal;
        trials[i].dialect.thousands = thousands;
    }
    for (size_t position = 0; position < width; position++)
        FC_TRY(try_marks_on(sample, position, trials, error));
    const trial *best = NULL;
    for (const trial *tried = trials; tried < trials + FC_COUNT(MARKS); tried++)
        if (!tried->is_ruled_out && tried->gained_cells > (best != NULL ? best->gained_cells : 0))
            best = tried;
    for (const trial *tried = trials; tried < trials + FC_COUNT(MARKS); tried++)
        if (!has_decimal && is_rival(tried, best))
            return fc_fail_in(error, FC_BAD_DATA, sample->name, tried->example_line,
                              "nothing in the sample tells the decimal mark of %s; "
                              "give %s . or %s ,",
                              tried->example, FC_SETTINGS.decimal, FC_SETTINGS.decimal);
    if (best != NULL)
        sample->dialect = best->dialect;
    return FC_OK;
}
