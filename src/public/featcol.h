/* libfeatcol: the features of a featcol spec, for one request at a time.
 *
 *     featcol_model_open("fitted", &model, &error);            once, for all threads
 *     featcol_session_open(model, NULL, 0, &session, &error);  once for each thread
 *     featcol_session_bind(session, names, count, &error);
 *     featcol_transform(session, columns, &result, &error);    for each request
 *
 * A model never changes, and any number of threads may use it at once. A session is used by one
 * thread at a time, and is closed before its model.
 *
 * The library reads no byte outside the buffers that it is given, and keeps no pointer to them. It
 * never prints, exits, starts a thread or touches signals, and no result depends on the locale. A
 * session that has seen a few requests of some size allocates nothing for more of that size, unless
 * one row's values, or the reasons of its bad rows, take over 8 MiB.
 *
 * Link with `pkg-config --cflags --libs featcol`. docs/serving.md says how each value is read. */
#ifndef FEATCOL_H
#define FEATCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this header. The command and the packages take theirs from here. */
#define FEATCOL_VERSION "0.2.0"

/* That of the library which is loaded. A later one with the same soname serves older programs. */
const char *featcol_version(void);

/* ---- Failures ---- */

/* The numbers are the exit statuses of the featcol command. */
typedef enum {
    FEATCOL_OK = 0,
    FEATCOL_BAD_SPEC = 1,
    FEATCOL_BAD_USAGE = 2,
    FEATCOL_BAD_DATA = 3,
    FEATCOL_SYSTEM = 4 /* a file or a stream cannot be read, or memory ran out */
} featcol_status;

/* Each function that fails fills this in, unless it is given NULL. The handles that it was given
 * stay usable. */
typedef struct {
    featcol_status status;
    int system_code;    /* an errno value, or 0 */
    char message[4088]; /* UTF-8. It has a line for each of a spec's first faults. */
} featcol_error;

/* ---- Models ---- */

typedef struct featcol_model featcol_model;

/* Bytes, with no NUL needed after them. `data` may be NULL if `size` is 0. */
typedef struct {
    const char *data;
    size_t size;
} featcol_text;

/* `path` is a spec, or a folder that `featcol fit` wrote. On failure `*model` is NULL. */
featcol_status featcol_model_open(const char *path, featcol_model **model, featcol_error *error);

/* A vocabulary or a table, under the name that the spec has for it. */
typedef struct {
    const char *name;
    featcol_text contents;
} featcol_file;

/* The same from memory. No file is opened. */
featcol_status featcol_model_from_memory(featcol_text spec, const featcol_file *files,
                                         size_t file_count, featcol_model **model,
                                         featcol_error *error);

/* Does nothing to NULL. */
void featcol_model_close(featcol_model *model);

/* What is valid in the spec but probably not meant, a line for each. "" if there is nothing. */
const char *featcol_model_warnings(const featcol_model *model);

/* A name that the model's columns read. */
typedef struct {
    const char *name;
    bool is_list;          /* each row has a list, or a text that is cut into one */
    const char *separator; /* what cuts that text; NULL if nothing or its brackets do */
    size_t rank;           /* of a list's fixed shape; 0 if it may have any length */
    const int64_t *shape;
} featcol_input;

/* They live as long as the model. */
const featcol_input *featcol_model_inputs(const featcol_model *model, size_t *count);

/* ---- Columns ---- */

typedef enum {
    /* Of columns and of tensors. */
    FEATCOL_FLOAT16 = 0, /* uint16_t: the bits of an IEEE half */
    FEATCOL_FLOAT32 = 1,
    FEATCOL_FLOAT64 = 2,
    FEATCOL_INT8 = 3,
    FEATCOL_INT16 = 4,
    FEATCOL_INT32 = 5,
    FEATCOL_INT64 = 6,
    FEATCOL_UINT8 = 7,
    FEATCOL_BOOL = 8, /* a byte */
    /* Of columns only. */
    FEATCOL_UINT16 = 9,
    FEATCOL_UINT32 = 10,
    FEATCOL_UINT64 = 11,
    FEATCOL_MICROSECONDS = 12, /* int64_t: a time, since 1970 in UTC */
    FEATCOL_NANOSECONDS = 13,  /* likewise */
    FEATCOL_STRING = 14,       /* const char *: it ends with a NUL byte, and NULL is missing */
    FEATCOL_TEXT = 15,         /* featcol_text */
    FEATCOL_VALUE = 16,        /* featcol_value */
    FEATCOL_NOTHING = 17       /* every value is missing, and `values` is not read */
} featcol_type;

