#include "tool/check/meaning.h"

#include <inttypes.h>

#include "base/digits.h"
#include "model/input.h"
#include "model/node/learner.h"

/* The columns whose values count in the fit of one. */
typedef struct {
    size_t count;
    uint64_t digest; /* a sum, since their order does not matter */
} pool;

typedef struct {
    const fc_model *model;
    fc_arena *arena;
    fc_part_meaning *nodes; /* by index; each is filled in when first asked for */
    pool *pools;            /* likewise */
} reader;

static void state_encoding(const fc_dialect *dialect, fc_part_meaning *part) {
    const char *name = dialect->encoding != NULL ? dialect->encoding
                       : dialect->check_utf8     ? "utf-8"
                                                 : "bytes";
    fc_state_text(part, "encoding", fc_arena_lowered(part->arena, fc_text_of(name)));
}

/* Every name matters, read or not, where a record that spells them all is skipped. */
static void state_names(const fc_dialect *dialect, fc_part_meaning *part) {
    fc_names names = fc_names_that_are_skipped(dialect);
    fc_text *texts = fc_arena_alloc(part->arena, names.count, sizeof *texts);
    for (size_t i = 0; texts != NULL && i < names.count; i++)
        texts[i] = fc_arena_lowered(part->arena, names.names[i]);
    if (names.count > 0)
        fc_add_fact(part, (fc_fact){"names", .items = {FC_KIND_TEXT, names.count, .texts = texts},
                                    .note = "a record that spells them is skipped as a header"});
    else if (dialect->name_count > 0)
        fc_state_as(part, "names", "one name");
}

/* `na_values` and the order of `names` are facts of the fields that they touch. */
static void state_input(const fc_dialect *dialect, fc_part_meaning *part) {
    const fc_syntax *syntax = &dialect->syntax;

    state_names(dialect, part);
    const char *delimiter = syntax->delimiter != 0 ? fc_spell_delimiter(syntax, part->arena) : NULL;
    if (delimiter != NULL)
        fc_state_text(part, "delimiter", fc_text_of(delimiter));
    else
        fc_state_as(part, "delimiter", "each file's own");
    if (syntax->quote == '"' || syntax->quote == '\0')
        fc_state_as(part, "quote", "%s", syntax->quote != '\0' ? "true" : "false");
    else
        fc_state_text(part, "quote", (fc_text){&syntax->quote, 1});
    if (syntax->escape != '\0')
        fc_state_text(part, "escape", (fc_text){&syntax->escape, 1});

    if (syntax->comment.size > 0)
        fc_state_text(part, "comment", syntax->comment);

    fc_state_text(part, "decimal", (fc_text){&dialect->decimal, 1});
    if (dialect->thousands.size > 0)
        fc_state_text(part, "thousands", dialect->thousands);
    state_encoding(dialect, part);
    fc_state_members(part, FC_INPUT_MEMBERS, dialect);
}

static const fc_part_meaning *read_node(reader *self, const fc_node *node);

/* The pool of the fit that the node's ids await, or NULL. */
static pool *pool_of(const reader *self, const fc_node *node) {
    const fc_node *owner = fc_fit_owner(node);
    return owner != NULL && owner->awaits_fit ? &self->pools[owner->index] : NULL;
}

