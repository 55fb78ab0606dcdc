/* The command line's rules for Parquet and Arrow paths, which pyarrow then reads. */
#include "core.h"

#include "source/columnar/folder.h"
#include "source/columnar/opening.h"

static PyObject *describe_partitions(const fc_inputs *inputs, size_t path, fc_arena *arena) {
    fc_partition *partitions = NULL;
    const size_t count = fc_partitions_of(inputs, path, arena, &partitions);
    PyObject *list = arena->out_of_memory ? py_no_memory() : PyList_New(0);
    for (size_t i = 0; list != NULL && i < count; i++) {
        const featcol_value *value = &partitions[i].value;
        PyObject *text =
            value->kind == FEATCOL_IS_TEXT ? py_text(fc_text_in(value)) : Py_NewRef(Py_None);
        if (!py_append(list, Py_BuildValue("NN", py_text(partitions[i].name), text)))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *describe_files(fc_inputs *inputs, fc_arena *arena) {
    fc_error error;
    PyObject *files = fc_expand_folders(inputs, arena, &error) == FC_OK ? PyList_New(0)
                                                                        : py_raise_failure(&error);
    for (size_t i = 0; files != NULL && i < inputs->path_count; i++)
        if (!py_append(files, Py_BuildValue("yN", inputs->paths[i],
                                            describe_partitions(inputs, i, arena))))
            Py_CLEAR(files);
    return files;
}

/* The paths with each folder's files in its place, and each one's partitions. */
static PyObject *list_files(PyObject *module, PyObject *paths) {
    (void)module;
    fc_arena arena = {0};
    fc_inputs inputs = {0};
    inputs.paths = py_copy_strings(paths, &arena, &inputs.path_count);
    PyObject *files = inputs.paths != NULL ? describe_files(&inputs, &arena) : NULL;
    fc_arena_free(&arena);
    return files;
}

/* The fc_columnar of a regular file. */
static PyObject *kind_of_file(PyObject *module, PyObject *path) {
    (void)module;
    fc_error error;
    fc_columnar kind = FC_NOT_COLUMNAR;
    const char *name = PyBytes_AsString(path);
    if (name == NULL)
        return NULL;
    return fc_kind_of_file(name, &kind, &error) == FC_OK ? PyLong_FromLong(kind)
                                                         : py_raise_failure(&error);
}

PyMethodDef PY_FILE_METHODS[] = {
    {"list_files", list_files, METH_O},
    {"kind_of_file", kind_of_file, METH_O},
    {0},
};
