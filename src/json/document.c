#include "json/document.h"

#include <errno.h>
#include <math.h>

#include "base/c_locale.h"
#include "base/limits.h"
#include "base/words.h"
#include "json/writer.h"

static void locate(fc_json_document *document, size_t offset, fc_diagnostic *diagnostic) {
    if (document->known_line == 0 || offset < document->known_offset) {
        document->known_offset = 0;
        document->known_line = document->known_column = 1;
    }
    for (; document->known_offset < offset; document->known_offset++) {
        char byte = document->text.data[document->known_offset];
        document->known_line += byte == '\n';
        bool starts_character = (byte & 0xC0) != 0x80;
        document->known_column = byte == '\n' ? 1 : document->known_column + starts_character;
    }
    diagnostic->line = document->known_line;
    diagnostic->column = document->known_column;
}

static void write_path(const fc_json *root, int offset, fc_buffer *path) {
    fc_buffer_add(path, "$");
    for (const fc_json *node = root; node->valueint != offset && node->child != NULL;) {
        size_t index = 0;
        for (node = node->child; node->next != NULL && node->next->valueint <= offset; index++)
            node = node->next;
        if (node->string == NULL) {
            fc_buffer_format(path, "[%zu]", index);
        } else if (fc_text_is_identifier(fc_text_of(node->string))) {
            fc_buffer_format(path, ".%s", node->string);
        } else {
            fc_buffer_add(path, "[");
            fc_json_write_string(path, fc_text_of(node->string));
            fc_buffer_add(path, "]");
        }
    }
}

void fc_json_report(fc_json_document *document, const fc_json *node, fc_diagnostic diagnostic) {
    fc_diagnostics *list = document->diagnostics;
    fc_buffer path = {0};
    if (node != NULL && list->count < FC_MAX_DIAGNOSTICS) {
        if (diagnostic.file == NULL)
            locate(document, (size_t)node->valueint, &diagnostic);
        write_path(document->root, node->valueint, &path);
    }
    if (diagnostic.file == NULL)
        diagnostic.file = document->file;
    diagnostic.path = path.size > 0 ? fc_buffer_string(&path) : "$";
    list->arena.out_of_memory |= path.failed;
    fc_diagnostics_add(list, &diagnostic);
    fc_buffer_free(&path);
}

static void report_at(fc_json_document *document, size_t offset, const char *code,
                      const char *message, const char *hint) {
    fc_diagnostic diagnostic = {.code = code, .message = message, .hint = hint};
    locate(document, FC_MIN(offset, document->text.size), &diagnostic);
    fc_json_report(document, NULL, diagnostic);
}

/* The offset just past the string that opens at `at`. */
static size_t past_string(fc_text text, size_t at) {
    for (at++; at < text.size && text.data[at] != '"'; at++)
        at += text.data[at] == '\\';
    return FC_MIN(at + 1, text.size);
}

/* cJSON reads a \u without four hex digits as a NUL, which ends the string. */
static bool has_bad_escape(fc_text string) {
    for (size_t i = 0; i + 1 < string.size; i += string.data[i] == '\\' ? 2 : 1)
        if (string.data[i] == '\\' && string.data[i + 1] == 'u' &&
            strspn(string.data + i + 2, "0123456789abcdefABCDEF") < 4)
            return true;
    return false;
}

static bool vet_string(fc_json_document *document, fc_text string, size_t offset) {
    bool has_nul = memchr(string.data, '\0', string.size) != NULL;
    for (size_t i = 0; i < string.size; i += string.data[i] == '\\' ? 2 : 1)
        has_nul |= string.data[i] == '\\' &&
                   fc_text_starts_with(fc_text_after(string, i), fc_text_of("\\u0000"));
    if (has_nul)
        report_at(document, offset, "json-syntax", "a string cannot hold \\u0000", NULL);
    else if (!fc_text_is_utf8(string))
        report_at(document, offset, "json-syntax", "the string is not valid UTF-8",
                  "save the file as UTF-8");
    else
        return true;
    return false;
}

/* Refuses what cJSON would cut short or recurse too deeply into. */
static bool vet_text(fc_json_document *document) {
    fc_text text = fc_buffer_text(&document->text);
    int depth = 0;
    for (size_t at = 0; at < text.size;) {
        char byte = text.data[at];
        size_t next = byte == '"' ? past_string(text, at) : at + 1;
        if (byte == '"' && !vet_string(document, (fc_text){text.data + at, next - at}, at))
            return false;
        depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        if (depth > FC_MAX_DEPTH) {
            report_at(document, at, "limit", "the JSON is over the limit of 100 levels of nesting",
                      NULL);
            return false;
        }
        if (byte == '\0') {
            report_at(document, at, "json-syntax", "the file holds a zero byte",
                      "save it as UTF-8, not UTF-16");
            return false;
        }
        at = next;
    }
    return true;
}

static size_t past_punctuation(fc_text text, size_t at) {
    while (at < text.size && ((uint8_t)text.data[at] <= ' ' || strchr(",:]}", text.data[at])))
        at++;
    return at;
}

fc_text fc_json_rounded_digits(const fc_json_document *document, const fc_json *node) {
    if (!fc_json_is_number(node) || fabs(node->valuedouble) < 0x1p53)
        return (fc_text){0};
    const fc_text text = fc_buffer_text(&document->text);
    size_t at = (size_t)node->valueint;
    if (text.data[at] == '"')
        at = past_punctuation(text, past_string(text, at));
    const size_t size = strspn(text.data + at, "-0123456789");
    return (fc_text){text.data + at, strchr(".eE", text.data[at + size]) == NULL ? size : 0};
}

