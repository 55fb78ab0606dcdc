#include "tool/check/meaning.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/hash.h"
#include "csv/table.h"
#include "tool/check/types.h"

/* The columns whose values count in the fit of one. */
typedef struct {
    size_t count;
    uint64_t digest; /* a sum, since their order does not matter */
} pool;

typedef struct {
    const fc_plan *plan;
    fc_arena *arena;
    fc_part_meaning *fields;
    fc_part_meaning *columns; /* each is filled in when first asked for */
    pool *pools;              /* by column */
    const fc_column *unknown; /* one whose type has no rules */
} reader;

/* Empty if memory ran out. */
static fc_text lowered(fc_text text, fc_arena *arena) {
    char *copy = fc_arena_copy(arena, text);
    for (size_t i = 0; copy != NULL && i < text.size; i++)
        copy[i] = fc_lower(copy[i]);
    return copy != NULL ? (fc_text){copy, text.size} : fc_text_of("");
}

static void state_encoding(const fc_dialect *dialect, fc_part_meaning *part) {
    const char *name = dialect->encoding != NULL ? dialect->encoding
                       : dialect->check_utf8     ? "utf-8"
                                                 : "bytes";
    fc_state_text(part, "encoding", lowered(fc_text_of(name), part->arena));
}

/* Every name matters, read or not, where a record that spells them all is skipped. */
static void state_names(const fc_dialect *dialect, fc_part_meaning *part) {
    fc_names names = fc_names_that_are_skipped(dialect);
    fc_text *texts = fc_arena_alloc(part->arena, names.count, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < names.count; i++)
        texts[i] = lowered(names.names[i], part->arena);
    if (names.count > 0)
        fc_add_fact(part, (fc_fact){"names", .items = {FC_KIND_TEXT, names.count, .texts = texts},
                                    .note = "a record that spells them is skipped as a header"});
    else if (dialect->name_count > 0)
        fc_state(part, "names", "one name");
}

