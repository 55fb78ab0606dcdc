#include "sink/zip.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zip.h>

#include "base/c_locale.h"

/* 1 January 1980, the earliest that zip can state. */
enum { FIXED_DOS_DATE = 1 << 5 | 1 };

/* libzip would make and rename a file of its own. This source gives it the staged one instead. */
typedef struct {
    fc_file *file;
    uint64_t position;
    uint64_t size;
    zip_error_t zip_error;
    fc_status status;
    fc_error *error;
} target;

static zip_int64_t refuse(target *self, int zip_code, int system_code) {
    zip_error_set(&self->zip_error, zip_code, system_code);
    return -1;
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    target *self = context;
    zip_int64_t position = 0;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: /* there is no archive to read yet */
        return refuse(self, ZIP_ER_READ, ENOENT);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&self->zip_error, data, size);
    case ZIP_SOURCE_WRITE:
        self->status = fc_file_write_at(self->file, self->position, data, size, self->error);
        self->position += size;
        self->size = FC_MAX(self->size, self->position);
        return self->status == FC_OK ? (zip_int64_t)size : refuse(self, ZIP_ER_WRITE, EIO);
    case ZIP_SOURCE_SEEK_WRITE:
        position = zip_source_seek_compute_offset(self->position, self->size, data, size,
                                                  &self->zip_error);
        self->position = (uint64_t)FC_MAX(position, 0);
        return position < 0 ? -1 : 0;
    case ZIP_SOURCE_TELL_WRITE:
        return (zip_int64_t)self->position;
    default:
        return 0;
    }
}

static zip_source_t *source_of(zip_t *archive, const fc_zip_member *member) {
    if (member->spool == NULL)
        return zip_source_buffer(archive, member->bytes.data, member->bytes.size, 0);
    FILE *stream = fdopen(member->spool->descriptor, "rb");
    if (stream == NULL) {
        zip_error_set(zip_get_error(archive), ZIP_ER_OPEN, errno);
        return NULL;
    }
    *member->spool = (fc_file){0};
    rewind(stream);
    zip_source_t *source = zip_source_filep(archive, stream, 0, -1);
    if (source == NULL)
        (void)fclose(stream);
    return source;
}

static bool add_member(zip_t *archive, const fc_zip_member *member) {
    zip_source_t *source = source_of(archive, member);
    zip_int64_t added = source != NULL ? zip_file_add(archive, member->name, source, 0) : -1;
    if (added < 0) {
        zip_source_free(source);
        return false;
    }
    zip_uint64_t index = (zip_uint64_t)added;
    return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, index, 0, FIXED_DOS_DATE, 0) == 0 &&
           zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX,
                                            (zip_uint32_t)(S_IFREG | 0644) << 16) == 0;
}

const char *fc_zip_error_text(zip_error_t *reason) {
    locale_t callers = uselocale(fc_c_locale()); /* libzip may quote strerror */
    const char *text = zip_error_strerror(reason);
    uselocale(callers);
    return text != NULL ? text : "out of memory";
}

static fc_status fail_with(const target *self, zip_error_t *reason) {
    if (self->status != FC_OK)
        return self->status;
    return fc_fail(self->error, FC_SYSTEM, "cannot write %s: %s", FC_PATH(self->file->name),
                   fc_zip_error_text(reason));
}

static fc_status write_members(target *self, const fc_zip_member *members, size_t count,
                               zip_error_t *reason) {
    zip_source_t *source = zip_source_function_create(serve, self, reason);
    zip_t *archive = source != NULL ? zip_open_from_source(source, ZIP_CREATE, reason) : NULL;
    if (archive == NULL) {
        zip_source_free(source);
        return fail_with(self, reason);
    }
    size_t added = 0;
    while (added < count && add_member(archive, &members[added]))
        added++;
    if (added == count && zip_close(archive) == 0)
        return FC_OK;
    fc_status status = fail_with(self, zip_get_error(archive));
    zip_discard(archive);
    return status;
}

fc_status fc_zip_write(fc_file *file, const fc_zip_member *members, size_t count, fc_error *error) {
    target self = {.file = file, .error = error};
    zip_error_t reason = {0};
    fc_status status = write_members(&self, members, count, &reason);
    zip_error_fini(&reason);
    zip_error_fini(&self.zip_error);
    return status;
}
