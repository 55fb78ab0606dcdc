/* Shell-style groups in names: `C{1..26}`, `{user,item}_id`. */
#pragma once

#include "json/object.h"

typedef struct {
    const char *name;
    const char *member;  /* what stood for the group; NULL if the name has none */
    const fc_json *node; /* where it is written */
} fc_expanded;

/* All zeros is an empty list. */
typedef struct {
    fc_expanded *items;
    size_t count;
} fc_expansion;

/* Each adds to `list`, in memory from `arena`, and returns false after a fault or if that ran out.
 */
bool fc_expand_name(fc_object *object, const fc_json *node, const char *name, fc_arena *arena,
                    fc_expansion *list);
/* Every name of an array of strings, which must not be empty. */
bool fc_expand_names(fc_object *object, const fc_json *array, fc_arena *arena, fc_expansion *list);

bool fc_name_has_group(const char *name);
/* Takes the next name off a list with commas between, which is NULL after the last. A group's
 * commas stay in it. */
fc_text fc_take_listed_name(const char **list);

/* The names in the value of a setting, which are parted by the commas outside groups. A fault is
 * FC_BAD_USAGE. */
fc_status fc_expand_setting(const char *setting, const char *value, fc_arena *arena,
                            fc_expansion *list, fc_error *error) FC_CHECKED;

/* The declaration with `{}` replaced by the member in every string. It shares what is unchanged
 * with the original. NULL if memory ran out. */
const fc_json *fc_substitute(const fc_json *declaration, const char *member, fc_arena *arena);
