/* One request at a time, through featcol.h. The package lends each session to one thread. */
#include "core.h"

static const char SESSION[] = "featcol.session";

typedef struct {
    featcol_session *session;
    PyObject *model;
    const featcol_input *inputs;
    size_t input_count;
    PyObject *input_names; /* a list, like the next two */
    PyObject *joined_names;
    PyObject *tensor_names;
    fc_arena request;
} py_session;

static void close_session(PyObject *capsule) {
    py_session *self = PyCapsule_GetPointer(capsule, SESSION);
    featcol_session_close(self->session);
    fc_arena_free(&self->request);
    Py_XDECREF(self->tensor_names);
    Py_XDECREF(self->joined_names);
    Py_XDECREF(self->input_names);
    Py_XDECREF(self->model);
    free(self);
}

static bool start(py_session *self, const featcol_model *model, PyObject *outputs) {
    size_t count = 0;
    const char **names = py_copy_strings(outputs, &self->request, &count);
    featcol_error error;
    if (names == NULL)
        return false;
    if (featcol_session_open(model, names, count, &self->session, &error) != FEATCOL_OK)
        return py_raise(&error);
    self->inputs = featcol_model_inputs(model, &self->input_count);
    const featcol_result *result = featcol_session_result(self->session);
    bool ok = (self->input_names = PyList_New(0)) != NULL &&
              (self->tensor_names = PyList_New(0)) != NULL &&
              (self->joined_names = PyList_New(0)) != NULL;
    const fc_words *joined = &model->model.joined_cells.exact;
    for (size_t i = 0; ok && i < joined->count; i++)
        ok = py_append(self->joined_names, py_text(fc_words_at(joined, i)));
    for (size_t i = 0; ok && i < self->input_count; i++)
        ok = py_append(self->input_names, py_string(self->inputs[i].name));
    for (size_t i = 0; ok && i < result->tensor_count; i++)
        ok = py_append(self->tensor_names, py_string(result->tensors[i].name));
    return ok;
}

static PyObject *open_session(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *model = NULL;
    PyObject *outputs = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &model, &outputs) || py_model_of(model) == NULL)
        return NULL;
    py_session *self = calloc(1, sizeof *self);
    PyObject *capsule = self != NULL ? PyCapsule_New(self, SESSION, close_session) : py_no_memory();
    if (capsule == NULL) {
        free(self);
        return NULL;
    }
    self->model = Py_NewRef(model);
    if (!start(self, py_model_of(model), outputs))
        Py_CLEAR(capsule);
    return capsule;
}

/* Fills the dict. Returns None if there is no more to say, and else the bad rows and the warnings.
 */
static PyObject *deliver(const py_session *self, const featcol_result *result, PyObject *dict) {
    if (!py_add_tensors(dict, result->tensors, result->tensor_count, self->tensor_names))
        return NULL;
    if (result->bad_count == 0 && *result->warnings == '\0')
        Py_RETURN_NONE;
    PyObject *bad = PyList_New(0);
    for (size_t i = 0; bad != NULL && i < result->row_count; i++) {
        const featcol_row *row = &result->rows[i];
        if (row->status != FEATCOL_OK &&
            !py_append(bad, Py_BuildValue("nNs", (Py_ssize_t)i, py_string(row->reason), row->code)))
            Py_CLEAR(bad);
    }
    return Py_BuildValue("NN", bad, py_string(result->warnings));
}

/* `batch` is NULL for columns. */
static PyObject *transform(py_session *self, const featcol_column *columns,
                           const fc_arrow_batch *batch, PyObject *dict) {
    const featcol_result *result = NULL;
    featcol_error error;
    PyThreadState *thread = PyEval_SaveThread();
    featcol_status status =
        batch != NULL
            ? featcol_transform_arrow(self->session, &batch->schema, &batch->array, &result, &error)
            : featcol_transform(self->session, columns, &result, &error);
    PyEval_RestoreThread(thread);
    return status == FEATCOL_OK ? deliver(self, result, dict) : py_raise(&error);
}

/* Gives the piece's rows too. */
static PyObject *transform_piece(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsules[2];
    PyObject *dict = NULL;
    if (!PyArg_ParseTuple(arguments, "OOO!", &capsules[0], &capsules[1], &PyDict_Type, &dict))
        return NULL;
    py_session *self = PyCapsule_GetPointer(capsules[0], SESSION);
    const py_piece *piece = self != NULL ? py_piece_of(capsules[1]) : NULL;
    featcol_error error;
    if (piece == NULL)
        return NULL;
    bool is_arrow = piece->arrow.array.release != NULL;
    if (!is_arrow &&
        featcol_session_bind(self->session, piece->names, piece->count, &error) != FEATCOL_OK)
        return py_raise(&error);
    PyObject *notes = transform(self, piece->columns, is_arrow ? &piece->arrow : NULL, dict);
    return Py_BuildValue("nN", (Py_ssize_t)featcol_session_result(self->session)->row_count, notes);
}

