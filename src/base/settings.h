/* What the door that a user came through calls the settings that messages speak of. The core only
 * declares it: each program that links the core defines it. */
#pragma once

typedef struct {
    const char *delimiter, *encoding, *decimal, *thousands, *skip_lines;
    const char *on_error, *max_errors, *rejects, *shard, *split, *split_by, *seed;
    const char *format, *only, *passthrough, *fields, *escape_formulas;
    const char *partial, *merge, *extend;
    const char *data, *max_missing, *max_oov, *all, *slice;
    const char *label, *header, *dates, *names, *lists, *separator, *length;
} fc_setting_names;

extern const fc_setting_names FC_SETTINGS;
