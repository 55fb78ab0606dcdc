#include "run/strands.h"

#include "base/hash.h"

typedef enum { PART, FIELD, MISSING, CELL } role;

enum { TEXTS = 0, COUNTED = 0 };

typedef struct fc_strand {
    role role;
    size_t slot;      /* of the part, field or cell */
    size_t item_size; /* or TEXTS */
    size_t stride;    /* the items of each row; or COUNTED, if the record says how many */
} strand;

static bool add(fc_strands *self, strand added, fc_arena *arena) {
    self->row_bytes += added.item_size != TEXTS && added.stride != COUNTED
                           ? added.item_size * added.stride
                           : sizeof(fc_text);
    return FC_APPEND(arena, self->strands, self->count, added);
}

static bool add_field(fc_strands *self, size_t slot, fc_arena *arena) {
    const fc_kind kind = self->request->program->steps[slot]->kind;
    if (kind == FC_KIND_TEXT)
        return add(self, (strand){FIELD, slot, TEXTS, COUNTED}, arena);
    return add(self, (strand){FIELD, slot, fc_kind_size(kind), COUNTED}, arena) &&
           add(self, (strand){MISSING, slot, 1, COUNTED}, arena);
}

bool fc_strands_list(fc_strands *self, const fc_request *request, bool of_fields, fc_arena *arena) {
    const fc_program *program = request->program;
    *self = (fc_strands){request};
    bool ok = true;
    for (size_t i = 0; ok && !of_fields && i < request->part_count; i++) {
        const fc_row_part *part = &request->parts[i];
        ok = add(self, (strand){PART, i, fc_dtype_size(part->dtype), part->stride}, arena);
    }
    for (size_t i = 0; ok && of_fields && i < program->step_count; i++)
        ok = !fc_is_field(program->steps[i]) || add_field(self, i, arena);
    for (size_t i = 0; ok && i < request->passthrough_count; i++)
        ok = add(self, (strand){CELL, request->passthrough[i].cell, TEXTS, 1}, arena);
    return ok;
}

/* The strand's items, which are NULL if all are zeros, and where each row's are. Its kind is not
 * set. */
static fc_value find(const strand *self, const fc_request *request, const fc_rows *rows) {
    if (self->role == CELL)
        return (fc_value){.items = rows->batch.cells[self->slot], .stride = 1};
    if (self->role == FIELD || self->role == MISSING) {
        const fc_value *value = &rows->batch.values[self->slot];
        return self->role == FIELD ? *value : fc_value_like(value, 0, value->missing);
    }
    const fc_row_part *part = &request->parts[self->slot];
    return (fc_value){.items = fc_row_part_items(part, rows),
                      .offsets = rows->blocks[part->place].offsets,
                      self->stride};
}

static void install_part(const fc_row_part *part, fc_value made, fc_block *block) {
    if (part->role == FC_PART_VALUES)
        *block = (fc_block){made.items, made.count, made.offsets, block->indices};
    else if (part->role == FC_PART_INDICES)
        block->indices = made.items;
    else if (part->role == FC_PART_WEIGHTS)
        block->weights = made.items;
    else
        block->lengths = made.items;
}

static void install(const strand *self, fc_value made, const fc_request *request, fc_rows *rows) {
    switch (self->role) {
    case PART:
        install_part(&request->parts[self->slot], made,
                     &rows->blocks[request->parts[self->slot].place]);
        break;
    case FIELD:
        made.kind = request->program->steps[self->slot]->kind;
        rows->batch.values[self->slot] = made;
        break;
    case MISSING:
        rows->batch.values[self->slot].missing = made.items;
        break;
    case CELL:
        rows->batch.cells[self->slot] = made.items;
    }
}

/* A count takes one byte, or LONG_COUNT and four more. */
enum { LONG_COUNT = UINT8_MAX };

static size_t count_size(size_t count) {
    return count < LONG_COUNT ? 1 : 1 + sizeof(uint32_t);
}

