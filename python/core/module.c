#include "core.h"

py_imports py_imported;

PyObject *py_text(fc_text text) {
    return PyUnicode_DecodeUTF8(text.data, (Py_ssize_t)text.size, "surrogateescape");
}

PyObject *py_string(const char *string) {
    return string != NULL ? py_text(fc_text_of(string)) : Py_NewRef(Py_None);
}

bool py_append(PyObject *list, PyObject *item) {
    bool ok = item != NULL && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

const char *py_copy_string(PyObject *object, fc_arena *arena) {
    const char *string = NULL;
    if (!PyArg_Parse(object, PyBytes_Check(object) ? "y" : "s", &string))
        return NULL;
    const char *copy = fc_arena_copy(arena, fc_text_of(string));
    if (copy == NULL)
        py_no_memory();
    return copy;
}

const char **py_copy_strings(PyObject *list, fc_arena *arena, size_t *count) {
    Py_ssize_t size = PyList_Size(list);
    const char **strings = size >= 0 ? fc_arena_alloc(arena, (size_t)size, sizeof *strings) : NULL;
    if (size >= 0 && strings == NULL)
        py_no_memory();
    for (Py_ssize_t i = 0; strings != NULL && i < size; i++)
        if ((strings[i] = py_copy_string(PyList_GetItem(list, i), arena)) == NULL)
            return NULL;
    *count = (size_t)size;
    return strings;
}

bool py_read_settings(PyObject *dict, fc_arena *arena, fc_settings *settings) {
    *settings = (fc_settings){0};
    for (size_t i = 0; i < FC_SETTING_COUNT; i++) {
        PyObject *value = PyDict_GetItemString(dict, FC_SETTINGS.each[i]);
        if (value != NULL && (settings->each[i] = py_copy_string(value, arena)) == NULL)
            return false;
    }
    return true;
}

static PyObject *raise_at(const featcol_error *error, const char *code, fc_location where) {
    PyObject *exception = PyObject_CallFunction(
        py_imported.failure, "iiNsNKK", (int)error->status, error->system_code,
        py_string(error->message), code, py_string(where.file), (unsigned long long)where.line,
        (unsigned long long)where.row);
    if (exception != NULL)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return NULL;
}

PyObject *py_raise(const featcol_error *error) {
    return raise_at(error, "bad-data", (fc_location){0});
}

PyObject *py_raise_failure(const fc_error *error) {
    featcol_error worded = {0};
    (void)fc_api_status(error->status, error, &worded);
    return raise_at(&worded, error->code, error->where);
}

static PyObject *shape_of(const featcol_tensor *tensor) {
    PyObject *shape = PyTuple_New((Py_ssize_t)tensor->rank);
    for (size_t i = 0; shape != NULL && i < tensor->rank; i++) {
        PyObject *size = PyLong_FromLongLong(tensor->shape[i]);
        if (size == NULL || PyTuple_SetItem(shape, (Py_ssize_t)i, size) != 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *array_of(const featcol_tensor *tensor) {
    PyObject *shape = shape_of(tensor);
    PyObject *array = shape != NULL
                          ? PyObject_CallFunctionObjArgs(py_imported.empty, shape,
                                                         py_imported.dtypes[tensor->type], NULL)
                          : NULL;
    Py_XDECREF(shape);
    Py_buffer view;
    if (array == NULL || PyObject_GetBuffer(array, &view, PyBUF_WRITABLE) != 0) {
        Py_XDECREF(array);
        return NULL;
    }
    memcpy(view.buf, tensor->data, tensor->size);
    PyBuffer_Release(&view);
    return array;
}

bool py_add_tensors(PyObject *dict, const featcol_tensor *tensors, size_t count, PyObject *names) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        PyObject *array = array_of(&tensors[i]);
        ok = array != NULL &&
             (names != NULL ? PyDict_SetItem(dict, PyList_GetItem(names, (Py_ssize_t)i), array)
                            : PyDict_SetItemString(dict, tensors[i].name, array)) == 0;
        Py_XDECREF(array);
    }
    return ok;
}

static PyObject *import_from(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module != NULL ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

static bool import_all(void) {
    PyObject *dtype = import_from("numpy", "dtype");
    bool ok = dtype != NULL;
    for (size_t i = 0; ok && i < FC_DTYPE_COUNT; i++)
        ok =
            (py_imported.dtypes[i] = PyObject_CallFunction(dtype, "s", FC_DTYPES[i].numpy)) != NULL;
    Py_XDECREF(dtype);
    return ok && (py_imported.empty = import_from("numpy", "empty")) != NULL &&
           (py_imported.failure = import_from("featcol._errors", "failure")) != NULL &&
           (py_imported.describe = import_from("featcol._values", "describe")) != NULL;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "featcol._core", NULL, -1};
    PyMethodDef *const lists[] = {PY_MODEL_METHODS, PY_PIECE_METHODS, PY_SESSION_METHODS,
                                  PY_JOB_METHODS, PY_FILE_METHODS};
    PyObject *module = import_all() ? PyModule_Create(&definition) : NULL;
    for (size_t i = 0; module != NULL && i < FC_COUNT(lists); i++)
        if (PyModule_AddFunctions(module, lists[i]) != 0)
            Py_CLEAR(module);
    if (module != NULL && PyModule_AddStringConstant(module, "VERSION", featcol_version()) != 0)
        Py_CLEAR(module);
    return module;
}
