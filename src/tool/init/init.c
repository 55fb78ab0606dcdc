#include "tool/init/init.h"

#include "base/settings.h"
#include "model/input.h"
#include "source/columnar/folder.h"
#include "source/columnar/opening.h"
#include "tool/init/drafter.h"
#include "tool/init/names.h"
#include "tool/init/typed.h"
#include "json/groups.h"

static fc_status name_cells(fc_drafter *self, fc_error *error) {
    fc_draft *draft = self->draft;
    self->cells = fc_arena_zeroed(&draft->arena, self->layout.width, sizeof *self->cells);
    if (self->cells == NULL)
        return fc_fail_memory(error);
    /* The header's own names go first, so that none is taken by a name that is made up. */
    for (int made_up = 0; made_up < 2; made_up++) {
        for (size_t i = 0; i < self->layout.width; i++) {
            fc_drafted_cell *at = &self->cells[i];
            fc_text wanted = at->in_header = self->layout.names[i];
            if (at->name != NULL ||
                (!made_up &&
                 (wanted.size == 0 || fc_words_find(&draft->column_names, wanted) >= 0)))
                continue;
            if (wanted.size == 0)
                wanted = fc_text_of(fc_draft_format(draft, "column_%zu", i + 1));
            at->name = fc_draft_name(draft, wanted);
        }
    }
    return FC_OK;
}

static fc_drafted_cell *find_cell(fc_drafter *self, const char *wanted) {
    fc_drafted_cell *found = NULL;
    for (fc_drafted_cell *at = self->cells; at < self->cells + self->layout.width; at++) {
        if (strcmp(at->name, wanted) == 0)
            return at;
        if (found == NULL &&
            (fc_text_equal_ignoring_case(at->in_header, fc_text_of(wanted)) ||
             fc_text_equal_ignoring_case(fc_text_of(at->name), fc_text_of(wanted))))
            found = at;
    }
    return found;
}

static fc_status fail_no_cell(const fc_drafter *self, const char *setting, const char *wanted,
                              fc_error *error) {
    if (!self->sample.dialect.header && self->sample.dialect.name_count == 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s: there is no column %s; %s has no header, so its columns are "
                       "column_1 to column_%zu",
                       setting, FC_NAME(wanted), FC_PATH(self->sample.name), self->layout.width);
    fc_nearest nearest = {.wanted = fc_text_of(wanted)};
    for (size_t i = 0; i < self->layout.width; i++)
        fc_nearest_offer(&nearest, fc_text_of(self->cells[i].name));
    return fc_fail(error, FC_BAD_USAGE, "%s: there is no column %s; %s", setting, FC_NAME(wanted),
                   FC_SUGGEST(&nearest));
}

static fc_status find_label(fc_drafter *self, fc_error *error) {
    const char *wanted = self->options->label;
    self->label = find_cell(self, wanted != NULL ? wanted : "label");
    if (wanted == NULL) {
        self->label = self->label != NULL ? self->label : find_cell(self, "target");
        if (self->label != NULL)
            fc_draft_note(self->draft, "%s is taken as the label; %s names another",
                          FC_NAME(self->label->name), FC_SETTINGS.label);
        return FC_OK;
    }
    return self->label != NULL ? FC_OK : fail_no_cell(self, FC_SETTINGS.label, wanted, error);
}

static fc_status rule(fc_drafter *self, const char *setting, const char *list, fc_ruling ruling,
                      fc_error *error) {
    fc_expansion names = {0};
    if (list != NULL)
        FC_TRY(fc_expand_setting(setting, list, &self->draft->arena, &names, error));
    for (size_t i = 0; i < names.count; i++) {
        fc_drafted_cell *named = find_cell(self, names.items[i].name);
        if (named == NULL)
            return fail_no_cell(self, setting, names.items[i].name, error);
        if (named->ruling != FC_UNRULED && named->ruling != ruling)
            return fc_fail(error, FC_BAD_USAGE, "%s is in both %s and %s", FC_NAME(named->name),
                           FC_SETTINGS.words, FC_SETTINGS.numbers);
        named->ruling = ruling;
    }
    return FC_OK;
}

