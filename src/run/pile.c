#include "run/pile.h"

#include <stdlib.h>

enum { BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS, KEY_BITS = 64 };

/* Whole records in the file. The place of their bucket's block before follows them there, so that
 * the blocks need no list in memory. */
typedef struct {
    uint64_t offset;
    uint64_t size; /* 0 if there is none */
} block;

typedef struct {
    fc_buffer held;
    block newest;
    uint64_t count, bytes;
} bucket;

typedef struct fc_pile_level {
    bucket buckets[BUCKETS];
    size_t next;         /* the first that has not been taken */
    uint64_t lowest;     /* the bytes that all its keys begin with, and then zeros */
    uint64_t file_start; /* what lies beyond is its own, or a deeper level's */
} level;

/* How many bits of a key follow the byte that chooses its bucket. */
static unsigned bits_left(const fc_pile *pile) {
    return KEY_BITS - BUCKET_BITS * ((unsigned)pile->depth + 1);
}

size_t fc_handful_weight(const fc_pile *pile) {
    return pile->memory / 32;
}

static uint64_t weight_of(const fc_pile *pile, const bucket *self) {
    return FC_MAX(self->bytes, self->count * pile->record_weight);
}

static fc_status write_block(fc_pile *pile, bucket *self, const void *records, size_t size,
                             fc_error *error) {
    if (size == 0)
        return FC_OK;
    fc_file *file = &pile->file;
    if (!fc_file_is_open(file))
        FC_TRY(fc_stage_scratch(pile->stage, pile->path, file, error));
    FC_TRY(fc_file_write_at(file, pile->file_size, records, size, error));
    FC_TRY(fc_file_write_at(file, pile->file_size + size, &self->newest, sizeof(block), error));
    self->newest = (block){pile->file_size, size};
    pile->file_size += size + sizeof(block);
    return FC_OK;
}

/* Moves the bucket's newest block to the end of `records`. */
static fc_status read_block(fc_pile *pile, bucket *self, fc_buffer *records, fc_error *error) {
    const block read = self->newest;
    char *room = fc_buffer_reserve(records, read.size + sizeof(block));
    if (room == NULL)
        return fc_fail_memory(error);
    FC_TRY(fc_file_read_at(&pile->file, read.offset, room, read.size + sizeof(block), error));
    memcpy(&self->newest, room + read.size, sizeof(block));
    records->size += read.size;
    return FC_OK;
}

static fc_status make_level(fc_pile *pile, fc_error *error) {
    level **made = &pile->levels[pile->depth];
    return *made != NULL || (*made = calloc(1, sizeof **made)) != NULL ? FC_OK
                                                                       : fc_fail_memory(error);
}

/* For a record that the bucket has no room for, as it is. */
static fc_status add_slowly(fc_pile *pile, bucket *self, const fc_label *record, fc_error *error) {
    const size_t most = pile->memory / BUCKETS;
    if (record->size > most)
        return write_block(pile, self, record, record->size, error);
    if (self->held.size + record->size > most) {
        FC_TRY(write_block(pile, self, self->held.data, self->held.size, error));
        self->held.size = 0;
    }
    fc_buffer_append(&self->held, record, record->size);
    return fc_buffer_status(&self->held, error);
}

/* Empties the buffer into the buckets of the current level. */
static fc_status deal(fc_pile *pile, fc_buffer *records, fc_error *error) {
    enum { SHORT_RECORD = FC_SLACK / 2 };
    bucket *buckets = pile->levels[pile->depth]->buckets;
    const unsigned shift = bits_left(pile);
    const size_t most = pile->memory / BUCKETS;
    for (fc_text rest = fc_buffer_text(records); rest.size > 0;) {
        const fc_label *record = (const fc_label *)rest.data;
        const size_t size = record->size;
        rest = fc_text_after(rest, size);
        bucket *self = &buckets[(record->key >> shift) % BUCKETS];
        self->count++;
        self->bytes += size;
        if (self->held.size + size > FC_MIN(self->held.capacity, most)) {
            FC_TRY(add_slowly(pile, self, record, error));
            continue;
        }
        char *room = self->held.data + self->held.size;
        self->held.size += size;
        __builtin_prefetch(room + size + FC_SLACK, 1); /* no CPU follows so many streams */
        if (size <= SHORT_RECORD)
            memcpy(room, record, SHORT_RECORD);
        else
            memcpy(room, record, size);
    }
    records->size = 0;
    return FC_OK;
}

fc_status fc_pile_add(fc_pile *pile, fc_buffer *records, fc_error *error) {
    FC_TRY(make_level(pile, error));
    pile->has_records = true;
    return deal(pile, records, error);
}

uint64_t fc_pile_weight(const fc_pile *pile) {
    uint64_t weight = 0;
    for (size_t i = 0; pile->has_records && i < BUCKETS; i++)
        weight += weight_of(pile, &pile->levels[0]->buckets[i]);
    return weight;
}

static uint64_t lowest_of_next(const fc_pile *pile) {
    const level *current = pile->levels[pile->depth];
    return current->lowest | (uint64_t)current->next << bits_left(pile);
}

/* Deals the next bucket into a level of its own, through the empty `room`. */
static fc_status descend(fc_pile *pile, fc_buffer *room, fc_error *error) {
    const uint64_t lowest = lowest_of_next(pile);
    level *above = pile->levels[pile->depth++];
    bucket *heavy = &above->buckets[above->next++];
    FC_TRY(make_level(pile, error));
    pile->levels[pile->depth]->lowest = lowest;
    pile->levels[pile->depth]->file_start = pile->file_size;
    FC_TRY(deal(pile, &heavy->held, error));
    while (heavy->newest.size > 0) {
        FC_TRY(read_block(pile, heavy, room, error));
        FC_TRY(deal(pile, room, error));
    }
    *heavy = (bucket){heavy->held};
    return FC_OK;
}

