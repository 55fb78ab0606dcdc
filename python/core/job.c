/* `fit`, `run`, `batches` and `check`: the command line's tasks, on a thread of their own. */
#include "core.h"

#include <signal.h>
#include <unistd.h>

#include "check.h"
#include "mailbox.h"
#include "task/fit.h"
#include "task/warnings.h"

static const char JOB[] = "featcol.job";

typedef struct {
    enum { FIT, RUN, BATCHES, CHECK } kind; /* featcol._jobs has the same numbers */
    PyObject *model;
    PyObject *extras; /* a fit borrows its files from them, and a check its baseline */
    fc_fit_files files;
    fc_arena arena;
    fc_stage stage;
    fc_task task;
    fc_fit_job fit;
    fc_run run;
    py_check check;
    py_mailbox mailbox;
    const char *file; /* of the latest piece that had one */
    fc_load load;     /* the caller's */

    pid_t process; /* a forked child has none of the threads */
    pthread_t thread;
    bool is_running, is_halted;
    fc_status status;
    fc_error error;
    fc_buffer warnings;
} py_job;

static fc_status prepare(py_job *self, fc_model *model, fc_inputs inputs, fc_error *error) {
    self->run.task = &self->task;
    if (self->kind == CHECK)
        return py_check_prepare(&self->check, &self->task, model, inputs, error);
    if (self->kind == FIT) {
        FC_TRY(fc_fit_choose(&self->fit, &self->task, model, inputs.path_count, error));
        self->fit.fit.files = self->files;
        return fc_fit_prepare(&self->fit, &self->task, inputs, error);
    }
    if (self->kind == RUN)
        FC_TRY(fc_run_choose(&self->run, error));
    return fc_run_prepare(&self->run, model, inputs, error);
}

static fc_status perform(py_job *self, fc_error *error) {
    if (self->kind == FIT) {
        const fc_status status = fc_fit_job_run(&self->fit, error);
        fc_warn_of_fit(&self->fit, status, self->task.given.rejects, true, &self->warnings);
        return status;
    }
    FC_TRY(self->kind == RUN
               ? fc_run_write(&self->run, error)
               : fc_run_in_memory(&self->run, py_mailbox_take_load, &self->mailbox, error));
    fc_warn_of_run(&self->run, true, &self->warnings);
    return FC_OK;
}

static fc_status work(py_job *self, fc_error *error) {
    if (self->kind == CHECK)
        return py_check_run(&self->check, self->task.job, error);
    FC_TRY(perform(self, error));
    if (atomic_load(&self->mailbox.is_cancelled))
        return fc_fail_stopped(error);
    FC_TRY(fc_buffer_status(&self->warnings, error));
    return fc_task_publish(&self->task, error);
}

static void *run_thread(void *context) {
    py_job *self = context;
    self->status = work(self, &self->error);
    py_mailbox_finish(&self->mailbox);
    return NULL;
}

/* Signals are for Python's main thread. */
static fc_status launch(py_job *self, fc_error *error) {
    py_mailbox_attach(&self->mailbox, &self->task.job);
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int code = pthread_create(&self->thread, NULL, run_thread, self);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    self->is_running = code == 0;
    return code == 0 ? FC_OK : fc_fail_errno(error, code, "start", "a thread");
}

/* Another thread may be in `wait` meanwhile, so nothing that it reads is freed. The GIL is
 * released, since a producer may need it in order to take its arrays back. */
static void halt(py_job *self) {
    if (self->is_halted)
        return;
    self->is_halted = true;
    PyThreadState *thread = PyEval_SaveThread();
    py_mailbox_stop(&self->mailbox);
    if (self->is_running)
        pthread_join(self->thread, NULL);
    fc_stage_close(&self->stage);
    PyEval_RestoreThread(thread);
}

static void drop_job(PyObject *capsule) {
    py_job *self = PyCapsule_GetPointer(capsule, JOB);
    if (self->process != getpid())
        return;
    halt(self);
    py_mailbox_free(&self->mailbox);
    fc_load_free(&self->load);
    fc_fit_job_free(&self->fit);
    fc_run_free(&self->run);
    py_check_free(&self->check);
    fc_task_free(&self->task);
    fc_buffer_free(&self->warnings);
    fc_arena_free(&self->arena);
    Py_XDECREF(self->model);
    Py_XDECREF(self->extras);
    free(self);
}

static py_job *job_of(PyObject *capsule) {
    py_job *self = PyCapsule_GetPointer(capsule, JOB);
    if (self == NULL || self->process == getpid())
        return self;
    PyErr_SetString(
        PyExc_RuntimeError,
        "these batches were begun before a fork; ask for them in the process that reads them");
    return NULL;
}