static fc_status guess_cells(fc_drafter *self, fc_error *error) {
    bool has_feature = false;
    for (size_t i = 0; i < self->layout.width; i++) {
        fc_drafted_cell *at = &self->cells[i];
        FC_TRY(fc_guess_column((fc_studied){&self->guesser, &self->sample, self->draft, i,
                                            at->in_header, FC_NAME(at->name), at == self->label,
                                            at->ruling, &at->guess},
                               error));
        has_feature |= at != self->label && at->guess.useless == NULL;
    }
    if (self->label != NULL && self->label->guess.kind == FC_GUESS_EMPTY) {
        if (self->options->label != NULL)
            return fc_fail_in(error, FC_BAD_DATA, self->sample.name, 0,
                              "the label %s has no values in the sample",
                              FC_NAME(self->label->name));
        self->label = NULL;
    }
    /* A doubtful feature is better than none. */
    bool uses_any = false;
    for (fc_drafted_cell *at = self->cells; at < self->cells + self->layout.width; at++) {
        at->is_used = at->guess.kind != FC_GUESS_EMPTY &&
                      (at->guess.useless == NULL || at == self->label || !has_feature);
        uses_any |= at->is_used;
    }
    if (uses_any)
        return FC_OK;
    if (self->sample.types == NULL || self->layout.width == 0)
        return fc_fail_in(error, FC_BAD_DATA, self->sample.name, 0,
                          "no column has a value in the sample");
    return fc_fail_in(error, FC_BAD_DATA, self->sample.name, 0,
                      "no column can be drafted: %s, for one, %s", FC_NAME(self->cells->name),
                      self->cells->guess.useless);
}

/* Whether `run` can find each cell that is used by its name in the header. */
static fc_status check_header(fc_drafter *self, fc_error *error) {
    const bool *has_name =
        fc_find_own_names((fc_names){self->layout.names, self->layout.width}, &self->draft->arena);
    if (has_name == NULL)
        return fc_fail_memory(error);
    self->states_names = !self->layout.header_fits;
    for (size_t i = 0; i < self->layout.width; i++)
        self->states_names |= self->cells[i].is_used && !has_name[i];
    return FC_OK;
}

static fc_status take_sample(fc_drafter *self, fc_error *error) {
    fc_sample *sample = &self->sample;
    fc_inputs inputs = {&self->options->path, 1, 1};
    /* As for hashing, each file's columns come in the order of the first's. */
    const fc_source_request request = {&inputs, .hashes_whole_rows = true,
                                       .first = &sample->stream.source};
    const fc_source_type *source = NULL;
    FC_TRY(fc_expand_folders(&inputs, &self->draft->arena, error));
    FC_TRY(fc_choose_source(&request, &source, error));
    if (source != &FC_CSV_SOURCE)
        return fc_sample_typed(sample, &request, &self->layout, error);
    FC_TRY(fc_sample_read(sample, error));
    FC_TRY(fc_find_layout(sample, &self->layout, error));
    self->guesser.separator = self->layout.separator;
    return fc_find_marks(sample, self->layout.width, error);
}

static fc_status draft_spec(fc_drafter *self, fc_error *error) {
    const fc_init_options *options = self->options;
    fc_sample *sample = &self->sample;
    FC_TRY(fc_override_dialect(&sample->dialect, &options->overrides, &self->draft->arena, error));
    FC_TRY(take_sample(self, error));
    FC_TRY(name_cells(self, error));
    FC_TRY(find_label(self, error));
    FC_TRY(rule(self, FC_SETTINGS.words, options->words, FC_RULED_WORDS, error));
    FC_TRY(rule(self, FC_SETTINGS.numbers, options->numbers, FC_RULED_NUMBERS, error));
    FC_TRY(guess_cells(self, error));
    FC_TRY(check_header(self, error));
    fc_write_draft(self);
    FC_TRY(fc_draft_print(self->draft, error));
    return fc_rehearse_draft(self, error);
}

fc_status fc_init(const fc_init_options *options, fc_draft *draft, fc_error *error) {
    fc_drafter self = {options, draft, &draft->json};
    self.sample = (fc_sample){draft, &options->overrides, options->skips_errors,
                              fc_default_dialect(), fc_input_name(options->path)};
    self.guesser.dates = options->dates;
    fc_status status = draft_spec(&self, error);
    fc_words_free(&self.guesser.placeholders);
    fc_sample_free(&self.sample);
    return status;
}
