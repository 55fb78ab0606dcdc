#include "core.h"

static const char PIECE[] = "featcol.piece";

py_piece *py_piece_of(PyObject *capsule) {
    return PyCapsule_GetPointer(capsule, PIECE);
}

static void release_piece(fc_piece *piece) {
    py_piece *self = (py_piece *)piece;
    fc_arrow_release(&self->arrow);
    fc_arena_free(&self->arena);
    free(self);
}

static void drop_piece(PyObject *capsule) {
    release_piece(&py_piece_of(capsule)->piece);
}

/* An empty one. */
static PyObject *new_piece(py_piece **piece) {
    if ((*piece = calloc(1, sizeof **piece)) == NULL)
        return py_no_memory();
    (*piece)->piece.release = release_piece;
    PyObject *capsule = PyCapsule_New(*piece, PIECE, drop_piece);
    if (capsule == NULL)
        free(*piece);
    return capsule;
}

static fc_status make_table(py_piece *self, fc_error *error) {
    if (self->arrow.array.release != NULL)
        return fc_arrow_table(&self->arrow.schema, &self->arrow.array, &self->arena,
                              &self->piece.table, error);
    fc_names names = fc_names_of(self->names, self->count, &self->arena);
    return names.names != NULL ? fc_table_of_columns(names, self->columns, NULL, &self->arena,
                                                     &self->piece.table, error)
                               : fc_fail_memory(error);
}

fc_piece *py_take_piece(PyObject *capsule) {
    py_piece *self = py_piece_of(capsule);
    fc_error error;
    if (self == NULL)
        return NULL;
    if (make_table(self, &error) != FC_OK) {
        py_raise_failure(&error);
        return NULL;
    }
    /* Neither can fail on a capsule that is known to be valid. */
    (void)PyCapsule_SetDestructor(capsule, NULL);
    (void)PyCapsule_SetName(capsule, "featcol.taken");
    return &self->piece;
}

static bool read_columns(py_piece *self, PyObject *names, PyObject *columns) {
    if ((self->names = py_copy_strings(names, &self->arena, &self->count)) == NULL)
        return false;
    if ((self->columns = fc_arena_alloc(&self->arena, self->count, sizeof *self->columns)) == NULL)
        return py_no_memory();
    for (size_t i = 0; i < self->count; i++) {
        PyObject *column = PyList_GetItem(columns, (Py_ssize_t)i);
        if (column == NULL || !py_read_column(column, &self->arena, &self->columns[i]))
            return false;
    }
    return true;
}

static PyObject *piece_of_columns(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *names = NULL;
    PyObject *columns = NULL;
    py_piece *self = NULL;
    PyObject *capsule =
        PyArg_ParseTuple(arguments, "OO", &names, &columns) ? new_piece(&self) : NULL;
    if (capsule != NULL && !read_columns(self, names, columns))
        Py_CLEAR(capsule);
    return capsule;
}

/* The structs are moved out of their capsules, as Arrow's protocol allows. A file's path and the
 * rows before these in it may follow them. */
static PyObject *piece_of_arrow(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsules[2];
    const char *file = NULL;
    unsigned long long rows_before = 0;
    if (!PyArg_ParseTuple(arguments, "OO|yK", &capsules[0], &capsules[1], &file, &rows_before))
        return NULL;
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsules[0], "arrow_schema");
    struct ArrowArray *array =
        schema != NULL ? PyCapsule_GetPointer(capsules[1], "arrow_array") : NULL;
    if (array != NULL && array->release == NULL)
        return PyErr_Format(PyExc_ValueError, "the Arrow array has been released");
    py_piece *self = NULL;
    PyObject *capsule = array != NULL ? new_piece(&self) : NULL;
    if (capsule == NULL)
        return NULL;
    self->arrow = (fc_arrow_batch){*schema, *array};
    schema->release = NULL;
    array->release = NULL;
    self->piece.rows_before = rows_before;
    if (file == NULL || (self->piece.file = fc_arena_copy(&self->arena, fc_text_of(file))) != NULL)
        return capsule;
    Py_DECREF(capsule);
    return py_no_memory();
}

/* Those of a struct's members follow its own. */
static bool add_names(PyObject *names, PyObject *prefix, const struct ArrowSchema *schema) {
    bool ok = true;
    for (int64_t i = 0; ok && i < schema->n_children; i++) {
        const struct ArrowSchema *child = schema->children[i];
        const char *own = child->name != NULL ? child->name : "";
        PyObject *name =
            prefix != NULL ? PyUnicode_FromFormat("%U.%s", prefix, own) : py_string(own);
        ok = py_append(names, name) &&
             (strcmp(child->format, "+s") != 0 || add_names(names, name, child));
    }
    return ok;
}

static PyObject *names_in(const struct ArrowSchema *schema) {
    PyObject *names = PyList_New(0);
    if (names != NULL && !add_names(names, NULL, schema))
        Py_CLEAR(names);
    return names;
}

/* At the stream's end, it gives the list of its names. */
static PyObject *next_piece(PyObject *module, PyObject *stream_capsule) {
    (void)module;
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(stream_capsule, "arrow_array_stream");
    py_piece *self = NULL;
    PyObject *capsule = stream != NULL ? new_piece(&self) : NULL;
    if (capsule == NULL)
        return NULL;
    fc_error error;
    PyThreadState *thread = PyEval_SaveThread();
    fc_status status = fc_arrow_next(stream, &self->arrow, &error);
    PyEval_RestoreThread(thread);
    if (self->arrow.array.release != NULL)
        return capsule;
    PyObject *names = status == FC_OK ? names_in(&self->arrow.schema) : NULL;
    Py_DECREF(capsule);
    if (status == FC_OK)
        return names;
    /* A producer may have failed because it saw Ctrl-C. */
    return PyErr_CheckSignals() == 0 ? py_raise_failure(&error) : NULL;
}

PyMethodDef PY_PIECE_METHODS[] = {
    {"piece_of_columns", piece_of_columns, METH_VARARGS},
    {"piece_of_arrow", piece_of_arrow, METH_VARARGS},
    {"next_piece", next_piece, METH_O},
    {0},
};
