/* The sums of an encoding: those of the rows, and those that it has if it is being extended. */
#include "base/figures.h"
#include "base/hash.h"
#include "model/column/encoding.h"
#include "model/column/numeric.h"
#include "model/field/field.h"

static const fc_encoding *options_of(const fc_node *column) {
    return column->options;
}

static bool start(fc_learner *learner, size_t callers) {
    (void)callers;
    ((fc_sums *)learner->statistics)->folds = (size_t)options_of(learner->column)->folds;
    return true;
}

/* The items are addends. A count's numbers are all 0. */
static bool gather(const fc_node *column, fc_batch *batch, fc_value *values) {
    const fc_value ids = *fc_value_of(column->inputs[0], batch);
    const fc_value *target = column->target != NULL ? fc_value_of(column->target, batch) : NULL;
    const uint64_t *folds = fc_encoding_folds(column, batch);
    fc_addend *addends = fc_batch_alloc(batch, batch->rows + ids.count, sizeof *addends);
    if (folds == NULL || addends == NULL)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        if (target != NULL && fc_value_is_missing(target, row))
            continue;
        const double number = target != NULL ? fc_value_number(target, row) : 0;
        addends[count++] = (fc_addend){FC_ALL_ROWS, folds[row], number};
        for (size_t item = fc_value_start(&ids, row); item < fc_value_start(&ids, row + 1); item++)
            if (ids.integers[item] >= 0)
                addends[count++] = (fc_addend){ids.integers[item], folds[row], number};
    }
    *values = (fc_value){.count = count, .items = addends};
    return true;
}

static bool add(fc_learner *learner, const fc_value *values, fc_arena *scratch) {
    return fc_sums_add(learner->statistics, values->items, values->count, scratch);
}

static bool save(fc_learner *learner, fc_block_writer *writer) {
    fc_buffer written = {0};
    fc_sums_write(learner->statistics, &written);
    const size_t count = written.size / sizeof(uint64_t);
    const bool is_whole = !written.failed;
    fc_put_number(writer, count);
    for (size_t i = 0; i < count; i++)
        fc_put_number(writer, ((const uint64_t *)written.data)[i]);
    fc_buffer_free(&written);
    return is_whole;
}

/* Frees what was written. */
static fc_status add_written(fc_learner *learner, fc_buffer *written) {
    fc_status status = written->failed ? FC_SYSTEM
                                       : fc_sums_read(learner->statistics, fc_buffer_text(written),
                                                      (fc_id_move){0});
    fc_buffer_free(written);
    return status;
}

static void merge(fc_learner *learner, fc_block_reader *reader) {
    fc_buffer written = {0};
    for (uint64_t left = fc_take_number(reader); left > 0 && fc_reading_ok(reader); left--)
        fc_buffer_append(&written, &(uint64_t){fc_take_number(reader)}, sizeof(uint64_t));
    fc_status status = add_written(learner, &written);
    fc_take_allocated(reader, status != FC_SYSTEM);
    fc_take_expect(reader, status == FC_OK);
}

/* Whether an id has rows in several folds, without which every row gets the overall mean. */
static bool spans_folds(const fc_sums *sums) {
    size_t spanning = 0; /* FC_ALL_ROWS is one */
    fc_subtotal others[FC_MOST_FOLDS];
    for (size_t place = 0; place < sums->ids.count && spanning < 2; place++) {
        bool spans = true;
        fc_sums_of_other_folds(sums, place, others);
        for (size_t fold = 0; fold < sums->folds; fold++)
            spans &= others[fold].count > 0;
        spanning += spans;
    }
    return spanning > 1;
}

static void tell_gist(fc_learner *learner) {
    const fc_sums *sums = learner->statistics;
    const fc_subtotal all = fc_encoding_total(sums);
    const uint64_t rows = (uint64_t)all.count;
    learner->gist = (fc_gist){"id", sums->ids.count - 1};
    fc_learner_tell(learner, "%s row%s", FC_GROUPED(rows), fc_plural(rows));
    if (learner->column->target != NULL)
        fc_learner_tell(learner, "mean %s", FC_ROUNDED(all.sum / all.count, FC_USUAL_DIGITS));
}

