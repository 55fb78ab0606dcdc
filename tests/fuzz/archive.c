/* inspect, in each of its modes, on an .npz, safetensors or .npy file. */
#include <zip.h>
#include <zlib.h>

#include "fuzz.h"
#include "tool/inspect/inspect.h"
#include "tool/inspect/store.h"

enum { MOST_SHOWN_TENSORS = 3 };

static void replace_crc(fc_buffer *file, uint32_t stated, uint32_t actual) {
    for (size_t at = 0; at + sizeof stated <= file->size; at++)
        if (memcmp(file->data + at, &stated, sizeof stated) == 0)
            memcpy(file->data + at, &actual, sizeof actual);
}

/* Else a changed member would be refused before it is parsed. */
static void mend_crcs(fc_buffer *file) {
    zip_t *archive = zip_open(path_of_text(fc_buffer_text(file)), ZIP_RDONLY, NULL);
    if (archive == NULL)
        return;
    zip_stat_t status;
    for (zip_uint64_t i = 0; zip_stat_index(archive, i, 0, &status) == 0; i++) {
        zip_file_t *member = zip_fopen_index(archive, i, 0);
        if (member == NULL)
            continue;
        uint8_t bytes[4096];
        zip_int64_t size = zip_fread(member, bytes, FC_MIN(status.size, sizeof bytes));
        if (size > 0 && status.crc != 0)
            replace_crc(file, status.crc, (uint32_t)crc32(0, bytes, (uInt)size));
        zip_fclose(member);
    }
    zip_discard(archive);
}

static void inspect(fc_inspection request) {
    fc_buffer out = {0};
    fc_error error = {0};
    fc_status status = fc_inspect(&request, &out, &error);
    fuzz_expect(status != FC_SYSTEM && !out.failed, error.message);
    fuzz_expect(status == FC_OK || error.message[0] != '\0', "a failure has no message");
    fc_buffer_free(&out);
}

static void show_tensors(const char *path) {
    fc_store store;
    fc_error error;
    size_t count = fc_store_open(&store, path, &error) == FC_OK ? store.count : 0;
    for (size_t i = 0; i < FC_MIN(count, MOST_SHOWN_TENSORS); i++) {
        const char *name = store.tensors[i].name;
        inspect((fc_inspection){path, name});
        inspect((fc_inspection){path, name, .stats = true});
        inspect((fc_inspection){path, name, "::-2,...,None", .all = true});
        inspect((fc_inspection){path, name, "...,-1", .stats = true});
    }
    fc_store_close(&store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fc_buffer file = {0};
    fc_buffer_append(&file, data, size);
    fuzz_expect(!file.failed, "out of memory");
    if (size % 2 == 0) /* the other half keep their wrong CRCs */
        mend_crcs(&file);
    const char *path = path_of_text(fc_buffer_text(&file));
    inspect((fc_inspection){path});
    inspect((fc_inspection){path, .stats = true});
    inspect((fc_inspection){path, .verify = true});
    show_tensors(path);
    fc_buffer_free(&file);
    return 0;
}
