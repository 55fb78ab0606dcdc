#include "model/tables.h"

#include <inttypes.h>

#include "base/hash.h"
#include "model/field/joined.h"
#include "model/resolver.h"
#include "model/skew.h"

typedef struct {
    fc_join *join;
    uint64_t digest;
    fc_tally *tallies; /* for each part of the key */
    fc_arena scratch;
} loading;

/* Some rows' keys. */
typedef struct {
    const fc_value *parts;
    const fc_text *bytes;
    const fc_fault **faults;
} keys;

static bool read_keys(loading *self, const fc_table_rows *rows, keys *read) {
    const fc_join *join = self->join;
    const size_t part_count = join->node.input_count;
    fc_batch batch = {rows->count, &self->scratch, .is_ascii = rows->is_ascii,
                      .faults = fc_arena_zeroed(&self->scratch, rows->count, sizeof(fc_fault *))};
    fc_value *parts = fc_batch_alloc(&batch, part_count, sizeof *parts);
    if (batch.faults == NULL || parts == NULL)
        return false;
    for (size_t i = 0; i < part_count; i++) {
        batch.tallies = &self->tallies[i];
        if (!fc_read_table_key(join, i, rows->cells[join->cells.count + i], &batch, &parts[i]))
            return false;
    }
    *read = (keys){parts, fc_join_keys(parts, part_count, &self->scratch), batch.faults};
    return !self->scratch.out_of_memory;
}

static fc_status add_row(fc_join *join, const keys *read, size_t row, uint64_t line,
                         const fc_text *cells, fc_error *error) {
    fc_side_table *table = &join->table;
    const size_t number = table->rows;
    const fc_fault *fault = read->faults[row];
    if (fault != NULL)
        return fc_fail_in(error, FC_BAD_DATA, join->path, line, "the key is read as " FC_CAUSE,
                          FC_CAUSE_ARGS(fault->reason, fault->cause_size));
    if (read->bytes[row].size == 0)
        return FC_OK;
    if (number == FC_MAX_TABLE_ROWS)
        return fc_fail_in(error, FC_BAD_DATA, join->path, line,
                          "the table is over the limit of 2^32 - 2 rows; join it in a database");
    int64_t added = fc_side_table_add(table, read->bytes[row], line, cells);
    if (added < 0)
        return fc_fail_memory(error);
    if ((size_t)added == number)
        return FC_OK;
    return fc_fail_in(error, FC_BAD_DATA, join->path, line,
                      "the key %s is also at %s:%" PRIu64
                      "; keep one row for each key, or add a part to \"key\" and \"on\"",
                      FC_KEY(read->parts, join->node.input_count, row), FC_PATH(join->path),
                      fc_side_table_line(table, (size_t)added));
}

static fc_status digest_rows(void *context, const fc_table_rows *rows, fc_error *error) {
    (void)error;
    uint64_t *digest = context;
    for (size_t row = 0; row < rows->count; row++)
        *digest = fc_fingerprint_cat(*digest, rows->hashes[row]);
    return FC_OK;
}

static fc_status take_rows(void *context, const fc_table_rows *rows, fc_error *error) {
    loading *self = context;
    fc_join *join = self->join;
    fc_arena_reset(&self->scratch, FC_MIB);
    fc_text *cells = fc_arena_alloc(&self->scratch, join->cells.count, sizeof *cells);
    keys read;
    if (cells == NULL || !read_keys(self, rows, &read))
        return fc_fail_memory(error);
    join->is_ascii &= rows->is_ascii;
    for (size_t row = 0; row < rows->count; row++) {
        self->digest = fc_fingerprint_cat(self->digest, rows->hashes[row]);
        for (size_t i = 0; i < join->cells.count; i++)
            cells[i] = rows->cells[i][row];
        FC_TRY(add_row(join, &read, row, rows->lines[row], cells, error));
    }
    return digest_rows(&join->rows_digest, rows, error);
}

/* The kept cells, and then those of the key. */
static fc_names wanted_cells(const fc_join *join, fc_arena *arena) {
    const size_t kept = join->cells.count;
    const size_t count = kept + join->node.input_count;
    fc_text *names = fc_arena_alloc(arena, count, sizeof *names);
    for (size_t i = 0; names != NULL && i < count; i++)
        names[i] = i < kept ? fc_words_at(&join->cells, i) : fc_text_of(join->keys[i - kept]);
    return (fc_names){names, count};
}

