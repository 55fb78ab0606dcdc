#include "check.h"

bool py_check_start(py_check *self, PyObject *checking) {
    PyObject *capsule = NULL;
    Py_ssize_t size = 0;
    int is_strict = 0;
    if (!PyArg_ParseTuple(checking, "Oz#p", &capsule, &self->source.baseline.data, &size,
                          &is_strict) ||
        py_model_of(capsule) == NULL)
        return false;
    self->source.spec = &py_model_of(capsule)->model;
    self->source.baseline.size = (size_t)size;
    self->request.is_strict = is_strict;
    return true;
}

/* A setting has a line for each gate. */
static fc_status read_gates(fc_task *task, fc_gates *gates, fc_error *error) {
    for (fc_gate_kind kind = 0; kind < FC_GATE_KINDS; kind++) {
        const char *lines = task->given.each[fc_gate_setting(kind)];
        for (fc_text rest = fc_text_of(lines != NULL ? lines : ""); rest.size > 0;)
            FC_TRY(fc_read_gate(kind, fc_take_until(&rest, '\n'), &task->arena, gates, error));
    }
    return FC_OK;
}

fc_status py_check_prepare(py_check *self, fc_task *task, const fc_model *model, fc_inputs inputs,
                           fc_error *error) {
    self->request.baseline = task->given.baseline;
    self->source.name = task->given.data;
    self->source.overridden = model;
    FC_TRY(read_gates(task, &self->request.gates, error));
    FC_TRY(fc_read_names(FC_GIVEN(&task->given, only), &task->arena, &self->request.only, error));
    return fc_task_start(task, model, inputs, error);
}

fc_status py_check_run(py_check *self, fc_job job, fc_error *error) {
    fc_check_report page = {&FC_HTML_REPORT}, report = {&FC_JSON_REPORT, &page};
    fc_status verdict = FC_OK;
    self->source.job = job;
    const fc_status status =
        fc_check_source(&self->request, &self->source, &report, &verdict, error);
    fc_report_write(&report, verdict == FC_OK, &self->json);
    fc_report_write(&page, verdict == FC_OK, &self->html);
    fc_check_report_free(&report);
    fc_check_report_free(&page);
    return status == FC_OK && (self->json.failed || self->html.failed) ? fc_fail_memory(error)
                                                                       : status;
}

PyObject *py_check_outcome(const py_check *self) {
    PyObject *json = py_text(fc_buffer_text(&self->json));
    return Py_BuildValue("NN", json, json != NULL ? py_text(fc_buffer_text(&self->html)) : NULL);
}

void py_check_free(py_check *self) {
    fc_buffer_free(&self->json);
    fc_buffer_free(&self->html);
}
