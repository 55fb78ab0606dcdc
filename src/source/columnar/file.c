#include "source/columnar/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/c_locale.h"
#include "base/listing.h"
#include "source/columnar/opening.h"

#define STEP_BYTES (256 * FC_KIB)

fc_status fc_columnar_fail(const char *name, fc_error *error) {
    if (error->status != FC_BAD_DATA)
        return error->system_code == ENOMEM
                   ? error->status
                   : fc_fail_errno(error, error->system_code, "read", name);
    char said[400];
    fc_text message = fc_text_of(error->message);
    fc_text_show(fc_take_until(&message, '\n'), false, said, sizeof said);
    return fc_fail(error, FC_BAD_DATA,
                   "the file is damaged, or Arrow cannot read it (%s); copy or write it again",
                   said);
}

/* What went wrong with the bytes comes first, since the library only saw them end. */
static fc_status settle(const fc_columnar_file *self, fc_status status, fc_error *error) {
    FC_TRY(fc_stream_status(&self->stream, error));
    if (self->kind != FC_ARROW_STREAM && !fc_file_is_open(&self->copy))
        FC_TRY(fc_input_check_unchanged(self->stream.source, error));
    return status == FC_OK ? FC_OK : fc_columnar_fail(self->name, error);
}

/* It asks for no more than is wanted, so that a batch from a slow pipe is not held up. */
static size_t read_stream(void *context, void *bytes, size_t size) {
    fc_stream *stream = context;
    size_t done = 0;
    while (done < size && (stream->text.size > 0 || !fc_stream_is_done(stream))) {
        fc_stream_fill(stream, FC_MIN(size - done, STEP_BYTES));
        const size_t taken = FC_MIN(stream->text.size, size - done);
        memcpy((char *)bytes + done, fc_buffer_text(&stream->text).data, taken);
        fc_buffer_drop_front(&stream->text, taken);
        done += taken;
    }
    return done;
}

static fc_status open_copy(fc_file *copy, fc_error *error) {
    const char *folder = fc_temporary_folder();
    char path[PATH_MAX];
    const fc_file made = {
        folder, fc_join_path(path, folder, "featcol-XXXXXX") == 0 ? mkostemp(path, O_CLOEXEC) : -1,
        .advice = "a piped file is copied there, so set TMPDIR, or name the file"};
    if (made.descriptor < 0)
        return fc_file_fail(&made, errno, error);
    unlink(path);
    *copy = made;
    return FC_OK;
}

/* A file's index is at its end. Of several that `cat` joins, only the last would count. */
static fc_status copy_pipe(fc_columnar_file *self, fc_error *error) {
    const fc_text seam =
        self->kind == FC_PARQUET_FILE ? fc_text_of("PAR1PAR1\x15") : fc_text_of("ARROW1ARROW1");
    fc_buffer *text = &self->stream.text;
    FC_TRY(open_copy(&self->copy, error));
    while (!fc_stream_is_done(&self->stream)) {
        const size_t kept = text->size;
        fc_stream_fill(&self->stream, STEP_BYTES);
        const fc_text read = fc_buffer_text(text);
        if (memmem(read.data, read.size, seam.data, seam.size) != NULL)
            return fc_fail(error, FC_BAD_DATA,
                           "the pipe has several files, one after another; name them instead");
        FC_TRY(fc_file_write(&self->copy, read.data + kept, read.size - kept, error));
        fc_buffer_drop_front(text, read.size - FC_MIN(read.size, seam.size));
    }
    return fc_stream_status(&self->stream, error);
}

fc_status fc_columnar_open(fc_columnar_file *self, const fc_source_request *request, size_t path,
                           const fc_portion *portion, fc_error *error) {
    self->name = fc_input_name(request->inputs->paths[path]);
    self->stream.stop = request->stop;
    FC_TRY(fc_input_take(request, path, &self->stream.source, error));
    FC_TRY(fc_kind_of_input(self->stream.source, self->name, request->stop, &self->kind, error));
    if (self->kind == FC_NOT_COLUMNAR)
        return fc_fail(error, FC_BAD_DATA,
                       "the file is neither Parquet nor Arrow, as the others are; copy it again if "
                       "it is damaged, and read CSV files in a command of their own");
    fc_arrow_input input = {self->kind,  fc_input_descriptor(self->stream.source),
                            read_stream, &self->stream,
                            0,           UINT32_MAX,
                            UINT32_MAX};
    if (portion != NULL) {
        input.from = portion->from;
        input.to = portion->to;
        input.size = portion->file_size;
    }
    if (input.descriptor < 0 && self->kind != FC_ARROW_STREAM) {
        FC_TRY(copy_pipe(self, error));
        input.descriptor = self->copy.descriptor;
    }
    return settle(self,
                  FC_ARROW_READING->open(&input, &self->library, &self->empty.schema,
                                         &self->empty.array, error),
                  error);
}

fc_status fc_columnar_select(fc_columnar_file *self, const uint32_t *positions, size_t count,
                             fc_error *error) {
    return settle(self, FC_ARROW_READING->select(self->library, positions, count, error), error);
}

fc_status fc_columnar_next(fc_columnar_file *self, size_t most_rows, fc_arrow_slice *slice,
                           fc_error *error) {
    return settle(self, FC_ARROW_READING->next(self->library, most_rows, slice, error), error);
}

void fc_columnar_close(fc_columnar_file *self) {
    fc_arrow_release(&self->empty);
    if (self->library != NULL)
        FC_ARROW_READING->close(self->library);
    fc_file_abandon(&self->copy);
    fc_stream_close(&self->stream);
    *self = (fc_columnar_file){0};
}
