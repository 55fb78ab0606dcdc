/* Signs that a field's words are not what was meant. Words stay bytes, since the ids depend on
 * that, so a sign only leads to a warning. */
#pragma once

#include "model/field/field.h"

typedef enum {
    FC_SIGN_BLANKS, /* around a typed word, which a CSV cell would have lost */
    FC_SIGN_BOOL,   /* a typed one */
    FC_SIGN_WHOLE_FLOAT,
    FC_SIGN_NOT_NFC,
    FC_SIGN_NO_BREAK_SPACE,
    FC_SIGN_PRINTED_LIST,
    FC_SIGN_KINDS
} fc_sign;

static inline void fc_note_sign(const fc_node *field, fc_batch *batch, fc_sign sign) {
    fc_tally_of(field, batch)->signs |= UINT64_C(1) << sign;
}

static inline bool fc_has_sign(const fc_tally *tally, fc_sign sign) {
    return (tally->signs >> sign & 1) != 0;
}

static inline bool fc_gives_words(const fc_node *field) {
    return field->kind == FC_KIND_TEXT && (field->uses & FC_USE_WORD);
}

/* Whether a text has no bracket, no brace and no number that ends in ".0". One pass over a chunk
 * costs far less than a look at both ends of each word in it. */
bool fc_lacks_odd_ends(fc_text text);

/* Notes those that the words themselves show. */
void fc_look_for_signs(const fc_field *field, fc_batch *batch, const fc_value *words);
