/* `count` and `target_mean`. A row gets the mean of its ids' numbers in its fold. */
#include "model/column/encoding.h"

#include <math.h>

#include "model/column/hashing.h"
#include "model/field/field.h"

/* So that the values of a row's ids can be added up. */
#define LARGEST_VALUE 1e300
#define USUAL_SMOOTHING 20

#define LEARNT_MEMBERS(file)                                                                       \
    {file, "The table that featcol fit wrote, relative to the spec's folder.",                     \
     .file_ending = ".sums", .is_learnt = true},                                                   \
        {"checksum", "Of that file, so that no other is taken for it.",                            \
         FC_STRING_IN(fc_encoding, checksum), .is_learnt = true, .is_unstated = true},             \
        FC_COUNTED_MEMBER

static const fc_member_row COUNT_MEMBERS[] = {
    FC_SOURCE_MEMBER,
    LEARNT_MEMBERS("counts_file"),
    {"fit", "Asks featcol fit to count the ids.", FC_OBJECT,
     .members = (const fc_member_row[]){{0}}, .is_required = true},
    {0},
};

static const fc_member_row MEAN_FIT[] = {
    {"smoothing", "The overall mean weighs as much as this many rows of an id.",
     .schema = FC_SCHEMA_OF("number") ", 'minimum': 0, 'default': 20"},
    {0},
};

static const fc_member_row MEAN_MEMBERS[] = {
    FC_SOURCE_MEMBER,
    {"target", "The numeric column to average. Only featcol fit reads it.", .is_required = true},
    {"folds", "A row's value comes from the rows of the other folds. With 1, from all rows.",
     FC_INTEGER_IN(fc_encoding, folds, 1, FC_MOST_FOLDS), .usual = 5},
    {"fold_by", "The field whose hash gives a row's fold. Required unless folds is 1."},
    LEARNT_MEMBERS("sums_file"),
    {FC_TARGET_CHECKSUM, "Of the target's definition, so that the sums never gain another's rows.",
     FC_STRING_IN(fc_encoding, target_checksum), .is_learnt = true, .is_unstated = true},
    {"fit", "Asks featcol fit for the target's sums.", FC_OBJECT, .members = MEAN_FIT,
     .is_required = true},
    {0},
};

static void read_encoding(fc_node *column, fc_scope *scope, const char *file_member) {
    fc_encoding *options = column->options;
    fc_column_read_source(column, scope);
    options->sums.folds = (size_t)options->folds;
    options->file = fc_member(&scope->object, file_member);
    column->awaits_fit = options->file == NULL;
}

static void read_count(fc_node *column, fc_scope *scope) {
    ((fc_encoding *)column->options)->folds = 1;
    read_encoding(column, scope, "counts_file");
}

static void read_fold_by(fc_node *column, fc_scope *scope) {
    fc_object *object = &scope->object;
    const fc_json *node = fc_member(object, "fold_by");
    const bool has_folds = ((const fc_encoding *)column->options)->folds > 1;
    const char *name = "";
    if (fc_as_string(object, node, &name) && has_folds)
        fc_node_add_input(column, scope, scope->field(scope, node, name, FC_USE_WORD));
    object->failed |= node == NULL && object->has_strays;
    if (node == NULL && has_folds && !object->failed)
        fc_object_fault(object, NULL, "missing-member",
                        "it needs \"fold_by\", so that no row sees its own target; name a field "
                        "such as a user's id, or set \"folds\": 1 and fit on earlier rows");
}

static void read_target_mean(fc_node *column, fc_scope *scope) {
    fc_encoding *options = column->options;
    fc_object *object = &scope->object;
    read_encoding(column, scope, "sums_file");
    read_fold_by(column, scope);
    column->target = fc_named_column(scope, fc_require(object, "target"));
    const fc_json *smoothing = fc_json_member(fc_member(object, "fit"), "smoothing");
    options->smoothing = USUAL_SMOOTHING;
    if (fc_as_number(object, smoothing, &options->smoothing) && options->smoothing < 0)
        fc_object_fault(object, smoothing, "bad-value", "\"smoothing\" must be 0 or more");
}

