/* A JSON text parsed by cJSON, with what cJSON lets through refused, and with each node's place. */
#pragma once

#include "json/tree.h"

#include "base/buffer.h"
#include "json/diagnostics.h"

/* Every node's `valueint` holds its offset in the text (its name's, for a member), so that copies
 * made by fc_json_copy keep their place. Read numbers from `valuedouble`. */
typedef struct {
    const char *file;
    fc_buffer text;
    fc_json *root; /* NULL if the text is not JSON */
    fc_diagnostics *diagnostics;
    /* The last place looked up; the next is most often just after it. */
    size_t known_offset, known_line, known_column;
} fc_json_document;

/* Parses `text`, which the caller has filled, as have `file` and `diagnostics`. Faults go to the
 * diagnostics; only lack of memory fails. */
fc_status fc_json_parse(fc_json_document *document, fc_error *error) FC_CHECKED;
void fc_json_document_free(fc_json_document *document);

/* The digits of a number that is written as an integer too large for a double to be sure to hold.
 * Empty for any other node. */
fc_text fc_json_rounded_digits(const fc_json_document *document, const fc_json *node);

/* The writer escapes zero bytes and invalid UTF-8, and cJSON reads neither. In a text whose strings
 * are only to be shown, this makes each of them U+FFFD. */
void fc_json_replace_stray_bytes(fc_buffer *text);

/* For files that featcol wrote: no places and no messages. The tree is NULL if the text is not
 * JSON. */
fc_status fc_json_parse_plainly(fc_text text, fc_json **tree, fc_error *error) FC_CHECKED;

/* Fills in the diagnostic's place from the node (NULL for the whole file), and lists it. */
void fc_json_report(fc_json_document *document, const fc_json *node, fc_diagnostic diagnostic);
