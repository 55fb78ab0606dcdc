#include "sink/archive.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define COPY_BYTES (256 * FC_KIB)

fc_status fc_archive_open(fc_sink *sink, fc_error *error) {
    fc_archive *self = sink->state;
    FC_TRY(fc_sink_open_file(sink, &self->file, error));
    FC_TRY(fc_tensors_start(sink, error));
    for (size_t i = 0; i < self->set.count; i++)
        FC_TRY(fc_stage_scratch(sink->stage, sink->request.scratch_path, &self->set.tensors[i].file,
                                error));
    return FC_OK;
}

void fc_archive_close(fc_sink *sink) {
    fc_file_abandon(&((fc_archive *)sink->state)->file);
    fc_tensors_free(sink);
}

static fc_status copy(const fc_file *spool, fc_file *file, char *bytes, fc_error *error) {
    for (off_t done = 0;;) {
        ssize_t size = pread(spool->descriptor, bytes, COPY_BYTES, done);
        if (size <= 0)
            return size == 0 ? FC_OK : fc_fail_errno(error, errno, "write", spool->name);
        FC_TRY(fc_file_write(file, bytes, (size_t)size, error));
        done += size;
    }
}

fc_status fc_archive_drain(fc_file *spool, fc_file *file, fc_error *error) {
    char *bytes = malloc(COPY_BYTES);
    fc_status status = bytes != NULL ? copy(spool, file, bytes, error) : fc_fail_memory(error);
    free(bytes);
    return status == FC_OK ? fc_file_close(spool, error) : status;
}
