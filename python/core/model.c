#include "core.h"

#include <unistd.h>

#include "run/tables.h"
#include "sink/slots.h"
#include "task/task.h"
#include "tool/describe/describe.h"

static const char MODEL[] = "featcol.model";

featcol_model *py_model_of(PyObject *capsule) {
    return PyCapsule_GetPointer(capsule, MODEL);
}

static void close_model(PyObject *capsule) {
    featcol_model_close(py_model_of(capsule));
}

/* Calls back into Python from a compiler that runs without the GIL. */
typedef struct {
    PyObject *read;
    PyObject *open_large;
    PyThreadState *thread;
} reader;

/* The function gives a file's bytes, or else an errno value. */
static int read_file(const void *context, const char *path, fc_buffer *contents) {
    const reader *self = context;
    PyEval_RestoreThread(self->thread);
    PyObject *read = PyErr_Occurred() ? NULL : PyObject_CallFunction(self->read, "y", path);
    int code = read == NULL ? ECANCELED : PyLong_Check(read) ? (int)PyLong_AsLong(read) : 0;
    char *data = NULL;
    Py_ssize_t size = 0;
    if (code == 0 && PyBytes_AsStringAndSize(read, &data, &size) == 0)
        fc_buffer_append(contents, data, (size_t)size);
    Py_XDECREF(read);
    (void)PyEval_SaveThread();
    return contents->failed ? ENOMEM : code;
}

/* The function gives a descriptor that is then ours, or -1 for a table that is read as any file. */
static fc_status read_table(const fc_loader *loader, const fc_table_request *request,
                            fc_error *error) {
    const reader *self = loader->self;
    PyEval_RestoreThread(self->thread);
    PyObject *opened =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(self->open_large, "y", request->path);
    const int descriptor = opened != NULL ? (int)PyLong_AsLong(opened) : -1;
    Py_XDECREF(opened);
    (void)PyEval_SaveThread();
    if (descriptor < 0)
        return fc_read_whole_table(loader, request, error);
    const fc_status status = fc_stream_open_table(descriptor, request, error);
    (void)close(descriptor);
    return status;
}

static PyObject *compile(PyObject *module, PyObject *arguments) {
    (void)module;
    fc_spec spec = {0};
    Py_ssize_t size = 0;
    reader files = {0};
    PyObject *settings = NULL;
    fc_settings given;
    fc_arena arena = {0};
    if (!PyArg_ParseTuple(arguments, "yy#OOO!", &spec.name, &spec.text.data, &size, &files.read,
                          &files.open_large, &PyDict_Type, &settings) ||
        !py_read_settings(settings, &arena, &given)) {
        fc_arena_free(&arena);
        return NULL;
    }
    spec = (fc_spec){spec.name,
                     {spec.text.data, (size_t)size},
                     {read_file, &files, read_table},
                     fc_overrides_of(&given)};
    featcol_model *model = NULL;
    featcol_error error;
    files.thread = PyEval_SaveThread();
    featcol_status status = fc_api_compile(spec, &model, &error);
    PyEval_RestoreThread(files.thread);
    PyObject *capsule = PyErr_Occurred()       ? NULL
                        : status != FEATCOL_OK ? py_raise(&error)
                                               : PyCapsule_New(model, MODEL, close_model);
    fc_arena_free(&arena);
    if (capsule == NULL)
        featcol_model_close(model);
    return capsule;
}

static PyObject *warnings_of(PyObject *module, PyObject *capsule) {
    (void)module;
    const featcol_model *model = py_model_of(capsule);
    return model != NULL ? py_string(featcol_model_warnings(model)) : NULL;
}

static PyObject *tuple_of(const featcol_input *input) {
    PyObject *shape = PyList_New(0);
    for (size_t i = 0; shape != NULL && i < input->rank; i++)
        if (!py_append(shape, PyLong_FromLongLong(input->shape[i])))
            Py_CLEAR(shape);
    return Py_BuildValue("NNNN", py_string(input->name), PyBool_FromLong(input->is_list),
                         py_string(input->separator), shape);
}

static PyObject *inputs_of(PyObject *module, PyObject *capsule) {
    (void)module;
    const featcol_model *model = py_model_of(capsule);
    size_t count = 0;
    const featcol_input *inputs = model != NULL ? featcol_model_inputs(model, &count) : NULL;
    PyObject *list = model != NULL ? PyList_New(0) : NULL;
    for (size_t i = 0; list != NULL && i < count; i++)
        if (!py_append(list, tuple_of(&inputs[i])))
            Py_CLEAR(list);
    return list;
}

static PyObject *describe(PyObject *module, PyObject *capsule) {
    (void)module;
    const featcol_model *model = py_model_of(capsule);
    if (model == NULL)
        return NULL;
    fc_buffer text = {0};
    fc_error error;
    bool ok = fc_describe_json(&model->model, &text, &error) == FC_OK &&
              fc_buffer_status(&text, &error) == FC_OK;
    PyObject *json = ok ? py_text(fc_buffer_text(&text)) : py_raise_failure(&error);
    fc_buffer_free(&text);
    return json;
}

static bool add_slot_names(PyObject *list, const fc_output *output) {
    fc_buffer name = {0};
    int64_t count = output->is_fixed ? fc_shape_size(&output->shape) : output->width;
    bool ok = true;
    for (int64_t slot = 0; ok && slot < count && !fc_output_is_ragged(output); slot++) {
        name.size = 0;
        fc_slot_name(output, slot, &name);
        ok = py_append(list, name.failed ? py_no_memory() : py_text(fc_buffer_text(&name)));
    }
    fc_buffer_free(&name);
    return ok;
}

static PyObject *slot_names(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL;
    const char *name = NULL;
    const featcol_model *model =
        PyArg_ParseTuple(arguments, "Os", &capsule, &name) ? py_model_of(capsule) : NULL;
    PyObject *list = model != NULL ? PyList_New(0) : NULL;
    for (size_t i = 0; list != NULL && i < model->model.output_count; i++)
        if (strcmp(model->model.outputs[i].name, name) == 0 &&
            !add_slot_names(list, &model->model.outputs[i]))
            Py_CLEAR(list);
    return list;
}

PyMethodDef PY_MODEL_METHODS[] = {
    {"compile", compile, METH_VARARGS},
    {"warnings", warnings_of, METH_O},
    {"inputs", inputs_of, METH_O},
    {"describe", describe, METH_O},
    {"slot_names", slot_names, METH_VARARGS},
    {0},
};
