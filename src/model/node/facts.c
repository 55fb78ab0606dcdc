#include "model/node/facts.h"

#include <inttypes.h>

#include "base/hash.h"

const fc_fact *fc_find_fact(const fc_part_meaning *part, const char *key) {
    for (size_t i = 0; i < part->fact_count; i++)
        if (strcmp(fc_fact_key(&part->facts[i]), key) == 0)
            return &part->facts[i];
    return NULL;
}

fc_text fc_item_bytes(const fc_value *items, size_t item) {
    size_t size = fc_kind_size(items->kind);
    return items->kind == FC_KIND_TEXT ? items->texts[item]
                                       : (fc_text){(const char *)items->items + item * size, size};
}

static uint64_t digest_text(fc_text text, uint64_t seed) {
    return fc_fingerprint_cat(seed, fc_xxh3(text.data, text.size, 0));
}

static uint64_t digest_items(const fc_value *items) {
    uint64_t digest = items->kind;
    if (items->kind != FC_KIND_TEXT)
        return digest_text((fc_text){items->items, items->count * fc_kind_size(items->kind)},
                           digest);
    for (size_t i = 0; i < items->count; i++)
        digest = digest_text(items->texts[i], digest);
    return digest;
}

static uint64_t lasting_term(const fc_fact *fact, uint64_t digest) {
    return digest_text(fc_text_of(fc_fact_key(fact)), digest);
}

uint64_t fc_lasting_digest(const fc_part_meaning *part, uint64_t most_items) {
    uint64_t digest = part->lasting_digest;
    for (const fc_fact *fact = part->facts; fact < part->facts + part->fact_count; fact++) {
        if (!fact->may_grow || fact->items.count <= most_items)
            continue;
        fc_value first = fact->items;
        first.count = most_items;
        digest += lasting_term(fact, digest_items(&first)) - lasting_term(fact, fact->digest);
    }
    return digest;
}

uint64_t fc_lasting_digest_without(const fc_part_meaning *part, const char *const *members) {
    uint64_t digest = part->lasting_digest;
    for (size_t i = 0; i < part->fact_count; i++)
        if (fc_is_one_of(fc_text_of(part->facts[i].member), members))
            digest -= lasting_term(&part->facts[i], part->facts[i].digest);
    return digest;
}

void fc_add_fact(fc_part_meaning *part, fc_fact fact) {
    if (part->arena->out_of_memory)
        return;
    if (fact.digest == 0)
        fact.digest =
            fact.shown != NULL ? digest_text(fc_text_of(fact.shown), 0) : digest_items(&fact.items);
    FC_APPEND(part->arena, part->facts, part->fact_count, fact);
    part->digest =
        fc_fingerprint_cat(digest_text(fc_text_of(fc_fact_key(&fact)), part->digest), fact.digest);
    part->lasting_digest += lasting_term(&fact, fact.digest);
}

void fc_add_source(fc_part_meaning *part, const fc_part_meaning *source) {
    FC_APPEND(part->arena, part->sources, part->source_count, source);
    part->digest = fc_fingerprint_cat(part->digest, source->digest);
    part->lasting_digest += fc_fingerprint_cat(part->source_count, source->lasting_digest);
}

void fc_state_as(fc_part_meaning *part, const char *member, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fc_add_fact(part, (fc_fact){member, .shown = fc_arena_vformat(part->arena, format, arguments)});
    va_end(arguments);
}

void fc_state_integer(fc_part_meaning *part, const char *member, int64_t value) {
    fc_state_as(part, member, "%" PRId64, value);
}

void fc_state_text(fc_part_meaning *part, const char *member, fc_text text) {
    /* What is shown may be cut short, so the digest is of the text itself. */
    fc_add_fact(part, (fc_fact){member, .shown = fc_arena_format(part->arena, "%s", FC_QUOTE(text)),
                                .digest = digest_text(text, 0)});
}

void fc_state_items(fc_part_meaning *part, const char *member, fc_value items) {
    if (items.count > 0)
        fc_add_fact(part, (fc_fact){member, .items = items});
}

/* NULL for none. */
static const char *show_member(const fc_member_row *row, const void *source, fc_arena *arena) {
    int64_t value = fc_member_value(row, source);
    return !fc_member_allows(row, value) ? NULL
           : row->kind == FC_BOOLEAN     ? (value ? "true" : "false")
           : row->kind == FC_CHOICE      ? row->choices[value]
                                         : fc_arena_format(arena, "%" PRId64, value);
}

