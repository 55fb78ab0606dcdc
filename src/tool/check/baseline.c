#include "tool/check/baseline.h"

#include <math.h>
#include <stdlib.h>

#include "base/figures.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/settings.h"
#include "json/object.h"

#define CODE "bad-baseline"
#define MAKE_ANEW "make it anew, as the JSON report of a check of the earlier data"
#define LARGEST_COUNT (INT64_C(1) << 53)
enum { MOST_BINS = 256 };

/* One column's part of the report. Reading goes on after a fault, with harmless values. */
typedef struct {
    fc_arena *arena;
    bool is_sound;
} reader;

static uint64_t read_count(reader *self, const fc_json *node) {
    const double number = fc_json_number(node);
    const bool is_count = number >= 0 && number <= (double)LARGEST_COUNT && number == floor(number);
    self->is_sound &= is_count;
    return is_count ? (uint64_t)number : 0;
}

static uint64_t read_optional_count(reader *self, const fc_json *object, const char *name) {
    const fc_json *node = fc_json_member(object, name);
    return node != NULL ? read_count(self, node) : 0;
}

static size_t read_length(reader *self, const fc_json *array) {
    const bool is_list = fc_json_is_array(array) && fc_json_count(array) <= MOST_BINS;
    self->is_sound &= is_list;
    return is_list ? (size_t)fc_json_count(array) : 0;
}

static void read_bins(reader *self, const fc_json *bins, fc_distribution *made) {
    const fc_json *edges = fc_json_member(bins, "edges"), *counts = fc_json_member(bins, "counts");
    const size_t count = read_length(self, counts);
    self->is_sound &= read_length(self, edges) == count + (count > 0);
    made->edges = fc_arena_zeroed(self->arena, count + 1, sizeof *made->edges);
    made->counts = fc_arena_zeroed(self->arena, count, sizeof *made->counts);
    if (!self->is_sound || made->edges == NULL || made->counts == NULL)
        return;
    const fc_json *item;
    FC_JSON_EACH(item, counts) {
        made->counts[made->bin_count++] = read_count(self, item);
    }
    double *edge = made->edges;
    FC_JSON_EACH(item, edges) {
        *edge = fc_json_number(item);
        self->is_sound &= isfinite(*edge) && (edge == made->edges || edge[-1] <= *edge);
        edge++;
    }
}

static void read_commonest(reader *self, const fc_json *list, fc_distribution *made) {
    made->commonest =
        fc_arena_zeroed(self->arena, read_length(self, list), sizeof *made->commonest);
    if (!self->is_sound || made->commonest == NULL)
        return;
    const fc_json *item;
    FC_JSON_EACH(item, list) {
        fc_common_id *next = &made->commonest[made->common_count++];
        const fc_json *id = fc_json_member(item, "id");
        if (!fc_json_is_string(id) || !fc_string_is_integer(fc_json_string(id), &next->id))
            next->id = (int64_t)read_count(self, id);
        next->count = read_count(self, fc_json_member(item, "count"));
    }
}

static void read_distribution(reader *self, const fc_json *node, fc_earlier_column *column) {
    fc_distribution *made = &column->distribution;
    const char *digest = fc_json_string(fc_json_member(node, "definition"));
    self->is_sound &= digest != NULL && strspn(digest, "0123456789abcdef") == FC_HEX_DIGITS;
    column->definition = digest != NULL ? strtoull(digest, NULL, 16) : 0;
    column->words = read_optional_count(self, node, "words");
    made->missing = read_count(self, fc_json_member(node, "missing"));
    made->unknown = read_optional_count(self, node, "unknown");
    if (fc_json_member(node, "commonest") != NULL) {
        read_commonest(self, fc_json_member(node, "commonest"), made);
        read_bins(self, fc_json_member(node, "rest"), made);
        return;
    }
    read_bins(self, fc_json_member(node, "bins"), made);
    made->median = fc_json_number(fc_json_member(node, "median"));
    self->is_sound &= made->bin_count == 0 || isfinite(made->median);
}

