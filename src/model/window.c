/* Which rows a window has: the sound ones that are chosen, by shares, and without the bad ones. */
#include "base/hash.h"
#include "model/pass.h"

/* What the values of a window may weigh, unless it is a single row. */
#define VALUE_BYTES (2 * FC_MIB)

static bool hash_rows(fc_window *window, const fc_frame *frame, size_t count, uint64_t *hashes) {
    uint32_t rows[FC_WINDOW_ROWS];
    for (size_t i = 0; i < count; i++) {
        rows[i] = (uint32_t)(window->end + i);
        hashes[i] = window->split.seed;
    }
    return count == 0 ||
           frame->hash(frame->self, window->split.cell, rows, count, &window->reasons, hashes);
}

static double fraction_of(uint64_t hash) {
    return (double)(hash >> 11) * 0x1p-53;
}

static uint32_t share_of(const fc_split *split, uint64_t hash) {
    double fraction = fraction_of(hash);
    uint32_t share = 0;
    while (share + 1 < split->count && fraction >= split->ends[share])
        share++;
    return share;
}

/* The cell by which the rows are split, if they must be joined to have it. */
static const fc_joined_cell *joined_split_cell(const fc_window *window) {
    return window->split.count > 1 ? fc_joined_cell_in(window->program, window->split.cell) : NULL;
}

/* Adds the next `count` rows, and takes those that are wanted off `most_rows`. */
static bool add_sound_rows(fc_window *window, const fc_frame *frame, size_t count,
                           uint64_t *most_rows) {
    const bool splits = window->split.count > 1 && joined_split_cell(window) == NULL;
    uint64_t hashes[FC_WINDOW_ROWS];
    if (splits && !hash_rows(window, frame, count, hashes))
        return false;
    fc_entry *entry = &window->entries[window->count];
    for (size_t i = 0; i < count; i++) {
        *entry = (fc_entry){(uint32_t)(window->end + i),
                            splits ? share_of(&window->split, hashes[i]) : 0};
        entry += entry->share == 0 || !window->split.first_only;
    }
    *most_rows -= (size_t)(entry - window->entries) - window->count;
    window->count = (size_t)(entry - window->entries);
    window->end += count;
    return true;
}

static bool add_odd_row(fc_window *window, const fc_odd_row *odd) {
    uint32_t row = (uint32_t)window->end++;
    if (odd->kind < FC_ROW_BAD) {
        window->left_out[odd->kind]++;
        return true;
    }
    const fc_fault *fault = fc_fault_copy(
        (fc_fault){odd->why.code, NULL, odd->why.message, odd->why.cause_size}, &window->reasons);
    window->entries[window->count++] = (fc_entry){row, .fault = fault};
    window->is_fatal = odd->kind == FC_ROW_FATAL;
    return fault != NULL;
}

static bool collect(fc_window *window, const fc_frame *frame, size_t start, uint64_t most_rows) {
    fc_arena_reset(&window->reasons, VALUE_BYTES);
    memset(window->left_out, 0, sizeof window->left_out);
    window->is_fatal = false;
    window->count = 0;
    window->end = start;
    while (!window->is_fatal) {
        size_t most =
            FC_MIN(FC_MIN(frame->rows - window->end, window->size - window->count), most_rows);
        if (most == 0)
            break;
        fc_odd_row odd;
        size_t sound =
            frame->sift != NULL ? frame->sift(frame->self, window->end, most, &odd) : most;
        if (!add_sound_rows(window, frame, sound, &most_rows) ||
            (sound < most && !add_odd_row(window, &odd)))
            return false;
    }
    return true;
}

/* Some of a window's rows that are not known to be bad. */
typedef struct {
    size_t count;
    uint32_t numbers[FC_WINDOW_ROWS];
    fc_entry *entries[FC_WINDOW_ROWS];
} selection;

enum { ANY_SHARE = -1, LEFT_OUT = -2 };

/* Takes a share's rows through a program, and notes those that prove bad. */
static bool evaluate_share(fc_window *window, const fc_frame *frame, const fc_program *program,
                           uint32_t share, selection *taken, fc_rows *rows) {
    size_t count = 0;
    for (fc_entry *entry = window->entries; entry < window->entries + window->count; entry++) {
        taken->numbers[count] = entry->row;
        taken->entries[count] = entry;
        count += entry->fault == NULL && (entry->share == share || share == (uint32_t)ANY_SHARE);
    }
    if ((taken->count = count) == 0)
        return true;
    if (!fc_run_pass(window, &(fc_pass){program, frame, taken->numbers, rows}, count))
        return false;
    const fc_fault **faults = rows->batch.faults;
    for (size_t row = 0; rows->batch.fault_count > 0 && row < count; row++)
        if (faults[row] != NULL &&
            (taken->entries[row]->fault = fc_fault_copy(*faults[row], &window->reasons)) == NULL)
            return false;
    return true;
}

/* Removes the good rows that are marked so, and returns their count. */
static size_t remove_left_out(fc_window *window) {
    const size_t count = window->count;
    window->count = 0;
    for (const fc_entry *entry = window->entries; entry < window->entries + count; entry++)
        if (entry->share != (uint32_t)LEFT_OUT || entry->fault != NULL)
            window->entries[window->count++] = *entry;
    return count - window->count;
}

