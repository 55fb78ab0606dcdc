#include "tool/init/typed.h"

#include <csv.h>

#include "model/field/typed.h"
#include "model/input.h"
#include "source/columnar/columnar.h"
#include "tool/init/names.h"
#include "json/writer.h"

enum { PART_BYTES = 1 << 16 };
/* With its quotes doubled, and the commas of the most columns, a row is still one record. */
#define LONGEST_ROW (FC_MAX_RECORD_BYTES - FC_MIB)

typedef struct {
    fc_sample *sample;
    fc_layout *layout;
    fc_column_type *types;
    fc_buffer *text;
    fc_buffer cell;
    size_t rows;
} sampler;

static void note_left_out(const sampler *self, const fc_typed_table *all) {
    for (size_t i = 0; i < all->names.count; i++)
        if (all->columns[i].read == NULL && !all->columns[i].is_struct)
            fc_draft_note(self->sample->draft, "left out: %s is %s, which no field takes",
                          FC_QUOTE(all->names.names[i]), (const char *)all->columns[i].values);
}

static void add_cell(fc_buffer *text, fc_text cell) {
    const size_t size = csv_write(NULL, 0, cell.data, cell.size);
    char *room = fc_buffer_extend(text, size);
    if (room != NULL)
        csv_write(room, size, cell.data, cell.size);
    fc_buffer_add(text, ",");
}

/* A last cell that is never drafted keeps any row from being empty, or like the header. */
static fc_status write_header(sampler *self, const fc_typed_table *table, fc_error *error) {
    fc_arena *arena = &self->sample->draft->arena;
    const size_t width = table->names.count;
    const fc_text *names = fc_names_copy(table->names, arena).names;
    const bool *has_name = fc_find_own_names(table->names, arena);
    self->sample->types = self->types = fc_arena_zeroed(arena, width, sizeof *self->types);
    if (self->types == NULL || has_name == NULL)
        return fc_fail_memory(error);
    for (size_t i = 0; i < width; i++) {
        const fc_text name = table->names.names[i];
        self->types[i].is_of_folder = table->columns[i].read == FC_READERS[FEATCOL_VALUE];
        self->types[i].unfit = fc_text_starts_with(name, fc_text_of("__index_level_"))
                                   ? "is the index of a pandas frame"
                               : has_name[i] ? NULL
                                             : "has no name of its own that a spec could give";
        add_cell(self->text, has_name[i] ? name : fc_text_of(""));
    }
    fc_buffer_add(self->text, "\n");
    *self->layout = (fc_layout){width, .names = names, .header_fits = true};
    return arena->out_of_memory ? fc_fail_memory(error) : FC_OK;
}

static void note_type(fc_column_type *type, const featcol_value *value, bool checks_utf8) {
    type->is_list |= value->kind == FEATCOL_IS_LIST;
    if (value->kind != FEATCOL_IS_LIST && value->kind != FEATCOL_IS_NULL)
        type->kind = value->kind;
    if (value->kind == FEATCOL_IS_TEXT && checks_utf8 && !fc_text_is_utf8(fc_text_in(value)))
        type->unfit = "holds bytes that are no UTF-8";
}

/* A list is printed as JSON, whose quotes keep its words whole. */
static void spell(sampler *self, fc_column_type *type, const featcol_value *value, bool is_item) {
    fc_buffer *cell = &self->cell;
    note_type(type, value, self->sample->dialect.check_utf8);
    if (value->kind == FEATCOL_IS_LIST) {
        fc_buffer_add(cell, "[");
        for (size_t i = 0; i < value->as.list.count; i++) {
            fc_buffer_add(cell, i > 0 ? "," : "");
            spell(self, type, &value->as.list.items[i], true);
        }
        fc_buffer_add(cell, "]");
        return;
    }
    const fc_text text = fc_spell(value, 0, &self->sample->scratch);
    type->is_no_word |= text.data != NULL && text.size > 0 && value->kind != FEATCOL_IS_TEXT &&
                        fc_why_no_word(value, text) != NULL;
    if (text.data == NULL)
        cell->failed = true;
    else if (is_item && (value->kind == FEATCOL_IS_TEXT || fc_is_time(value)))
        fc_json_put_text(&(fc_json_writer){cell}, NULL, text);
    else if (is_item && text.size == 0)
        fc_buffer_add(cell, "null");
    else
        fc_buffer_append(cell, text.data, text.size);
}

