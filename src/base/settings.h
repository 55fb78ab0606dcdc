/* The settings that a user can give, whichever door they come through. */
#pragma once

/* clang-format off */
/* These override the members of a spec's `input` that have their names. */
#define FC_EACH_OVERRIDE(X)                                                                        \
    X(delimiter) X(encoding) X(decimal) X(thousands) X(skip_lines)                                 \
    X(quote) X(escape) X(pad_rows) X(header) X(names)
/* The compiler needs these too. `join` has a line for each NAME=FILE, and the last two may name
 * cells that a table must keep. */
#define FC_EACH_MODEL_SETTING(X)                                                                   \
    FC_EACH_OVERRIDE(X) X(where) X(sample) X(join) X(passthrough) X(split_by)
#define FC_EACH_SETTING(X)                                                                         \
    FC_EACH_MODEL_SETTING(X)                                                                       \
    X(threads) X(on_error) X(max_errors) X(rejects) X(shard) X(split) X(seed)                      \
    X(output) X(format) X(only) X(fields) X(escape_formulas) X(index_base)                         \
    X(limit) X(epochs) X(summary) X(share) X(partial) X(merge) X(extend) X(format_in_brief)        \
    X(shuffle) X(shuffle_seed)                                                                     \
    X(data) X(max_missing) X(max_oov) X(max_drift) X(baseline) X(allow) X(all) X(slice)            \
    X(label) X(dates) X(words) X(numbers) X(lists) X(separator) X(length)
/* clang-format on */

#define FC_DECLARE_SETTING(member) const char *member;
#define FC_NUMBER_SETTING(member) FC_SETTING_##member,
enum { FC_EACH_SETTING(FC_NUMBER_SETTING) FC_SETTING_COUNT };

/* A text for each: its name, or the value given, which is NULL if there is none. */
typedef union {
    struct {
        FC_EACH_SETTING(FC_DECLARE_SETTING)
    };
    const char *each[FC_SETTING_COUNT];
} fc_settings;

/* What the door calls them, for messages. The core only declares this: each program that links the
 * core defines it. */
extern const fc_settings FC_SETTINGS;
