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

bool fc_word_skew(const fc_program *program, const fc_node *field, fc_skew_kind kind,
                  fc_error *warning) {
    if (kind == FC_SKEW_BLANKS) {
        fc_error_set(warning, FC_OK,
                     "field %s: a word has blanks around it, which it keeps, but which an unquoted "
                     "CSV cell loses; strip them, or set \"trim\": false in \"input\"",
                     FC_NAME(field->name));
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
