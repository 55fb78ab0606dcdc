/* The settings that deal rows into shares. */
#include <math.h>

#include "base/digits.h"
#include "task/task.h"

enum { MOST_SHARES = 256, LONGEST_SHARE_NAME = 100 };

/* The name becomes a file's. */
static bool is_share_name(fc_text name) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return name.size > 0 && name.size <= LONGEST_SHARE_NAME && name.data[0] != '-' &&
           strspn(name.data, allowed) >= name.size;
}

static fc_status add_share(fc_task *task, fc_text item, double *ends, fc_error *error) {
    fc_split *split = &task->job.split;
    fc_text number = item;
    fc_text name = fc_text_trim(fc_take_until(&number, '='));
    number = fc_text_trim(number);
    double share = 0;
    if (!is_share_name(name) || fc_read_float64(number.data, number.size, &share) != FC_DIGITS_OK ||
        !(share > 0 && share <= 1))
        return fc_fail(error, FC_BAD_USAGE,
                       "%s has %s; write NAME=SHARE, with a name of letters, digits, _ and -, "
                       "and a share above 0 and up to 1, as in train=0.8,test=0.2",
                       FC_SETTINGS.split, FC_QUOTE(item));
    for (size_t i = 0; i < split->count; i++)
        if (fc_text_equal(name, fc_text_of(task->share_names[i])))
            return fc_fail(error, FC_BAD_USAGE, "%s names %s twice", FC_SETTINGS.split,
                           FC_QUOTE(name));
    if (split->count == MOST_SHARES)
        return fc_fail(error, FC_BAD_USAGE, "%s is over the limit of %d shares", FC_SETTINGS.split,
                       MOST_SHARES);
    if ((task->share_names[split->count] = fc_arena_copy(&task->arena, name)) == NULL)
        return fc_fail_memory(error);
    ends[split->count] = share + (split->count > 0 ? ends[split->count - 1] : 0);
    split->count++;
    return FC_OK;
}

static fc_status read_shares(fc_task *task, const char *list, fc_error *error) {
    fc_split *split = &task->job.split;
    double *ends = fc_arena_zeroed(&task->arena, MOST_SHARES, sizeof *ends);
    task->share_names = fc_arena_alloc(&task->arena, MOST_SHARES, sizeof *task->share_names);
    if (ends == NULL || task->share_names == NULL)
        return fc_fail_memory(error);
    split->ends = ends;
    split->count = 0;
    do {
        fc_text item = {list, strcspn(list, ",")};
        FC_TRY(add_share(task, item, ends, error));
        list += item.size;
    } while (*list++ != '\0');
    double sum = ends[split->count - 1];
    return fabs(sum - 1) <= 1e-6
               ? FC_OK
               : fc_fail(error, FC_BAD_USAGE, "the shares of %s add up to %g, not 1",
                         FC_SETTINGS.split, sum);
}

fc_status fc_task_split(fc_task *task, fc_error *error) {
    const fc_settings *given = &task->given;
    if (given->split == NULL && given->split_by != NULL)
        return fc_fail(error, FC_BAD_USAGE, "%s needs %s", FC_SETTINGS.split_by, FC_SETTINGS.split);
    if (given->split == NULL && given->sample == NULL && given->seed != NULL)
        return fc_fail(error, FC_BAD_USAGE, "%s needs %s or %s%s%s", FC_SETTINGS.seed,
                       FC_SETTINGS.split, FC_SETTINGS.sample,
                       given->shuffle != NULL ? ", and an order has " : "",
                       given->shuffle != NULL ? FC_SETTINGS.shuffle_seed : "");
    if (given->split != NULL)
        FC_TRY(read_shares(task, given->split, error));
    task->job.split_key = given->split_by;
    return fc_read_count(FC_GIVEN(given, seed), 0, INT64_MAX, &task->job.split.seed, error);
}
