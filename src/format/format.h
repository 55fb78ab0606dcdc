/* File formats. A format is one file and one row of the table in format.c. */
#ifndef FEATCOL_FORMAT_FORMAT_H
#define FEATCOL_FORMAT_FORMAT_H

#include "base/stage.h"
#include "spec/plan.h"

/* Some rows, encoded by a worker and waiting for their turn to be written. */
typedef struct {
    uint64_t rows;
    fc_buffer *lanes; /* the format says how many, and what each holds */
    size_t lane_count;
} fc_parcel;

/* What a run has seen, for the manifest. */
typedef struct {
    uint64_t rows;
    uint64_t skipped;  /* bad rows */
    fc_tally *tallies; /* [slot] */
} fc_totals;

/* One result in the making. */
typedef struct {
    const fc_plan *plan;
    fc_stage *stage;
    const char *path;
    size_t lane_count; /* set by `open` */
    void *state;       /* the format's own, zeroed at first */
} fc_sink;

typedef struct {
    const char *name;
    size_t state_size;
    fc_status (*open)(fc_sink *sink, fc_error *error);
    /* On any worker, at any time. It appends to the lanes, whose failures the caller checks. */
    void (*encode)(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel);
    /* In input order, one at a time. It may change the lanes. */
    fc_status (*commit)(fc_sink *sink, fc_parcel *parcel, fc_error *error);
    /* Completes and closes its files; the caller then publishes the stage. */
    fc_status (*finish)(fc_sink *sink, const fc_totals *totals, fc_error *error);
    /* Always called last, also after a failed `open`. */
    void (*close)(fc_sink *sink);
} fc_format;

/* Ends with NULL. */
extern const fc_format *const FC_FORMATS[];
extern const fc_format FC_NPY;

#endif
