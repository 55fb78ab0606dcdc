#include "tool/inspect/cursor.h"

#include <errno.h>
#include <zip.h>

#include "sink/zip.h"

static fc_status fail_zip(zip_error_t *reason, fc_error *error) {
    if (zip_error_code_zip(reason) == ZIP_ER_MEMORY)
        return fc_fail_memory(error);
    return fc_fail(error, FC_BAD_DATA, "it cannot be unpacked (%s)", fc_zip_error_text(reason));
}

static fc_status open_source(fc_cursor *cursor, fc_error *error) {
    const fc_stored *tensor = cursor->tensor;
    if (tensor->file != NULL) {
        cursor->file = fopen(tensor->file, "rbe");
        return cursor->file != NULL ? FC_OK : fc_fail_errno(error, errno, "read", tensor->file);
    }
    zip_t *archive = cursor->store->archive;
    zip_stat_t status;
    if (zip_stat_index(archive, tensor->member, 0, &status) != 0 ||
        (cursor->member = zip_fopen_index(archive, tensor->member, 0)) == NULL)
        return fail_zip(zip_get_error(archive), error);
    cursor->member_seeks = status.comp_method == ZIP_CM_STORE;
    return FC_OK;
}

/* Replaces the block with the next `size` bytes, or with fewer at the end. */
static fc_status fill_block(fc_cursor *cursor, size_t size, fc_error *error) {
    fc_buffer *block = &cursor->block;
    block->size = 0;
    if (fc_buffer_reserve(block, size) == NULL)
        return fc_fail_memory(error);
    if (cursor->file != NULL) {
        block->size = fread(block->data, 1, size, cursor->file);
        if (ferror(cursor->file))
            return fc_fail_errno(error, errno, "read", cursor->tensor->file);
    }
    /* Only the read that meets a member's end reports a wrong CRC. */
    for (zip_int64_t got = 1; cursor->member != NULL && got > 0 && block->size < size;) {
        if ((got = zip_fread(cursor->member, block->data + block->size, size - block->size)) < 0)
            return fail_zip(zip_file_get_error(cursor->member), error);
        block->size += (size_t)got;
    }
    cursor->position += block->size;
    return FC_OK;
}

static fc_status move_to(fc_cursor *cursor, uint64_t offset, fc_error *error) {
    if (cursor->member != NULL && offset < cursor->position) {
        zip_fclose(cursor->member);
        cursor->member = NULL;
        cursor->position = 0;
    }
    if (cursor->file == NULL && cursor->member == NULL)
        FC_TRY(open_source(cursor, error));
    if (offset == cursor->position)
        return FC_OK;
    if (cursor->file != NULL && fseeko(cursor->file, (off_t)offset, SEEK_SET) != 0)
        return fc_fail_errno(error, errno, "read", cursor->tensor->file);
    /* A short way is read through, so that a pass over all the data still checks the CRC. */
    bool jumps = cursor->member_seeks && offset - cursor->position > FC_CURSOR_BLOCK_BYTES;
    if (jumps && zip_fseek(cursor->member, (zip_int64_t)offset, SEEK_SET) != 0)
        return fail_zip(zip_file_get_error(cursor->member), error);
    if (cursor->file != NULL || jumps)
        cursor->position = offset;
    while (cursor->position < offset) {
        FC_TRY(fill_block(cursor, FC_MIN(offset - cursor->position, FC_CURSOR_BLOCK_BYTES), error));
        if (cursor->block.size == 0)
            return fc_fail(error, FC_BAD_DATA, "it is cut short");
    }
    return FC_OK;
}

fc_status fc_cursor_read(fc_cursor *cursor, uint64_t offset, size_t least, fc_text *bytes,
                         fc_error *error) {
    if (offset < cursor->position - cursor->block.size || offset >= cursor->position ||
        least > cursor->position - offset) {
        FC_TRY(move_to(cursor, offset, error));
        FC_TRY(fill_block(cursor, FC_CURSOR_BLOCK_BYTES, error));
    }
    size_t size = cursor->position - offset;
    *bytes = fc_text_after(fc_buffer_text(&cursor->block), cursor->block.size - size);
    return size >= least ? FC_OK : fc_fail(error, FC_BAD_DATA, "it is cut short");
}

fc_status fc_cursor_copy(fc_cursor *cursor, uint64_t offset, uint64_t size, fc_buffer *out,
                         fc_error *error) {
    for (uint64_t done = 0; done < size && !out->failed;) {
        fc_text bytes;
        FC_TRY(fc_cursor_read(cursor, offset + done, 1, &bytes, error));
        fc_buffer_append(out, bytes.data, FC_MIN(bytes.size, size - done));
        done += bytes.size;
    }
    return fc_buffer_status(out, error);
}

void fc_cursor_close(fc_cursor *cursor) {
    if (cursor->file != NULL)
        (void)fclose(cursor->file);
    if (cursor->member != NULL)
        zip_fclose(cursor->member);
    fc_buffer_free(&cursor->block);
    *cursor = (fc_cursor){cursor->store, cursor->tensor};
}
