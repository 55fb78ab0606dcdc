/* A part of a spec reduced to the facts that its values depend on. Spellings that compile to the
 * same thing give the same facts. */
#pragma once

#include "base/words.h"
#include "tensor/value.h"
#include "json/members.h"

typedef struct {
    const char *member; /* where the spec states it */
    const char *phrase; /* what messages call it, if not by the member's name */
    const char *shown;  /* its value; NULL if that is `items` */
    fc_value items;
    uint64_t digest;  /* of its value; worked out unless given */
    const char *note; /* how it can change without being edited; may be NULL */
    bool may_grow;    /* an append changes it */
} fc_fact;

/* The input, a field, a column or an output. Lack of memory shows in the arena. */
typedef struct fc_part_meaning {
    fc_arena *arena;
    const char *noun;
    const char *name; /* NULL for the input */
    const char *code; /* of the diagnostic for a change in it */
    const fc_json *node;
    const struct fc_node *subject;  /* NULL for the input and for outputs */
    const struct fc_output *output; /* NULL for the rest */
    fc_fact *facts;
    size_t fact_count;
    const struct fc_part_meaning **sources; /* what it reads, in order */
    size_t source_count;
    const struct fc_part_meaning *lender; /* that of the node's lender */
    const struct fc_part_meaning *target; /* that of the node's target */
    uint64_t digest; /* of its facts and its sources' digests, but of no name */
    uint64_t lasting_digest;
} fc_part_meaning;

/* What tells one fact of a part from the others. */
static inline const char *fc_fact_key(const fc_fact *fact) {
    return fact->phrase != NULL ? fact->phrase : fact->member;
}

/* NULL if the part has none with that key. */
const fc_fact *fc_find_fact(const fc_part_meaning *part, const char *key);
/* The digest that baselines and fitted specs hold, of the part as it was with only the first so
 * many items in a fact that may grow. A member with its usual value does not count, so that a later
 * release can add one. Nothing else may change in the keys and digests of facts. */
uint64_t fc_lasting_digest(const fc_part_meaning *part, uint64_t most_items);
/* The lasting digest, had the part no facts of these members. The list ends with NULL. */
uint64_t fc_lasting_digest_without(const fc_part_meaning *part, const char *const *members);
/* The bytes of one item. */
fc_text fc_item_bytes(const fc_value *items, size_t item);

void fc_add_fact(fc_part_meaning *part, fc_fact fact);
void fc_add_source(fc_part_meaning *part, const fc_part_meaning *source);

/* Adds the facts of the members that the table read into `source`, and puts all into its order. */
void fc_state_members(fc_part_meaning *part, const fc_member_row *rows, const void *source);
/* The same for one member, also one that is `is_unstated`. */
void fc_state_member(fc_part_meaning *part, const fc_member_row *rows, const char *name,
                     const void *source);
/* Adds what the `fit` among those members asks for. */
void fc_state_awaited(fc_part_meaning *part, const fc_member_row *rows, const void *source);
/* Takes a fact over from the lender with its digest, so that a large table is read only once. */
void fc_borrow_fact(fc_part_meaning *part, const char *key);

/* Each adds the fact that a member has a value. */
void fc_state_as(fc_part_meaning *part, const char *member, const char *format, ...) FC_PRINTF(3);
void fc_state_integer(fc_part_meaning *part, const char *member, int64_t value);

void fc_state_text(fc_part_meaning *part, const char *member, fc_text text);
void fc_state_items(fc_part_meaning *part, const char *member, fc_value items);

/* Numbers that are already rounded to `kind`, a kind of float, as items of it. */
fc_value fc_float_items(fc_arena *arena, fc_kind kind, const double *numbers, size_t count);
/* A set's words, in their order. Integers are held as their eight bytes. */
fc_value fc_word_items(fc_arena *arena, fc_kind kind, const fc_words *words);
/* Just the first item if all are equal, since one value stands for every element of a shape. */
fc_value fc_broadcast_items(fc_value items);