/* Returns false if the column has no sums to give values from. */
static bool bind_encoding(fc_node *column, fc_scope *scope) {
    if (!fc_expect_ids(column->inputs[0], scope))
        return false;
    column->kind = FC_KIND_FLOAT64;
    column->width = 1;
    /* Sums of ids or of a target that will be fitted afresh mean nothing afterwards. */
    column->awaits_fit |= fc_change_of_sources(column) == FC_TO_BE_FITTED;
    column->is_provisional |= column->awaits_fit;
    fc_encoding *options = column->options;
    return !column->awaits_fit && !scope->object.failed && fc_encoding_load(column, scope) &&
           (options->values = fc_arena_zeroed(scope->arena, 1 + options->sums.ids.count,
                                              options->sums.folds * sizeof(double))) != NULL;
}

static void bind_count(fc_node *column, fc_scope *scope) {
    const fc_encoding *options = column->options;
    if (!bind_encoding(column, scope))
        return;
    for (size_t place = 0; place < options->sums.ids.count; place++) {
        fc_subtotal all;
        fc_sums_of_other_folds(&options->sums, place, &all);
        options->values[1 + place] = all.count;
    }
}

/* A table's key is the value that was looked up. */
static bool cell_is(const fc_field *reader, size_t cell, const fc_field *field) {
    const fc_join *join = reader->join;
    if (fc_text_equal_ignoring_case(reader->from[cell], field->from[0]))
        return true;
    for (size_t k = 0; join != NULL && k < join->node.input_count; k++)
        if (fc_text_equal_ignoring_case(fc_name_in_table(join, reader->from[cell]),
                                        fc_text_of(join->keys[k])))
            return cell_is(fc_field_of(join->node.inputs[k]), 0, field);
    return false;
}

/* Whether the node reads the field's cell. What only chooses the row of a joined table does not
 * count: many values of it can lead to one id. */
static bool reads_cell(const fc_node *node, const fc_field *field, fc_words *seen,
                       fc_arena *arena) {
    bool reads = false;
    if (fc_is_field(node)) {
        for (size_t i = 0; i < fc_field_of(node)->from_count; i++)
            reads |= cell_is(fc_field_of(node), i, field);
        return reads;
    }
    size_t known = seen->count;
    arena->out_of_memory |= fc_words_add(seen, fc_text_of(node->name)) < 0;
    bool is_new = seen->count > known;
    for (size_t i = 0; is_new && i < node->input_count; i++)
        reads |= reads_cell(node->inputs[i], field, seen, arena);
    return reads;
}

static void check_fold_by(const fc_node *source, const fc_node *field, fc_scope *scope) {
    const fc_json *node = fc_member(&scope->object, "fold_by");
    fc_words seen = {0};
    if (field->kind != FC_KIND_TEXT && field->kind != FC_KIND_INT64)
        fc_object_fault(&scope->object, node, "wrong-dtype",
                        "the field %s in \"fold_by\" is a float, which is never a word; set its "
                        "\"dtype\" to \"int64\" or \"string\"",
                        FC_NAME(field->name));
    else if (!fc_shape_is_single(&field->shape))
        fc_object_fault(&scope->object, node, "bad-shape",
                        "the field %s in \"fold_by\" is %s; name one with a single value a row",
                        FC_NAME(field->name), FC_SHAPE(&field->shape));
    else if (reads_cell(fc_id_source(source), fc_field_of(field), &seen, scope->arena))
        fc_object_fault(&scope->object, node, "wrong-source",
                        "the column %s depends on %s in \"fold_by\", so an id's rows would all lie "
                        "in the fold that is left out; fold by another field, or set \"folds\": 1 "
                        "and fit on earlier rows",
                        FC_NAME(source->name), FC_NAME(field->name));
    fc_words_free(&seen);
}

static void check_target(const fc_node *target, fc_scope *scope) {
    const fc_json *node = fc_member(&scope->object, "target");
    if (target->type->role != FC_ROLE_NUMERIC)
        fc_object_fault(&scope->object, node, "wrong-source",
                        "\"target\" must be numeric, but %s is of type %s; name a numeric column",
                        FC_NAME(target->name), target->type->name);
    else if (!fc_shape_is_single(&target->shape))
        fc_object_fault(&scope->object, node, "bad-shape",
                        "the target %s is %s; make it one number a row, as with mean in its "
                        "\"expr\"",
                        FC_NAME(target->name), FC_SHAPE(&target->shape));
}

