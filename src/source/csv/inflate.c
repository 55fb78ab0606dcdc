/* ISA-L's fast loop, on meeting damage, leaves wrong counts and bytes that it never wrote. Its
 * careful loop, which has the last few bytes of any input, does not. */
#include "source/csv/inflate.h"

enum {
    CAREFUL_BYTES = 7,
    /* After such a count, it may also read a few hundred bytes before its output, but only if that
     * is as long as its history. */
    MARGIN_BYTES = 4096,
};

void fc_inflate_start(fc_inflater *inflater) {
    isal_inflate_init(&inflater->now);
    inflater->now.crc_flag = ISAL_GZIP_NO_HDR_VER;
}

static int call(struct inflate_state *state, fc_text packed, size_t wanted, const fc_buffer *out) {
    state->next_in = (uint8_t *)packed.data;
    state->avail_in = (uint32_t)packed.size;
    state->next_out = (uint8_t *)out->data + out->size;
    state->avail_out = (uint32_t)wanted;
    return isal_inflate(state);
}

static void count_call(const struct inflate_state *state, fc_text *packed, fc_buffer *out) {
    *packed = fc_text_after(*packed, (size_t)((const char *)state->next_in - packed->data));
    out->size = (size_t)((char *)state->next_out - out->data);
}

/* So that the text before the damage does not depend on how much was wanted at a time. */
static void repeat_carefully(struct inflate_state *state, fc_text packed, fc_buffer *out) {
    const size_t room = 2 * sizeof state->tmp_out_buffer;
    while (fc_buffer_reserve(out, room) != NULL) {
        int code =
            call(state, (fc_text){packed.data, FC_MIN(packed.size, CAREFUL_BYTES)}, room, out);
        count_call(state, &packed, out);
        if (code != ISAL_DECOMP_OK || packed.size == 0 || state->block_state == ISAL_BLOCK_FINISH)
            return;
    }
}

const char *fc_inflate(fc_inflater *inflater, fc_text *packed, size_t wanted, fc_buffer *out) {
    inflater->before = inflater->now;
    int code = call(&inflater->now, *packed,
                    out->size < MARGIN_BYTES ? FC_MIN(wanted, MARGIN_BYTES) : wanted, out);
    if (code != ISAL_DECOMP_OK && code != ISAL_INCORRECT_CHECKSUM) {
        repeat_carefully(&inflater->before, *packed, out);
        return "invalid code";
    }
    count_call(&inflater->now, packed, out);
    return code == ISAL_DECOMP_OK ? NULL : "incorrect data check";
}
