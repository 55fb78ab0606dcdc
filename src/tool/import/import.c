/* Finds the lists of columns in the JSON, and gives each its outputs. */
#include <stdlib.h>

#include "base/digits.h"
#include "base/settings.h"
#include "source/csv/stream.h"
#include "source/inputs.h"
#include "tool/import/importer.h"

typedef struct {
    const fc_imported *items;
    size_t count;
} column_list;

static fc_json *write_output(fc_importer *importer, const char *name, const char *type,
                             column_list columns) {
    fc_json *output = fc_draft_output(importer->draft, name, type);
    for (size_t i = 0; i < columns.count; i++)
        fc_draft_list(importer->draft, output, columns.items[i].name);
    fc_json_add_string(importer->json, output, "order", "tensorflow");
    return output;
}

static void write_flat_output(fc_importer *importer, const char *name, column_list columns) {
    bool has_ids = false;
    for (size_t i = 0; i < columns.count; i++)
        has_ids |= columns.items[i].yield == FC_YIELDS_IDS;
    if (has_ids)
        fc_draft_note(importer->draft,
                      "%s has categorical columns, as a linear model's list does, so its output "
                      "is sparse",
                      FC_NAME(name));
    write_output(importer, name, has_ids ? "sparse" : "dense", columns);
}

static void write_sequence_output(fc_importer *importer, const char *name, column_list columns) {
    fc_json *output = write_output(importer, name, "sequence", columns);
    uint64_t length = importer->options->length;
    fc_json_add_integer(importer->json, output, "length",
                        length > 0 ? (int64_t)length : FC_IMPORT_DEFAULT_LENGTH);
    if (length == 0)
        fc_draft_note(importer->draft,
                      "TensorFlow pads %s to each batch's longest row. Here it has %d steps, and "
                      "a longer row is a bad row; give %s",
                      FC_NAME(name), FC_IMPORT_DEFAULT_LENGTH, FC_SETTINGS.length);
    double padding = columns.items[0].padding;
    if (padding != 0)
        fc_json_add_number(importer->json, output, "pad_value", padding);
    for (const fc_imported *at = columns.items; at < columns.items + columns.count; at++)
        if (at->padding != padding)
            fc_draft_note(importer->draft,
                          "TensorFlow pads %s with %s, but an output has one \"pad_value\", here "
                          "%s; mask the padding by the lengths, or give it an output of its own",
                          FC_NAME(at->name), FC_NUMBER(at->padding), FC_NUMBER(padding));
}

/* 0 for the columns of DenseFeatures, 1 for those of SequenceFeatures, 2 for a sequence of ids. */
static int group_of(const fc_imported *column) {
    return column->is_sequence ? 1 + (column->yield == FC_YIELDS_IDS) : 0;
}

static int compare_columns(const void *a, const void *b) {
    const fc_imported *one = a;
    const fc_imported *other = b;
    int order = group_of(one) - group_of(other);
    order = order != 0 ? order : strcmp(one->tensorflow_name, other->tensorflow_name);
    return order != 0 ? order : strcmp(one->name, other->name);
}

static void write_outputs(fc_importer *importer, const char *name, column_list columns) {
    for (size_t start = 0, end = 0; start < columns.count; start = end) {
        int group = group_of(&columns.items[end++]);
        while (group < 2 && end < columns.count && group_of(&columns.items[end]) == group)
            end++;
        column_list part = {columns.items + start, end - start};
        const char *suffix = group == 1 ? "sequence" : part.items[0].name;
        if (group == 0)
            write_flat_output(importer, name, part);
        else
            write_sequence_output(
                importer,
                start == 0 ? name : fc_draft_format(importer->draft, "%s_%s", name, suffix), part);
    }
}

/* `first` and its siblings, or just it. */
static void import_list(fc_importer *importer, const char *name, const fc_json *first,
                        size_t count) {
    fc_imported *columns = fc_arena_alloc(&importer->draft->arena, count, sizeof *columns);
    if (columns == NULL)
        return;
    importer->layer++;
    bool ok = true;
    for (size_t i = 0; i < count; i++, first = first->next)
        ok &= fc_import_column(importer, first, &columns[i]);
    if (!ok)
        return;
    qsort(columns, count, sizeof *columns, compare_columns);
    write_outputs(importer, name, (column_list){columns, count});
}

static void import_array(fc_importer *importer, const char *name, const fc_json *array) {
    if (array->child != NULL)
        import_list(importer, name, array->child, (size_t)fc_json_count(array));
}

/* Imports every layer that has feature columns, however deep in a model it is. */
static void import_layers(fc_importer *importer, const fc_json *node) {
    const fc_json *columns = fc_json_member(node, "feature_columns");
    const char *name = fc_json_string(fc_json_member(node, "name"));
    if (fc_json_is_array(columns))
        import_array(importer, name != NULL ? name : "features", columns);
    else
        for (const fc_json *child = node->child; child != NULL; child = child->next)
            import_layers(importer, child);
}

/* An object whose members are lists of columns, and name their outputs. */
static bool names_lists(const fc_json *root) {
    for (const fc_json *member = root->child; member != NULL; member = member->next)
        if (!fc_json_is_array(member))
            return false;
    return fc_json_member(root, "feature_columns") == NULL;
}

