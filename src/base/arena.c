#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/c_locale.h"

enum { FIRST_BLOCK_BYTES = 4096 };

/* The fault sweeps give each piece an allocation of its own, so that each can be made to fail. */
#ifdef FC_ARENA_PIECES_APART
enum { LARGEST_SHARED_BLOCK_BYTES = 1 };
#else
enum { LARGEST_SHARED_BLOCK_BYTES = 8 << 20 };
#endif

typedef struct fc_arena_block {
    struct fc_arena_block *earlier;
    size_t capacity;
    alignas(FC_ARENA_ALIGNMENT) char data[];
} block;

static void open_block(fc_arena *arena, block *opened) {
    arena->blocks = opened;
    arena->next = opened->data;
    arena->room = opened->capacity;
    ASAN_POISON_MEMORY_REGION(opened->data, opened->capacity + FC_SLACK);
}

/* Blocks double in size, so that after a few resets one of them holds a whole batch. */
static bool add_block(fc_arena *arena, size_t size) {
    size_t doubled = arena->blocks != NULL ? 2 * arena->blocks->capacity : FIRST_BLOCK_BYTES;
    size_t capacity = FC_MAX(size, FC_MIN(doubled, LARGEST_SHARED_BLOCK_BYTES));
    block *added = malloc(sizeof *added + capacity + FC_SLACK);
    if (added == NULL)
        return false;
    added->earlier = arena->blocks;
    added->capacity = capacity;
    open_block(arena, added);
    return true;
}

bool fc_arena_make_room(fc_arena *arena, size_t size) {
    if (arena->limit != 0 && arena->used + size > arena->limit) {
        arena->over_limit = true;
        return false;
    }
    if ((arena->blocks == NULL || size > arena->room) && !add_block(arena, size)) {
        arena->out_of_memory = true;
        return false;
    }
    return true;
}

void *fc_arena_zeroed(fc_arena *arena, size_t count, size_t item_size) {
    void *piece = fc_arena_alloc(arena, count, item_size);
    return piece != NULL ? memset(piece, 0, count * item_size) : NULL;
}

char *fc_arena_copy(fc_arena *arena, fc_text text) {
    char *copy = fc_arena_alloc(arena, text.size + 1, 1);
    if (copy == NULL)
        return NULL;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

fc_text fc_arena_lowered(fc_arena *arena, fc_text text) {
    char *copy = fc_arena_copy(arena, text);
    for (size_t i = 0; copy != NULL && i < text.size; i++)
        copy[i] = fc_lower(copy[i]);
    return (fc_text){copy, copy != NULL ? text.size : 0};
}

char *fc_arena_vformat(fc_arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int size = fc_vformat(NULL, 0, format, arguments);
    char *string = size >= 0 ? fc_arena_alloc(arena, (size_t)size + 1, 1) : NULL;
    if (string != NULL)
        (void)fc_vformat(string, (size_t)size + 1, format, again);
    va_end(again);
    return string;
}

char *fc_arena_format(fc_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = fc_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

void *fc_arena_grow(fc_arena *arena, void *items, size_t count, size_t item_size) {
    /* The capacity is implied: the power of two at or above the count. */
    if ((count & (count - 1)) != 0)
        return items;
    void *grown = fc_arena_alloc(arena, count == 0 ? 1 : 2 * count, item_size);
    if (grown != NULL && count > 0)
        memcpy(grown, items, count * item_size);
    return grown;
}

bool fc_arena_append(fc_arena *arena, void *items_at, size_t *count, const void *item,
                     size_t size) {
    char *items;
    memcpy(&items, items_at, sizeof items);
    if ((items = fc_arena_grow(arena, items, *count, size)) == NULL)
        return false;
    memcpy(items + (*count)++ * size, item, size);
    memcpy(items_at, &items, sizeof items);
    return true;
}

static void free_blocks(block *newest) {
    while (newest != NULL) {
        block *earlier = newest->earlier;
        free(newest);
        newest = earlier;
    }
}

void fc_arena_reset(fc_arena *arena, size_t keep) {
    block *newest = arena->blocks;
    *arena = (fc_arena){.limit = arena->limit};
    if (newest == NULL || newest->capacity > keep) {
        free_blocks(newest);
        return;
    }
    free_blocks(newest->earlier);
    newest->earlier = NULL;
    open_block(arena, newest);
}

void fc_arena_free(fc_arena *arena) {
    fc_arena_reset(arena, 0);
}
