#include "tool/init/names.h"

#include "tool/common/draft.h"

const bool *fc_find_own_names(fc_names names, fc_arena *arena) {
    uint32_t *positions = fc_arena_alloc(arena, names.count, sizeof *positions);
    bool *is_own = fc_arena_alloc(arena, names.count, sizeof *is_own);
    if (positions == NULL || is_own == NULL || !fc_match_names(names, names, positions))
        return NULL;
    for (size_t i = 0; i < names.count; i++)
        is_own[i] =
            positions[i] == i && names.names[i].size > 0 && fc_draft_can_hold(names.names[i]);
    return is_own;
}

static bool is_small_letter(char byte) {
    return byte >= 'a' && byte <= 'z';
}

/* Takes the last word off a name in snake_case, camelCase or plain words. */
static fc_text take_last_word(fc_text *name) {
    while (name->size > 0 && !fc_is_letter(name->data[name->size - 1]))
        name->size--;
    size_t end = name->size;
    while (name->size > 0 && fc_is_letter(name->data[name->size - 1])) {
        const char *at = &name->data[--name->size];
        if (name->size > 0 && !is_small_letter(at[0]) && is_small_letter(at[-1]))
            break;
    }
    return (fc_text){name->data + name->size, end - name->size};
}

bool fc_names_id(fc_text name) {
    fc_text last = take_last_word(&name);
    fc_text first = last;
    for (fc_text word; (word = take_last_word(&name)).size > 0;)
        first = word;
    return fc_is_one_of(first, FC_LIST("id")) ||
           fc_is_one_of(last, FC_LIST("id", "ids", "uid", "uuid", "guid", "userid", "itemid",
                                      "movieid", "productid", "customerid", "code", "zip",
                                      "zipcode", "postcode", "sku", "isbn", "phone"));
}

bool fc_names_row_id(fc_text name) {
    return fc_is_one_of(
        name, FC_LIST("id", "index", "idx", "row", "rowid", "row_id", "uuid", "#", "Unnamed: 0"));
}

bool fc_names_time(fc_text name) {
    for (fc_text word; (word = take_last_word(&name)).size > 0;)
        if (fc_is_one_of(word, FC_LIST("time", "timestamp", "ts", "date", "datetime", "day", "hour",
                                       "epoch", "at", "created", "updated")))
            return true;
    return false;
}
