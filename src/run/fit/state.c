#include "run/fit/state.h"

#include <errno.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/settings.h"

static const char MAGIC[] = "featcol state\n";
enum { MAGIC_BYTES = sizeof MAGIC - 1, VERSION = 1 };

static uint64_t split_id(const fc_job *job) {
    const fc_split *split = &job->split;
    if (split->count <= 1)
        return 0;
    uint64_t id = fc_fingerprint_cat(fc_load64(&split->ends[0]), split->seed);
    if (split->cell == FC_WHOLE_ROW)
        return id;
    fc_text cell = fc_words_at(&job->program->cell_names, split->cell);
    return fc_xxh3(cell.data, cell.size, id);
}

uint64_t fc_rows_id(const fc_job *job) {
    const fc_model *model = job->program->model;
    uint64_t seed = model->choices[FC_SAMPLE] != NULL ? job->split.seed : 0;
    return split_id(job) ^ (model->choice_id != 0 ? fc_fingerprint_cat(model->choice_id, seed) : 0);
}

static bool save_learners(fc_fit *fit, fc_block_writer *writer) {
    for (size_t i = 0; i < fit->pupil_count; i++) {
        fc_learner *learner = &fit->pupils[i].learner;
        if (learner->type == NULL)
            continue;
        fc_put_bytes(writer, fc_text_of(learner->column->name));
        if (!learner->type->save(learner, writer))
            return false;
        learner->type->release(learner);
    }
    return true;
}

fc_status fc_state_save(fc_state *state, fc_fit *fit, const fc_inputs *inputs, fc_file *file,
                        fc_error *error) {
    FC_TRY(fc_file_write(file, MAGIC, MAGIC_BYTES, error));
    error->status = FC_OK;
    fc_block_writer writer = {file, error};
    fc_put_number(&writer, VERSION);
    fc_put_number(&writer, fit->spec_hash);
    fc_put_number(&writer, fit->extends);
    fc_put_number(&writer, state->split);
    fc_put_number(&writer, state->rows);
    fc_put_number(&writer, state->skipped);
    if (!save_learners(fit, &writer))
        (void)fc_fail_memory(error);
    fc_text pending = fc_buffer_text(&writer.block);
    uint64_t pipe_id = state->rows > 0 ? fc_xxh3(pending.data, pending.size, writer.checksum) : 0;
    if (inputs == NULL || error->status != FC_OK ||
        fc_coverage_add_inputs(&state->coverage, inputs, pipe_id, error) == FC_OK)
        fc_coverage_save(&state->coverage, &writer);
    FC_TRY(fc_put_end(&writer));
    return fc_file_close(file, error);
}

static fc_status check_magic(fc_block_reader *reader) {
    char magic[MAGIC_BYTES];
    size_t size = fread(magic, 1, sizeof magic, reader->file);
    if (ferror(reader->file))
        return fc_fail_errno(reader->error, errno, "read", reader->name);
    if (memcmp(magic, MAGIC, size) != 0)
        return fc_fail(reader->error, FC_BAD_DATA,
                       "%s is damaged or no state; %s takes the files that fit %s "
                       "writes",
                       FC_PATH(reader->name), FC_SETTINGS.merge, FC_SETTINGS.partial);
    return FC_OK;
}

static fc_status merge_heading(fc_state *state, const fc_fit *fit, fc_block_reader *reader) {
    fc_error *error = reader->error;

    uint64_t version = fc_take_number(reader);
    if (fc_reading_ok(reader) && version != VERSION)
        return fc_fail_in(error, FC_BAD_DATA, reader->name, 0,
                          "the state has version %" PRIu64 ", which needs a newer featcol",
                          version);
    uint64_t spec_hash = fc_take_number(reader);
    bool extends = fc_take_number(reader);
    uint64_t split = fc_take_number(reader);
    state->rows += fc_take_number(reader);
    state->skipped += fc_take_number(reader);
    FC_TRY(error->status);
    const bool has_tables = fit->model->join_count > 0;
    if (spec_hash != fit->spec_hash)
        return fc_fail_in(error, FC_BAD_DATA, reader->name, 0,
                          "the state is from another spec than %s, or that or its files have "
                          "changed; make it again with fit %s%s%s",
                          FC_PATH(fit->spec_path), FC_SETTINGS.partial,
                          has_tables ? ", and give every command the same " : "",
                          has_tables ? FC_SETTINGS.join : "");
    if (extends != fit->extends)
        return fc_fail_in(error, FC_BAD_DATA, reader->name, 0,
                          "the state was made %s %s; give that to every command, or to none",
                          extends ? "with" : "without", FC_SETTINGS.extend);
    if (state->split_from != NULL && split != state->split)
        return fc_fail_in(error, FC_BAD_DATA, reader->name, 0,
                          "the state was made with another %s, %s, %s, %s or %s than %s",
                          FC_SETTINGS.split, FC_SETTINGS.split_by, FC_SETTINGS.where,
                          FC_SETTINGS.sample, FC_SETTINGS.seed, FC_PATH(state->split_from));
    state->split = split;
    state->split_from = state->split_from != NULL ? state->split_from : reader->name;
    return FC_OK;
}

static void merge_contents(fc_state *state, fc_fit *fit, fc_block_reader *reader) {
    if (check_magic(reader) != FC_OK || merge_heading(state, fit, reader) != FC_OK)
        return;
    for (size_t i = 0; i < fit->pupil_count; i++) {
        fc_learner *learner = &fit->pupils[i].learner;
        if (learner->type != NULL &&
            fc_take_expect(reader,
                           fc_text_equal(fc_take_bytes(reader), fc_text_of(learner->column->name))))
            learner->type->merge(learner, reader);
    }
    fc_coverage_merge(&state->coverage, reader);
}

fc_status fc_state_merge(fc_state *state, fc_fit *fit, const char *path, fc_error *error) {
    fc_block_reader reader = {fopen(strcmp(path, "-") == 0 ? "/dev/stdin" : path, "rbe"), path,
                              error};
    if (reader.file == NULL)
        return fc_fail_errno(error, errno, "read the state", path);
    error->status = FC_OK;
    merge_contents(state, fit, &reader);
    fc_status status = fc_take_end(&reader);
    (void)fclose(reader.file);
    return status;
}
