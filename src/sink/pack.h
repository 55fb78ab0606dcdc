/* Compression of output. Each piece becomes a gzip member or zstd frame of its own, so workers can
 * pack at the same time, and the pieces end to end unpack as one stream. */
#pragma once

#include "base/buffer.h"

typedef enum { FC_PACK_NONE, FC_PACK_GZIP, FC_PACK_ZSTD } fc_packing;

/* "", ".gz" and ".zst". */
extern const char *const FC_PACKING_ENDINGS[];

/* One thread's working memory. All zeros is an empty one. */
typedef struct {
    struct fc_deflater *gzip;
    struct ZSTD_CCtx_s *zstd;
} fc_packer;

/* Appends the packed piece. Only lack of memory can fail it, which shows in `out`. */
void fc_pack(fc_packer *packer, fc_packing packing, fc_text piece, fc_buffer *out);
void fc_packer_free(fc_packer *packer);
