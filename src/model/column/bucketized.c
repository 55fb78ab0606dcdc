/* The count of boundaries at or below the value. */
#include "model/column/bucketized.h"

#include <math.h>

#include "base/digits.h"

static const fc_member_row FIT[] = {
    {"num_buckets", "How many buckets to aim for.",
     FC_INTEGER_IN(fc_bucketized_options, fit_buckets, 2, FC_MAX_ROW_IDS), .is_required = true},
    {0},
};

static const fc_member_row MEMBERS[] = {
    FC_KEY_OR_COLUMN_MEMBERS,
    {"boundaries", "Numbers that rise strictly. Each belongs to the bucket above it.",
     .schema = FC_SCHEMA_OF_NUMBERS, .is_alternative = true, .is_learnt = true},
    {"missing",
     "What a missing number yields. drop: no id. reserve: id 0, and the others move up by one.",
     FC_CHOICE_IN(fc_bucketized_options, missing, "drop", "reserve")},
    {"fit", "Asks featcol fit for boundaries at the quantiles.", FC_OBJECT, .members = FIT,
     .is_alternative = true},
    {0},
};

static int64_t round_up(double number) {
    return number >= 0x1p63 ? INT64_MAX : number <= -0x1p63 ? INT64_MIN : (int64_t)ceil(number);
}

static void read_boundaries(fc_bucketized_options *options, fc_scope *scope, const fc_json *array) {
    fc_object *object = &scope->object;
    size_t count = 0;
    if (array == NULL || !fc_as_array(object, array, &count))
        return;
    if (count == 0 && options->fit_buckets == 0)
        fc_object_fault(object, array, "bad-value", "\"boundaries\" is empty; give at least one");
    double *numbers = options->numbers = fc_arena_zeroed(scope->arena, count, sizeof *numbers);
    int64_t *integers = options->integers = fc_arena_zeroed(scope->arena, count, sizeof *integers);
    for (const fc_json *item = array->child; numbers && integers && item != NULL;
         item = item->next) {
        size_t i = options->count++;
        if (!fc_as_number(object, item, &numbers[i]))
            return;
        if (!fc_json_is_string(item) || !fc_string_is_integer(fc_json_string(item), &integers[i]))
            integers[i] = round_up(numbers[i]);
        if (i > 0 && numbers[i] <= numbers[i - 1] && integers[i] <= integers[i - 1]) {
            fc_object_fault(object, item, "unsorted-boundaries",
                            "\"boundaries\" must rise, but %s follows %s; sort them, and remove "
                            "repeats",
                            FC_NUMBER(numbers[i]), FC_NUMBER(numbers[i - 1]));
            return;
        }
    }
}

static void read_bucketized(fc_node *column, fc_scope *scope) {
    fc_bucketized_options *options = column->options;
    fc_read_key_or_column(column, scope, FC_USE_NUMBER);
    column->awaits_fit =
        fc_member(&scope->object, "fit") != NULL && fc_member(&scope->object, "boundaries") == NULL;
    if (!column->awaits_fit)
        read_boundaries(options, scope, fc_require(&scope->object, "boundaries"));
}

static void round_boundaries(fc_bucketized_options *options, fc_scope *scope) {
    bool merged = false;
    for (size_t i = 0; i < options->count; i++) {
        options->numbers[i] = (float)options->numbers[i];
        merged |= i > 0 && options->numbers[i] == options->numbers[i - 1];
    }
    if (merged)
        fc_object_warn(&scope->object, fc_member(&scope->object, "boundaries"), "merged-boundaries",
                       "some \"boundaries\" are equal in float32, so a bucket stays empty; set the "
                       "field's \"dtype\" to \"float64\" or \"int64\"");
}

static void bind_bucketized(fc_node *column, fc_scope *scope) {
    fc_bucketized_options *options = column->options;
    const fc_node *input = column->inputs[0];
    if (!fc_bind_key_or_column(column, scope) ||
        (fc_is_field(input) && !fc_expect_numbers(input, scope, "key")))
        return;
    if (input->kind == FC_KIND_FLOAT32)
        round_boundaries(options, scope);
    column->missing = options->missing;
    column->always_has_id = column->reserves_zero = options->missing == FC_MISSING_RESERVE;
    column->width = column->num_ids =
        column->reserves_zero + fc_shape_size(&column->shape) * (int64_t)(options->count + 1);
    column->tensorflow_name =
        fc_arena_format(scope->arena, "%s_bucketized", column->tensorflow_name);
}

