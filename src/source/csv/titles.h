/* Doubts about the header. It is the first record with all the wanted names, but the lines above it
 * may be another table, and a line below it may be the real one. Neither must pass in silence. */
#pragma once

#include "model/program.h"
#include "source/csv/grammar.h"

/* What is sought in a file's top, and room to look at one record of it. */
typedef struct {
    const fc_dialect *dialect;
    const fc_program *program;
    fc_wanted wanted;
    fc_scan scan;
    fc_arena arena;
    fc_buffer lowered;
} fc_judge;

static inline fc_judge fc_judge_for(const fc_program *program) {
    return (fc_judge){&program->model->dialect, program, fc_program_wanted(program)};
}

/* The cells of the record in the judge's scan, until the next are asked for. */
fc_status fc_judge_cells(fc_judge *judge, const fc_syntax *syntax, const char *text,
                         fc_names *cells, fc_error *error) FC_CHECKED;
/* How many of the wanted names are not among them. */
fc_status fc_count_absent(fc_judge *judge, fc_names cells, size_t *count,
                          fc_error *error) FC_CHECKED;

typedef enum { FC_TITLES, FC_PERHAPS_DATA, FC_A_TABLE } fc_verdict;

typedef struct {
    fc_verdict verdict;
    size_t at; /* where the first line that is no plain title begins */
} fc_judgement;

bool fc_begins_with_figure(fc_text cell);

/* Judges the text above a header of `width` cells. */
fc_status fc_judge_titles(fc_judge *judge, fc_text above, const fc_syntax *syntax, size_t width,
                          fc_judgement *judgement, fc_error *error) FC_CHECKED;

/* A rival holds all the wanted names, and more than `known_count` of the known ones: a run that
 * read more of the spec would take it for the header. Gives the delimiter with which the record is
 * one, or 0. */
fc_status fc_judge_rival(fc_judge *judge, fc_text record, size_t known_count, char *delimiter,
                         fc_error *error) FC_CHECKED;

void fc_judge_free(fc_judge *judge);