/* `source` is a list of paths, or a feed's `rows`, `is_one_shot` and `part`. */
static bool read_inputs(py_job *self, PyObject *source, fc_inputs *inputs) {
    *inputs = (fc_inputs){.epochs = 1};
    if (PyList_Check(source))
        return (inputs->paths = py_copy_strings(source, &self->arena, &inputs->path_count)) != NULL;
    unsigned long long rows = 0;
    int is_one_shot = 0;
    unsigned long long part = 0;
    bool ok = PyArg_ParseTuple(source, "KpK", &rows, &is_one_shot, &part);
    inputs->feed = &self->mailbox.feed;
    inputs->feed->rows = rows;
    inputs->feed->is_one_shot = is_one_shot;
    inputs->feed->part = part;
    return ok;
}

/* A fit's extras are None, or a tuple with the members of an fc_held_file for each file. */
static bool read_held_files(py_job *self) {
    const Py_ssize_t count = self->extras != Py_None ? PyTuple_Size(self->extras) : 0;
    fc_held_file *held = fc_arena_alloc(&self->arena, (size_t)FC_MAX(count, 0), sizeof *held);
    bool ok = count >= 0 && (held != NULL || py_no_memory());
    for (Py_ssize_t i = 0, size = 0; ok && i < count; i++) {
        ok = PyArg_ParseTuple(PyTuple_GetItem(self->extras, i), "yy#z", &held[i].path,
                              &held[i].contents.data, &size, &held[i].kept_at);
        held[i].contents.size = (size_t)size;
    }
    if (ok)
        self->files = fc_hold_files(held, (size_t)count);
    return ok;
}

static bool start(py_job *self, featcol_model *model, PyObject *settings, PyObject *source) {
    fc_inputs inputs;
    if (!py_read_settings(settings, &self->arena, &self->task.given) ||
        !read_inputs(self, source, &inputs))
        return false;
    fc_error error;
    PyThreadState *thread = PyEval_SaveThread();
    fc_status status = prepare(self, &model->model, inputs, &error);
    if (status == FC_OK)
        status = launch(self, &error);
    PyEval_RestoreThread(thread);
    return status == FC_OK || py_raise_failure(&error);
}

/* A fit compiles its model anew, so that must be its own. */
static PyObject *start_job(PyObject *module, PyObject *arguments) {
    (void)module;
    unsigned kind = 0;
    PyObject *model = NULL;
    PyObject *settings = NULL;
    PyObject *source = NULL;
    PyObject *extras = Py_None;
    if (!PyArg_ParseTuple(arguments, "IOO!O|O", &kind, &model, &PyDict_Type, &settings, &source,
                          &extras) ||
        py_model_of(model) == NULL)
        return NULL;
    py_job *self = malloc(sizeof *self);
    PyObject *capsule = self != NULL ? PyCapsule_New(self, JOB, drop_job) : py_no_memory();
    if (capsule == NULL) {
        free(self);
        return NULL;
    }
    *self = (py_job){kind,
                     Py_NewRef(model),
                     Py_NewRef(extras),
                     .stage = FC_STAGE_INIT,
                     .task.stage = &self->stage,
                     .process = getpid()};
    py_mailbox_start(&self->mailbox);
    if ((kind == CHECK && !py_check_start(&self->check, extras)) ||
        (kind == FIT && !read_held_files(self)) ||
        !start(self, py_model_of(model), settings, source))
        Py_CLEAR(capsule);
    return capsule;
}

/* The pass's range of rows, and the names that it may read: None for all. */
static PyObject *describe_pass(const py_mailbox *mailbox) {
    PyObject *names = mailbox->wants_all ? Py_NewRef(Py_None) : PyList_New(0);
    for (size_t i = 0; !mailbox->wants_all && names != NULL && i < mailbox->names.count; i++)
        if (!py_append(names, py_text(fc_words_at(&mailbox->names, i))))
            Py_CLEAR(names);
    return Py_BuildValue("KKN", (unsigned long long)mailbox->first,
                         (unsigned long long)mailbox->end, names);
}

/* The rows, their tensors, and their copied cells one after another. */
static PyObject *describe_load(const fc_load *load) {
    PyObject *tensors = PyDict_New();
    if (tensors != NULL &&
        !py_add_tensors(tensors, load->tensors.tensors, load->tensors.count, NULL))
        Py_CLEAR(tensors);
    PyObject *cells = tensors != NULL ? PyList_New(0) : NULL;
    for (fc_text rest = fc_buffer_text(&load->copied); cells != NULL && rest.size > 0;) {
        fc_text cell = {rest.data + sizeof cell.size};
        memcpy(&cell.size, rest.data, sizeof cell.size);
        rest = fc_text_after(rest, sizeof cell.size + cell.size);
        if (!py_append(cells, py_text(cell)))
            Py_CLEAR(cells);
    }
    return Py_BuildValue("KNN", (unsigned long long)load->tensors.rows, tensors, cells);
}

