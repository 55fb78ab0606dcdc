/* serve.py's request through the C library: serve SPEC INPUT */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "public/featcol.h"

enum { NUMBERS = 13, WORDS = 26, MOST_ROWS = 100, CALLS = 20000 };

static double numbers[NUMBERS][MOST_ROWS];
static featcol_text words[WORDS][MOST_ROWS];

static size_t read_rows(FILE *file) {
    static char lines[MOST_ROWS][1024];
    size_t rows = 0;
    for (; rows < MOST_ROWS && fgets(lines[rows], sizeof lines[rows], file) != NULL; rows++) {
        char *rest = lines[rows];
        (void)strsep(&rest, "\t");
        for (size_t i = 0; rest != NULL && i < NUMBERS + WORDS; i++) {
            const char *cell = strsep(&rest, "\t\n");
            if (i < NUMBERS)
                numbers[i][rows] = strtod(cell, NULL);
            else
                words[i - NUMBERS][rows] = (featcol_text){cell, strlen(cell)};
        }
    }
    return rows;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_calls(featcol_session *session, size_t rows, featcol_error *error) {
    static double seconds[CALLS];
    char spelt[NUMBERS + WORDS][8];
    const char *names[NUMBERS + WORDS];
    featcol_column columns[NUMBERS + WORDS];
    for (int i = 0; i < NUMBERS + WORDS; i++) {
        (void)sprintf(spelt[i], i < NUMBERS ? "I%d" : "C%d", i < NUMBERS ? i + 1 : i - NUMBERS + 1);
        names[i] = spelt[i];
        columns[i] = i < NUMBERS ? (featcol_column){FEATCOL_FLOAT64, rows, numbers[i]}
                                 : (featcol_column){FEATCOL_TEXT, rows, words[i - NUMBERS]};
    }
    if (featcol_session_bind(session, names, NUMBERS + WORDS, error) != FEATCOL_OK)
        return false;
    for (size_t call = 0; call < CALLS; call++) {
        const featcol_result *result = NULL;
        double start = now();
        if (featcol_transform(session, columns, &result, error) != FEATCOL_OK ||
            result->bad_count > 0)
            return false;
        seconds[call] = now() - start;
    }
    qsort(seconds, CALLS, sizeof *seconds, compare);
    return printf("{\"version\": \"%s\", \"seconds\": %g, \"tail\": %g}\n", featcol_version(),
                  seconds[CALLS / 2], seconds[CALLS * 99 / 100]) > 0;
}

int main(int argc, char **argv) {
    featcol_error error = {.message = "usage: serve SPEC INPUT, with no bad row in it"};
    featcol_model *model = NULL;
    featcol_session *session = NULL;
    FILE *file = argc == 3 ? fopen(argv[2], "re") : NULL;
    bool ok = file != NULL && featcol_model_open(argv[1], &model, &error) == FEATCOL_OK &&
              featcol_session_open(model, (const char *[]){"dense", "ids"}, 2, &session, &error) ==
                  FEATCOL_OK &&
              time_calls(session, read_rows(file), &error);
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    featcol_session_close(session);
    featcol_model_close(model);
    return (file != NULL && fclose(file) != 0) || !ok;
}