/* The place goes into the message, since its name will not outlive the model. */
static fc_status fail_in_table(fc_object *object, fc_error found, fc_error *error) {
    fc_object_fault_in(object, NULL, found.where.file, found.where.line, "bad-data", FC_CAUSE,
                       FC_CAUSE_ARGS(found.message, found.cause_size));
    return fc_fail(error, FC_BAD_DATA, "%sjoin %s: " FC_CAUSE, FC_PLACE(&found.where),
                   FC_NAME(object->name), FC_CAUSE_ARGS(found.message, found.cause_size));
}

static void warn_of_table(const loading *self, const fc_error *doubt, fc_object *object) {
    const fc_join *join = self->join;
    if (doubt->status != FC_OK)
        fc_object_warn(object, NULL, "doubtful-title", "%s" FC_CAUSE, FC_PLACE(&doubt->where),
                       FC_CAUSE_ARGS(doubt->message, doubt->cause_size));
    if (join->table.rows == 0)
        fc_object_warn(object, NULL, "no-rows",
                       "%s has no row with a key, so nothing will match; fill the table",
                       FC_PATH(join->path));
    fc_error sign;
    for (size_t i = 0; i < join->node.input_count; i++)
        for (fc_sign kind = 0; kind < FC_SIGN_KINDS; kind++)
            if (fc_has_sign(&self->tallies[i], kind) &&
                fc_word_skew(&(fc_program){0}, join->node.inputs[i], kind, &sign))
                fc_object_warn(object, NULL, "doubtful-key", "the keys of %s are read as " FC_CAUSE,
                               FC_PATH(join->path), FC_CAUSE_ARGS(sign.message, sign.cause_size));
}

static fc_status load_table(fc_model *model, const fc_loader *loader, fc_join *join,
                            fc_error *error) {
    loading self = {join, model->hash,
                    fc_arena_zeroed(&model->arena, join->node.input_count, sizeof(fc_tally))};
    fc_error doubt = {0};
    fc_table_request request = {join->path, &join->dialect, wanted_cells(join, &model->arena),
                                take_rows,  &self,          &doubt};
    if (request.wanted.names == NULL || self.tallies == NULL)
        return fc_fail_memory(error);
    join->is_ascii = true;
    join->table.cell_count = join->cells.count;
    fc_status status = loader->read_table(loader, &request, error);
    fc_arena_free(&self.scratch);
    model->hash = self.digest;
    fc_object object = fc_node_object(&join->node, &model->document);
    if (status == FC_BAD_DATA)
        return fail_in_table(&object, *error, error);
    if (status == FC_SYSTEM && join->swapped == NULL && error->system_code != 0 &&
        error->system_code != ENOMEM) {
        fc_report_unread_file(&object, fc_member(&object, "file"), join->path, error->system_code);
        return FC_OK;
    }
    FC_TRY(status);
    warn_of_table(&self, &doubt, &object);
    bool has_integers = join->node.input_count == 1 && join->node.inputs[0]->kind == FC_KIND_INT64;
    return !has_integers || fc_side_table_try_direct(&join->table) ? FC_OK : fc_fail_memory(error);
}

fc_status fc_check_table(const fc_join *join, uint64_t rows_digest, const fc_loader *loader,
                         fc_error *error) {
    fc_arena arena = {0};
    uint64_t now = 0;
    const fc_table_request request = {join->path,  &join->dialect, wanted_cells(join, &arena),
                                      digest_rows, &now,           &(fc_error){0}};
    fc_status status =
        arena.out_of_memory ? fc_fail_memory(error) : loader->read_table(loader, &request, error);
    fc_arena_free(&arena);
    if (status == FC_OK && now != rows_digest)
        status = fc_fail(error, FC_SYSTEM, "%s has changed since it was loaded; fit again",
                         FC_PATH(join->path));
    return status;
}

fc_status fc_load_tables(fc_model *model, const fc_loader *loader, fc_error *error) {
    for (size_t i = 0; i < model->join_count; i++) {
        fc_join *join = model->joins[i]->options;
        join->path = join->swapped != NULL
                         ? join->swapped
                         : fc_path_beside(model->document.file, join->file, &model->arena);
        if (join->path == NULL ||
            !FC_APPEND(&model->arena, model->files, model->file_count, join->path))
            return fc_fail_memory(error);
        if (loader->read_table != NULL)
            FC_TRY(load_table(model, loader, join, error));
    }
    return FC_OK;
}
