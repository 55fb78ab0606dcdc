/* Finds a sampled file's quote and escape, once its delimiter is known. */
#include "base/settings.h"
#include "tool/init/syntax.h"

/* How the sample reads with one quote and one escape. */
typedef struct {
    char quote, escape;
    size_t width;
    size_t rows;
    size_t misfits; /* among the lines from the first row that fits; all, if none does */
    size_t broken;  /* rows whose quotes do not pair up */
    bool has_open_quote;
    size_t quoted_cells;
} quoting;

static fc_status try_quoting(fc_sample *sample, quoting *tried, fc_error *error) {
    sample->dialect.syntax.quote = tried->quote;
    sample->dialect.syntax.escape = tried->escape;
    FC_TRY(fc_sample_scan_all(sample, error));
    tried->width = tried->width > 0 ? tried->width : fc_usual_width(sample);
    tried->rows = sample->row_count;
    tried->quoted_cells = fc_count_quoted(sample);
    const size_t top = fc_first_fitting(sample, tried->width);
    for (size_t i = 0; i < sample->row_count; i++) {
        const fc_sample_row *row = &sample->rows[i];
        bool is_broken = row->record.kind != FC_RECORD_CELLS;
        /* A row that swallows others counts for each. */
        if (is_broken ||
            (!fc_row_fits(row, tried->width) && (i > top || top == sample->row_count)) ||
            (i + 1 == top && row->record.cell_count > 1))
            tried->misfits += 1 + fc_count_line_ends(fc_sample_row_text(sample, row));
        tried->broken += is_broken;
        tried->has_open_quote |= row->record.kind == FC_RECORD_UNCLOSED_QUOTE;
    }
    return FC_OK;
}

static bool is_within_brackets(fc_text before, bool was_within) {
    for (size_t i = before.size; i-- > 0;)
        if (before.data[i] != '\0' && strchr("[{]}\n", before.data[i]) != NULL)
            return before.data[i] == '[' || before.data[i] == '{';
    return was_within;
}

/* Whether a program that escapes could have written each backslash, and had need of one. \N alone
 * is no sign: files that escape nothing have it too. Nor are a printed list's own escapes. */
static bool are_all_escapes(fc_text text) {
    const bool is_dump = fc_text_holds(text, "\t\\N"); /* of a database, which also writes \t */
    bool is_needed = false;
    bool is_in_list = false;
    for (fc_text before = fc_take_until(&text, '\\'); text.size > 0;
         before = fc_take_until(&text, '\\')) {
        const char next = text.data[0];
        const bool is_special = next == '\\' || next == '"' || next == '\'';
        is_in_list = !is_dump && is_within_brackets(before, is_in_list);
        if (!is_in_list && !is_special &&
            (next == '\0' || strchr(is_dump ? "Ntnr0\t\n" : "N", next) == NULL))
            return false;
        is_needed |= is_special && !is_in_list;
        text = fc_text_after(text, 1);
    }
    return is_needed;
}

/* Files that are not cut at commas or semicolons are often written without any quoting. */
static bool may_lack_quoting(const fc_sample *sample, const quoting *usual) {
    char delimiter = sample->dialect.syntax.delimiter;
    bool is_spreadsheets = delimiter == ',' || delimiter == ';';
    return delimiter == '\t' ||
           (usual->quoted_cells * 2 < usual->rows && !(is_spreadsheets && usual->has_open_quote));
}

static bool is_better(const fc_sample *sample, const quoting *tried, const quoting *best,
                      const quoting *usual) {
    if (tried->misfits > best->misfits)
        return false;
    if (tried->quote == '\0' && best->quote != '\0')
        return best->broken > 0 && tried->misfits == 0 && may_lack_quoting(sample, usual);
    bool mends = tried->misfits < best->misfits;
    if (tried->quote == best->quote)
        return mends || are_all_escapes(sample->text);
    return tried->broken == 0 && tried->quoted_cells > best->quoted_cells &&
           (mends || (best->quoted_cells == 0 && tried->quoted_cells * 20 >= tried->rows));
}

static void note_quoting(const fc_sample *sample, const quoting *best, const quoting *usual) {
    if (best->quote != usual->quote)
        FC_NOTE_AT(sample, 0, "%s; if not, give %s '\"'",
                   best->quote != '\0' ? "its cells are taken to be in single quotes"
                                       : "its quotes are taken to be ordinary text",
                   FC_SETTINGS.quote);
    if (best->escape != usual->escape)
        FC_NOTE_AT(sample, 0, "its backslashes are taken to be escapes; if not, give %s none",
                   FC_SETTINGS.escape);
}

fc_status fc_find_quoting(fc_sample *sample, size_t *width, fc_error *error) {
    const fc_syntax own = sample->dialect.syntax;
    quoting usual = {own.quote, own.escape, *width};
    FC_TRY(try_quoting(sample, &usual, error));
    const bool may_escape = sample->given->escape == NULL && fc_text_holds(sample->text, "\\");
    const bool may_be_single = sample->given->quote == NULL && fc_text_holds(sample->text, "'");
    const bool may_be_none = sample->given->quote == NULL && usual.broken > 0;
    const struct {
        char quote, escape;
        bool is_possible;
    } others[] = {{own.quote, '\\', may_escape},
                  {'\'', own.escape, may_be_single},
                  {'\'', '\\', may_be_single && may_escape},
                  {'\0', own.escape, may_be_none},
                  {'\0', '\\', may_be_none && may_escape}};
    quoting best = usual;
    for (size_t i = 0; i < FC_COUNT(others); i++) {
        /* Where the rows fit as they are, the width stays as the delimiter's search found it. */
        quoting tried = {others[i].quote, others[i].escape, usual.misfits == 0 ? *width : 0};
        if (!others[i].is_possible || tried.quote == own.delimiter || tried.escape == own.delimiter)
            continue;
        FC_TRY(try_quoting(sample, &tried, error));
        if (is_better(sample, &tried, &best, &usual))
            best = tried;
    }
    note_quoting(sample, &best, &usual);
    *width = best.width;
    sample->dialect.syntax.quote = best.quote;
    sample->dialect.syntax.escape = best.escape;
    return fc_sample_scan_all(sample, error);
}