typedef enum {
    FEATCOL_IS_NULL = 0,
    FEATCOL_IS_TEXT = 1,
    FEATCOL_IS_BOOL = 2, /* in `integer` */
    FEATCOL_IS_INTEGER = 3,
    FEATCOL_IS_FLOAT32 = 4, /* in `number` */
    FEATCOL_IS_FLOAT64 = 5,
    FEATCOL_IS_DECIMAL = 6, /* in `text`: any number, as digits with perhaps a minus and a point */
    FEATCOL_IS_DATE = 7,    /* in `time`: its midnight */
    FEATCOL_IS_TIME = 8,
    FEATCOL_IS_LIST = 9,
    FEATCOL_IS_UNREADABLE = 10 /* it makes a bad row, and `text` says why: "is a picture" */
} featcol_kind;

/* For a column whose values differ in kind, as those decoded from JSON do. */
typedef struct featcol_value {
    featcol_kind kind;
    union {
        featcol_text text;
        int64_t integer;
        double number;
        struct {
            int64_t seconds; /* since 1970 in UTC */
            uint32_t nanoseconds;
        } time;
        struct {
            const struct featcol_value *items;
            size_t count;
        } list;
    } as;
} featcol_value;

/* One name's values. All columns of a call have one length, but one of length 1 serves every row.
 */
typedef struct {
    featcol_type type;
    size_t length;         /* in rows */
    const void *values;    /* an array of `type`: one for each row, or all the lists' items */
    const uint8_t *nulls;  /* NULL, or for each row a byte that is not 0 if it is missing */
    const size_t *offsets; /* NULL, or length + 1: row i is the list of the values from offsets[i]
                              up to offsets[i + 1] */
} featcol_column;

/* ---- Results ---- */

/* Named, typed and shaped as the .npy file of `featcol run`, and in C order. */
typedef struct {
    const char *name;
    featcol_type type;
    size_t rank;
    const int64_t *shape;
    const void *data;
    size_t size; /* in bytes */
} featcol_tensor;

/* What came of one row of the input. */
typedef struct {
    featcol_status status; /* FEATCOL_OK or FEATCOL_BAD_DATA */
    size_t place;          /* of a good row: its index in the tensors */
    const char *code;      /* of a bad row: for programs, such as "bad-cell"; else "" */
    const char *reason;    /* of a bad row: for people; else "" */
} featcol_row;

/* All of it is the session's, and is valid until the next call with that session. */
typedef struct {
    const featcol_tensor *tensors; /* of the good rows, in order; outputs are sorted by name */
    size_t tensor_count;
    const featcol_row *rows;
    size_t row_count;
    size_t bad_count;
    /* Where these values probably differ from those in training, a line for each; else "". A
     * session says each thing once. */
    const char *warnings;
} featcol_result;

/* NULL if it has none of that name. */
const featcol_tensor *featcol_result_tensor(const featcol_result *result, const char *name);

/* ---- Sessions ---- */

typedef struct featcol_session featcol_session;

/* It computes the outputs named, or all if `output_count` is 0. On failure `*session` is NULL. */
featcol_status featcol_session_open(const featcol_model *model, const char *const *outputs,
                                    size_t output_count, featcol_session **session,
                                    featcol_error *error);

/* Does nothing to NULL. */
void featcol_session_close(featcol_session *session);

/* The last result. Until the first call it has no rows, and shows each tensor's type and shape. */
const featcol_result *featcol_session_result(const featcol_session *session);

/* Says what the columns of the calls that follow are named. Names are matched as a CSV header's
 * are: exactly, or else in any letter case. It fails with FEATCOL_BAD_DATA if the outputs need a
 * name that is absent. Binding the same names again costs only comparing them. */
featcol_status featcol_session_bind(featcol_session *session, const char *const *names,
                                    size_t count, featcol_error *error);

/* Whether the outputs need the name bound at that position. If not, only its column's length is
 * looked at. */
bool featcol_session_reads(const featcol_session *session, size_t position);

/* Takes a column for each name that is bound. A bad row does not fail the call: it is left out of
 * the tensors, and `rows` says why. On failure `*result` is NULL. */
featcol_status featcol_transform(featcol_session *session, const featcol_column *columns,
                                 const featcol_result **result, featcol_error *error);

/* ---- Arrow ---- */

/* The structs of Apache Arrow's C data and C stream interfaces, whose specification fixes their
 * members and these guards. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* featcol_transform for a record batch, which is a struct array. It binds the batch's names. Both
 * structs stay the caller's to release. */
featcol_status featcol_transform_arrow(featcol_session *session, const struct ArrowSchema *schema,
                                       const struct ArrowArray *batch,
                                       const featcol_result **result, featcol_error *error);

/* The same for the stream's next batch. At its end, the call succeeds and `*result` is NULL. The
 * stream stays the caller's to release. */
featcol_status featcol_transform_next(featcol_session *session, struct ArrowArrayStream *stream,
                                      const featcol_result **result, featcol_error *error);

#ifdef __cplusplus
}
#endif

#endif
