/* Memory that is handed out piece by piece and given back all at once. */
#pragma once

#include <sanitizer/asan_interface.h>
#include <stdarg.h>

#include "base/error.h"
#include "base/text.h"

/* This many bytes may be read past the end of any piece, buffer or chunk, so that kernels can load
 * whole words without a bounds check. */
enum { FC_SLACK = 64 };

/* All zeros is an empty arena. */
typedef struct {
    struct fc_arena_block *blocks;
    char *next;
    size_t room;
    size_t used;     /* bytes handed out since the last reset */
    size_t limit;    /* if not 0, a request that would take `used` past it is refused */
    bool over_limit; /* a request was refused for that reason */
    bool out_of_memory;
} fc_arena;

enum { FC_ARENA_ALIGNMENT = 16 };

/* For the next function: whether there is room, after perhaps adding some. */
bool fc_arena_make_room(fc_arena *arena, size_t size);

/* Room for `count` items, aligned for any of them and not initialised; NULL on failure. */
FC_CHECKED static inline void *fc_arena_alloc(fc_arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 4)
        size = SIZE_MAX / 4;
    size = (size + FC_ARENA_ALIGNMENT - 1) / FC_ARENA_ALIGNMENT * FC_ARENA_ALIGNMENT;
    bool is_easy = size < arena->room && arena->used + size <= arena->limit - 1;
    if (!is_easy && !fc_arena_make_room(arena, size))
        return NULL;
    char *piece = arena->next;
    arena->next += size;
    arena->room -= size;
    arena->used += size;
    ASAN_UNPOISON_MEMORY_REGION(piece, size + FC_SLACK);
    return piece;
}

void *fc_arena_zeroed(fc_arena *arena, size_t count, size_t item_size) FC_CHECKED;
/* A copy that ends with a NUL byte. */
char *fc_arena_copy(fc_arena *arena, fc_text text) FC_CHECKED;
/* The same in ASCII lower case. `data` is NULL on failure. */
fc_text fc_arena_lowered(fc_arena *arena, fc_text text);
char *fc_arena_format(fc_arena *arena, const char *format, ...) FC_PRINTF(2) FC_CHECKED;
char *fc_arena_vformat(fc_arena *arena, const char *format, va_list arguments) FC_CHECKED
    __attribute__((format(printf, 2, 0)));
/* Makes room for one more item in an array that has only ever grown through this function.
 * Returns the array, which may have moved, or NULL. */
void *fc_arena_grow(fc_arena *arena, void *items, size_t count, size_t item_size) FC_CHECKED;

/* Appends an item to such an array, and counts it. Evaluates to false if memory ran out. */
#define FC_APPEND(arena, items, count, ...)                                                        \
    fc_arena_append(arena, &(items), &(count), (__typeof__(*(items))[]){__VA_ARGS__},              \
                    sizeof(__typeof__(*(items))))
bool fc_arena_append(fc_arena *arena, void *items_at, size_t *count, const void *item, size_t size);

/* Forgets every piece, and keeps up to `keep` bytes of memory for the next ones. */
void fc_arena_reset(fc_arena *arena, size_t keep);
void fc_arena_free(fc_arena *arena);