static char *put_count(char *out, size_t count) {
    *out++ = (char)FC_MIN(count, LONG_COUNT);
    return count < LONG_COUNT ? out : mempcpy(out, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
}

static size_t take_count(const char **in) {
    size_t count = (uint8_t)(*in)[0];
    *in += count_size(count);
    return count < LONG_COUNT ? count : fc_load32(*in - sizeof(uint32_t));
}

/* Wide rows are mostly zeros, if they are one-hot or padded. So each line of a long piece is a byte
 * that marks its words that are not zero, and then those. A counted piece is kept whole, so that
 * its record's size tells what it will take. */
enum { WORD = sizeof(uint64_t), LINE = 8 * WORD, LONG_PIECE = 2 * LINE };

static size_t bytes_in_lines(const strand *self) {
    const size_t size = self->stride * self->item_size;
    return size >= LONG_PIECE ? size - size % LINE : 0;
}

static inline bool is_blank(const char *line) {
    uint64_t any = 0;
    for (size_t at = 0; at < LINE; at += WORD)
        any |= fc_load64(line + at);
    return any == 0;
}

static size_t line_size(const char *line) {
    size_t size = 1;
    for (size_t at = is_blank(line) ? LINE : 0; at < LINE; at += WORD)
        size += fc_load64(line + at) != 0 ? WORD : 0;
    return size;
}

static char *put_line(char *restrict out, const char *line) {
    unsigned marked = 0;
    for (unsigned i = is_blank(line) ? LINE / WORD : 0; i < LINE / WORD; i++)
        marked |= (unsigned)(fc_load64(line + i * WORD) != 0) << i;
    *out++ = (char)marked;
    if (marked == UINT8_MAX)
        return mempcpy(out, line, LINE);
    for (; marked != 0; marked &= marked - 1)
        out = mempcpy(out, line + __builtin_ctz(marked) * WORD, WORD);
    return out;
}

static const char *take_line(const char *in, char *restrict line) {
    unsigned marked = (uint8_t)*in++;
    if (marked == UINT8_MAX) {
        memcpy(line, in, LINE);
        return in + LINE;
    }
    memset(line, 0, LINE);
    for (; marked != 0; marked &= marked - 1, in += WORD)
        memcpy(line + __builtin_ctz(marked) * WORD, in, WORD);
    return in;
}

/* A call would cost more than the copy, for the usual pieces of a few numbers. */
static inline void copy(char *to, const char *from, size_t size) {
    if (size >= 4 && size <= 8) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        memcpy(to, from, size);
    }
}

static inline size_t piece_size(const char *piece, size_t size, size_t in_lines) {
    size -= in_lines;
    for (size_t at = 0; at < in_lines; at += LINE)
        size += line_size(piece + at);
    return size;
}

static inline char *put_piece(char *out, const char *piece, size_t size, size_t in_lines) {
    for (size_t at = 0; at < in_lines; at += LINE)
        out = put_line(out, piece + at);
    copy(out, piece + in_lines, size - in_lines);
    return out + size - in_lines;
}

static inline const char *take_piece(const char *in, char *piece, size_t size, size_t in_lines) {
    for (size_t at = 0; at < in_lines; at += LINE)
        in = take_line(in, piece + at);
    copy(piece + in_lines, in, size - in_lines);
    return in + size - in_lines;
}

static size_t texts_size(const fc_text *texts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += count_size(texts[i].size) + texts[i].size;
    return size;
}

static char *put_texts(char *out, const fc_text *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out = put_count(out, texts[i].size);
        copy(out, texts[i].data, texts[i].size);
        out += texts[i].size;
    }
    return out;
}

static const char *take_texts(const char *in, fc_text *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const size_t size = take_count(&in);
        texts[i] = (fc_text){in, size};
        in += size;
    }
    return in;
}

/* Adds what the strand takes in each row's record. */
static void measure_strand(strand self, fc_value found, size_t rows, size_t *restrict sizes) {
    const size_t size = self.item_size;
    const size_t in_lines = bytes_in_lines(&self);
    for (size_t row = 0; row < rows; row++) {
        const size_t first = fc_value_start(&found, row);
        const size_t count = fc_value_length(&found, row);
        sizes[row] += (self.stride == COUNTED ? count_size(count) : 0) +
                      (size != TEXTS ? piece_size((const char *)found.items + first * size,
                                                  count * size, in_lines)
                                     : texts_size(found.texts + first, count));
    }
}

/* Writes the strand at each row's cursor, and moves them on. */
static void put_strand(strand self, fc_value found, size_t rows, char **cursors) {
    const size_t size = self.item_size;
    const size_t in_lines = bytes_in_lines(&self);
    for (size_t row = 0; row < rows; row++) {
        const size_t first = fc_value_start(&found, row);
        const size_t count = fc_value_length(&found, row);
        char *out = self.stride == COUNTED ? put_count(cursors[row], count) : cursors[row];
        cursors[row] = size != TEXTS ? put_piece(out, (const char *)found.items + first * size,
                                                 count * size, in_lines)
                                     : put_texts(out, found.texts + first, count);
    }
}

