#include "model/skew.h"

/* How the column spells a bool, if it knows it only by another spelling than ours; else NULL. */
static const char *other_spelling(const fc_node *column) {
    static const char *const SPELLINGS[][3] = {{"true", "True", "TRUE"},
                                               {"false", "False", "FALSE"}};
    for (size_t i = 0; column->type->knows != NULL && i < FC_COUNT(SPELLINGS); i++)
        for (size_t k = 1; k < FC_COUNT(SPELLINGS[i]); k++)
            if (column->type->knows(column, fc_text_of(SPELLINGS[i][k])) &&
                !column->type->knows(column, fc_text_of(SPELLINGS[i][0])))
                return SPELLINGS[i][k];
    return NULL;
}

static const char *const WARNINGS[FC_SIGN_KINDS] = {
    [FC_SIGN_BLANKS] =
        "a word has blanks around it, which it keeps, but which an unquoted CSV cell "
        "loses; strip them, or set \"trim\": false in \"input\"",
    [FC_SIGN_WHOLE_FLOAT] =
        "a word looks like 10.0, as pandas writes ids once a column has a gap, and its id is not "
        "that of 10; if they are whole numbers, give the field \"dtype\": \"int64\"",
    [FC_SIGN_NOT_NFC] = "a word is not in Unicode's NFC, so its id is not that of the same word as "
                        "it is usually written; give the field \"normalize\": \"nfc\"",
    [FC_SIGN_NO_BREAK_SPACE] = "a word holds a no-break space, so its id is not that of the same "
                               "word with a space; give the field \"normalize\": \"nfkc\"",
    [FC_SIGN_PRINTED_LIST] = "a word begins or ends a list in brackets, which are then a part of "
                             "it; to read the list's items, give the field \"list\": true",
};

bool fc_word_skew(const fc_program *program, const fc_node *field, fc_sign sign,
                  fc_error *warning) {
    if (sign != FC_SIGN_BOOL) {
        fc_error_set(warning, FC_OK, "field %s: " FC_CAUSE, FC_NAME(field->name),
                     FC_REASON_ARGS(WARNINGS[sign]));
        return true;
    }
    for (size_t slot = 0; slot < program->step_count; slot++) {
        const fc_node *column = program->steps[slot];
        const char *spelling =
            column->input_count > 0 && column->inputs[0] == field ? other_spelling(column) : NULL;
        if (spelling == NULL)
            continue;
        fc_error_set(warning, FC_OK,
                     "column %s: a bool is the word \"true\" or \"false\", but the vocabulary has "
                     "\"%s\"; pass that text, or give the field \"lower\": true and fit again",
                     FC_NAME(column->name), spelling);
        return true;
    }
    return false;
}
