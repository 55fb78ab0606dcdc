/* Sorts any number of records by random keys, in flat memory. They are dealt into buckets by their
 * keys' first byte, and a bucket that outgrows its memory goes on in a scratch file. They come back
 * in handfuls that can each be sorted in cache. A bucket that is too heavy for one is dealt again
 * by the next byte. */
#pragma once

#include "sink/stage/stage.h"

/* What a record begins with. It may lie at any address. */
typedef struct __attribute__((packed, may_alias)) {
    uint64_t key;
    uint32_t size;  /* with this label */
    uint16_t group; /* below 1,024 */
} fc_label;

/* Set the first four members, and zero the rest. One thread at a time may use it. */
typedef struct {
    fc_stage *stage;
    const char *path;     /* for fc_stage_scratch */
    size_t memory;        /* for the buckets of one byte of the keys */
    size_t record_weight; /* what even a short record takes, once it is put to use */

    bool has_records;
    struct fc_pile_level *levels[sizeof(uint64_t)];
    size_t depth;
    fc_file file;
    uint64_t file_size;
} fc_pile;

/* Some records whose keys follow each other. All zeros is an empty one. */
typedef struct {
    fc_buffer records;
    size_t count;
    uint64_t lowest; /* no key is below it, */
    unsigned bits;   /* and so many bits hold how far each is above it */
    fc_buffer order;
} fc_handful;

/* What a handful weighs at most, unless it is one record. */
size_t fc_handful_weight(const fc_pile *pile);
/* What all its records weigh, before any is taken. */
uint64_t fc_pile_weight(const fc_pile *pile);

/* Moves the records out of the buffer. */
fc_status fc_pile_add(fc_pile *pile, fc_buffer *records, fc_error *error) FC_CHECKED;
/* Takes the records with the lowest keys. Once it gives none, the pile may be added to again. After
 * a failure it gives none, and can only be freed. */
fc_status fc_pile_take(fc_pile *pile, fc_handful *handful, fc_error *error) FC_CHECKED;
void fc_pile_free(fc_pile *pile);

/* The records by group, and then by key. NULL if memory ran out. */
const fc_label *const *fc_handful_sort(fc_handful *handful, bool has_groups);
void fc_handful_free(fc_handful *handful);
