/* TensorFlow's raw features as fields. */

#include "base/settings.h"
#include "tool/import/importer.h"

static fc_feature *find_or_add(fc_importer *importer, const char *key) {
    fc_arena *arena = &importer->draft->arena;
    int64_t number = fc_words_find(&importer->feature_keys, fc_text_of(key));
    if (number >= 0)
        return importer->features[number];
    size_t count = importer->feature_keys.count;
    fc_feature *feature = fc_arena_alloc(arena, 1, sizeof *feature);
    fc_feature **features = fc_arena_grow(arena, importer->features, count, sizeof(fc_feature *));
    if (feature == NULL || features == NULL ||
        fc_words_add(&importer->feature_keys, fc_text_of(key)) < 0) {
        importer->json->failed = true;
        return NULL;
    }
    *feature = (fc_feature){.key = key};
    importer->features = features;
    return features[count] = feature;
}

fc_feature *fc_import_feature(fc_importer *importer, fc_object *object, const fc_json *key,
                              fc_reads reads) {
    const char *name = "";
    if (!fc_as_string(object, key, &name))
        return NULL;
    if (fc_name_has_group(name)) {
        fc_object_fault(object, key, "bad-value",
                        "in a spec, the braces of %s would be a group; rename the feature, and "
                        "give its field the cell's name in \"from\"",
                        FC_NAME(name));
        return NULL;
    }
    fc_feature *feature = find_or_add(importer, name);
    if (feature == NULL)
        return NULL;
    feature->reads |= reads;
    if ((feature->reads & FC_READS_STRING) && feature->reads != FC_READS_STRING) {
        fc_object_fault(object, key, "conflict",
                        "%s is read both as a string and as a number; give its columns one dtype",
                        FC_NAME(name));
        return NULL;
    }
    return feature;
}

fc_status fc_mark_lists(fc_importer *importer, fc_error *error) {
    for (const char *rest = importer->options->lists; rest != NULL;) {
        fc_nearest nearest = {.wanted = fc_take_listed_name(&rest)};
        int64_t number = fc_words_find(&importer->feature_keys, nearest.wanted);
        if (number >= 0) {
            importer->features[number]->is_list = true;
            continue;
        }
        for (size_t i = 0; i < importer->feature_keys.count; i++)
            fc_nearest_offer(&nearest, fc_words_at(&importer->feature_keys, i));
        return fc_fail(error, FC_BAD_USAGE, "%s: no column reads %s; %s", FC_SETTINGS.lists,
                       FC_QUOTE(nearest.wanted), FC_SUGGEST(&nearest));
    }
    return FC_OK;
}

fc_json *fc_import_scalar(fc_importer *importer, const fc_json *node) {
    const fc_text digits = fc_json_rounded_digits(&importer->document, node);
    return digits.size > 0 ? fc_json_text(digits) : fc_json_copy(node);
}

static void add_flattened(fc_importer *importer, fc_json *array, const fc_json *node) {
    if (!fc_json_is_array(node))
        fc_json_add(importer->json, array, NULL, fc_import_scalar(importer, node));
    else
        for (const fc_json *item = node->child; item != NULL; item = item->next)
            add_flattened(importer, array, item);
}

/* A numeric column casts to float32, so alone it needs no other dtype. */
static const char *dtype_of(const fc_feature *feature) {
    if ((feature->reads & FC_READS_INTEGER_WORD) ||
        (feature->reads == FC_READS_WHOLE_NUMBER &&
         (feature->is_crossed || feature->is_normalized)))
        return "int64";
    return feature->reads == FC_READS_ANYTHING ? "string" : NULL;
}

static void note_doubts(fc_importer *importer, const fc_feature *feature, fc_json *field) {
    fc_draft *draft = importer->draft;
    const char *dtype = dtype_of(feature);
    const char *doubt = NULL;
    if (feature->reads == FC_READS_ANYTHING)
        doubt = "Only a cross reads it, so its dtype is not in the JSON. If TensorFlow got "
                "integers, set \"dtype\" to \"int64\": they give other ids than strings.";
    else if (dtype != NULL && feature->has_large_boundaries)
        doubt = "TensorFlow rounded it to float32 before bucketizing, but here it stays exact, so "
                "a value next to a boundary may fall on its other side.";
    if (doubt == NULL)
        return;
    fc_draft_describe(draft, field, doubt);
    fc_draft_note(draft, "field %s: %s", FC_NAME(feature->key), doubt);
}

static void declare_field(fc_importer *importer, const fc_feature *feature) {
    fc_json_builder *json = importer->json;
    fc_json *field = fc_json_add_object(json, importer->draft->fields, feature->key);
    bool is_vector = fc_shape_size(&feature->shape) > 1;
    if (dtype_of(feature) != NULL)
        fc_json_add_string(json, field, "dtype", dtype_of(feature));
    if (feature->is_list || is_vector || (feature->weighs != NULL && feature->weighs->is_list))
        fc_json_add_string(json, field, "separator", importer->options->separator);
    fc_json *shape = is_vector ? fc_json_add_array(json, field, "shape") : NULL;
    for (int i = 0; is_vector && i < (int)feature->shape.rank; i++)
        fc_json_add_integer(json, shape, NULL, feature->shape.dims[i]);
    const fc_json *defaults = feature->defaults;
    while (!is_vector && fc_json_is_array(defaults))
        defaults = defaults->child;
    if (fc_json_is_array(defaults))
        add_flattened(importer, fc_json_add_array(json, field, "default"), defaults);
    else if (defaults != NULL)
        fc_json_add(json, field, "default", fc_import_scalar(importer, defaults));
    note_doubts(importer, feature, field);
}

void fc_declare_fields(fc_importer *importer) {
    for (size_t i = 0; i < importer->feature_keys.count; i++)
        declare_field(importer, importer->features[i]);
}