bool fc_encoding_totals(const fc_sums *sums, fc_subtotal *totals) {
    const int64_t id = FC_ALL_ROWS;
    int64_t place = fc_words_find(&sums->ids, (fc_text){(const char *)&id, sizeof id});
    if (place >= 0)
        fc_sums_of_other_folds(sums, (size_t)place, totals);
    return place >= 0;
}

/* Each row is among the others of all folds but its own, unless there is only one. */
fc_subtotal fc_encoding_total(const fc_sums *sums) {
    fc_subtotal others[FC_MOST_FOLDS], all = {0};
    const double times = (double)FC_MAX(sums->folds - 1, 1);
    for (size_t fold = fc_encoding_totals(sums, others) ? sums->folds : 0; fold-- > 0;)
        all = (fc_subtotal){all.count + others[fold].count, all.sum + others[fold].sum};
    return (fc_subtotal){all.count / times, all.sum / times};
}

/* Returns whether all are in range. */
static bool work_out_means(const fc_encoding *options) {
    const fc_sums *sums = &options->sums;
    const double smoothing = options->smoothing;
    double *const overall = options->values;
    double *next = options->values;
    fc_subtotal others[FC_MOST_FOLDS];
    if (!fc_encoding_totals(sums, others))
        return false;
    for (size_t fold = 0; fold < sums->folds; fold++)
        *next++ = others[fold].sum / others[fold].count;
    for (size_t place = 0; place < sums->ids.count; place++) {
        fc_sums_of_other_folds(sums, place, others);
        for (size_t fold = 0; fold < sums->folds; fold++)
            *next++ = others[fold].count == 0 ? overall[fold]
                                              : (others[fold].sum + smoothing * overall[fold]) /
                                                    (others[fold].count + smoothing);
    }
    bool are_in_range = true;
    while (next > options->values)
        are_in_range &= fabs(*--next) <= LARGEST_VALUE;
    return are_in_range;
}

static void bind_target_mean(fc_node *column, fc_scope *scope) {
    check_target(column->target, scope);
    if (column->input_count > 1)
        check_fold_by(column->inputs[0], column->inputs[1], scope);
    if (bind_encoding(column, scope) && !work_out_means(column->options))
        fc_object_fault(&scope->object, fc_member(&scope->object, "target"), "bad-value",
                        "the means of its target are too large for float64; scale %s down, or "
                        "lower \"smoothing\"",
                        FC_NAME(column->target->name));
}

const uint64_t *fc_encoding_folds(const fc_node *column, fc_batch *batch) {
    const int64_t count = ((const fc_encoding *)column->options)->folds;
    if (count == 1)
        return fc_batch_zeroed(batch, batch->rows, sizeof(uint64_t));
    const fc_value *words = fc_value_of(column->inputs[1], batch);
    uint64_t *folds = fc_hash_words(FC_HASH_XXH3, words, batch);
    if (folds == NULL)
        return NULL;
    for (size_t row = 0; words->missing != NULL && row < batch->rows; row++)
        folds[row] = words->missing[row] ? fc_xxh3("", 0, 0) : folds[row];
    fc_bucket_hashes(batch->simd, folds, batch->rows, 0, (uint64_t)count, folds);
    return folds;
}

static bool stand_in_encoding(const fc_node *column, fc_batch *batch, fc_value *value) {
    (void)column;
    *value = (fc_value){FC_KIND_FLOAT64, batch->rows,
                        .items = fc_batch_zeroed(batch, batch->rows, sizeof(double)), .stride = 1};
    return value->items != NULL;
}