/* A column has its rates in one member of the entry, and its distribution in another. */
static void read_rates(const fc_json *columns, fc_earlier_data *data, fc_arena *arena) {
    data->columns = fc_arena_zeroed(arena, (size_t)fc_json_count(columns), sizeof *data->columns);
    for (const fc_json *rates = columns->child; rates != NULL && !arena->out_of_memory;
         rates = rates->next) {
        const int64_t place = fc_words_add(&data->names, fc_text_of(rates->string));
        arena->out_of_memory |= place < 0;
        if (place >= 0)
            data->columns[place] = (fc_earlier_column){
                data->rows, .missing_rate = fc_json_number(fc_json_member(rates, "missing_rate")),
                .oov_rate = fc_json_number(fc_json_member(rates, "oov_rate")),
                .collision_rate = fc_json_number(fc_json_member(rates, "collision_rate"))};
    }
}

static void read_entry(fc_baseline *baseline, const fc_json *node, fc_earlier_data *data) {
    const fc_json *columns = fc_json_member(node, "columns");
    const fc_json *distributions = fc_json_member(node, "distributions");
    reader self = {&baseline->arena, true};
    *data = (fc_earlier_data){fc_json_string(fc_json_member(node, "spec")),
                              fc_json_string(fc_json_member(node, "file")),
                              read_count(&self, fc_json_member(node, "rows"))};
    if (!self.is_sound || data->spec == NULL || data->file == NULL || !fc_json_is_object(columns) ||
        (distributions != NULL && !fc_json_is_object(distributions))) {
        fc_object_fault(&(fc_object){&baseline->document}, node, CODE,
                        "this entry of the baseline is damaged; " MAKE_ANEW);
        return;
    }
    read_rates(columns, data, self.arena);
    const fc_json *item;
    FC_JSON_EACH(item, distributions) {
        const int64_t place = fc_words_find(&data->names, fc_text_of(item->string));
        if (place < 0 || self.arena->out_of_memory)
            continue;
        self.is_sound = true;
        data->columns[place].has_distribution = true;
        read_distribution(&self, item, &data->columns[place]);
        if (!self.is_sound)
            fc_object_fault(&(fc_object){&baseline->document}, item, CODE,
                            "the distribution of %s is damaged; " MAKE_ANEW, FC_NAME(item->string));
    }
}

static void read_report(fc_baseline *baseline) {
    const fc_json *root = baseline->document.root;
    const fc_json *version = fc_json_member(root, "format_version");
    const fc_json *data = fc_json_member(root, "data");
    fc_object top = {&baseline->document, root};
    if (fc_json_number(version) > FC_REPORT_VERSION)
        fc_object_fault(&top, version, CODE,
                        "the baseline is of a later format; use a newer featcol, or " MAKE_ANEW);
    else if (fc_json_number(version) != FC_REPORT_VERSION || !fc_json_is_array(data))
        fc_object_fault(&top, NULL, CODE, "the baseline is no report of featcol check; " MAKE_ANEW);
    else if (data->child == NULL)
        fc_object_fault(&top, data, CODE, "the baseline is a report on no data; " MAKE_ANEW);
    else
        baseline->entries =
            fc_arena_zeroed(&baseline->arena, (size_t)fc_json_count(data), sizeof(fc_earlier_data));
    for (const fc_json *item = baseline->entries != NULL ? data->child : NULL; item != NULL;
         item = item->next)
        read_entry(baseline, item, &baseline->entries[baseline->entry_count++]);
}

static fc_status read_text(fc_baseline *baseline, fc_diagnostics *diagnostics, fc_error *error) {
    fc_json_document *document = &baseline->document;
    fc_object whole = {document};
    document->diagnostics = diagnostics;
    FC_TRY(fc_buffer_status(&document->text, error));
    fc_json_replace_stray_bytes(&document->text);
    if (document->text.size == 0)
        fc_object_fault(&whole, NULL, CODE,
                        "the baseline is empty; make it anew, and do not send a report to the "
                        "file that it is held against");
    else if (document->text.size > FC_MAX_SPEC_BYTES)
        fc_object_fault(&whole, NULL, CODE, "the baseline is over the limit of 64 MiB; " MAKE_ANEW);
    else
        FC_TRY(fc_json_parse(document, error));
    if (diagnostics->error_count == 0)
        read_report(baseline);
    for (size_t i = 0; i < diagnostics->count; i++) {
        fc_diagnostic *found = &diagnostics->items[i];
        found->hint = strcmp(found->code, CODE) == 0 ? found->hint : MAKE_ANEW;
        found->code = CODE;
    }
    if (baseline->arena.out_of_memory)
        return fc_fail_memory(error);
    return diagnostics->error_count > 0 ? FC_BAD_SPEC : FC_OK;
}