/* A binary search whose steps depend only on the count, so that none is mispredicted. */
#define COUNT_AT_OR_BELOW(name, Number)                                                            \
    static inline int64_t name(const Number *boundaries, size_t count, Number value) {             \
        size_t low = 0;                                                                            \
        for (size_t span = count + 1; span > 1; span -= span / 2)                                  \
            low += (size_t)(boundaries[low + span / 2 - 1] <= value) * (span / 2);                 \
        return (int64_t)low;                                                                       \
    }

COUNT_AT_OR_BELOW(bucket_of_number, double)
COUNT_AT_OR_BELOW(bucket_of_integer, int64_t)

static bool evaluate_bucketized(const fc_node *column, fc_batch *batch, fc_value *value) {
    const fc_bucketized_options options = *(const fc_bucketized_options *)column->options;
    const fc_value input = *fc_value_of(column->inputs[0], batch);
    int64_t *ids = fc_batch_alloc(batch, input.count, sizeof *ids);
    if (ids == NULL)
        return false;
    for (size_t i = 0; i < input.count; i++)
        ids[i] = input.kind == FC_KIND_INT64
                     ? bucket_of_integer(options.integers, options.count, input.integers[i])
                     : bucket_of_number(options.numbers, options.count, fc_value_number(&input, i));
    for (size_t i = 0; input.offsets == NULL && input.stride > 1 && i < input.count; i++)
        ids[i] += (int64_t)(i % input.stride * (options.count + 1));
    for (size_t i = 0; column->reserves_zero && i < input.count; i++)
        ids[i]++;
    fc_finish_ids(column, batch, &input, ids, value);
    return true;
}

static void add_boundary(const fc_node *column, size_t index, fc_buffer *out) {
    const fc_bucketized_options *options = column->options;
    fc_kind kind = column->inputs[0]->kind;
    char digits[FC_DIGITS_BYTES];
    char *end = kind == FC_KIND_INT64     ? fc_print_int64(digits, options->integers[index])
                : kind == FC_KIND_FLOAT32 ? fc_print_float32(digits, (float)options->numbers[index])
                                          : fc_print_float64(digits, options->numbers[index]);
    fc_buffer_append(out, digits, (size_t)(end - digits));
}

/* "18..25" is from 18 up to but not including 25; a vector's element comes first, as "1:18..25". */
static void name_bucket(const fc_node *column, int64_t id, fc_buffer *out) {
    size_t count = ((const fc_bucketized_options *)column->options)->count;
    id -= column->reserves_zero;
    size_t bucket = (size_t)id % (count + 1);
    if (fc_shape_size(&column->shape) > 1)
        fc_buffer_format(out, "%zu:", (size_t)id / (count + 1));
    if (bucket > 0)
        add_boundary(column, bucket - 1, out);
    fc_buffer_add(out, "..");
    if (bucket < count)
        add_boundary(column, bucket, out);
}

static void state_bucketized(const fc_node *column, fc_part_meaning *part) {
    const fc_bucketized_options *options = column->options;
    fc_kind kind = column->inputs[0]->kind;
    fc_state_items(part, "boundaries",
                   kind == FC_KIND_INT64
                       ? (fc_value){kind, options->count, .integers = options->integers}
                       : fc_float_items(part->arena, kind, options->numbers, options->count));
}

const fc_node_type FC_BUCKETIZED = {
    .name = "bucketized",
    .help = "The count of boundaries at or below the value.",
    .members = MEMBERS,
    .role = FC_ROLE_CATEGORICAL,
    .is_dense = true,
    .is_crossable = true,
    .is_positional = true,
    .names_ids = true,
    .options_size = sizeof(fc_bucketized_options),
    .read = read_bucketized,
    .bind = bind_bucketized,
    .evaluate = evaluate_bucketized,
    .stand_in = fc_stand_in_ids,
    .learner = &FC_BUCKETIZED_LEARNER,
    .name_id = name_bucket,
    .state = state_bucketized,
};