/* `na_values` and the order of `names` are facts of the fields that they touch. */
static void state_input(const fc_dialect *dialect, fc_part_meaning *part) {
    const fc_syntax *syntax = &dialect->syntax;
    fc_state_bool(part, "header", dialect->header);
    state_names(dialect, part);
    if (syntax->delimiter != 0)
        fc_state_text(part, "delimiter", (fc_text){&syntax->delimiter, 1});
    else
        fc_state(part, "delimiter", "each file's own");
    fc_state_bool(part, "quote", syntax->quote);
    fc_state_bool(part, "trim", syntax->trim);
    if (syntax->comment.size > 0)
        fc_state_text(part, "comment", syntax->comment);
    fc_state_integer(part, "skip_lines", (int64_t)dialect->skip_lines);
    fc_state_bool(part, "skip_empty_rows", dialect->skip_empty_rows);
    fc_state_text(part, "decimal", (fc_text){&dialect->decimal, 1});
    if (dialect->thousands.size > 0)
        fc_state_text(part, "thousands", dialect->thousands);
    state_encoding(dialect, part);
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

static void store_item(fc_kind kind, const fc_item *item, void *items, size_t place) {
    if (kind == FC_KIND_TEXT)
        ((fc_text *)items)[place] = item->text;
    else if (kind == FC_KIND_INT64)
        ((int64_t *)items)[place] = item->integer;
    else if (kind == FC_KIND_FLOAT32)
        ((float *)items)[place] = (float)item->number;
    else
        ((double *)items)[place] = item->number;
}

static void state_default(const fc_field *field, fc_part_meaning *part) {
    void *stored = fc_arena_alloc(part->arena, field->default_count, fc_kind_size(field->kind));
    if (stored == NULL)
        return;
    for (size_t i = 0; i < field->default_count; i++)
        store_item(field->kind, &field->defaults[i], stored, i);
    fc_value items = {field->kind, field->default_count, .items = stored};
    fc_state_items(part, "default", field->shape.is_list ? items : fc_broadcast_items(items));
}

/* Each entry as "KEY -> VALUE", in the order of the keys. */
static void state_map(const fc_field *field, fc_part_meaning *part) {
    fc_value keys = sorted_words(part->arena, &field->map);
    fc_text *entries = fc_arena_alloc(part->arena, keys.count, sizeof *entries);
    uint64_t digest = 0;
    for (size_t i = 0; entries != NULL && i < keys.count; i++) {
        fc_text key = keys.texts[i];
        const fc_item *item = &field->map_values[fc_words_find(&field->map, key)];
        fc_text stored; /* it has room for any kind */
        store_item(field->kind, item, &stored, 0);
        fc_value value = {field->kind, 1, .items = &stored};
        fc_text shown = item->is_missing              ? fc_text_of("null")
                        : field->kind == FC_KIND_TEXT ? item->text
                                                      : fc_text_of(FC_ITEM(&value, 0));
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

/* With `names`, a field reads whatever cells stand at their places, however they are called. */
static void state_cells(const fc_field *field, const uint32_t *positions, fc_part_meaning *part) {
    size_t count = field->from_count;
    if (field->dialect->name_count == 0) {
        fc_state_items(part, "from", (fc_value){FC_KIND_TEXT, count, .texts = field->from});
        return;
    }
    int64_t *places = fc_arena_alloc(part->arena, count, sizeof *places);
    for (size_t i = 0; places != NULL && i < count; i++)
        places[i] = positions[i];
    fc_add_fact(part, (fc_fact){"from", "its place in \"names\"",
                                .items = {FC_KIND_INT64, count, .integers = places}});
}

static void state_field(const fc_field *field, const uint32_t *positions, fc_part_meaning *part) {
    state_cells(field, positions, part);
    fc_add_fact(part,
                (fc_fact){"dtype", .shown = field->is_time ? "time" : FC_KIND_NAMES[field->kind],
                          .note = field->states_dtype
                                      ? NULL
                                      : "unless stated, it follows from all the columns that read "
                                        "the field, new ones too"});
    if (field->is_split)
        fc_state_text(part, "separator", field->separator);
    /* Only an output's shape shows in a tensor, so [2, 3] is as good as [6]. */
    if (field->shape.is_list)
        fc_state(part, "shape", "a list");
    else
        fc_state(part, "shape", "%" PRId64 " element(s)", fc_shape_size(&field->shape));
    state_default(field, part);
    fc_state_items(part, "na_values", sorted_words(part->arena, field->na_values));
    if (field->normalize != FC_NORMALIZE_NONE)
        fc_state(part, "normalize", "\"%s\"", FC_LIST("nfc", "nfkc")[field->normalize]);
    fc_state_bool(part, "lower", field->lower);
    state_map(field, part);
    fc_state_integer(part, "base", field->is_hex ? 16 : 10);
    if (field->time_format != NULL)
        fc_state_text(part, "format", fc_text_of(field->time_format));
}

/* The places in `names` of all the fields' cells, end to end. */
static const uint32_t *find_cells(const fc_plan *plan, fc_arena *arena) {
    size_t count = 0;
    for (size_t i = 0; i < plan->field_count; i++)
        count += plan->fields[i]->from_count;
    fc_text *wanted = fc_arena_alloc(arena, count, sizeof *wanted);
    uint32_t *positions = fc_arena_alloc(arena, count, sizeof *positions);
    if (wanted == NULL || positions == NULL)
        return NULL;
    fc_text *end = wanted;
    for (size_t i = 0; i < plan->field_count; i++)
        end = mempcpy(end, plan->fields[i]->from, plan->fields[i]->from_count * sizeof *end);
    fc_names names = {plan->dialect.names, plan->dialect.name_count};
    return fc_match_names(names, (fc_names){wanted, count}, positions) ? positions : NULL;
}

static void read_fields(reader *self, const uint32_t *positions) {
    for (size_t i = 0; i < self->plan->field_count; i++) {
        const fc_field *field = self->plan->fields[i];
        self->fields[i] =
            (fc_part_meaning){self->arena, "field", field->name, "field-changed",
                              field->declaration ? field->declaration : field->first_use};
        if (field->uses != 0)
            state_field(field, positions, &self->fields[i]);
        positions += field->from_count;
    }
}

static const fc_part_meaning *read_column(reader *self, const fc_column *column);

static const fc_part_meaning *read_input(reader *self, fc_input input) {
    return input.field != NULL ? &self->fields[fc_field_place(self->plan, input.field)]
                               : read_column(self, input.column);
}

/* The pool of the fit that the column's ids await, or NULL. */
static pool *pool_of(const reader *self, const fc_column *column) {
    while (fc_traits_of(column).joins_lender)
        column = fc_traits_of(column).lender;
    return column->awaits_fit ? &self->pools[fc_column_place(self->plan, column)] : NULL;
}

static void fill_pools(reader *self) {
    for (size_t i = 0; i < self->plan->column_count; i++) {
        const fc_column *column = self->plan->columns[i];
        pool *joined = pool_of(self, column);
        if (joined != NULL && column->input_count > 0) {
            joined->count++;
            joined->digest += read_input(self, column->inputs[0])->digest;
        }
    }
}

static void state_pool(const pool *joined, fc_part_meaning *part) {
    if (joined != NULL && joined->count > 1)
        fc_add_fact(part,
                    (fc_fact){"fit", "what its fit counts",
                              fc_arena_format(part->arena, "%zu columns' values", joined->count),
                              .digest = joined->digest,
                              .note = "a fit pools all the columns that share a vocabulary"});
}

static const fc_part_meaning *read_column(reader *self, const fc_column *column) {
    const fc_type_rules *rules = fc_rules_of(column);
    if (rules != NULL && rules->is_transparent)
        return read_input(self, column->inputs[0]);
    fc_part_meaning *part = &self->columns[fc_column_place(self->plan, column)];
    if (part->name != NULL)
        return part;
    *part = (fc_part_meaning){self->arena, "column", column->name, "column-changed",
                              column->declaration};
    const fc_column *lender = fc_traits_of(column).lender;
    fc_state(part, "type", "\"%s\"", column->type->name);
    if (rules == NULL)
        self->unknown = column;
    else if (rules->state != NULL)
        rules->state(column, lender != NULL ? read_column(self, lender) : NULL, part);
    state_pool(pool_of(self, column), part);
    for (size_t i = 0; i < column->input_count; i++)
        fc_add_source(part, read_input(self, column->inputs[i]));
    return part;
}

static void state_pad(const fc_output *output, fc_part_meaning *part) {
    if (output->holds_ids || !FC_DTYPES[output->dtype].is_float)
        fc_state_integer(part, "pad_value", output->pad_id);
    else
        fc_state(part, "pad_value", "%s",
                 FC_NUMBER(fc_element_float64(output->dtype, output->pad_element, 0)));
}

/* `order` shows in the order of the columns. */
static void state_output(const fc_output *output, fc_part_meaning *part) {
    bool is_sequence = output->sequence.length > 0;
    fc_state(part, "type", "\"%s\"", output->type->name);
    fc_state(part, "dtype", "%s", FC_DTYPE_NAMES[output->dtype]);
    if (output->is_fixed)
        fc_add_fact(part, (fc_fact){"shape", "the shape of a row",
                                    fc_arena_format(part->arena, "%s", FC_SHAPE(&output->shape))});
    else
        fc_add_fact(part, (fc_fact){"columns", "its width",
                                    fc_arena_format(part->arena, "%" PRId64, output->width)});
    if (output->is_coo)
        fc_state(part, "layout", "\"coo\"");
    if (output->has_pad || is_sequence)
        state_pad(output, part);
    if (is_sequence && output->sequence.keep != FC_KEEP_ALL)
        fc_state(part, "keep", "\"%s\"", FC_LIST("first", "last")[output->sequence.keep]);
    if (is_sequence)
        fc_state(part, "pad", "\"%s\"", output->sequence.pads_left ? "left" : "right");
}

static void read_output(reader *self, const fc_output *output, fc_part_meaning *part) {
    *part = (fc_part_meaning){self->arena, "output", output->name, "output-changed",
                              output->declaration};
    state_output(output, part);
    for (size_t i = 0; i < output->column_count; i++)
        fc_add_source(part, read_column(self, output->columns[i].column));
}

fc_status fc_meaning_of(const fc_plan *plan, fc_meaning *meaning, fc_error *error) {
    fc_arena *arena = &meaning->arena;
    reader self = {plan, arena, fc_arena_zeroed(arena, plan->field_count, sizeof *self.fields),
                   fc_arena_zeroed(arena, plan->column_count, sizeof *self.columns),
                   fc_arena_zeroed(arena, plan->column_count, sizeof *self.pools)};
    const uint32_t *positions = find_cells(plan, arena);
    meaning->plan = plan;
    meaning->outputs = fc_arena_zeroed(arena, plan->output_count, sizeof *meaning->outputs);
    if (!positions || !self.fields || !self.columns || !self.pools || !meaning->outputs)
        return fc_fail_memory(error);
    const cJSON *input = cJSON_GetObjectItemCaseSensitive(plan->document.root, "input");
    meaning->input = (fc_part_meaning){arena, "input", NULL, "input-changed",
                                       input != NULL ? input : plan->document.root};
    state_input(&plan->dialect, &meaning->input);
    read_fields(&self, positions);
    fill_pools(&self);
    for (size_t i = 0; i < plan->output_count; i++)
        read_output(&self, &plan->outputs[i], &meaning->outputs[i]);
    if (self.unknown != NULL)
        return fc_fail(error, FC_SYSTEM, "this build cannot compare columns of type %s",
                       self.unknown->type->name);
    return arena->out_of_memory ? fc_fail_memory(error) : FC_OK;
}

void fc_meaning_free(fc_meaning *meaning) {
    fc_arena_free(&meaning->arena);
}
