/* The digests decide whether an output has changed. The walk below only explains it, and pairs
 * parts by name for that, as a person would. */
#include "tool/check/compare.h"

#include <stdio.h>

#include "base/figures.h"

typedef struct {
    fc_json_document *document;
    const fc_comparison *asked;
    fc_exposure *exposures; /* by the new nodes' indexes */
    fc_arena arena;
    fc_words explained; /* pairs of parts, so that one that several read is listed once */
    fc_error advice;    /* what to do if the change is meant */
    fc_error against;   /* empty, or ends a hint with the older spec's name */
} comparison;

typedef struct {
    const fc_part_meaning *old;
    const fc_part_meaning *new;
} pair;

enum { SHOWN_ITEMS = 6, PHRASE_BYTES = 96 * SHOWN_ITEMS + 64 };

static fc_object object_of(const comparison *self, const fc_part_meaning *part) {
    return (fc_object){self->document, part->node, part->noun, part->name, false};
}

static const char *show_fact(const fc_fact *fact, char out[PHRASE_BYTES]) {
    if (fact == NULL || fact->shown != NULL)
        return fact != NULL ? fact->shown : "none";
    const fc_value *items = &fact->items;
    if (items->count > SHOWN_ITEMS) {
        (void)snprintf(out, PHRASE_BYTES, "%zu items", items->count);
        return out;
    }
    char *end = stpcpy(out, items->count == 1 ? "" : "[");
    for (size_t i = 0; i < items->count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? ", " : ""), FC_ITEM(items, i));
    stpcpy(end, items->count == 1 ? "" : "]");
    return out;
}

static bool same_item(const fc_value *a, const fc_value *b, size_t item) {
    return a->kind == b->kind && fc_text_equal(fc_item_bytes(a, item), fc_item_bytes(b, item));
}

/* For lists too long to show whole. */
static void word_first_difference(const fc_value *old, const fc_value *new, fc_error *said) {
    size_t item = 0;
    while (item < old->count && item < new->count &&same_item(old, new, item))
        item++;
    fc_error_set(said, FC_OK, "first at item %zu, from %s to %s (%zu items, now %zu)", item,
                 item < old->count ? FC_ITEM(old, item) : "none",
                 item < new->count ? FC_ITEM(new, item) : "none", old->count, new->count);
}

/* Either fact may be NULL, and so may the append that explains them. Each hint names its subject,
 * or the members of a group, which share a place, would be listed as one. */
static void report_fact(comparison *self, const fc_part_meaning *part, const fc_fact *old,
                        const fc_fact *new, const fc_append *append) {
    const fc_fact *fact = new != NULL ? new : old;
    const char *what = fact->phrase != NULL ? fact->phrase : FC_NAME(fact->member);
    fc_error how;
    if (old != NULL && new != NULL &&
        old->shown == NULL &&new->shown ==
            NULL &&FC_MAX(old->items.count, new->items.count) > SHOWN_ITEMS)
        word_first_difference(&old->items, &new->items, &how);
    else
        fc_error_set(&how, FC_OK, "from %s to %s", show_fact(old, (char[PHRASE_BYTES]){0}),
                     show_fact(new, (char[PHRASE_BYTES]){0}));
    fc_object object = object_of(self, part);
    fc_error note = {0}, allowance = {0};
    if (append != NULL)
        fc_error_set(&note, FC_OK, ": it is an append of %s %s%s, %s%s",
                     FC_GROUPED(append->growth.gain), append->growth.unit,
                     fc_plural(append->growth.gain),
                     append->moved != NULL ? "but " : "which moves nothing in it",
                     append->moved != NULL ? append->moved : "");
    else if (fact->note != NULL)
        fc_error_set(&note, FC_OK, " (%s)", fact->note);
    if (append != NULL && append->moved == NULL)
        fc_error_set(&allowance, FC_OK, "give %s append, ", FC_SETTINGS.allow);
    fc_object_fault(&object, fc_member(&object, fact->member), part->code,
                    "%s changed %s%s; %srestore %s%s%s, or %s", what, how.message, note.message,
                    allowance.message, what, part->name != NULL ? " for " : "",
                    part->name != NULL ? FC_NAME(part->name) : "", self->advice.message);
}

static void explain(comparison *self, pair parts);

/* More rows are no append if they are sums of something else. */
static void allow_append(comparison *self, pair parts, const fc_append *append) {
    const pair targets = {parts.old->target, parts.new->target};
    const bool has_targets = targets.old != NULL && targets.new != NULL;
    if (has_targets && targets.old->digest != targets.new->digest)
        explain(self, targets);
    else
        self->asked->on_append(self->asked->context, append);
}

