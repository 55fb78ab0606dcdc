/* The job of `featcol run`: rows into a format. */
#ifndef FEATCOL_ENGINE_TRANSFORM_H
#define FEATCOL_ENGINE_TRANSFORM_H

#include "engine/engine.h"

/* Writes the result onto the stage, which the caller then publishes. Free the report, which starts
 * as zeros, whatever the outcome. */
fc_status fc_transform(const fc_job *job, const fc_format *format, fc_stage *stage,
                       const char *path, fc_report *report, fc_error *error) FC_CHECKED;

#endif