static PyObject *describe_counts(const py_job *self) {
    const bool is_fit = self->kind == FIT;
    fc_buffer text = {0};
    fc_task_write_counts(&self->task, is_fit ? &self->fit.fit.program : &self->run.program,
                         is_fit ? &self->fit.report : &self->run.report, &text);
    PyObject *counts = text.failed ? py_no_memory() : py_text(fc_buffer_text(&text));
    fc_buffer_free(&text);
    return counts;
}

/* The counts as JSON, and the first bad rows. */
static PyObject *describe_outcome(py_job *self) {
    if (self->status != FC_OK)
        return py_raise_failure(&self->error);
    if (self->kind == CHECK)
        return py_check_outcome(&self->check);
    PyObject *rejects = PyList_New(0);
    for (size_t i = 0; rejects != NULL && i < self->mailbox.reject_count; i++) {
        const py_reject *at = &self->mailbox.rejects[i];
        if (!py_append(rejects,
                       Py_BuildValue("KNsNK", (unsigned long long)at->where.row - 1,
                                     py_string(at->reason), at->code, py_string(at->where.file),
                                     (unsigned long long)at->where.line)))
            Py_CLEAR(rejects);
    }
    return Py_BuildValue("NN", rejects != NULL ? describe_counts(self) : NULL, rejects);
}

/* Gives an event and what goes with it. It returns soon, so that Python sees Ctrl-C. */
static PyObject *wait_for_job(PyObject *module, PyObject *capsule) {
    enum { MILLISECONDS = 50 };
    (void)module;
    py_job *self = job_of(capsule);
    if (self == NULL)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    py_event event = py_mailbox_wait(&self->mailbox, MILLISECONDS, &self->load);
    PyEval_RestoreThread(thread);
    return Py_BuildValue("iN", (int)event,
                         event == PY_STARTS_PASS ? describe_pass(&self->mailbox)
                         : event == PY_HAS_ROWS  ? describe_load(&self->load)
                         : event == PY_IS_DONE   ? describe_outcome(self)
                                                 : Py_NewRef(Py_None));
}

/* A failure may name the file long after the piece is gone. */
static bool keep_file_name(py_job *self, fc_piece *piece) {
    if (piece->file == NULL)
        return true;
    if (self->file == NULL || strcmp(self->file, piece->file) != 0)
        self->file = fc_arena_copy(&self->arena, fc_text_of(piece->file));
    if ((piece->file = self->file) != NULL)
        return true;
    piece->release(piece);
    return py_no_memory();
}

/* Answers PY_IS_HUNGRY with a piece, with None at the end of the pass, or with False if the source
 * has failed. */
static PyObject *give(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsules[2];
    py_job *self =
        PyArg_ParseTuple(arguments, "OO", &capsules[0], &capsules[1]) ? job_of(capsules[0]) : NULL;
    fc_piece *piece = NULL;
    if (self == NULL)
        return NULL;
    bool has_failed = capsules[1] == Py_False;
    if (!has_failed && capsules[1] != Py_None &&
        ((piece = py_take_piece(capsules[1])) == NULL || !keep_file_name(self, piece)))
        return NULL;
    py_mailbox_give(&self->mailbox, piece, has_failed);
    Py_RETURN_NONE;
}

/* The rows and bytes read in this pass, and the bytes that there are, or 0. */
static PyObject *progress(PyObject *module, PyObject *capsule) {
    (void)module;
    py_job *self = job_of(capsule);
    if (self == NULL)
        return NULL;
    const fc_inputs *inputs = &self->task.job.inputs;
    return Py_BuildValue("KKK", (unsigned long long)atomic_load(&self->mailbox.rows),
                         (unsigned long long)atomic_load(&self->mailbox.bytes),
                         (unsigned long long)inputs->bytes * inputs->epochs);
}

/* Of a job that is done, or has failed. */
static PyObject *warnings_of(PyObject *module, PyObject *capsule) {
    (void)module;
    const py_job *self = job_of(capsule);
    return self != NULL ? py_text(fc_buffer_text(&self->warnings)) : NULL;
}

/* Of a fit that is closed: whether the pass that it had come to was not its last. */
static PyObject *needs_another_pass(PyObject *module, PyObject *capsule) {
    (void)module;
    const py_job *self = job_of(capsule);
    return self != NULL ? PyBool_FromLong(self->fit.fit.waiting != NULL) : NULL;
}

/* Stops it, waits for its threads, and removes what it has not published. */
static PyObject *close_job(PyObject *module, PyObject *capsule) {
    (void)module;
    py_job *self = PyCapsule_GetPointer(capsule, JOB);
    if (self == NULL)
        return NULL;
    if (self->process == getpid())
        halt(self);
    Py_RETURN_NONE;
}

PyMethodDef PY_JOB_METHODS[] = {
    {"start", start_job, METH_VARARGS},
    {"wait", wait_for_job, METH_O},
    {"give", give, METH_VARARGS},
    {"progress", progress, METH_O},
    {"job_warnings", warnings_of, METH_O},
    {"close", close_job, METH_O},
    {"needs_another_pass", needs_another_pass, METH_O},
    {0},
};
