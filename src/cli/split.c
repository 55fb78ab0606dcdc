/* The options that deal rows into shares. */
#include <math.h>

#include "base/digits.h"
#include "cli/request.h"

enum { MOST_SHARES = 256, LONGEST_SHARE_NAME = 100 };

const cli_option CLI_SPLIT_OPTIONS[] = {
    {"split", 0, "NAME=SHARE,...",
     "Deal the rows into shares by a hash, as in train=0.8,test=0.2."},
    {"split-by", 0, "FIELD",
     "Hash this field's cell, so that equal values stay together; by default, all cells."},
    {"seed", 0, "N", "The seed of that hash; by default, 0."},
    {0},
};

/* The name becomes a file's. */
static bool is_share_name(fc_text name) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return name.size > 0 && name.size <= LONGEST_SHARE_NAME && name.data[0] != '-' &&
           strspn(name.data, allowed) >= name.size;
}

static fc_status add_share(cli_job *job, fc_text item, double *ends, fc_error *error) {
    fc_split *split = &job->job.split;
    fc_text number = item;
    fc_text name = fc_text_trim(fc_take_until(&number, '='));
    number = fc_text_trim(number);
    double share = 0;
    if (!is_share_name(name) || fc_read_float64(number.data, number.size, &share) != FC_DIGITS_OK ||
        !(share > 0 && share <= 1))
        return fc_fail(error, FC_BAD_USAGE,
                       "--split has %s; write NAME=SHARE, with a name of letters, digits, _ and -, "
                       "and a share above 0 and up to 1, as in train=0.8,test=0.2",
                       FC_QUOTE(item));
    for (size_t i = 0; i < split->count; i++)
        if (fc_text_equal(name, fc_text_of(job->share_names[i])))
            return fc_fail(error, FC_BAD_USAGE, "--split names %s twice", FC_QUOTE(name));
    if (split->count == MOST_SHARES)
        return fc_fail(error, FC_BAD_USAGE, "--split is over the limit of %d shares", MOST_SHARES);
    if ((job->share_names[split->count] = fc_arena_copy(&job->arena, name)) == NULL)
        return fc_fail_memory(error);
    ends[split->count] = share + (split->count > 0 ? ends[split->count - 1] : 0);
    split->count++;
    return FC_OK;
}

static fc_status read_shares(cli_job *job, const char *list, fc_error *error) {
    fc_split *split = &job->job.split;
    double *ends = fc_arena_zeroed(&job->arena, MOST_SHARES, sizeof *ends);
    job->share_names = fc_arena_alloc(&job->arena, MOST_SHARES, sizeof *job->share_names);
    if (ends == NULL || job->share_names == NULL)
        return fc_fail_memory(error);
    split->ends = ends;
    split->count = 0;
    do {
        fc_text item = {list, strcspn(list, ",")};
        FC_TRY(add_share(job, item, ends, error));
        list += item.size;
    } while (*list++ != '\0');
    double sum = ends[split->count - 1];
    return fabs(sum - 1) <= 1e-6
               ? FC_OK
               : fc_fail(error, FC_BAD_USAGE, "the shares of --split add up to %g, not 1", sum);
}

fc_status cli_job_split(cli_job *job, const cli_arguments *arguments, fc_error *error) {
    fc_split *split = &job->job.split;
    const char *list = cli_value(arguments, "split");
    const char *key = cli_value(arguments, "split-by");
    if (list == NULL && (key != NULL || cli_value(arguments, "seed") != NULL))
        return fc_fail(error, FC_BAD_USAGE, "--%s needs --split",
                       key != NULL ? "split-by" : "seed");
    if (list == NULL)
        return FC_OK;
    FC_TRY(read_shares(job, list, error));
    job->job.split_key = key;
    return cli_count(arguments, "seed", 0, INT64_MAX, &split->seed, error);
}
