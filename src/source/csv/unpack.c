#include "source/csv/unpack.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "source/csv/inflate.h"

struct fc_unpacker {
    ZSTD_DStream *zstd; /* NULL for gzip */
    /* ISA-L is the quicker by far, but its version 2.30 misreads a header that comes in pieces. */
    z_stream header;
    fc_inflater body;
    bool in_body;
    bool between_members;
};

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };

static bool is_gzip(fc_text start) {
    return fc_text_starts_with(start, fc_text_of("\x1F\x8B"));
}

static bool is_zstd(fc_text start) {
    uint32_t magic = 0;
    memcpy(&magic, start.data, FC_MIN(start.size, sizeof magic));
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

bool fc_is_packed(fc_text start) {
    return is_gzip(start) || is_zstd(start);
}

fc_status fc_unpacker_for(fc_text start, fc_unpacker **unpacker, fc_error *error) {
    *unpacker = NULL;
    if (!fc_is_packed(start))
        return FC_OK;
    fc_unpacker *made = *unpacker = calloc(1, sizeof *made);
    if (made == NULL || (is_gzip(start) ? inflateInit2(&made->header, GZIP_WINDOW_BITS) != Z_OK
                                        : (made->zstd = ZSTD_createDStream()) == NULL))
        return fc_fail_memory(error);
    return FC_OK;
}

void fc_unpacker_free(fc_unpacker *unpacker) {
    if (unpacker == NULL)
        return;
    ZSTD_freeDStream(unpacker->zstd);
    inflateEnd(&unpacker->header);
    free(unpacker);
}

static fc_status damaged(const fc_unpacker *unpacker, const char *reason, fc_error *error) {
    return fc_fail(error, FC_BAD_DATA,
                   "the %s data is damaged (%s); copy or compress the file again",
                   unpacker->zstd != NULL ? "zstd" : "gzip", reason);
}

static fc_status read_gzip_header(fc_unpacker *unpacker, fc_text *packed, fc_error *error) {
    enum { BEFORE_A_BLOCK = 128 };
    z_stream *stream = &unpacker->header;
    if (unpacker->between_members) {
        /* As gzip does, pass over the zeros that tar and tapes pad with. */
        while (packed->size > 0 && packed->data[0] == 0)
            *packed = fc_text_after(*packed, 1);
        if (packed->size == 0)
            return FC_OK;
        inflateReset(stream);
        unpacker->between_members = false;
    }
    stream->next_in = (const Bytef *)packed->data;
    stream->avail_in = (uInt)packed->size;
    stream->next_out = (Bytef *)&unpacker->body; /* it gets no room, but must have a place */
    int code = inflate(stream, Z_BLOCK);
    *packed = fc_text_after(*packed, packed->size - stream->avail_in);
    if (code != Z_OK && code != Z_BUF_ERROR)
        return damaged(unpacker, stream->msg != NULL ? stream->msg : zError(code), error);
    if ((unpacker->in_body = stream->data_type & BEFORE_A_BLOCK))
        fc_inflate_start(&unpacker->body);
    return FC_OK;
}

static fc_status unpack_gzip(fc_unpacker *unpacker, fc_text *packed, size_t wanted, fc_buffer *out,
                             fc_error *error) {
    if (!unpacker->in_body)
        return read_gzip_header(unpacker, packed, error);
    const char *fault = fc_inflate(&unpacker->body, packed, wanted, out);
    unpacker->between_members = fc_inflate_is_done(&unpacker->body);
    unpacker->in_body = !unpacker->between_members;
    FC_TRY(fc_buffer_status(out, error));
    return fault != NULL ? damaged(unpacker, fault, error) : FC_OK;
}

static fc_status unpack_zstd(fc_unpacker *unpacker, fc_text *packed, size_t wanted, fc_buffer *out,
                             fc_error *error) {
    if (unpacker->between_members && packed->size == 0)
        return FC_OK;
    ZSTD_inBuffer from = {packed->data, packed->size, 0};
    ZSTD_outBuffer to = {out->data + out->size, wanted, 0};
    size_t code = ZSTD_decompressStream(unpacker->zstd, &to, &from);
    *packed = fc_text_after(*packed, from.pos);
    out->size += to.pos;
    unpacker->between_members = code == 0;
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return fc_fail_memory(error);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return fc_fail(error, FC_BAD_DATA,
                       "the zstd window is over 128 MiB; pipe the file through zstd -dc --long=31");
    return ZSTD_isError(code) ? damaged(unpacker, ZSTD_getErrorName(code), error) : FC_OK;
}

fc_status fc_unpack(fc_unpacker *unpacker, fc_text *packed, size_t wanted, fc_buffer *out,
                    fc_error *error) {
    if (fc_buffer_reserve(out, wanted) == NULL)
        return fc_fail_memory(error);
    return (unpacker->zstd != NULL ? unpack_zstd : unpack_gzip)(unpacker, packed, wanted, out,
                                                                error);
}

fc_status fc_unpack_finish(const fc_unpacker *unpacker, fc_error *error) {
    return unpacker->between_members ? FC_OK : damaged(unpacker, "it is truncated", error);
}
