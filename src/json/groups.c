#include "json/groups.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    fc_object *object;
    const fc_json *node;
    fc_arena *arena;
    fc_expansion *list;
    fc_text before;
    const char *after;
} expander;

typedef struct {
    int64_t first, last;
    int width; /* zeros pad to this, if an end is written with them */
    bool letters;
} range;

static bool read_end(fc_text text, int64_t *value, int *width) {
    size_t sign = text.size > 0 && text.data[0] == '-';
    if (text.size == sign || text.size > 18 ||
        strspn(text.data + sign, "0123456789") < text.size - sign)
        return false;
    *value = strtoll(text.data, NULL, 10);
    if (text.size > sign + 1 && text.data[sign] == '0')
        *width = FC_MAX(*width, (int)text.size);
    return true;
}

static bool read_range(fc_text body, range *found) {
    *found = (range){0};
    const char *dots = memmem(body.data, body.size, "..", 2);
    if (dots == NULL)
        return false;
    fc_text first = {body.data, (size_t)(dots - body.data)};
    fc_text last = fc_text_after(body, first.size + 2);
    if (first.size == 1 && last.size == 1 && fc_is_letter(*first.data) &&
        fc_is_letter(*last.data)) {
        *found = (range){(uint8_t)*first.data, (uint8_t)*last.data, 0, true};
        return true;
    }
    return read_end(first, &found->first, &found->width) &&
           read_end(last, &found->last, &found->width);
}

/* The text between the braces of the first group; `data` is NULL if there is none. Braces around
 * anything else are part of the name, as in a shell. */
static fc_text find_group(const char *name) {
    for (const char *open = name; (open = strchr(open, '{')) != NULL;) {
        open++;
        fc_text body = {open, strcspn(open, "{}")};
        if (open[body.size] == '}' &&
            (memchr(body.data, ',', body.size) != NULL || read_range(body, &(range){0})))
            return body;
    }
    return (fc_text){0};
}

bool fc_name_has_group(const char *name) {
    return find_group(name).data != NULL;
}

static bool add(expander *self, const char *name, const char *member) {
    fc_expansion *list = self->list;
    if (list->count == FC_MAX_COLUMNS)
        return fc_object_fault(self->object, self->node, "limit",
                               "there are more names than the limit of 100,000 columns");
    return name != NULL &&
           FC_APPEND(self->arena, list->items, list->count, {name, member, self->node});
}

static bool add_member(expander *self, const char *member) {
    return member != NULL && add(self,
                                 fc_arena_format(self->arena, "%.*s%s%s",
                                                 FC_TEXT_ARGS(self->before), member, self->after),
                                 member);
}

static bool add_range(expander *self, range members) {
    for (int64_t at = members.first;; at += members.last > members.first ? 1 : -1) {
        if (!add_member(self, members.letters
                                  ? fc_arena_format(self->arena, "%c", (char)at)
                                  : fc_arena_format(self->arena, "%0*" PRId64, members.width, at)))
            return false;
        if (at == members.last)
            return true;
    }
}

static bool add_alternatives(expander *self, fc_text body) {
    for (size_t at = 0; at <= body.size;) {
        fc_text member = {body.data + at, strcspn(body.data + at, ",}")};
        if (!add_member(self, fc_arena_copy(self->arena, fc_text_trim(member))))
            return false;
        at += member.size + 1;
    }
    return true;
}

bool fc_expand_name(fc_object *object, const fc_json *node, const char *name, fc_arena *arena,
                    fc_expansion *list) {
    expander self = {object, node, arena, list, {name, 0}, ""};
    fc_text body = find_group(name);
    if (body.data == NULL)
        return add(&self, name, NULL);
    self.before.size = (size_t)(body.data - 1 - name);
    self.after = body.data + body.size + 1;
    if (find_group(self.after).data != NULL)
        return fc_object_fault(object, node, "bad-group",
                               "%s has more than one group; write the others out", FC_NAME(name));
    range members;
    bool is_range = read_range(body, &members);
    uint64_t count = is_range ? (uint64_t)llabs(members.last - members.first) : 0;
    for (size_t i = 0; i < body.size; i++)
        count += body.data[i] == ',';
    if (FC_MIN(count, FC_MAX_COLUMNS) * (self.before.size + strlen(self.after)) > FC_MAX_SPEC_BYTES)
        return fc_object_fault(object, node, "limit",
                               "written out, the group is over the limit of 64 MiB a spec");
    return is_range ? add_range(&self, members) : add_alternatives(&self, body);
}