fc_status fc_baseline_load(fc_baseline *baseline, const char *path, fc_text text,
                           fc_diagnostics *diagnostics, fc_error *error) {
    fc_buffer *contents = &baseline->document.text;
    baseline->document.file = path;
    if (text.data != NULL)
        fc_buffer_append(contents, text.data, text.size);
    const int code = text.data == NULL ? fc_read_file(path, FC_MAX_SPEC_BYTES, contents) : 0;
    return code == 0 ? read_text(baseline, diagnostics, error)
                     : fc_fail_errno(error, code, "read the baseline", path);
}

fc_status fc_baseline_choose(const fc_baseline *baseline, const char *spec,
                             const fc_earlier_data **chosen, fc_error *error) {
    size_t fitting = 0;
    for (size_t i = 0; i < baseline->entry_count; i++) {
        if (baseline->entry_count == 1 || strcmp(baseline->entries[i].spec, spec) == 0) {
            *chosen = &baseline->entries[i];
            fitting++;
        }
    }
    if (fitting == 1)
        return FC_OK;
    if (fitting == 0)
        return fc_fail(error, FC_BAD_USAGE,
                       "%s %s reports on several files, but on none for %s; spell the spec's path "
                       "as it does, such as %s",
                       FC_SETTINGS.baseline, FC_PATH(baseline->document.file), FC_NAME(spec),
                       FC_NAME(baseline->entries[0].spec));
    return fc_fail(error, FC_BAD_USAGE,
                   "%s %s reports on %zu files for %s; make it from one file, or from "
                   "one folder of them",
                   FC_SETTINGS.baseline, FC_PATH(baseline->document.file), fitting, FC_PATH(spec));
}

void fc_baseline_free(fc_baseline *baseline) {
    for (size_t i = 0; i < baseline->entry_count; i++)
        fc_words_free(&baseline->entries[i].names);
    fc_arena_free(&baseline->arena);
    fc_json_document_free(&baseline->document);
}

const char *fc_standing_text(fc_standing standing) {
    return standing == FC_NOT_IN_BASELINE  ? "the baseline has no distribution of it"
           : standing == FC_EMPTY_BASELINE ? "the baseline has no values of it"
                                           : "it has changed since the baseline";
}

/* With the same definition this holds, unless the baseline has been edited. */
static bool suits(const fc_earlier_column *earlier, const fc_node *column) {
    const fc_distribution *bins = &earlier->distribution;
    if (column->num_ids == 0)
        return bins->commonest == NULL && bins->unknown == 0;
    fc_id_range range = fc_id_range_of(column);
    if (range.are_words)
        range.count = FC_MIN(range.count, earlier->words);
    const double counters = (double)fc_counts_of_range(range).counter_count;
    bool holds = bins->commonest != NULL &&
                 (range.are_cut_as_numbers || (bins->bin_count > 0 && bins->edges[0] == 0 &&
                                               bins->edges[bins->bin_count] == counters));
    for (size_t i = 0; holds && i < bins->common_count; i++)
        holds = (uint64_t)bins->commonest[i].id - (uint64_t)range.first < range.count;
    return holds;
}

fc_standing fc_find_earlier(const fc_earlier_data *data, const fc_node *column,
                            const fc_part_meaning *meaning, const fc_earlier_column **found) {
    const int64_t place = fc_words_find(&data->names, fc_text_of(column->name));
    if (place < 0 || !data->columns[place].has_distribution)
        return FC_NOT_IN_BASELINE;
    const fc_earlier_column *earlier = &data->columns[place];
    if (earlier->definition != fc_lasting_digest(meaning, earlier->words) ||
        !suits(earlier, column))
        return FC_CHANGED_SINCE;
    if (earlier->rows == 0 || fc_distribution_total(&earlier->distribution) == 0)
        return FC_EMPTY_BASELINE;
    *found = earlier;
    return FC_COMPARED;
}
