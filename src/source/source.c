#include "source/source.h"

/* Where `position` in all the inputs lies in a file that takes `size` bytes from `start`. */
static uint64_t within(uint64_t position, uint64_t start, uint64_t size) {
    return position > start ? FC_MIN(position - start, size) : 0;
}

static void find_portion(fc_tour *tour, const fc_inputs *inputs) {
    for (size_t i = 0; tour->begun == 1 && i < inputs->path_count; i++)
        tour->total += inputs->sizes[i];
    const uint64_t start = tour->start = tour->path > 0 ? tour->start + tour->portion.file_size : 0;
    const uint64_t size = inputs->sizes[tour->path];
    const uint64_t from = fc_shard_start(tour->total, inputs->shard_index, inputs->shard_count);
    const uint64_t to = fc_shard_start(tour->total, inputs->shard_index + 1, inputs->shard_count);
    /* By their middles, N files of about one size go to N different shards. */
    const uint64_t middle = start + size / 2;
    const bool is_last = inputs->shard_index + 1 == inputs->shard_count;
    tour->portion = (fc_portion){within(from, start, size), within(to, start, size), size,
                                 middle >= from && (middle < to || is_last)};
}

void fc_tour_next(fc_tour *tour, const fc_inputs *inputs, fc_claim *claim) {
    if ((claim->ends_input = tour->begun / inputs->path_count >= inputs->epochs))
        return;
    tour->path = tour->begun++ % inputs->path_count;
    claim->starts_epoch = tour->path == 0 && tour->begun > 1;
    if (inputs->shard_count > 0)
        find_portion(tour, inputs);
}

fc_status fc_check_fallbacks(const fc_program *program, const bool *fell_back, fc_buffer *first,
                             fc_error *error) {
    const fc_wanted wanted = fc_program_wanted(program);
    if (first->size == 0)
        fc_buffer_append(first, fell_back, wanted.names.count * sizeof *fell_back);
    FC_TRY(fc_buffer_status(first, error));
    for (size_t i = 0; i < wanted.names.count; i++)
        if (fell_back[i] != ((const bool *)first->data)[i])
            return fc_fail(
                error, FC_BAD_DATA,
                "only some of the files have a cell %s, and the others would give %s in its "
                "place; name a cell that they all have",
                FC_QUOTE(wanted.names.names[i]), FC_QUOTE(wanted.fallbacks[i]));
    return FC_OK;
}

fc_status fc_source_next(const fc_source_type *type, void *self, void *part, size_t bytes,
                         fc_claim *claim, fc_frame *frame, fc_passed *passed, fc_error *error) {
    *frame = (fc_frame){0};
    fc_status status = type->claim(self, part, bytes, claim, error);
    if (status == FC_OK && claim->bytes > 0)
        status = type->load(part, frame, error);
    if (type->enter != NULL)
        type->enter(self, part, passed);
    if (status == FC_BAD_DATA)
        error->where = type->locate(part, FC_START_OF_PART, &(fc_text){0});
    return status;
}