static void fill_pools(reader *self) {
    for (size_t i = 0; i < self->model->column_count; i++) {
        const fc_node *column = self->model->columns[i];
        pool *joined = pool_of(self, column);
        if (joined != NULL && column->input_count > 0) {
            joined->count++;
            joined->digest += read_node(self, column->inputs[0])->digest;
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

static const fc_part_meaning *read_node(reader *self, const fc_node *node) {
    const fc_node_type *type = node->type;
    if (type->is_transparent)
        return read_node(self, node->inputs[0]);
    fc_part_meaning *part = &self->nodes[node->index];
    if (part->name != NULL)
        return part;
    *part = (fc_part_meaning){self->arena,
                              fc_node_noun(node),
                              node->name,
                              fc_is_field(node)  ? "field-changed"
                              : fc_is_join(node) ? "join-changed"
                                                 : "column-changed",
                              fc_node_object(node, NULL).node,
                              node};
    fc_state_text(part, "type", fc_text_of(type->name));
    part->lender = node->lender != NULL ? read_node(self, node->lender) : NULL;
    if (fc_is_join(node)) /* its table's rows are data */
        state_input(&fc_join_of(node)->dialect, part);
    if (type->state != NULL)
        type->state(node, part);
    if (node->awaits_fit)
        fc_state_awaited(part, type->members, node->options);
    fc_state_members(part, type->members, node->options);
    state_pool(pool_of(self, node), part);
    for (size_t i = 0; i < node->input_count; i++)
        fc_add_source(part, read_node(self, node->inputs[i]));
    part->target = node->target != NULL ? read_node(self, node->target) : NULL;
    if (node->awaits_fit && part->target != NULL)
        fc_add_source(part, part->target);
    return part;
}

static void state_pad(const fc_output *output, fc_part_meaning *part) {
    if (output->holds_ids || !FC_DTYPES[output->dtype].is_float)
        fc_state_integer(part, "pad_value", output->pad_id);
    else
        fc_state_as(part, "pad_value", "%s",
                    FC_NUMBER(fc_element_float64(output->dtype, output->pad_element, 0)));
}

/* `order` shows in the order of the columns. */
static void state_output(const fc_output *output, fc_part_meaning *part) {

    fc_state_as(part, "type", "\"%s\"", output->type->name);
    fc_state_as(part, "dtype", "%s", FC_DTYPE_NAMES[output->dtype]);
    if (output->is_fixed)
        fc_add_fact(part, (fc_fact){"shape", "the shape of a row",
                                    fc_arena_format(part->arena, "%s", FC_SHAPE(&output->shape)),
                                    .may_grow = true});
    else
        fc_add_fact(part, (fc_fact){"columns", "its width",
                                    fc_arena_format(part->arena, "%" PRId64, output->width),
                                    .may_grow = true});
    if (output->layout == FC_COO)
        fc_state_member(part, output->type->members, "layout", output);
    if (output->has_pad || fc_output_is_sequence(output))
        state_pad(output, part);
    fc_state_members(part, output->type->members, output);
}

static void read_output(reader *self, const fc_output *output, fc_part_meaning *part) {
    *part = (fc_part_meaning){self->arena,         "output",        output->name, "output-changed",
                              output->declaration, .output = output};
    state_output(output, part);
    for (size_t i = 0; i < output->column_count; i++)
        fc_add_source(part, read_node(self, output->columns[i].column));
}

fc_status fc_meaning_of(const fc_model *model, fc_meaning *meaning, fc_error *error) {
    fc_arena *arena = &meaning->arena;
    reader self = {model, arena, fc_arena_zeroed(arena, model->node_count, sizeof *self.nodes),
                   fc_arena_zeroed(arena, model->node_count, sizeof *self.pools)};
    meaning->model = model;
    meaning->nodes = self.nodes;
    meaning->outputs = fc_arena_zeroed(arena, model->output_count, sizeof *meaning->outputs);
    if (self.nodes == NULL || self.pools == NULL || meaning->outputs == NULL)
        return fc_fail_memory(error);
    const fc_json *input = fc_json_member(model->document.root, "input");
    meaning->input = (fc_part_meaning){arena, "input", NULL, "input-changed",
                                       input != NULL ? input : model->document.root};
    state_input(&model->dialect, &meaning->input);

    fill_pools(&self);
    for (size_t i = 0; i < model->output_count; i++)
        read_output(&self, &model->outputs[i], &meaning->outputs[i]);

    return arena->out_of_memory ? fc_fail_memory(error) : FC_OK;
}

void fc_meaning_free(fc_meaning *meaning) {
    fc_arena_free(&meaning->arena);
}
