/* Doubts about the header. It is the first record with all the wanted names, but the lines above it
 * may be another table, and a line below it may be the real one. Neither must pass in silence. */
#pragma once

#include "base/names.h"
#include "source/csv/grammar.h"

/* Set `wanted` and `dialect`, and zero the rest. */
typedef struct {
    const fc_wanted *wanted;
    const fc_dialect *dialect;
    fc_scan scan;
    fc_arena arena;
    fc_buffer lowered;
} fc_judge;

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
