#include "sink/memory.h"

#include "sink/lanes.h"

_Static_assert(FEATCOL_FLOAT16 == (int)FC_FLOAT16 && FEATCOL_INT64 == (int)FC_INT64 &&
                   FEATCOL_BOOL + 1 == (int)FC_DTYPE_COUNT,
               "the public types begin with the dtypes");

typedef struct fc_memory_lane {
    size_t output; /* its place in the program */
    const fc_part *part;
    fc_buffer bytes;
    fc_shape shape;
} lane;

bool fc_memory_start(fc_memory *memory, const fc_program *program) {
    *memory = (fc_memory){program};
    fc_arena *arena = &memory->arena;
    size_t most = program->output_count * FC_MAX_PARTS;
    memory->tensors = fc_arena_alloc(arena, most, sizeof *memory->tensors);
    memory->lanes = fc_arena_alloc(arena, most, sizeof *memory->lanes);
    for (size_t i = 0; !arena->out_of_memory && i < program->output_count; i++) {
        const fc_output *output = program->outputs[i];
        for (const fc_part *part = output->parts; part < output->parts + output->part_count;
             part++) {
            memory->lanes[memory->count] = (lane){i, part};
            memory->tensors[memory->count++] =
                (featcol_tensor){fc_arena_format(arena, "%s%s", output->name, part->suffix),
                                 (featcol_type)part->dtype};
        }
    }
    fc_memory_clear(memory);
    return !arena->out_of_memory;
}

void fc_memory_clear(fc_memory *memory) {
    memory->rows = 0;
    for (size_t i = 0; i < memory->count; i++) {
        fc_buffer *bytes = &memory->lanes[i].bytes;
        bytes->size = 0;
        bytes->failed = false;
        if (memory->lanes[i].part->role == FC_PART_OFFSETS)
            fc_buffer_append(bytes, &(int64_t){0}, sizeof(int64_t));
    }
}

size_t fc_memory_add(fc_memory *memory, const fc_rows *rows) {
    size_t bytes = 0;
    for (lane *at = memory->lanes; at < memory->lanes + memory->count; at++) {
        fc_part_encode(at->part, &rows->blocks[at->output], rows->batch.rows, memory->rows,
                       &at->bytes);
        bytes += at->bytes.size;
    }
    memory->rows += rows->batch.rows;
    return bytes;
}

fc_status fc_memory_finish(fc_memory *memory, fc_error *error) {
    for (size_t i = 0; i < memory->count; i++) {
        lane *at = &memory->lanes[i];
        const fc_output *output = memory->program->outputs[at->output];
        if (at->part->role == FC_PART_SHAPE) {
            int64_t shape[] = {(int64_t)memory->rows, fc_part_width(output, &at->bytes, 0)};
            at->bytes.size = 0;
            fc_buffer_append(&at->bytes, shape, sizeof shape);
        }
        FC_TRY(fc_buffer_status(&at->bytes, error));
        at->shape = fc_part_shape(output, at->part, at->bytes.size);
        featcol_tensor *tensor = &memory->tensors[i];
        *tensor = (featcol_tensor){tensor->name,
                                   tensor->type,
                                   (size_t)at->shape.rank,
                                   at->shape.dims,
                                   fc_buffer_text(&at->bytes).data,
                                   at->bytes.size};
    }
    return FC_OK;
}

void fc_memory_free(fc_memory *memory) {
    for (size_t i = 0; i < memory->count; i++)
        fc_buffer_free(&memory->lanes[i].bytes);
    fc_arena_free(&memory->arena);
    *memory = (fc_memory){0};
}