static bool apply_choice(fc_window *window, const fc_frame *frame, size_t kind) {
    const fc_program *chooser = window->program->choosers[kind];
    selection taken;
    fc_rows rows;
    uint64_t hashes[FC_WINDOW_ROWS];
    if (!evaluate_share(window, frame, chooser, (uint32_t)ANY_SHARE, &taken, &rows))
        return false;
    /* Another seed than the split's, so that a sample is as large in each share. */
    for (size_t i = 0; kind == FC_SAMPLE && i < taken.count; i++)
        hashes[i] = fc_scramble(window->split.seed);
    if (kind == FC_SAMPLE && taken.count > 0 &&
        !frame->hash(frame->self, FC_WHOLE_ROW, taken.numbers, taken.count, &window->values,
                     hashes))
        return false;
    for (size_t i = 0; i < taken.count; i++) {
        double result = rows.batch.values[chooser->step_count - 1].doubles[i];
        if (kind == FC_SAMPLE ? fraction_of(hashes[i]) >= result : result == 0)
            taken.entries[i]->share = (uint32_t)LEFT_OUT;
    }
    window->left_out[FC_UNCHOSEN + kind] += remove_left_out(window);
    return true;
}

static bool split_by_table(fc_window *window, const fc_frame *frame, const fc_joined_cell *key) {
    selection taken;
    fc_rows rows;
    if (!evaluate_share(window, frame, key->lookup, (uint32_t)ANY_SHARE, &taken, &rows))
        return false;
    const fc_text *cells =
        taken.count > 0 ? fc_joined_cells(key->join, key->cell, &rows.batch) : NULL;
    for (size_t i = 0; cells != NULL && i < taken.count; i++) {
        uint32_t share =
            share_of(&window->split, fc_xxh3(cells[i].data, cells[i].size, window->split.seed));
        taken.entries[i]->share =
            share > 0 && window->split.first_only ? (uint32_t)LEFT_OUT : share;
    }
    remove_left_out(window);
    return cells != NULL || taken.count == 0;
}

/* A row that one step leaves out is not held to what the later ones read. */
static bool choose_rows(fc_window *window, const fc_frame *frame, size_t limit) {
    const fc_joined_cell *key = joined_split_cell(window);
    for (size_t kind = 0; kind < FC_CHOICE_KINDS; kind++) {
        if (window->program->choosers[kind] == NULL)
            continue;
        fc_arena_reset(&window->values, 4 * limit);
        if (!apply_choice(window, frame, kind))
            return false;
    }
    if (key != NULL)
        fc_arena_reset(&window->values, 4 * limit);
    return key == NULL || split_by_table(window, frame, key);
}

static void cut_at_excess_fault(fc_window *window, uint64_t allowed) {
    for (size_t i = 0; i + 1 < window->count; i++) {
        if (window->entries[i].fault != NULL && allowed-- == 0) {
            window->count = i + 1;
            window->is_fatal = false;
        }
    }
}

static bool evaluate_good_rows(fc_window *window, const fc_frame *frame, uint64_t allowed_errors) {
    size_t share_count = fc_share_count(&window->split);
    /* A program of very many columns needs more than usual for a useful number of rows. */
    size_t limit = VALUE_BYTES + window->program->step_count * 256;
    window->values.limit = window->count > 1 ? limit : 0;
    const bool is_full = window->count == window->size;
    if (!choose_rows(window, frame, limit))
        return false;
    for (bool found_faults = true; found_faults;) {
        found_faults = false;
        cut_at_excess_fault(window, allowed_errors);
        fc_arena_reset(&window->values, 4 * limit);
        window->shares = fc_arena_zeroed(&window->values, share_count, sizeof(fc_rows));
        for (uint32_t share = 0; share < share_count; share++) {
            selection taken;
            if (window->shares == NULL || !evaluate_share(window, frame, window->program, share,
                                                          &taken, &window->shares[share]))
                return false;
            found_faults |= window->shares[share].batch.fault_count > 0;
        }
    }
    if (window->values.used < limit / 3 && is_full)
        window->size = FC_MIN(2 * window->size, FC_WINDOW_ROWS);
    return true;
}

fc_status fc_evaluate(fc_window *window, const fc_frame *frame, size_t start, fc_budget budget,
                      fc_error *error) {
    if (window->size == 0)
        window->size = FC_WINDOW_ROWS;
    while (collect(window, frame, start, budget.rows)) {
        const size_t count = window->count;
        if (evaluate_good_rows(window, frame, budget.errors))
            return FC_OK;
        if (!window->values.over_limit)
            break;
        window->size = FC_MAX(count / 2, 1);
    }
    return fc_fail_memory(error);
}

fc_status fc_trace(fc_window *window, const fc_frame *frame, uint32_t row, fc_rows *rows,
                   fc_outcome **outcomes, fc_error *error) {
    const fc_program *program = window->program;
    window->values.limit = 0;
    fc_arena_reset(&window->values, VALUE_BYTES);
    *outcomes = fc_arena_zeroed(&window->values, program->step_count + program->output_count,
                                sizeof **outcomes);
    return *outcomes != NULL &&
                   fc_run_pass(window, &(fc_pass){program, frame, &row, rows, *outcomes}, 1)
               ? FC_OK
               : fc_fail_memory(error);
}

void fc_window_free(fc_window *window) {
    fc_arena_free(&window->values);
    fc_arena_free(&window->reasons);
}