static void explain_change(comparison *self, pair parts, const fc_fact *old, const fc_fact *new) {
    fc_append append;
    const bool may_grow = old->may_grow && (new != NULL ? new->may_grow : false);
    const bool is_append =
        may_grow && fc_find_append(parts.old, parts.new, self->exposures, &self->arena, &append);
    if (is_append && append.moved == NULL && self->asked->allows_append)
        allow_append(self, parts, &append);
    else
        report_fact(self, parts.new, old, new, is_append ? &append : NULL);
}

/* Parts of different types have nothing else to compare. Returns whether these are of one. */
static bool explain_type(comparison *self, pair parts) {
    const fc_fact *old = fc_find_fact(parts.old, "type");
    const fc_fact *new = fc_find_fact(parts.new, "type");
    if (old == NULL || new == NULL || old->digest == new->digest)
        return true;
    report_fact(self, parts.new, old, new, NULL);
    return false;
}

static void explain_facts(comparison *self, pair parts) {
    for (size_t i = 0; i < parts.old->fact_count; i++) {
        const fc_fact *old = &parts.old->facts[i];
        const fc_fact *new = fc_find_fact(parts.new, fc_fact_key(old));
        if (new == NULL || new->digest != old->digest)
            explain_change(self, parts, old, new);
    }
    for (size_t i = 0; i < parts.new->fact_count; i++)
        if (fc_find_fact(parts.old, fc_fact_key(&parts.new->facts[i])) == NULL)
            report_fact(self, parts.new, NULL, &parts.new->facts[i], NULL);
}

/* A part's sources by noun and name. The nth of one name has a key of its own, so the key's number
 * is the source's place. */
typedef struct {
    fc_words keys;
    fc_words names;
    fc_buffer counts; /* a size_t for each name */
    fc_buffer key;
} source_index;

static bool index_source(source_index *index, const fc_part_meaning *source) {
    index->key.size = 0;
    fc_buffer_format(&index->key, "%s %s", source->noun, source->name);
    int64_t name = fc_words_add(&index->names, fc_buffer_text(&index->key));
    if (index->names.count * sizeof(size_t) > index->counts.size)
        fc_buffer_append(&index->counts, &(size_t){0}, sizeof(size_t));
    if (name < 0 || index->counts.failed)
        return false;
    fc_buffer_format(&index->key, " %zu", ((size_t *)index->counts.data)[name]++);
    return !index->key.failed && fc_words_add(&index->keys, fc_buffer_text(&index->key)) >= 0;
}

static bool index_sources(const fc_part_meaning *part, fc_words *keys) {
    source_index index = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < part->source_count; i++)
        ok = index_source(&index, part->sources[i]);
    *keys = index.keys;
    fc_words_free(&index.names);
    fc_buffer_free(&index.counts);
    fc_buffer_free(&index.key);
    return ok;
}

static void report_source(comparison *self, const fc_part_meaning *part,
                          const fc_part_meaning *source, const char *change, const char *undo) {
    fc_object object = object_of(self, part);
    const fc_json *list = fc_member(&object, "columns");
    fc_object_fault(&object, list != NULL ? list : fc_member(&object, "keys"), part->code,
                    "the %s %s %s; %s %s in %s, or %s", source->noun, FC_NAME(source->name), change,
                    undo, FC_NAME(source->name), FC_NAME(part->name), self->advice.message);
}

/* Whether a source that the other side lacks stands at this place. */
static bool is_alone(const fc_words *own, const fc_words *other, size_t place) {
    return place < own->count && fc_words_find(other, fc_words_at(own, place)) < 0;
}

/* One name for another at the same place, which is harmless if they mean the same, or differ by an
 * allowed append. */
static void explain_replacement(comparison *self, pair parts, size_t place) {
    pair sources = {parts.old->sources[place], parts.new->sources[place]};
    if (sources.old->digest == sources.new->digest)
        return;
    const fc_diagnostics *found = self->document->diagnostics;
    const size_t errors = found->error_count;
    const bool are_alike = strcmp(sources.old->noun, sources.new->noun) == 0;
    if (are_alike)
        explain(self, sources);
    if (are_alike && self->asked->allows_append && found->error_count == errors)
        return;
    fc_error change;
    fc_error_set(&change, FC_OK, "is replaced by the %s %s, which differs from it",
                 sources.new->noun, FC_NAME(sources.new->name));
    report_source(self, parts.new, sources.old, change.message, "restore");
}