static const fc_member_row *find_row(const fc_member_row *rows, const char *name) {
    while (rows->name != NULL && strcmp(rows->name, name) != 0)
        rows++;
    return rows;
}

void fc_state_member(fc_part_meaning *part, const fc_member_row *rows, const char *name,
                     const void *source) {
    const fc_member_row *row = find_row(rows, name);
    const char *shown = row->kind == FC_STRING
                            ? *(const char *const *)((const char *)source + row->offset)
                            : show_member(row, source, part->arena);
    const uint64_t without = part->lasting_digest;
    if (shown != NULL && (row->kind == FC_STRING || row->kind == FC_CHOICE))
        fc_state_text(part, row->name, fc_text_of(shown));
    else if (shown != NULL)
        fc_add_fact(part, (fc_fact){row->name, .shown = shown});
    if (row->kind != FC_STRING && fc_member_value(row, source) == row->usual)
        part->lasting_digest = without;
}

/* What is no member of the table comes first. */
static ptrdiff_t rank_of(const fc_member_row *rows, const fc_fact *fact) {
    const fc_member_row *row = find_row(rows, fact->member);
    return row->name != NULL ? row - rows : -1;
}

void fc_state_members(fc_part_meaning *part, const fc_member_row *rows, const void *source) {
    for (const fc_member_row *row = rows; row->name != NULL; row++)
        if (!row->is_unstated && row->kind != FC_OWN && row->kind != FC_OBJECT)
            fc_state_member(part, row, row->name, source);
    for (size_t i = 1; i < part->fact_count; i++) {
        fc_fact moved = part->facts[i];
        size_t at = i;
        for (; at > 0 && rank_of(rows, &part->facts[at - 1]) > rank_of(rows, &moved); at--)
            part->facts[at] = part->facts[at - 1];
        part->facts[at] = moved;
    }
}

void fc_state_awaited(fc_part_meaning *part, const fc_member_row *rows, const void *source) {
    fc_buffer asked = {0};
    for (const fc_member_row *row = find_row(rows, "fit")->members; row->name != NULL; row++) {
        if (row->kind == FC_OWN)
            continue;
        const char *shown = show_member(row, source, part->arena);
        fc_buffer_format(&asked, "%s%s %s", asked.size > 0 ? ", " : "", row->name,
                         shown != NULL ? shown : "none");
    }
    fc_state_as(part, "fit", "awaited (%s)", fc_buffer_string(&asked));
    part->arena->out_of_memory |= asked.failed;
    fc_buffer_free(&asked);
}

void fc_borrow_fact(fc_part_meaning *part, const char *key) {
    const fc_fact *fact = fc_find_fact(part->lender, key);
    if (fact != NULL)
        fc_add_fact(part, *fact);
}

fc_value fc_float_items(fc_arena *arena, fc_kind kind, const double *numbers, size_t count) {
    if (kind != FC_KIND_FLOAT32)
        return (fc_value){FC_KIND_FLOAT64, count, .doubles = numbers};
    float *floats = fc_arena_alloc(arena, count, sizeof *floats);
    for (size_t i = 0; floats != NULL && i < count; i++)
        floats[i] = (float)numbers[i];
    return (fc_value){kind, floats != NULL ? count : 0, .floats = floats};
}

fc_value fc_word_items(fc_arena *arena, fc_kind kind, const fc_words *words) {
    void *items = fc_arena_alloc(arena, words->count, fc_kind_size(kind));
    for (size_t i = 0; items != NULL && i < words->count; i++) {
        if (kind == FC_KIND_TEXT)
            ((fc_text *)items)[i] = fc_words_at(words, i);
        else
            ((uint64_t *)items)[i] = fc_load64(fc_words_at(words, i).data);
    }
    return (fc_value){kind, items != NULL ? words->count : 0, .items = items};
}

fc_value fc_broadcast_items(fc_value items) {
    for (size_t i = 1; i < items.count; i++)
        if (!fc_text_equal(fc_item_bytes(&items, i), fc_item_bytes(&items, 0)))
            return items;
    items.count = FC_MIN(items.count, 1);
    return items;
}
