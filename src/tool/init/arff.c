/* Weka's and OpenML's ARFF: declarations of the cells, and after "@data" ordinary rows. */
#include <inttypes.h>

#include "tool/init/syntax.h"

static fc_text take_word(fc_text *line) {
    *line = fc_text_past_spaces(*line);
    if (line->size > 0 && (line->data[0] == '\'' || line->data[0] == '"')) {
        const char quote = line->data[0];
        *line = fc_text_after(*line, 1);
        return fc_take_until(line, quote);
    }
    fc_text word = {line->data, 0};
    while (word.size < line->size && !fc_is_space(word.data[word.size]))
        word.size++;
    *line = fc_text_after(*line, word.size);
    return word;
}

static void begin_at_data(fc_sample *sample, fc_text data, fc_names names) {
    fc_dialect *dialect = &sample->dialect;
    const fc_text above = {sample->text.data, (size_t)(data.data - sample->text.data)};
    dialect->skip_lines = sample->lines_dropped += fc_count_line_ends(above);
    sample->text = data;
    dialect->syntax.comment = fc_text_of("%");
    dialect->header &= dialect->header_is_overridden;
    dialect->header_is_overridden = true;
    if (dialect->name_count == 0) {
        dialect->names = names.names;
        dialect->name_count = names.count;
    }
    fc_draft_note(sample->draft,
                  "%s is ARFF: the spec's \"skip_lines\" skips its %" PRIu64
                  " lines of declarations, in every file",
                  FC_PATH(sample->name), dialect->skip_lines);
}

fc_status fc_skip_arff_declarations(fc_sample *sample, fc_error *error) {
    fc_text *names = NULL;
    size_t count = 0;
    for (fc_text rest = fc_text_without_mark(sample->text); rest.size > 0;) {
        fc_text line = fc_take_until(&rest, '\n');
        const fc_text keyword = take_word(&line);
        if (FC_SPELLS(keyword, "@attribute")) {
            if (!FC_APPEND(&sample->draft->arena, names, count, take_word(&line)))
                return fc_fail_memory(error);
        } else if (FC_SPELLS(keyword, "@data") && count > 0) {
            begin_at_data(sample, rest, (fc_names){names, count});
            break;
        } else if (keyword.size > 0 && keyword.data[0] != '%' && keyword.data[0] != '@') {
            break;
        }
    }
    return FC_OK;
}
