#include "run/load.h"

#include "base/file.h"
#include "run/tables.h"

static int read_named_file(const void *self, const char *path, fc_buffer *contents) {
    (void)self;
    return fc_read_file(path, SIZE_MAX / 4, contents);
}

const fc_loader FC_FILE_LOADER = {read_named_file, NULL, fc_stream_table};

fc_status fc_read_spec(const char *path, fc_buffer *text, fc_error *error) {
    int code = fc_read_file(path, FC_MAX_SPEC_BYTES, text);
    return code == 0 ? FC_OK : fc_fail_errno(error, code, "read the spec", path);
}

fc_status fc_model_load(fc_model *model, const char *path, fc_overrides overrides,
                        fc_diagnostics *diagnostics, fc_error *error) {
    fc_buffer text = {0};
    fc_status status = fc_read_spec(path, &text, error);
    fc_spec spec = {path, fc_buffer_text(&text), FC_FILE_LOADER, overrides};
    if (status == FC_OK)
        status = fc_model_compile(model, &spec, diagnostics, error);
    fc_buffer_free(&text);
    return status;
}