static void explain_indexed(comparison *self, pair parts, const fc_words *old,
                            const fc_words *new) {
    for (size_t i = 0; i < old->count; i++) {
        const fc_part_meaning *source = parts.old->sources[i];
        int64_t place = fc_words_find(new, fc_words_at(old, i));
        if (place >= 0 && (size_t)place != i) {
            fc_error change;
            fc_error_set(&change, FC_OK, "moved from place %zu to %zu", i, (size_t)place);
            report_source(self, parts.new, source, change.message, "restore the place of");
        }
        if (place >= 0)
            explain(self, (pair){source, parts.new->sources[place]});
        else if (is_alone(new, old, i))
            explain_replacement(self, parts, i);
        else
            report_source(self, parts.new, source, "is no longer read", "restore");
    }
    for (size_t i = 0; i < new->count; i++)
        if (is_alone(new, old, i) && !is_alone(old, new, i))
            report_source(self, parts.new, parts.new->sources[i], "is added", "do without");
}

static void explain_sources(comparison *self, pair parts) {
    fc_words old = {0};
    fc_words new = {0};
    if (index_sources(parts.old, &old) && index_sources(parts.new, &new))
        explain_indexed(self, parts, &old, &new);
    else
        self->arena.out_of_memory = true;
    fc_words_free(&old);
    fc_words_free(&new);
}

static void explain(comparison *self, pair parts) {
    size_t known = self->explained.count;
    if (parts.old->digest == parts.new->digest)
        return;
    self->arena.out_of_memory |=
        fc_words_add(&self->explained, (fc_text){(const char *)&parts, sizeof parts}) < 0;
    if (self->explained.count == known || !explain_type(self, parts))
        return;
    explain_facts(self, parts);
    explain_sources(self, parts);
}

static void report_removed(comparison *self, const char *name) {
    fc_object top = {self->document, .node = self->document->root};
    fc_object_fault(&top, fc_member(&top, "outputs"), "output-removed",
                    "the output %s is gone; restore it, or change what reads output %s%s",
                    FC_NAME(name), FC_NAME(name), self->against.message);
}

static void report_overtaken_pad(comparison *self, pair outputs) {
    const fc_node *column = fc_find_overtaken_pad(outputs.old->output, outputs.new->output);
    fc_object object = object_of(self, outputs.new);
    if (column != NULL)
        fc_object_fault(&object, fc_member(&object, "pad_value"), outputs.new->code,
                        "an append has made its \"pad_value\" an id of the column %s; pad with a "
                        "number that is no id, and %s",
                        FC_NAME(column->name), self->advice.message);
}

/* The outputs of both are sorted by name. Gives each old one's namesake, or NULL. */
static void match_outputs(const fc_meaning *old, const fc_meaning *new, pair *pairs) {
    const fc_part_meaning *match = new->outputs;
    const fc_part_meaning *end = new->outputs + new->model->output_count;
    for (size_t i = 0; i < old->model->output_count; i++) {
        const fc_part_meaning *output = &old->outputs[i];
        while (match < end && strcmp(match->name, output->name) < 0)
            match++;
        pairs[i] =
            (pair){output, match < end && strcmp(match->name, output->name) == 0 ? match : NULL};
    }
}

static void compare_outputs(comparison *self, const pair *pairs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pairs[i].new != NULL)
            fc_expose_sources(pairs[i].new, FC_IDS_OUTPUT, self->exposures);
    for (size_t i = 0; i < count; i++) {
        fc_error_set(&self->advice, FC_OK, "retrain what reads output %s%s",
                     FC_NAME(pairs[i].old->name), self->against.message);
        if (pairs[i].new == NULL) {
            report_removed(self, pairs[i].old->name);
            continue;
        }
        explain(self, pairs[i]);
        report_overtaken_pad(self, pairs[i]);
    }
}

fc_status fc_compare(const fc_comparison *asked, const fc_meaning *new, fc_json_document *document,
                     fc_error *error) {
    const fc_meaning *old = asked->old;
    comparison self = {document, asked};
    self.exposures = fc_arena_zeroed(&self.arena, new->model->node_count, sizeof *self.exposures);
    pair *outputs = fc_arena_alloc(&self.arena, old->model->output_count, sizeof *outputs);
    if (asked->names_old)
        fc_error_set(&self.against, FC_OK, " (against %s)", FC_PATH(old->model->document.file));
    fc_error_set(&self.advice, FC_OK, "make sure that the files are read as before%s",
                 self.against.message);
    if (self.exposures != NULL && outputs != NULL) {
        explain(&self, (pair){&old->input, &new->input});
        match_outputs(old, new, outputs);
        compare_outputs(&self, outputs, old->model->output_count);
    }
    const fc_status status = self.arena.out_of_memory ? fc_fail_memory(error) : FC_OK;
    fc_words_free(&self.explained);
    fc_arena_free(&self.arena);
    return status;
}