static fc_status take_bucket(fc_pile *pile, bucket *self, fc_handful *handful, fc_error *error) {
    fc_buffer_append(&handful->records, self->held.data, self->held.size);
    while (self->newest.size > 0)
        FC_TRY(read_block(pile, self, &handful->records, error));
    handful->count += self->count;
    self->held.size = self->count = self->bytes = 0;
    return fc_buffer_status(&handful->records, error);
}

/* Takes the next bucket, and those after it while they are light. */
static fc_status take_buckets(fc_pile *pile, fc_handful *handful, fc_error *error) {
    level *current = pile->levels[pile->depth];
    const size_t first = current->next;
    handful->lowest = lowest_of_next(pile);
    uint64_t weight = weight_of(pile, &current->buckets[first]);
    do
        FC_TRY(take_bucket(pile, &current->buckets[current->next++], handful, error));
    while (current->next < BUCKETS &&
           (weight += weight_of(pile, &current->buckets[current->next])) <=
               fc_handful_weight(pile) / 2);
    handful->bits = bits_left(pile);
    for (size_t span = 1; span < current->next - first; span *= 2)
        handful->bits++;
    return FC_OK;
}

static bool is_too_heavy(const fc_pile *pile, const bucket *self) {
    return weight_of(pile, self) > fc_handful_weight(pile) && self->count > 1 &&
           bits_left(pile) > 0;
}

static void ascend(fc_pile *pile) {
    level *spent = pile->levels[pile->depth];
    spent->next = 0;
    pile->file_size = spent->file_start;
    if (pile->depth > 0)
        pile->depth--;
    else
        pile->has_records = false;
}

fc_status fc_pile_take(fc_pile *pile, fc_handful *handful, fc_error *error) {
    handful->records.size = handful->count = 0;
    fc_status status = FC_OK;
    while (status == FC_OK && pile->has_records && handful->count == 0) {
        const level *current = pile->levels[pile->depth];
        if (current->next == BUCKETS)
            ascend(pile);
        else if (is_too_heavy(pile, &current->buckets[current->next]))
            status = descend(pile, &handful->records, error);
        else
            status = take_buckets(pile, handful, error);
    }
    if (status != FC_OK)
        pile->has_records = false;
    return status;
}

void fc_pile_free(fc_pile *pile) {
    for (size_t depth = 0; depth < FC_COUNT(pile->levels); depth++) {
        for (size_t i = 0; pile->levels[depth] != NULL && i < BUCKETS; i++)
            fc_buffer_free(&pile->levels[depth]->buckets[i].held);
        free(pile->levels[depth]);
    }
    fc_file_abandon(&pile->file);
}

/* An entry of a handful's order has, from the top: the record's group, the first two digits in
 * which keys differ, and its offset. */
enum { OFFSET_BITS = 32, DIGIT_BITS = 11, GROUP_SHIFT = OFFSET_BITS + 2 * DIGIT_BITS };

static const fc_label *record_of(const fc_handful *handful, uint64_t entry) {
    return (const fc_label *)(handful->records.data + (uint32_t)entry);
}

static void list_entries(const fc_handful *handful, uint64_t *entries) {
    const unsigned dropped = FC_MAX(handful->bits, 2U * DIGIT_BITS) - 2 * DIGIT_BITS;
    for (uint64_t i = 0, offset = 0; i < handful->count; i++) {
        const fc_label *record = record_of(handful, offset);
        entries[i] = (uint64_t)record->group << GROUP_SHIFT |
                     (record->key - handful->lowest) >> dropped << OFFSET_BITS | offset;
        offset += record->size;
    }
}

/* Entries with the same digit keep their order. */
static void sort_by_digit(const uint64_t *from, size_t count, unsigned shift, uint64_t *to) {
    uint32_t starts[1 << DIGIT_BITS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % FC_COUNT(starts)]++;
    for (uint32_t digit = 0, sum = 0; digit < FC_COUNT(starts); digit++) {
        sum += starts[digit];
        starts[digit] = sum - starts[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % FC_COUNT(starts)]++] = from[i];
}

static bool goes_before(const fc_handful *handful, uint64_t a, uint64_t b) {
    return (a ^ b) >> OFFSET_BITS == 0 && record_of(handful, a)->key < record_of(handful, b)->key;
}

/* Few keys have the same first digits. */
static void settle_ties(const fc_handful *handful, uint64_t *entries) {
    for (size_t i = 1; i < handful->count; i++) {
        const uint64_t entry = entries[i];
        size_t at = i;
        for (; at > 0 && goes_before(handful, entry, entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

const fc_label *const *fc_handful_sort(fc_handful *handful, bool has_groups) {
    const size_t count = handful->count;
    void *room = fc_buffer_reserve(&handful->order, 3 * count * sizeof(uint64_t));
    if (room == NULL)
        return NULL;
    uint64_t *entries = room;
    uint64_t *spare = entries + count;
    list_entries(handful, spare);
    sort_by_digit(spare, count, OFFSET_BITS, entries);
    sort_by_digit(entries, count, OFFSET_BITS + DIGIT_BITS, spare);
    if (has_groups)
        sort_by_digit(spare, count, GROUP_SHIFT, entries);
    else
        entries = spare;
    settle_ties(handful, entries);
    const fc_label **records = (const fc_label **)room + 2 * count;
    for (size_t i = 0; i < count; i++)
        records[i] = record_of(handful, entries[i]);
    return records;
}

void fc_handful_free(fc_handful *handful) {
    fc_buffer_free(&handful->records);
    fc_buffer_free(&handful->order);
}