fc_text fc_take_listed_name(const char **list) {
    const char *end = *list;
    for (bool in_group = false; *end != '\0' && (*end != ',' || in_group); end++)
        in_group = *end == '{' || (in_group && *end != '}');
    fc_text name = {*list, (size_t)(end - *list)};
    *list = *end == ',' ? end + 1 : NULL;
    return fc_text_trim(name);
}

fc_status fc_expand_setting(const char *setting, const char *value, fc_arena *arena,
                            fc_expansion *list, fc_error *error) {
    fc_diagnostics faults = {0};
    fc_object object = {&(fc_json_document){.diagnostics = &faults}, .noun = setting};
    bool ok = true;
    for (const char *rest = value; ok && rest != NULL;) {
        const char *name = fc_arena_copy(arena, fc_take_listed_name(&rest));
        ok = name != NULL &&
             (*name != '\0' ? fc_expand_name(&object, NULL, name, arena, list)
                            : fc_object_fault(&object, NULL, "bad-value", "%s has an empty name",
                                              FC_NAME(value)));
    }
    fc_status status = ok ? FC_OK : fc_fail_memory(error);
    if (faults.count > 0 && !faults.arena.out_of_memory)
        status = fc_fail(error, FC_BAD_USAGE, "%s", faults.items[0].message);
    fc_diagnostics_free(&faults);
    return status;
}

bool fc_expand_names(fc_object *object, const fc_json *array, fc_arena *arena, fc_expansion *list) {
    size_t count = 0;
    if (array == NULL || !fc_as_array(object, array, &count))
        return false;
    if (count == 0)
        return fc_object_fault(object, array, "bad-value", "%s is empty; list at least one name",
                               FC_NAME(array->string));
    for (const fc_json *item = array->child; item != NULL; item = item->next) {
        const char *name = "";
        if (!fc_as_string(object, item, &name) || !fc_expand_name(object, item, name, arena, list))
            return false;
    }
    return true;
}

static bool has_placeholder(const fc_json *node) {
    for (const fc_json *child = node->child; child != NULL; child = child->next)
        if (has_placeholder(child))
            return true;
    return fc_json_is_string(node) && strstr(node->valuestring, "{}") != NULL;
}

static char *replace_placeholders(const char *string, const char *member, fc_arena *arena) {
    size_t count = 0;
    for (const char *at = string; (at = strstr(at, "{}")) != NULL; at += 2)
        count++;
    char *replaced = fc_arena_alloc(arena, strlen(string) + count * strlen(member) + 1, 1);
    if (replaced == NULL)
        return NULL;
    char *end = replaced;
    for (const char *at; (at = strstr(string, "{}")) != NULL; string = at + 2)
        end = stpcpy(mempcpy(end, string, (size_t)(at - string)), member);
    stpcpy(end, string);
    return replaced;
}

static fc_json *substituted_copy(const fc_json *node, const char *member, fc_arena *arena) {
    fc_json *copy = fc_arena_alloc(arena, 1, sizeof *copy);
    if (copy == NULL)
        return NULL;
    *copy = *node;
    copy->next = copy->prev = NULL;
    if (!has_placeholder(node))
        return copy;
    if (fc_json_is_string(node))
        return (copy->valuestring = replace_placeholders(node->valuestring, member, arena)) ? copy
                                                                                            : NULL;
    fc_json **link = &copy->child;
    for (const fc_json *child = node->child; child != NULL; child = child->next) {
        if ((*link = substituted_copy(child, member, arena)) == NULL)
            return NULL;
        link = &(*link)->next;
    }
    return copy;
}

const fc_json *fc_substitute(const fc_json *declaration, const char *member, fc_arena *arena) {
    return member != NULL ? substituted_copy(declaration, member, arena) : declaration;
}