/* A walk over the text beside the tree, which has the same tokens in the same order. */
typedef struct {
    fc_json_document *document;
    size_t at;
    bool has_cut_string;
} marking;

static void pass_string(marking *self, bool is_ignored) {
    fc_text text = fc_buffer_text(&self->document->text);
    size_t start = self->at;
    self->at = past_string(text, start);
    if (!has_bad_escape((fc_text){text.data + start, self->at - start}))
        return;
    fc_diagnostic diagnostic = {
        is_ignored, "json-syntax",
        .message = "the string has a \\u that four hex digits do not follow, which is not JSON",
        .hint = "write a backslash as \\\\"};
    locate(self->document, start, &diagnostic);
    fc_json_report(self->document, NULL, diagnostic);
    self->has_cut_string |= !is_ignored;
}

/* Nothing reads the `description` of the whole or of a declaration; any other is a name or a word.
 */
static void mark_places(marking *self, fc_json *node, int depth, bool is_ignored) {
    fc_text text = fc_buffer_text(&self->document->text);
    self->at = past_punctuation(text, self->at);
    node->valueint = (int)self->at;
    if (node->string != NULL) {
        pass_string(self, is_ignored);
        self->at = past_punctuation(text, self->at);
        is_ignored |= (depth == 1 || depth == 3) && strcmp(node->string, "description") == 0;
    }
    if (fc_json_is_string(node))
        pass_string(self, is_ignored);
    else if (fc_json_is_array(node) || fc_json_is_object(node))
        self->at++;
    else
        self->at += strcspn(text.data + self->at, ",]} \t\r\n");
    for (fc_json *child = node->child; child != NULL; child = child->next)
        mark_places(self, child, depth + 1, is_ignored);
}

static bool report_repeats(fc_json_document *document, const fc_json *node) {
    fc_words names = {0};
    bool ok = true;
    for (const fc_json *child = node->child; ok && child != NULL; child = child->next) {
        size_t known = names.count;
        ok = (child->string == NULL || fc_words_add(&names, fc_text_of(child->string)) >= 0) &&
             report_repeats(document, child);
        if (ok && child->string != NULL && names.count == known) {
            fc_error said;
            fc_error_set(&said, FC_BAD_SPEC, "the member %s is repeated", FC_NAME(child->string));
            fc_json_report(document, child,
                           (fc_diagnostic){.code = "repeated-member",
                                           .message = said.message,
                                           .hint = "remove or rename one of them"});
        }
    }
    fc_words_free(&names);
    return ok;
}

/* With `stopped`, a NUL must end the text. cJSON reads numbers with strtod. */
static fc_status parse(fc_text text, const char **stopped, fc_json **tree, fc_error *error) {
    locale_t callers = uselocale(fc_c_locale());
    errno = 0;
    *tree = cJSON_ParseWithLengthOpts(text.data, text.size, stopped, stopped != NULL);
    bool out_of_memory = *tree == NULL && errno == ENOMEM;
    uselocale(callers);
    return out_of_memory ? fc_fail_memory(error) : FC_OK;
}

void fc_json_replace_stray_bytes(fc_buffer *text) {
    enum { ESCAPE_BYTES = sizeof "\\u0000" - 1 };
    for (size_t at = 0; at + ESCAPE_BYTES <= text->size; at += text->data[at] == '\\' ? 2 : 1) {
        const fc_text rest = fc_text_after(fc_buffer_text(text), at);
        const bool ends_pair = at >= ESCAPE_BYTES &&
                               memcmp(rest.data - ESCAPE_BYTES, "\\ud", 3) == 0 &&
                               fc_hex_value(rest.data[3 - ESCAPE_BYTES]) / 4 == 2;
        if (fc_text_starts_with(rest, fc_text_of("\\u0000")) ||
            (fc_text_starts_with(rest, fc_text_of("\\udc")) && !ends_pair))
            memcpy(text->data + at, "\\ufffd", ESCAPE_BYTES);
    }
}

fc_status fc_json_parse_plainly(fc_text text, fc_json **tree, fc_error *error) {
    return parse(text, NULL, tree, error);
}

fc_status fc_json_parse(fc_json_document *document, fc_error *error) {
    fc_buffer *text = &document->text;
    fc_buffer_drop_front(text, text->size - fc_text_without_mark(fc_buffer_text(text)).size);
    if (!vet_text(document))
        return FC_OK;
    const char *string = fc_buffer_string(text);
    const char *stopped = string;
    FC_TRY(parse((fc_text){string, text->size + 1}, &stopped, &document->root, error));
    if (document->root == NULL) {
        report_at(document, (size_t)(stopped - string), "json-syntax", "this is not valid JSON",
                  "look just before here for a missing or extra comma, quote or bracket");
        return FC_OK;
    }
    marking walk = {document};
    mark_places(&walk, document->root, 0, false);
    if (walk.has_cut_string) {
        fc_json_free(document->root);
        document->root = NULL;
        return FC_OK;
    }
    return report_repeats(document, document->root) ? FC_OK : fc_fail_memory(error);
}

void fc_json_document_free(fc_json_document *document) {
    fc_json_free(document->root);
    document->root = NULL;
    fc_buffer_free(&document->text);
}
