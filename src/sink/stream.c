#include "sink/stream.h"

/* Long enough to pack well. What is left of a parcel is packed in its turn, while others wait. */
#define PIECE_BYTES (128 * FC_KIB)

/* The packed bytes come before the plain ones. */
enum { PACKED, PLAIN, LANE_COUNT };

fc_status fc_stream_sink_open(fc_sink *sink, fc_error *error) {
    fc_stream_sink *self = sink->state;
    const fc_row_writer *writer = sink->format->stream;
    self->request = &sink->request;
    sink->lane_count = LANE_COUNT;
    if (writer->lay_out != NULL &&
        (self->layout = writer->lay_out(self->request, &self->arena)) == NULL)
        return fc_fail_memory(error);
    return fc_sink_open_file(sink, &self->file, error);
}

void fc_stream_sink_encode(const fc_sink *sink, const fc_rows *rows, fc_parcel *parcel) {
    fc_buffer *plain = &parcel->lanes[PLAIN];
    sink->format->stream->write_rows(sink->state, rows, plain);
    if (sink->request.packing == FC_PACK_NONE || plain->size < PIECE_BYTES)
        return;
    fc_pack(parcel->packer, sink->request.packing, fc_buffer_text(plain), &parcel->lanes[PACKED]);
    plain->size = 0;
}

static fc_status write_piece(fc_stream_sink *self, fc_buffer *plain, fc_error *error) {
    FC_TRY(fc_buffer_status(plain, error));
    bool packs = self->request->packing != FC_PACK_NONE;
    if (packs)
        fc_pack(&self->packer, self->request->packing, fc_buffer_text(plain), &self->packed);
    fc_status status = fc_file_write_buffer(&self->file, packs ? &self->packed : plain, error);
    self->packed.size = plain->size = 0;
    self->has_bytes = true;
    return status;
}

fc_status fc_stream_spill(fc_stream_sink *stream, fc_buffer *text, fc_error *error) {
    return text->size >= PIECE_BYTES ? write_piece(stream, text, error) : FC_OK;
}

/* The header waits for the first row, so that input that is refused leaves a pipe empty. */
static fc_status write_header_once(fc_sink *sink, fc_error *error) {
    fc_stream_sink *self = sink->state;
    if (self->has_header || sink->format->stream->write_header == NULL)
        return FC_OK;
    self->has_header = true;
    fc_buffer text = {0};
    fc_status status = sink->format->stream->write_header(self, &text, error);
    if (status == FC_OK)
        status = write_piece(self, &text, error);
    fc_buffer_free(&text);
    return status;
}

fc_status fc_stream_sink_commit(fc_sink *sink, fc_parcel *parcel, fc_error *error) {
    fc_stream_sink *self = sink->state;
    FC_TRY(write_header_once(sink, error));
    FC_TRY(fc_file_write_buffer(&self->file, &parcel->lanes[PACKED], error));
    self->has_bytes = true;
    return parcel->lanes[PLAIN].size > 0 ? write_piece(self, &parcel->lanes[PLAIN], error) : FC_OK;
}

fc_status fc_stream_sink_finish(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    (void)totals;
    fc_stream_sink *self = sink->state;
    FC_TRY(write_header_once(sink, error));
    /* An empty file is neither gzip nor zstd; a piece that holds nothing is. */
    if (!self->has_bytes)
        FC_TRY(write_piece(self, &(fc_buffer){0}, error));
    return fc_file_close(&self->file, error);
}

void fc_stream_sink_close(fc_sink *sink) {
    fc_stream_sink *self = sink->state;
    fc_file_abandon(&self->file);
    fc_packer_free(&self->packer);
    fc_buffer_free(&self->packed);
    fc_arena_free(&self->arena);
}
