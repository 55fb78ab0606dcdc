/* The part of a job that is particular to `check`. */
#pragma once

#include "core.h"

#include "task/task.h"
#include "tool/check/check.h"

/* All zeros may be freed. */
typedef struct {
    fc_check_request request;
    fc_checked_source source;
    fc_buffer json, html;
} py_check;

/* These two need the GIL. `checking` is a Checking of _core.pyi, and must outlive the check. The
 * outcome is the report as JSON and as a page. */
bool py_check_start(py_check *self, PyObject *checking);
PyObject *py_check_outcome(const py_check *self);

fc_status py_check_prepare(py_check *self, fc_task *task, const fc_model *model, fc_inputs inputs,
                           fc_error *error) FC_CHECKED;
fc_status py_check_run(py_check *self, fc_job job, fc_error *error) FC_CHECKED;
void py_check_free(py_check *self);
