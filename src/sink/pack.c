#include "sink/pack.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zstd.h>

const char *const FC_PACKING_ENDINGS[] = {"", ".gz", ".zst"};

/* ISA-L's levels are its own. This one packs a little better than gzip -1, several times faster. */
enum { GZIP_LEVEL = 2 };

typedef struct fc_deflater {
    struct isal_zstream stream;
    _Alignas(16) uint8_t memory[ISAL_DEF_LVL2_DEFAULT];
} deflater;

static bool pack_gzip(fc_packer *packer, fc_text piece, fc_buffer *out) {
    /* What does not shrink is stored, at a few bytes for each block. */
    size_t most = piece.size + piece.size / 1000 + ISAL_DEF_MAX_HDR_SIZE;
    char *room = most <= UINT32_MAX ? fc_buffer_reserve(out, most) : NULL;
    if (packer->gzip == NULL)
        packer->gzip = calloc(1, sizeof *packer->gzip);
    if (room == NULL || packer->gzip == NULL)
        return false;
    struct isal_zstream *stream = &packer->gzip->stream;
    isal_deflate_stateless_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = GZIP_LEVEL;
    stream->level_buf = packer->gzip->memory;
    stream->level_buf_size = sizeof packer->gzip->memory;
    stream->next_in = (uint8_t *)piece.data;
    stream->avail_in = (uint32_t)piece.size;
    stream->end_of_stream = 1;
    stream->next_out = (uint8_t *)room;
    stream->avail_out = (uint32_t)most;
    if (isal_deflate_stateless(stream) != COMP_OK)
        return false;
    out->size += stream->total_out;
    return true;
}

static bool pack_zstd(fc_packer *packer, fc_text piece, fc_buffer *out) {
    size_t most = ZSTD_compressBound(piece.size);
    char *room = fc_buffer_reserve(out, most);
    if (packer->zstd == NULL)
        packer->zstd = ZSTD_createCCtx();
    if (room == NULL || packer->zstd == NULL)
        return false;
    (void)ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(packer->zstd, room, most, piece.data, piece.size);
    if (ZSTD_isError(size))
        return false;
    out->size += size;
    return true;
}

void fc_pack(fc_packer *packer, fc_packing packing, fc_text piece, fc_buffer *out) {
    if (!(packing == FC_PACK_GZIP ? pack_gzip : pack_zstd)(packer, piece, out))
        out->failed = true;
}

void fc_packer_free(fc_packer *packer) {
    free(packer->gzip);
    ZSTD_freeCCtx(packer->zstd);
    *packer = (fc_packer){0};
}
