#include "run/rejects.h"

#include "json/writer.h"

static fc_status flush(fc_rejects *rejects, fc_error *error) {
    FC_TRY(fc_file_write_buffer(&rejects->file, &rejects->lines, error));
    rejects->lines.size = 0;
    return FC_OK;
}

static fc_status add_reject(void *context, const fc_reject *reject, fc_error *error) {
    fc_rejects *rejects = context;
    fc_buffer *out = &rejects->lines;
    fc_json_writer line = fc_json_open_object(&(fc_json_writer){out}, NULL, FC_JSON_INLINE);
    if (reject->where.file != NULL) {
        fc_json_put_string(&line, "file", reject->where.file);
        fc_json_put_place(&line, "line", reject->where.line);
    } else {
        fc_json_put_count(&line, "row", reject->where.row - 1);
    }
    if (reject->where.row_in_file > 0)
        fc_json_put_count(&line, "row", reject->where.row_in_file);
    if (reject->where.has_offset)
        fc_json_put_count(&line, "offset", reject->where.offset);
    fc_json_put_string(&line, "reason", reject->fault->reason);
    fc_json_put_text(&line, "record", reject->record);
    fc_json_end(&line);
    bool is_due = rejects->file.is_stream || out->size >= 64 * FC_KIB;
    return is_due || out->failed ? flush(rejects, error) : FC_OK;
}

fc_status fc_rejects_open(fc_rejects *rejects, fc_stage *stage, const char *path, fc_job *job,
                          fc_error *error) {
    job->on_reject = add_reject;
    job->reject_context = rejects;
    return fc_stage_file(stage, path, &rejects->file, error);
}

fc_status fc_rejects_finish(fc_rejects *rejects, fc_error *error) {
    FC_TRY(flush(rejects, error));
    return fc_file_close(&rejects->file, error);
}

void fc_rejects_free(fc_rejects *rejects) {
    fc_file_abandon(&rejects->file);
    fc_buffer_free(&rejects->lines);
}