static bool evaluate_encoding(const fc_node *column, fc_batch *batch, fc_value *value) {
    const fc_encoding *options = column->options;
    const fc_value ids = *fc_value_of(column->inputs[0], batch);
    const int64_t *places = fc_sums_find(&options->sums, ids.integers, ids.count, batch->arena);
    const uint64_t *folds = fc_encoding_folds(column, batch);
    double *numbers = fc_batch_alloc(batch, batch->rows, sizeof *numbers);
    if (places == NULL || folds == NULL || numbers == NULL)
        return false;
    for (size_t row = 0, item = 0; row < batch->rows; row++) {
        const double *values = options->values + folds[row];
        double sum = 0, count = 0;
        for (size_t end = fc_value_start(&ids, row + 1); item < end; item++) {
            sum += ids.integers[item] >= 0 ? values[(1 + places[item]) * options->folds] : 0;
            count += ids.integers[item] >= 0;
        }
        numbers[row] = count > 0 ? sum / count : values[0];
    }
    *value = (fc_value){FC_KIND_FLOAT64, batch->rows, .doubles = numbers, .stride = 1};
    return true;
}

static void state_encoding(const fc_node *column, fc_part_meaning *part) {
    const fc_encoding *options = column->options;
    if (!column->awaits_fit)
        fc_add_fact(part, (fc_fact){options->file->string, "the table of sums",
                                    fc_arena_format(part->arena, "checksum %s", options->checksum),
                                    .may_grow = true});
    if (column->target != NULL)
        fc_add_fact(part,
                    (fc_fact){"fit", "\"smoothing\"",
                              fc_arena_format(part->arena, "%s", FC_NUMBER(options->smoothing))});
}

/* Whether each id has at least the rows that it had, and the same sum where it has no more. */
static bool holds_sums(const fc_sums *sums, const fc_sums *earlier, fc_id_move move) {
    fc_subtotal now[FC_MOST_FOLDS], then[FC_MOST_FOLDS];
    for (size_t place = 0; place < earlier->ids.count; place++) {
        uint64_t id = fc_load64(fc_words_at(&earlier->ids, place).data);
        id += id >= move.first && id < move.end ? move.step : 0;
        const int64_t found = fc_words_find(&sums->ids, (fc_text){(const char *)&id, sizeof id});
        if (found < 0)
            return false;
        fc_sums_of_other_folds(sums, (size_t)found, now);
        fc_sums_of_other_folds(earlier, place, then);
        for (size_t fold = 0; fold < sums->folds; fold++)
            if (now[fold].count < then[fold].count ||
                (now[fold].count == then[fold].count && now[fold].sum != then[fold].sum))
                return false;
    }
    return true;
}

static bool has_gained_rows(const fc_node *column, const fc_node *before, fc_growth *growth) {
    const fc_sums *now = &((const fc_encoding *)column->options)->sums;
    const fc_sums *then = &((const fc_encoding *)before->options)->sums;
    const fc_node *earlier_ids = fc_id_source(before->inputs[0]);
    fc_growth of_ids = {0};
    const bool has_more_ids = fc_has_grown(fc_id_source(column->inputs[0]), earlier_ids, &of_ids);
    const uint64_t end = (uint64_t)earlier_ids->num_ids;
    *growth = (fc_growth){"row", (uint64_t)fc_encoding_total(now).count -
                                     (uint64_t)fc_encoding_total(then).count};
    return now->folds == then->folds && (growth->gain > 0 || has_more_ids) &&
           holds_sums(now, then,
                      (fc_id_move){end - of_ids.moved_ids, end, has_more_ids ? of_ids.gain : 0});
}

static void release_encoding(fc_node *column) {
    fc_sums_free(&((fc_encoding *)column->options)->sums);
}

#define ENCODING_TYPE                                                                              \
    .role = FC_ROLE_NUMERIC, .options_size = sizeof(fc_encoding), .evaluate = evaluate_encoding,   \
    .stand_in = stand_in_encoding, .learner = &FC_ENCODING_LEARNER, .state = state_encoding,       \
    .has_grown = has_gained_rows, .release = release_encoding

const fc_node_type FC_ID_COUNT = {
    .name = "count",
    .help = "How often the id occurred in the rows that were fitted.",
    .members = COUNT_MEMBERS,
    .read = read_count,
    .bind = bind_count,
    ENCODING_TYPE,
};

const fc_node_type FC_TARGET_MEAN = {
    .name = "target_mean",
    .help = "The smoothed mean of a target for the id, over the rows of the other folds.",
    .members = MEAN_MEMBERS,
    .read = read_target_mean,
    .bind = bind_target_mean,
    ENCODING_TYPE,
};
