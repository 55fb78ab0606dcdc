#include "engine/rejects.h"

#include <inttypes.h>

#include "json/write.h"

static fc_status flush(fc_rejects *rejects, fc_error *error) {
    FC_TRY(fc_file_write_buffer(&rejects->file, &rejects->lines, error));
    rejects->lines.size = 0;
    return FC_OK;
}

static fc_status add_reject(void *context, const fc_reject *reject, fc_error *error) {
    fc_rejects *rejects = context;
    fc_buffer *out = &rejects->lines;
    fc_buffer_add(out, "{\"file\": ");
    fc_json_write_string(out, fc_text_of(reject->file));
    if (reject->line > 0)
        fc_buffer_format(out, ", \"line\": %" PRIu64, reject->line);
    else
        fc_buffer_format(out, ", \"line\": null, \"offset\": %" PRIu64, reject->offset);
    fc_buffer_add(out, ", \"reason\": ");
    fc_json_write_string(out, fc_text_of(reject->reason));
    fc_buffer_add(out, ", \"record\": ");
    fc_json_write_string(out, reject->record);
    fc_buffer_add(out, "}\n");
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
