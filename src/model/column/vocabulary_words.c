/* Loading a vocabulary's words. */
#include <inttypes.h>

#include "model/column/vocabulary.h"

/* A file with more is likely no vocabulary at all. */
enum { MOST_FAULTY_LINES = 20 };

enum { LINES_AHEAD = 16 };

typedef enum { ADDED, REPEATED, NO_MEMORY } addition;

static addition add(fc_vocabulary *vocabulary, fc_text word, fc_scope *scope) {
    size_t count = vocabulary->words.count;
    bool failed = fc_words_add(&vocabulary->words, word) < 0;
    scope->arena->out_of_memory |= failed;
    return failed ? NO_MEMORY : vocabulary->words.count == count ? REPEATED : ADDED;
}

static bool add_listed(fc_vocabulary *vocabulary, fc_scope *scope, const fc_json *item) {
    fc_object *object = &scope->object;
    int64_t integer = 0;
    const char *string = "";
    bool is_text = vocabulary->kind == FC_KIND_TEXT;
    if (is_text && fc_json_is_number(item))
        return fc_object_fault(object, item, "wrong-dtype",
                               "\"vocabulary_list\" has a number, but the field is a string; put "
                               "the word in quotes, or set the field's \"dtype\" to \"int64\"");
    if (is_text ? !fc_as_string(object, item, &string)
                : !fc_as_integer(object, item, INT64_MIN, INT64_MAX, &integer))
        return false;
    fc_text word = is_text ? fc_text_of(string) : (fc_text){(char *)&integer, sizeof integer};
    addition result = add(vocabulary, word, scope);
    if (result == REPEATED) {
        fc_value shown = {vocabulary->kind, 1, .items = is_text ? (void *)&word : &integer};
        fc_object_fault(object, item, "repeated-word",
                        "\"vocabulary_list\" has %s more than once; remove the repeat",
                        FC_ITEM(&shown, 0));
    }
    return result != NO_MEMORY;
}

static void load_list(fc_vocabulary *vocabulary, fc_scope *scope, const fc_json *list) {
    if (list->child == NULL)
        fc_object_fault(&scope->object, list, "bad-value",
                        "\"vocabulary_list\" is empty; list its words, or ask for a \"fit\"");
    for (const fc_json *item = list->child; item != NULL; item = item->next)
        if (!add_listed(vocabulary, scope, item))
            return;
}

static bool read_integer_line(fc_text line, int64_t *integer) {
    char digits[32];
    line = fc_text_trim(line);
    if (line.size >= sizeof digits || memchr(line.data, '\0', line.size) != NULL)
        return false;
    *(char *)mempcpy(digits, line.data, line.size) = '\0';
    return fc_string_is_integer(digits, integer);
}

typedef struct {
    fc_vocabulary *vocabulary;
    fc_scope *scope;
    const fc_json *node;
    const char *path;
    bool check_utf8;
} word_file;

static bool add_line(const word_file *file, fc_text line, size_t number) {
    fc_object *object = &file->scope->object;
    int64_t integer = 0;
    fc_text word = line;
    if (line.size == 0)
        return fc_object_fault_in(object, file->node, file->path, number, "bad-vocabulary",
                                  "the vocabulary has an empty line; remove it");
    if (file->vocabulary->kind == FC_KIND_INT64) {
        if (!read_integer_line(line, &integer))
            return fc_object_fault_in(object, file->node, file->path, number, "bad-vocabulary",
                                      "the word %s is no int64, but the column reads integers; "
                                      "remove it, or make the field a \"string\"",
                                      FC_QUOTE(line));
        word = (fc_text){(char *)&integer, sizeof integer};
    } else if (file->check_utf8 && !fc_text_is_utf8(line)) {
        return fc_object_fault_in(object, file->node, file->path, number, "bad-vocabulary",
                                  "the word %s is not valid UTF-8, so no cell could match it; save "
                                  "the file as UTF-8",
                                  FC_QUOTE(line));
    }
    addition result = add(file->vocabulary, word, file->scope);
    if (result == REPEATED)
        fc_object_fault_in(object, file->node, file->path, number, "repeated-word",
                           "the word %s is repeated; remove this line", FC_QUOTE(line));
    return result == ADDED;
}

static fc_text take_line(fc_text *rest) {
    fc_text line = fc_take_until(rest, '\n');
    line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
    return line;
}

static void load_lines(const word_file *file, fc_text text) {
    fc_object *object = &file->scope->object;
    fc_words *words = &file->vocabulary->words;
    if (memchr(text.data, '\n', text.size) == NULL && text.size > 1 &&
        memchr(text.data, '\r', text.size - 1) != NULL) {
        fc_object_fault_in(object, file->node, file->path, 1, "bad-vocabulary",
                           "the vocabulary's lines end with CR alone; save it with LF or CRLF");
        return;
    }
    bool is_sized = file->vocabulary->size > 0;
    int64_t size = is_sized ? file->vocabulary->size : INT64_MAX;
    size_t lines = 0;
    for (fc_text rest = text; rest.size > 0 && (int64_t)lines < size; lines++)
        take_line(&rest);
    file->scope->arena->out_of_memory |= !fc_words_reserve(words, lines);
    fc_text ahead = text;
    for (size_t number = 1, fetched = 0, faults = 0; number <= lines; number++) {
        for (; fetched < FC_MIN(number + LINES_AHEAD, lines); fetched++)
            fc_words_prefetch(words, take_line(&ahead));
        if (!add_line(file, take_line(&text), number) &&
            (++faults == MOST_FAULTY_LINES || file->scope->arena->out_of_memory))
            return;
    }
    if (is_sized && (int64_t)lines < size)
        fc_object_fault(object, fc_member(object, "vocabulary_size"), "bad-vocabulary",
                        "\"vocabulary_size\" is %" PRId64 ", but %s has only %zu lines", size,
                        FC_PATH(file->path), lines);
    else if (lines == 0 && fc_member(object, "fit") == NULL)
        fc_object_fault(object, file->node, "bad-vocabulary", "%s is empty", FC_PATH(file->path));
}

void fc_vocabulary_load(fc_vocabulary *vocabulary, fc_scope *scope, bool check_utf8) {
    const fc_json *list = fc_member(&scope->object, "vocabulary_list");
    word_file file = {vocabulary, scope, fc_member(&scope->object, "vocabulary_file"), NULL,
                      check_utf8};
    fc_buffer contents = {0};
    if (list != NULL) {
        load_list(vocabulary, scope, list);
    } else if (file.node != NULL &&
               (file.path = scope->load(scope, file.node, &contents)) != NULL) {
        fc_text text = fc_text_without_mark(fc_buffer_text(&contents));
        if (vocabulary->kind == FC_KIND_TEXT)
            fc_words_adopt(&vocabulary->words, &contents);
        load_lines(&file, text);
    }
    fc_buffer_free(&contents);
}
