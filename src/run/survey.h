/* Jobs that gather statistics. Those do not depend on order, so several compressed files, each of
 * which only one thread can unpack, are read at once. */
#pragma once

#include "run/engine.h"

/* `observe` is called on any worker, with a copy of each batch that has scratch memory and tallies
 * of its own, and returns false if memory ran out. The job has no `limit`. Free the report whatever
 * the outcome. */
fc_status fc_survey(const fc_job *job, bool (*observe)(void *context, fc_batch *batch),
                    void *context, fc_report *report, fc_error *error) FC_CHECKED;

/* How many of a measured job's files are best read at once, each with its share of the threads. */
size_t fc_files_at_once(const fc_job *job);