/* The model's inputs that a dict has, under exactly their names. */
typedef struct {
    const char **names;
    Py_ssize_t *inputs;
    PyObject **values; /* references of its own */
    featcol_column *columns;
    size_t count;
} request;

static bool find_values(py_session *self, PyObject *dict, request *found) {
    fc_arena *arena = &self->request;
    fc_arena_reset(arena, 16 * FC_MIB);
    *found = (request){fc_arena_alloc(arena, self->input_count, sizeof(char *)),
                       fc_arena_alloc(arena, self->input_count, sizeof(Py_ssize_t)),
                       fc_arena_alloc(arena, self->input_count, sizeof(PyObject *)),
                       fc_arena_alloc(arena, self->input_count, sizeof(featcol_column))};
    if (found->names == NULL || found->inputs == NULL || found->values == NULL ||
        found->columns == NULL)
        return py_no_memory();
    for (Py_ssize_t i = 0; i < (Py_ssize_t)self->input_count; i++) {
        PyObject *value = PyDict_GetItemWithError(dict, PyList_GetItem(self->input_names, i));
        if (value == NULL && PyErr_Occurred())
            return false;
        if (value == NULL)
            continue;
        found->names[found->count] = self->inputs[i].name;
        found->inputs[found->count] = i;
        found->values[found->count++] = Py_NewRef(value);
    }
    return true;
}

/* `arrange` turns all but the usual values into columns. One that is not read still says how many
 * rows there are. */
static bool read_value(py_session *self, request *found, size_t i, PyObject *arrange) {
    PyObject *value = found->values[i];
    featcol_column *column = &found->columns[i];
    if (PyList_CheckExact(value) && !self->inputs[found->inputs[i]].is_list) {
        if (featcol_session_reads(self->session, i))
            return py_read_column(value, &self->request, column);
        *column = (featcol_column){FEATCOL_NOTHING, (size_t)PyList_Size(value)};
        return true;
    }
    if (py_is_plain_scalar(value))
        return py_read_scalar(value, &self->request, column);
    PyObject *arranged = PyObject_CallFunctionObjArgs(
        arrange, PyList_GetItem(self->input_names, found->inputs[i]), value, NULL);
    bool ok = arranged != NULL && py_read_column(arranged, &self->request, column);
    Py_XDECREF(arranged);
    return ok;
}

static PyObject *transform_values(py_session *self, request *found, PyObject *arrange,
                                  PyObject *dict) {
    if (featcol_session_bind(self->session, found->names, found->count, NULL) != FEATCOL_OK)
        Py_RETURN_NOTIMPLEMENTED;
    for (size_t i = 0; i < found->count; i++)
        if (!read_value(self, found, i, arrange))
            return NULL;
    return transform(self, found->columns, NULL, dict);
}

/* The quick way for a dict. It gives NotImplemented unless that has each name as the spec spells
 * it, and none that is a joined cell's. */
static PyObject *transform_dict(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (count != 4 || !PyDict_Check(arguments[1]) || !PyDict_Check(arguments[3]))
        return PyErr_Format(PyExc_TypeError, "it takes a session, a dict, a function and a dict");
    py_session *self = PyCapsule_GetPointer(arguments[0], SESSION);
    for (Py_ssize_t i = 0; self != NULL && i < PyList_Size(self->joined_names); i++)
        if (PyDict_GetItem(arguments[1], PyList_GetItem(self->joined_names, i)) != NULL)
            Py_RETURN_NOTIMPLEMENTED;
    request found = {0};
    PyObject *outcome = self != NULL && find_values(self, arguments[1], &found)
                            ? transform_values(self, &found, arguments[2], arguments[3])
                            : NULL;
    for (size_t i = 0; i < found.count; i++)
        Py_DECREF(found.values[i]);
    return outcome;
}

PyMethodDef PY_SESSION_METHODS[] = {
    {"session", open_session, METH_VARARGS},
    {"transform_piece", transform_piece, METH_VARARGS},
    {"transform_dict", (PyCFunction)(void (*)(void))transform_dict, METH_FASTCALL},
    {0},
};
