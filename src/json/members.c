#include "json/members.h"

const char *const *fc_member_names(const fc_member_row *rows, const char *names[FC_MOST_MEMBERS]) {
    for (size_t i = 0; i + 1 < FC_MOST_MEMBERS && rows[i].name != NULL; i++)
        names[i] = rows[i].name;
    return names;
}

static void read_member(fc_object *object, const fc_member_row *row, void *target) {
    const fc_json *node =
        row->is_read_late || row->kind == FC_OWN
            ? NULL
            : (row->is_required ? fc_require(object, row->name) : fc_member(object, row->name));
    void *value = (char *)target + row->offset;
    if (row->kind == FC_BOOLEAN) {
        *(bool *)value = row->usual;
        fc_as_bool(object, node, value);
    } else if (row->kind == FC_STRING) {
        fc_as_string(object, node, value);
    } else if (row->kind == FC_INTEGER) {
        *(int64_t *)value = row->usual;
        fc_as_integer(object, node, row->low, row->high, value);
    } else if (row->kind == FC_CHOICE) {
        *(int *)value = (int)row->usual;
        fc_as_choice(object, node, row->choices, value);
    } else if (row->kind == FC_OBJECT) {
        fc_object inner = *object;
        if ((inner.node = node) != NULL)
            fc_object_check(&inner, FC_MEMBER_NAMES(row->members), NULL);
        fc_read_members(&inner, row->members, target);
        object->failed |= inner.failed;
    }
}

void fc_read_members(fc_object *object, const fc_member_row *rows, void *target) {
    for (const fc_member_row *row = rows; row->name != NULL; row++) {
        read_member(object, row, target);
        for (const char *const *other = row->excludes; other != NULL && *other != NULL; other++)
            fc_exclusive(object, row->name, *other);
    }
}

int64_t fc_member_value(const fc_member_row *row, const void *target) {
    const void *value = (const char *)target + row->offset;
    return row->kind == FC_BOOLEAN  ? *(const bool *)value
           : row->kind == FC_CHOICE ? *(const int *)value
                                    : *(const int64_t *)value;
}

bool fc_member_allows(const fc_member_row *row, int64_t value) {
    for (int64_t i = 0; row->kind == FC_CHOICE && row->choices[i] != NULL; i++)
        if (i == value)
            return true;
    return row->kind == FC_BOOLEAN ||
           (row->kind == FC_INTEGER && value >= row->low && value <= row->high);
}
