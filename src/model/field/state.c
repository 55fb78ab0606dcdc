/* The facts that a field's values depend on. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "model/field/parse.h"

fc_value fc_value_of_items(fc_kind kind, const fc_item *items, size_t count, fc_arena *arena) {
    void *stored = fc_arena_alloc(arena, count, fc_kind_size(kind));
    for (size_t i = 0; stored != NULL && i < count; i++) {
        if (kind == FC_KIND_TEXT)
            ((fc_text *)stored)[i] = items[i].text;
        else
            fc_store_number(kind, stored, i, &items[i]);
    }
    return (fc_value){kind, stored != NULL ? count : 0, .items = stored};
}

static int compare_texts(const void *a, const void *b) {
    return fc_text_compare(*(const fc_text *)a, *(const fc_text *)b);
}

/* Without the empty word, which is missing before any set is asked. */
static fc_value sorted_words(fc_arena *arena, const fc_words *words) {
    fc_value items = fc_word_items(arena, FC_KIND_TEXT, words);
    if (items.count == 0)
        return items;
    qsort((void *)items.texts, items.count, sizeof *items.texts, compare_texts);
    size_t empty = items.texts[0].size == 0;
    return (fc_value){FC_KIND_TEXT, items.count - empty, .texts = items.texts + empty};
}

/* Each entry as "KEY -> VALUE", in the order of the keys. */
static void state_map(const fc_field *field, fc_part_meaning *part) {
    fc_value keys = sorted_words(part->arena, &field->map);
    fc_value values =
        fc_value_of_items(field->node.kind, field->map_values, field->map.count, part->arena);
    fc_text *entries = fc_arena_alloc(part->arena, keys.count, sizeof *entries);
    uint64_t digest = 0;
    for (size_t i = 0; !part->arena->out_of_memory && i < keys.count; i++) {
        fc_text key = keys.texts[i];
        size_t at = (size_t)fc_words_find(&field->map, key);
        fc_text shown = field->map_values[at].is_missing ? fc_text_of("null")
                        : values.kind == FC_KIND_TEXT    ? values.texts[at]
                                                         : fc_text_of(FC_ITEM(&values, at));
        const char *entry =
            fc_arena_format(part->arena, "%.*s -> %.*s", FC_TEXT_ARGS(key), FC_TEXT_ARGS(shown));
        entries[i] = fc_text_of(entry != NULL ? entry : "");
        /* With the key's size, since a key may hold the arrow. */
        digest = fc_fingerprint_cat(digest, fc_xxh3(entries[i].data, entries[i].size, key.size));
    }
    if (keys.count > 0)
        fc_add_fact(part, (fc_fact){"map", .items = {FC_KIND_TEXT, keys.count, .texts = entries},
                                    .digest = digest});
}

/* A join's name is no part of its meaning. */
static fc_value cell_names(const fc_field *field, fc_arena *arena) {
    fc_text *names = fc_arena_alloc(arena, field->from_count, sizeof *names);
    for (size_t i = 0; names != NULL && i < field->from_count; i++)
        names[i] =
            field->join != NULL ? fc_name_in_table(field->join, field->from[i]) : field->from[i];
    return (fc_value){FC_KIND_TEXT, names != NULL ? field->from_count : 0, .texts = names};
}

void fc_field_state(const fc_node *node, fc_part_meaning *part) {
    const fc_field *field = fc_field_of(node);
    /* With `names`, a field reads whatever cells stand at their places, however they are called. */
    if (field->places != NULL)
        fc_add_fact(part, (fc_fact){"from", "its place in \"names\"",
                                    .items = {FC_KIND_INT64, field->from_count,
                                              .integers = field->places}});
    else
        fc_state_items(part, "from", cell_names(field, part->arena));
    const char *note =
        "unless stated, it follows from all the columns that read the field, new ones too";
    fc_add_fact(part, (fc_fact){"dtype", .shown = fc_field_dtype(field),
                                .note = fc_field_states_dtype(field) ? NULL : note});
    /* Only an output's shape shows in a tensor, so [2, 3] is as good as [6]. */
    if (node->shape.is_list)
        fc_state_as(part, "shape", "a list");
    else
        fc_state_as(part, "shape", "%" PRId64 " element(s)", fc_shape_size(&node->shape));
    fc_state_items(part, "default",
                   node->shape.is_list ? node->defaults : fc_broadcast_items(node->defaults));
    fc_state_items(part, "na_values", sorted_words(part->arena, field->na_values));
    state_map(field, part);
}