static void import_root(fc_importer *importer, const fc_json *root) {
    const char *class_name = fc_json_string(fc_json_member(root, "class_name"));
    if (fc_json_is_array(root))
        import_array(importer, "features", root);
    else if (class_name != NULL && fc_ends_with(class_name, "Column"))
        import_list(importer, "features", root, 1);
    else if (!names_lists(root))
        import_layers(importer, root);
    else
        for (const fc_json *member = root->child; member != NULL; member = member->next)
            import_array(importer, member->string, member);
    if (importer->layer == 0)
        fc_object_fault(&(fc_object){&importer->document, .node = root}, NULL, "bad-value",
                        "there are no feature columns here; give the JSON of "
                        "serialize_feature_columns, or the config of a DenseFeatures layer");
    else if (fc_json_member(root, "layers") ||
             fc_json_member(fc_json_member(root, "config"), "layers"))
        fc_draft_note(importer->draft, "of the model, only layers with feature columns are "
                                       "imported; what other layers compute is not");
}

static void write_input(fc_importer *importer) {
    fc_draft *draft = importer->draft;
    const fc_import_options *options = importer->options;
    if (options->names != NULL) {
        fc_json_add_bool(importer->json, draft->input, "header", false);
        fc_json *names = fc_json_add_array(importer->json, draft->input, "names");
        for (const char *rest = options->names; rest != NULL;)
            fc_json_add_text(importer->json, names, NULL, fc_take_listed_name(&rest));
    }
    fc_json_add_bool(importer->json, draft->input, "trim", false);
    bool has_header = options->names == NULL;
    fc_draft_note(draft,
                  "the JSON does not say how the files are read, so check \"input\" and "
                  "\"fields\": they have %s%s%s; a feature has one value unless it has a shape, is "
                  "a sequence or "
                  "is in %s; %s parts values (%s); decode_csv's record_defaults "
                  "belong in \"default\"",
                  has_header ? "a header (" : "no header", has_header ? FC_SETTINGS.names : "",
                  has_header ? ")" : "", FC_SETTINGS.lists, FC_NAME(options->separator),
                  FC_SETTINGS.separator);
}

/* The compiler sorts a column as shared only if another shares its table. Where the others were
 * left out of the JSON, the order that is listed, which is TensorFlow's, has to stand. */
static void keep_order_of_lone_tables(fc_importer *importer) {
    if (importer->reshared_tables.count == importer->shared_tables.count)
        return;
    for (fc_json *output = importer->draft->outputs->child; output != NULL; output = output->next)
        fc_json_set(importer->json, output, "order", fc_json_new_string("listed"));
}

/* Files and normalizers are the user's to supply. Any other fault means a value in the JSON that
 * featcol does not take. */
static fc_status check_spec(fc_importer *importer, fc_error *error) {
    fc_diagnostics faults = {0};
    fc_status status = fc_draft_check(importer->draft, &faults, error);
    for (size_t i = 0; status == FC_BAD_SPEC && i < faults.count; i++) {
        fc_diagnostic found = faults.items[i];
        if (found.is_warning ||
            fc_is_one_of(fc_text_of(found.code),
                         FC_LIST("missing-file", "bad-table", "bad-vocabulary", "bad-expr")))
            continue;
        fc_json_report(
            &importer->document, NULL,
            (fc_diagnostic){.code = found.code, .message = found.message, .hint = found.hint});
    }
    fc_diagnostics_free(&faults);
    return status == FC_BAD_SPEC ? FC_OK : status;
}

static fc_status read_document(fc_importer *importer, fc_error *error) {
    fc_json_document *document = &importer->document;
    fc_stream stream = {0};
    FC_TRY(fc_input_open(importer->options->path, &stream.source, error));
    fc_read_past(&stream, FC_MAX_SPEC_BYTES);
    fc_status status = fc_stream_status(&stream, error);
    document->text = stream.text;
    stream.text = (fc_buffer){0};
    fc_stream_close(&stream);
    FC_TRY(status);
    if (document->text.size > FC_MAX_SPEC_BYTES)
        return fc_fail(error, FC_BAD_SPEC,
                       "%s is over the limit of 64 MiB; move long vocabularies into files",
                       FC_PATH(document->file));
    return fc_json_parse(document, error);
}

static fc_status status_of(const fc_importer *importer, fc_error *error) {
    const fc_diagnostics *faults = importer->document.diagnostics;
    if (faults->arena.out_of_memory || importer->json->failed ||
        importer->draft->arena.out_of_memory)
        return fc_fail_memory(error);
    return faults->error_count > 0 ? fc_fail(error, FC_BAD_SPEC, "%s", "") : FC_OK;
}

static fc_status draft_spec(fc_importer *importer, fc_error *error) {
    FC_TRY(read_document(importer, error));
    FC_TRY(status_of(importer, error));
    fc_draft_start(importer->draft);
    fc_buffer_add(&importer->draft->description, "Imported from TensorFlow's feature columns.");
    write_input(importer);
    import_root(importer, importer->document.root);
    FC_TRY(status_of(importer, error));
    FC_TRY(fc_mark_lists(importer, error));
    fc_declare_fields(importer);
    keep_order_of_lone_tables(importer);
    FC_TRY(fc_draft_print(importer->draft, error));
    FC_TRY(check_spec(importer, error));
    return status_of(importer, error);
}

fc_status fc_import(const fc_import_options *options, fc_draft *draft, fc_diagnostics *faults,
                    fc_error *error) {
    fc_importer importer = {options, draft, &draft->json,
                            .document = {fc_input_name(options->path), .diagnostics = faults}};
    fc_status status = draft_spec(&importer, error);
    fc_json_document_free(&importer.document);
    fc_words_free(&importer.feature_keys);
    fc_words_free(&importer.column_texts);
    fc_words_free(&importer.shared_tables);
    fc_words_free(&importer.reshared_tables);
    return status;
}
