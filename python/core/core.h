/* featcol._core: what the Python package cannot do in Python. It keeps to the limited API, so one
 * build serves every Python from 3.11 on. Its objects are capsules, and _core.pyi lists its
 * functions. Whatever returns NULL or false here has raised an exception. */
#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdlib.h>

#include "api/model.h"
#include "base/settings.h"
#include "source/typed/arrow.h"
#include "source/typed/feed.h"

/* Looked up once, when the module is imported. */
typedef struct {
    PyObject *empty; /* numpy.empty */
    PyObject *dtypes[FC_DTYPE_COUNT];
    PyObject *failure;  /* featcol._errors.failure */
    PyObject *describe; /* featcol._values.describe */
} py_imports;

extern py_imports py_imported;

/* PyErr_NoMemory, in a form of which analysers know the result. */
static inline PyObject *py_no_memory(void) {
    PyErr_NoMemory();
    return NULL;
}

/* ---- module.c ---- */

/* Bytes that are not UTF-8 are kept as surrogates. */
PyObject *py_text(fc_text text);
/* None for NULL. */
PyObject *py_string(const char *string);
/* Appends the item, which may be NULL, and gives up the reference to it. */
bool py_append(PyObject *list, PyObject *item);
/* A copy of a str, or of the bytes of a path. */
const char *py_copy_string(PyObject *object, fc_arena *arena);
/* Copies of all in a list. */
const char **py_copy_strings(PyObject *list, fc_arena *arena, size_t *count);
bool py_read_settings(PyObject *dict, fc_arena *arena, fc_settings *settings);
/* Each returns NULL. */
PyObject *py_raise(const featcol_error *error);
PyObject *py_raise_failure(const fc_error *error);
/* Sets each tensor's name in the dict to a copy of it. `names` is NULL, or a list of theirs. */
bool py_add_tensors(PyObject *dict, const featcol_tensor *tensors, size_t count, PyObject *names);

/* ---- model.c ---- */

featcol_model *py_model_of(PyObject *capsule);
extern PyMethodDef PY_MODEL_METHODS[];

/* ---- values.c and piece.c: rows, copied so that they can be read without the GIL ---- */

typedef struct {
    fc_piece piece; /* its table is not made until it is needed */
    fc_arena arena;
    fc_arrow_batch arrow; /* if its array has no `release`, the rows are the columns below */
    const char **names;
    featcol_column *columns;
    size_t count;
} py_piece;

/* `object` is a list, or a Buffer of featcol._columns. */
bool py_read_column(PyObject *object, fc_arena *arena, featcol_column *column);
/* Whether it is a str, int, float, bool or None, which the next makes a column of one row. */
bool py_is_plain_scalar(PyObject *object);
bool py_read_scalar(PyObject *object, fc_arena *arena, featcol_column *column);
py_piece *py_piece_of(PyObject *capsule);
/* Takes the piece out of its capsule, and makes its table. */
fc_piece *py_take_piece(PyObject *capsule);
extern PyMethodDef PY_PIECE_METHODS[];

extern PyMethodDef PY_SESSION_METHODS[], PY_JOB_METHODS[], PY_FILE_METHODS[];
