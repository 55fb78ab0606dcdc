#include "tool/common/draft.h"

#include "model/model.h"

void fc_draft_start(fc_draft *draft) {
    fc_json_builder *json = &draft->json;
    draft->root = fc_json_new_object();
    fc_json_add_number(json, draft->root, "version", 1);
    fc_json_add_string(json, draft->root, "description", "");
    draft->input = fc_json_add_object(json, draft->root, "input");
    draft->fields = fc_json_add_object(json, draft->root, "fields");
    draft->columns = fc_json_add_object(json, draft->root, "columns");
    draft->outputs = fc_json_add_object(json, draft->root, "outputs");
}

static void drop_empty_members(fc_json *object) {
    for (fc_json *member = object->child, *next; member != NULL; member = next) {
        next = member->next;
        if (fc_json_is_object(member) && member->child == NULL)
            fc_json_free(fc_json_detach(object, member));
    }
}

fc_status fc_draft_print(fc_draft *draft, fc_error *error) {
    fc_json_set(&draft->json, draft->root, "description",
                fc_json_text(fc_buffer_text(&draft->description)));
    if (draft->json.failed || draft->arena.out_of_memory || draft->description.failed)
        return fc_fail_memory(error);
    drop_empty_members(draft->fields);
    drop_empty_members(draft->root);
    fc_json_print(&draft->text, draft->root);
    return fc_buffer_status(&draft->text, error);
}

fc_status fc_draft_check(const fc_draft *draft, fc_diagnostics *faults, fc_error *error) {
    fc_model model;
    fc_status status =
        fc_model_compile(&model, &(fc_spec){"", fc_buffer_text(&draft->text)}, faults, error);
    fc_model_free(&model);
    return status;
}

void fc_draft_free(fc_draft *draft) {
    fc_json_free(draft->root);
    fc_arena_free(&draft->arena);
    fc_buffer_free(&draft->description);
    fc_words_free(&draft->column_names);
    fc_words_free(&draft->output_names);
    fc_buffer_free(&draft->text);
}

const char *fc_draft_format(fc_draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *string = fc_arena_vformat(&draft->arena, format, arguments);
    va_end(arguments);
    return string != NULL ? string : "";
}

void fc_draft_note(fc_draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *note = fc_arena_vformat(&draft->arena, format, arguments);
    va_end(arguments);
    if (note != NULL)
        FC_APPEND(&draft->arena, draft->notes, draft->note_count, note);
}

static const char *take_name(fc_draft *draft, fc_words *taken, const char *wanted) {
    const char *name = wanted;
    /* After a few tries the number jumps, so that a thousand namesakes stay cheap. */
    for (size_t number = 2;
         !draft->arena.out_of_memory && fc_words_find(taken, fc_text_of(name)) >= 0;
         number = number < 9 ? number + 1 : FC_MAX(number + 1, taken->count))
        name = fc_draft_format(draft, "%s_%zu", wanted, number);
    draft->json.failed |= fc_words_add(taken, fc_text_of(name)) < 0;
    return name;
}

bool fc_draft_can_hold(fc_text text) {
    return fc_text_is_utf8(text) && memchr(text.data, '\0', text.size) == NULL;
}

const char *fc_draft_name(fc_draft *draft, fc_text wanted) {
    char *name = fc_arena_copy(&draft->arena, wanted);
    if (name == NULL)
        return "";
    bool is_utf8 = fc_text_is_utf8(wanted);
    for (char *at = name; at < name + wanted.size; at++) {
        if (*at == '{' || *at == '}') /* which could spell a group */
            *at = *at == '{' ? '(' : ')';
        else if ((uint8_t)*at < ' ' || (!is_utf8 && (uint8_t)*at > 0x7F))
            *at = '_';
    }
    return take_name(draft, &draft->column_names, name);
}

fc_json *fc_draft_column(fc_draft *draft, const char *name, const char *type) {
    fc_json *column = fc_json_add_object(&draft->json, draft->columns, name);
    fc_json_add_string(&draft->json, column, "type", type);
    return column;
}

/* An output's name is also a file's, so it is kept short. */
static const char *as_identifier(fc_draft *draft, const char *wanted) {
    bool needs_prefix = *wanted == '\0' || fc_is_digit(*wanted);
    char *name = fc_arena_format(&draft->arena, "%s%.64s", needs_prefix ? "_" : "", wanted);
    for (char *at = name; at != NULL && *at != '\0'; at++)
        if (!fc_is_digit(*at) && !fc_text_is_identifier((fc_text){at, 1}))
            *at = '_';
    return name != NULL ? name : "";
}

fc_json *fc_draft_output(fc_draft *draft, const char *wanted, const char *type) {
    const char *name = take_name(draft, &draft->output_names, as_identifier(draft, wanted));
    fc_json *output = fc_json_add_object(&draft->json, draft->outputs, name);
    fc_json_add_string(&draft->json, output, "type", type);
    fc_json_add_array(&draft->json, output, "columns");
    return output;
}

void fc_draft_list(fc_draft *draft, fc_json *output, const char *column) {
    fc_json_add_string(&draft->json, fc_json_member(output, "columns"), NULL, column);
}

void fc_draft_describe(fc_draft *draft, fc_json *declaration, const char *sentence) {
    const char *earlier = fc_json_string(fc_json_member(declaration, "description"));
    if (earlier != NULL)
        sentence = fc_draft_format(draft, "%s %s", earlier, sentence);
    fc_json_set(&draft->json, declaration, "description", fc_json_new_string(sentence));
}