static fc_status check_rows(fc_learner *learner, fc_error *error) {
    const fc_sums *sums = learner->statistics;
    const fc_node *column = learner->column;
    fc_subtotal others[FC_MOST_FOLDS];
    if (!fc_encoding_totals(sums, others))
        return fc_fail(
            error, FC_BAD_DATA, "column %s has no values to learn from; fit on rows that have %s",
            FC_NAME(column->name),
            FC_NAME((column->target != NULL ? column->target : column->inputs[0])->name));
    for (size_t fold = 0; fold < sums->folds; fold++)
        if (others[fold].count == 0)
            return fc_fail(error, FC_BAD_DATA,
                           "column %s: all rows fall in one fold, so that fold has no others to "
                           "learn from; fit on rows with more values of %s, or choose another "
                           "\"fold_by\"",
                           FC_NAME(column->name), FC_NAME(column->inputs[1]->name));
    if (sums->ids.count == 1)
        fc_learner_warn(learner, "no row has an id of %s, so it tells no ids apart",
                        FC_NAME(column->inputs[0]->name));
    else if (!spans_folds(sums))
        fc_learner_warn(learner,
                        "each id of %s has all its rows in one fold, so those get only the overall "
                        "mean; choose another \"fold_by\"",
                        FC_NAME(column->inputs[0]->name));
    return FC_OK;
}

/* What a target computes, and from which cells. The cells' places and `na_values` are left out:
 * they belong to one day's file, and the caller may override them. Fitted specs hold the result. */
static uint64_t digest_target(const fc_node *node, fc_arena *arena) {
    if (node->type->learner != &FC_NUMERIC_LEARNER && !fc_is_field(node))
        return fc_xxh3(node->name, strlen(node->name), 0); /* an encoding or a join, which grow */
    fc_part_meaning part = {arena};
    node->type->state(node, &part);
    fc_state_members(&part, node->type->members, node->options);
    uint64_t digest = fc_lasting_digest_without(&part, FC_LIST("from", "na_values"));
    for (size_t i = 0; fc_is_field(node) && i < fc_field_of(node)->from_count; i++)
        digest = fc_xxh3(fc_field_of(node)->from[i].data, fc_field_of(node)->from[i].size, digest);
    /* Each x in an expression is an input. Were the column behind it digested each time, the work
     * would multiply along a chain of columns. */
    const fc_node *source =
        fc_is_field(node) ? NULL : ((const fc_numeric_options *)node->options)->source;
    const uint64_t of_source = source != NULL ? digest_target(source, arena) : 0;
    for (size_t i = 0; i < node->input_count; i++) {
        const fc_node *input = node->inputs[i];
        digest =
            fc_fingerprint_cat(digest, input == source ? of_source : digest_target(input, arena));
    }
    return digest;
}

/* Records what the sums are of, unless they already hold the rows of something else. */
static fc_status record_target(fc_learner *learner, fc_error *error) {
    const fc_node *column = learner->column;
    fc_arena arena = {0};
    const char *checksum = FC_HEX(digest_target(column->target, &arena));
    const bool is_known = !arena.out_of_memory;
    fc_arena_free(&arena);
    if (!is_known)
        return fc_fail_memory(error);
    const char *earlier = column->awaits_fit ? NULL : options_of(column)->target_checksum;
    if (earlier != NULL && strcmp(earlier, checksum) != 0)
        return fc_fail(error, FC_BAD_SPEC,
                       "column %s cannot be extended: its target %s has changed since its sums "
                       "were fitted; restore the target, or remove %s to fit afresh, or remove "
                       "\"" FC_TARGET_CHECKSUM "\" if the target still means the same",
                       FC_NAME(column->name), FC_NAME(column->target->name),
                       FC_NAME(options_of(column)->file->string));
    fc_json_add_string(&learner->builder, learner->learnt, FC_TARGET_CHECKSUM, checksum);
    return FC_OK;
}

static fc_status finish(fc_learner *learner, fc_error *error) {
    fc_buffer bytes = {0};
    fc_sums_write(&options_of(learner->column)->sums, &bytes);
    if (add_written(learner, &bytes) != FC_OK)
        return fc_fail_memory(error);
    FC_TRY(check_rows(learner, error));
    tell_gist(learner);
    const uint64_t checksum = fc_encoding_write(learner->column, learner->statistics, &bytes);
    fc_json_add_string(&learner->builder, learner->learnt, "checksum", FC_HEX(checksum));
    fc_status status =
        bytes.failed ? fc_fail_memory(error) : learner->write(learner, &bytes, error);
    fc_buffer_free(&bytes);
    FC_TRY(status);
    return learner->column->target != NULL ? record_target(learner, error) : FC_OK;
}

static void release(fc_learner *learner) {
    fc_sums_free(learner->statistics);
}

const fc_learner_type FC_ENCODING_LEARNER = {
    .extends = true,
    .checks_stamps = true,
    .size = sizeof(fc_sums),
    .start = start,
    .gather = gather,
    .add = add,
    .save = save,
    .merge = merge,
    .finish = finish,
    .release = release,
};