static bool is_full(const sampler *self) {
    return self->rows == FC_SAMPLE_ROWS || self->text->size > FC_MAX_RECORD_BYTES;
}

/* Returns whether all of them fitted. */
static bool write_rows(sampler *self, const fc_typed_table *table) {
    for (size_t row = 0; row < table->rows; row++, self->rows++) {
        if (is_full(self))
            return false;
        for (size_t i = 0, start = self->text->size; i < table->names.count; i++) {
            fc_sample_reset_scratch(self->sample);
            self->cell.size = 0;
            const featcol_value value =
                fc_typed_value(&(fc_typed_rows){table}, i, row, &self->sample->scratch);
            if (self->types[i].unfit == NULL)
                spell(self, &self->types[i], &value, false);
            if (self->cell.size > 0 &&
                self->text->size - start + 2 * self->cell.size > LONGEST_ROW) {
                self->types[i].unfit = "holds values too long to draft from";
                self->cell.size = 0;
            }
            add_cell(self->text, fc_buffer_text(&self->cell));
        }
        fc_buffer_add(self->text, "0\n");
    }
    return true;
}

static bool has_names(fc_names names, const fc_layout *layout) {
    bool has = names.count == layout->width;
    for (size_t i = 0; has && i < names.count; i++)
        has = fc_text_equal_ignoring_case(names.names[i], layout->names[i]);
    return has;
}

static fc_status write_parts(sampler *self, void *source, void *part, fc_error *error) {
    for (fc_claim claim = {0}; !claim.ends_input;) {
        fc_frame frame;
        FC_TRY(fc_source_next(&FC_COLUMNAR_SOURCE, source, part, PART_BYTES, &claim, &frame,
                              &(fc_passed){0}, error));
        if (frame.rows == 0)
            continue;
        const fc_columnar_tables tables = fc_columnar_tables_of(part);
        if (self->types == NULL) {
            note_left_out(self, tables.all);
            FC_TRY(write_header(self, tables.read, error));
        }
        if (!has_names(tables.read->names, self->layout)) {
            fc_draft_note(self->sample->draft,
                          "the sample ends after %zu row(s), at a file with other columns",
                          self->rows);
            return FC_OK;
        }
        if (!write_rows(self, tables.read))
            return FC_OK;
    }
    self->sample->is_whole = true;
    return FC_OK;
}

static fc_status write_text(sampler *self, const fc_source_request *request, fc_error *error) {
    void *source = fc_arena_zeroed(&self->sample->draft->arena, 1, FC_COLUMNAR_SOURCE.size);
    void *part = fc_arena_zeroed(&self->sample->draft->arena, 1, FC_COLUMNAR_SOURCE.part_size);
    if (source == NULL || part == NULL)
        return fc_fail_memory(error);
    FC_COLUMNAR_SOURCE.open(source, request);
    fc_status status = write_parts(self, source, part, error);
    FC_COLUMNAR_SOURCE.release(part);
    FC_COLUMNAR_SOURCE.close(source);
    self->text->failed |= self->cell.failed || self->sample->scratch.out_of_memory;
    fc_buffer_free(&self->cell);
    return status == FC_OK ? fc_buffer_status(self->text, error) : status;
}

fc_status fc_sample_typed(fc_sample *sample, const fc_source_request *request, fc_layout *layout,
                          fc_error *error) {
    const bool check_utf8 = sample->dialect.check_utf8;
    sample->dialect = fc_default_dialect();
    sample->dialect.check_utf8 = check_utf8;
    sample->dialect.syntax.delimiter = ',';
    sampler self = {sample, layout, .text = &sample->stream.text};
    FC_TRY(write_text(&self, request, error));
    if (self.rows == 0)
        return fc_fail(error, FC_BAD_DATA, "%s has no data rows to draft a spec from",
                       FC_PATH(sample->name));
    const bool is_whole = sample->is_whole;
    sample->text = fc_buffer_text(self.text);
    sample->text_is_whole = true;
    FC_TRY(fc_sample_scan(sample, SIZE_MAX, error));
    sample->is_whole = is_whole;
    sample->rows += sample->row_count - self.rows;
    sample->row_count = self.rows;
    for (size_t i = 0; i < self.rows; i++)
        sample->rows[i].line = i + 1;
    return FC_OK;
}
