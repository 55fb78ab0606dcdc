/* Python's objects as typed values. The few that are usual are read here, and featcol._values says
 * what any other is. */
#include "core.h"

#include "base/limits.h"

typedef struct {
    fc_arena *arena;
    int depth;
    bool is_too_deep; /* a list may hold itself */
} reading;

static bool read_value(reading *self, PyObject *object, featcol_value *value);

static inline bool copy_text(reading *self, const char *data, Py_ssize_t size, featcol_kind kind,
                             featcol_value *value) {
    char *copy = fc_arena_alloc(self->arena, (size_t)size, 1);
    if (copy == NULL)
        return py_no_memory();
    (void)fc_copy_is_ascii(copy, (fc_text){data, (size_t)size});
    *value = (featcol_value){kind, .as.text = {copy, (size_t)size}};
    return true;
}

static bool read_items(reading *self, PyObject *list, featcol_value **items, size_t *count) {
    Py_ssize_t size = PyList_Size(list);
    if (size < 0)
        return false;
    *count = (size_t)size;
    if ((*items = fc_arena_alloc(self->arena, *count, sizeof **items)) == NULL)
        return py_no_memory();
    for (Py_ssize_t i = 0; i < size && !self->is_too_deep; i++) {
        PyObject *item = PyList_GetItem(list, i);
        if (item == NULL || !read_value(self, item, &(*items)[i]))
            return false;
        if (self->is_too_deep && self->depth == 0) {
            (*items)[i] = fc_unreadable("is a list that is nested too deeply");
            self->is_too_deep = false;
        }
    }
    return true;
}

static bool read_list(reading *self, PyObject *list, bool has_float32, featcol_value *value) {
    featcol_value *items = NULL;
    size_t count = 0;
    self->is_too_deep = ++self->depth > FC_MAX_RANK;
    bool ok = read_items(self, list, &items, &count);
    self->depth--;
    for (size_t i = 0; ok && has_float32 && !self->is_too_deep && i < count; i++)
        if (items[i].kind == FEATCOL_IS_FLOAT64)
            items[i].kind = FEATCOL_IS_FLOAT32;
    *value = (featcol_value){FEATCOL_IS_LIST, .as.list = {items, count}};
    return ok;
}

/* `extra` is a time's nanoseconds, or whether a list's floats have 32 bits. */
static bool read_described(reading *self, featcol_kind kind, PyObject *payload, unsigned extra,
                           featcol_value *value) {
    const char *data = NULL;
    Py_ssize_t size = 0;
    *value = (featcol_value){kind};
    if (kind == FEATCOL_IS_LIST)
        return read_list(self, payload, extra != 0, value);
    if (kind == FEATCOL_IS_TEXT || kind == FEATCOL_IS_DECIMAL || kind == FEATCOL_IS_UNREADABLE)
        return PyArg_Parse(payload, "s#", &data, &size) && copy_text(self, data, size, kind, value);
    if (fc_is_float(value))
        value->as.number = PyFloat_AsDouble(payload);
    else if (fc_is_time(value))
        *value = (featcol_value){kind, .as.time = {PyLong_AsLongLong(payload), extra}};
    else if (kind != FEATCOL_IS_NULL)
        value->as.integer = PyLong_AsLongLong(payload);
    return !PyErr_Occurred();
}

static bool read_other(reading *self, PyObject *object, featcol_value *value) {
    if (PyList_CheckExact(object))
        return read_list(self, object, false, value);
    PyObject *described = PyObject_CallFunctionObjArgs(py_imported.describe, object, NULL);
    int kind = 0;
    PyObject *payload = NULL;
    unsigned extra = 0;
    bool ok = described != NULL && PyArg_ParseTuple(described, "iO|I", &kind, &payload, &extra) &&
              read_described(self, (featcol_kind)kind, payload, extra, value);
    Py_XDECREF(described);
    return ok;
}

static inline bool read_value(reading *self, PyObject *object, featcol_value *value) {
    if (PyUnicode_CheckExact(object)) {
        Py_ssize_t size = 0;
        const char *data = PyUnicode_AsUTF8AndSize(object, &size);
        if (data != NULL)
            return copy_text(self, data, size, FEATCOL_IS_TEXT, value);
        PyErr_Clear(); /* it has surrogates */
    } else if (PyFloat_CheckExact(object)) {
        *value = (featcol_value){FEATCOL_IS_FLOAT64, .as.number = PyFloat_AsDouble(object)};
        return true;
    } else if (PyLong_CheckExact(object)) {
        int overflow = 0;
        *value = (featcol_value){FEATCOL_IS_INTEGER,
                                 .as.integer = PyLong_AsLongLongAndOverflow(object, &overflow)};
        if (overflow == 0)
            return true;
    } else if (object == Py_None || PyBool_Check(object)) {
        *value = (featcol_value){object == Py_None ? FEATCOL_IS_NULL : FEATCOL_IS_BOOL,
                                 .as.integer = object == Py_True};
        return true;
    }
    Py_INCREF(object); /* Python code is about to run, and may take it out of its list */
    bool ok = read_other(self, object, value);
    Py_DECREF(object);
    return ok;
}

/* NULL for None. */
static bool copy_buffer(PyObject *object, fc_arena *arena, const void **copy) {
    Py_buffer view;
    if (object == Py_None)
        return true;
    if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) != 0)
        return false;
    *copy = fc_arena_copy(arena, (fc_text){view.buf, (size_t)view.len});
    PyBuffer_Release(&view);
    return *copy != NULL || py_no_memory();
}

static bool read_buffer(PyObject *buffer, fc_arena *arena, featcol_column *column) {
    int type = 0;
    Py_ssize_t length = 0;
    PyObject *arrays[3];
    const void *copies[3] = {0};
    bool ok = PyArg_ParseTuple(buffer, "inOOO", &type, &length, &arrays[0], &arrays[1], &arrays[2]);
    for (size_t i = 0; ok && i < FC_COUNT(arrays); i++)
        ok = copy_buffer(arrays[i], arena, &copies[i]);
    *column = (featcol_column){(featcol_type)type, (size_t)length, copies[0], copies[1], copies[2]};
    return ok;
}

bool py_read_column(PyObject *object, fc_arena *arena, featcol_column *column) {
    if (!PyList_CheckExact(object))
        return read_buffer(object, arena, column);
    featcol_value *values = NULL;
    size_t count = 0;
    bool ok = read_items(&(reading){arena}, object, &values, &count);
    *column = (featcol_column){FEATCOL_VALUE, count, values};
    return ok;
}

bool py_is_plain_scalar(PyObject *object) {
    return PyUnicode_CheckExact(object) || PyFloat_CheckExact(object) ||
           PyLong_CheckExact(object) || PyBool_Check(object) || object == Py_None;
}

bool py_read_scalar(PyObject *object, fc_arena *arena, featcol_column *column) {
    featcol_value *value = fc_arena_alloc(arena, 1, sizeof *value);
    *column = (featcol_column){FEATCOL_VALUE, 1, value};
    return value != NULL ? read_value(&(reading){arena}, object, value) : py_no_memory() != NULL;
}