/* Appends records with room for so many bytes after their labels, where it sets the cursors. */
static bool lay_out(const size_t *sizes, size_t count, size_t group, fc_buffer *records,
                    char **cursors) {
    size_t total = count * sizeof(fc_label);
    for (size_t row = 0; row < count; row++)
        total += sizes[row];
    char *out = total <= UINT32_MAX ? fc_buffer_extend(records, total) : NULL;
    for (size_t row = 0; out != NULL && row < count; row++) {
        fc_label *label = (fc_label *)out;
        cursors[row] = (char *)(label + 1);
        out += sizeof *label + sizes[row];
        label->size = (uint32_t)(out - (char *)label);
        label->group = (uint16_t)group;
    }
    return out != NULL;
}

bool fc_strands_pack(const fc_strands *self, const fc_rows *rows, size_t group, fc_arena *arena,
                     fc_buffer *records) {
    const size_t count = rows->batch.rows;
    fc_value *found = fc_arena_alloc(arena, self->count, sizeof *found);
    size_t *sizes = fc_arena_zeroed(arena, count, sizeof *sizes);
    char **cursors = fc_arena_alloc(arena, count, sizeof *cursors);
    if (found == NULL || sizes == NULL || cursors == NULL)
        return false;
    for (size_t i = 0; i < self->count; i++) {
        found[i] = find(&self->strands[i], self->request, rows);
        if (found[i].items == NULL &&
            (found[i].items = fc_arena_zeroed(arena, found[i].count, 1)) == NULL)
            return false;
        measure_strand(self->strands[i], found[i], count, sizes);
    }
    if (!lay_out(sizes, count, group, records, cursors))
        return false;
    for (size_t i = 0; i < self->count; i++)
        put_strand(self->strands[i], found[i], count, cursors);
    return true;
}

/* Reads the strand at each row's cursor, and moves them on. */
static bool take_strand(const strand *self, const char **cursors, size_t rows, fc_arena *arena,
                        fc_value *made) {
    const size_t size = self->item_size;
    const size_t in_lines = bytes_in_lines(self);
    fc_value taken = {.stride = self->stride};
    if (self->stride == COUNTED) {
        uint32_t *offsets = fc_arena_zeroed(arena, rows + 1, sizeof *offsets);
        if ((taken.offsets = offsets) == NULL)
            return false;
        for (size_t row = 0; row < rows; row++)
            offsets[row + 1] = offsets[row] + (uint32_t)take_count(&cursors[row]);
    }
    taken.count = fc_value_start(&taken, rows);
    void *items = fc_arena_alloc(arena, taken.count, size != TEXTS ? size : sizeof(fc_text));
    for (size_t row = 0; items != NULL && row < rows; row++) {
        const size_t first = fc_value_start(&taken, row);
        const size_t count = fc_value_length(&taken, row);
        cursors[row] = size != TEXTS ? take_piece(cursors[row], (char *)items + first * size,
                                                  count * size, in_lines)
                                     : take_texts(cursors[row], (fc_text *)items + first, count);
    }
    *made = taken;
    return (made->items = items) != NULL;
}

bool fc_strands_unpack(const fc_strands *self, const fc_label *const *records, size_t count,
                       fc_arena *arena, fc_rows *rows) {
    const fc_program *program = self->request->program;
    *rows = (fc_rows){{count, arena, .slots = program->slots,
                       .cells = fc_arena_alloc(arena, program->cell_count, sizeof(fc_text *)),
                       .values = fc_arena_alloc(arena, program->step_count, sizeof(fc_value))},
                      fc_arena_zeroed(arena, program->output_count, sizeof(fc_block))};
    const char **cursors = fc_arena_alloc(arena, count, sizeof *cursors);
    if (cursors == NULL || arena->out_of_memory)
        return false;
    for (size_t row = 0; row < count; row++)
        cursors[row] = (const char *)(records[row] + 1);
    for (const strand *at = self->strands; at < self->strands + self->count; at++) {
        fc_value made;
        if (!take_strand(at, cursors, count, arena, &made))
            return false;
        install(at, made, self->request, rows);
    }
    return true;
}
