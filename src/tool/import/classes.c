/* Each of TensorFlow's column classes as a declaration. */
#include <math.h>

#include "model/column/column.h"
#include "tool/import/importer.h"

enum { MOST_REMARKS = 4 };

/* One column on its way. */
typedef struct {
    fc_importer *importer;
    fc_draft *draft;
    fc_json_builder *json;
    fc_object config;
    fc_json *declaration; /* not yet part of the spec */
    fc_imported *column;
    const char *table; /* the name of a shared one */
    bool has_own_table;
    const char *remarks[MOST_REMARKS];
    size_t remark_count;
} conversion;

/* Python's None is null, and means that the argument was not given. */
static const fc_json *given(const conversion *self, const char *member) {
    const fc_json *node = fc_member(&self->config, member);
    return fc_json_is_null(node) ? NULL : node;
}

static void remark(conversion *self, const char *sentence) {
    self->remarks[self->remark_count++] = sentence;
}

static void copy(conversion *self, const char *member, const fc_json *node) {
    if (node == NULL)
        return;
    if (!fc_json_is_array(node)) {
        fc_json_add(self->json, self->declaration, member, fc_import_scalar(self->importer, node));
        return;
    }
    fc_json *array = fc_json_add_array(self->json, self->declaration, member);
    for (const fc_json *item = node->child; item != NULL; item = item->next)
        fc_json_add(self->json, array, NULL, fc_import_scalar(self->importer, item));
}

static void copy_required(conversion *self, const char *member) {
    copy(self, member, fc_require(&self->config, member));
}

static void copy_unless(conversion *self, const char *member, double usual) {
    const fc_json *node = given(self, member);
    if (!fc_json_is_number(node) || fc_json_number(node) != usual)
        copy(self, member, node);
}

static bool has_integer_dtype(conversion *self) {
    const char *dtype = "";
    fc_as_string(&self->config, given(self, "dtype"), &dtype);
    return strstr(dtype, "int") != NULL;
}

static bool read_key(conversion *self, fc_reads reads) {
    fc_feature *feature =
        fc_import_feature(self->importer, &self->config, fc_require(&self->config, "key"), reads);
    if (feature == NULL)
        return false;
    self->column->feature = feature;
    self->column->tensorflow_name = feature->key;
    fc_json_add_string(self->json, self->declaration, "key", feature->key);
    return true;
}

static bool read_word_key(conversion *self) {
    return read_key(self, has_integer_dtype(self) ? FC_READS_INTEGER_WORD : FC_READS_STRING);
}

/* Takes on the source's traits, and its name with `suffix`. */
static bool read_source(conversion *self, const char *member, const char *suffix) {
    const fc_json *node = fc_require(&self->config, member);
    fc_imported source;
    if (node == NULL || !fc_import_column(self->importer, node, &source))
        return false;
    self->column->feature = source.feature;
    self->column->is_sequence = source.is_sequence;
    self->column->tensorflow_name =
        fc_draft_format(self->draft, "%s%s", source.tensorflow_name, suffix);
    fc_json_add_string(self->json, self->declaration, "column", source.name);
    return true;
}

static bool read_number_key(conversion *self) {
    if (!read_key(self, has_integer_dtype(self) ? FC_READS_WHOLE_NUMBER : FC_READS_FLOAT))
        return false;
    const fc_json *function = given(self, "normalizer_fn");
    if (function == NULL)
        return true;
    /* No such function exists, so the spec is refused until it is filled in. */
    fc_json_add_string(self->json, self->declaration, "expr", "TODO(x)");
    self->column->feature->is_normalized = true;
    remark(self,
           fc_draft_format(self->draft,
                           "Its normalizer_fn %s is Python code. Write it in \"expr\" in "
                           "place of TODO(x), such as \"(x - 3) / 2\".",
                           FC_NAME(fc_json_is_string(function) ? fc_json_string(function) : "")));
    return true;
}

static bool read_shape(conversion *self, fc_shape *shape) {
    *shape = fc_shape_vector(1);
    const fc_json *node = given(self, "shape");
    return node == NULL || fc_as_shape(&self->config, node, false, shape);
}

static bool convert_numeric(conversion *self) {
    fc_shape shape;
    if (!read_number_key(self) || !read_shape(self, &shape))
        return false;
    fc_feature *feature = self->column->feature;
    const fc_json *defaults = given(self, "default_value");
    bool defaults_agree = defaults == NULL ? feature->defaults == NULL
                                           : fc_json_equal(defaults, feature->defaults, true);
    if (feature->shape.rank > 0 && !(fc_shape_equal(&shape, &feature->shape) && defaults_agree))
        return fc_object_fault(&self->config, NULL, "conflict",
                               "another column reads %s with another shape or default_value; make "
                               "them agree",
                               FC_NAME(feature->key));
    feature->shape = shape;
    feature->defaults = defaults;
    return true;
}

static bool convert_sequence_numeric(conversion *self) {
    fc_shape shape;
    if (!read_number_key(self) || !read_shape(self, &shape))
        return false;
    self->column->is_sequence = self->column->feature->is_list = true;
    fc_as_number(&self->config, given(self, "default_value"), &self->column->padding);
    return fc_shape_size(&shape) == 1 ||
           fc_object_fault(&self->config, given(self, "shape"), "bad-shape",
                           "a list in a cell has one number a step, not %s; give each element a "
                           "cell and a sequence_numeric_column of its own",
                           FC_SHAPE(&shape));
}

static bool convert_bucketized(conversion *self) {
    const fc_json *boundaries = fc_require(&self->config, "boundaries");
    if (!read_source(self, "source_column", "_bucketized") || boundaries == NULL)
        return false;
    copy(self, "boundaries", boundaries);
    for (const fc_json *item = boundaries->child; item && self->column->feature; item = item->next)
        self->column->feature->has_large_boundaries |= fabs(fc_json_number(item)) >= 0x1p24;
    return true;
}

static bool convert_hashed(conversion *self) {
    bool has_key = read_word_key(self);
    copy_required(self, "hash_bucket_size");
    return has_key;
}

static void copy_unknown_words(conversion *self) {
    copy_unless(self, "num_oov_buckets", 0);
    copy_unless(self, "default_value", -1);
}

static bool convert_vocabulary_list(conversion *self) {
    bool has_key = read_word_key(self);
    copy_required(self, "vocabulary_list");
    copy_unknown_words(self);
    return has_key;
}

static bool convert_vocabulary_file(conversion *self) {
    const char *path = "";
    if (!read_word_key(self) ||
        !fc_as_string(&self->config, fc_require(&self->config, "vocabulary_file"), &path))
        return false;
    const char *advice = "Its words are not in the JSON. Keep the file %s, which is sought from "
                         "the spec's folder.";
    if (given(self, "file_format") != NULL) {
        advice = "Its words are in a TFRecord file. Write them to %s, one a line.";
        path = fc_draft_format(self->draft, "%s.txt", path);
    }
    remark(self, fc_draft_format(self->draft, advice, FC_NAME(path)));
    fc_json_add_string(self->json, self->declaration, "vocabulary_file", path);
    copy(self, "vocabulary_size", given(self, "vocabulary_size"));
    copy_unknown_words(self);
    return true;
}

static bool convert_identity(conversion *self) {
    bool has_key = read_key(self, FC_READS_INTEGER_WORD);
    copy(self, "num_buckets", fc_require(&self->config, "number_buckets"));
    copy(self, "default_value", given(self, "default_value"));
    return has_key;
}

static bool convert_weighted(conversion *self) {
    fc_feature *weights = fc_import_feature(
        self->importer, &self->config, fc_require(&self->config, "weight_feature_key"),
        has_integer_dtype(self) ? FC_READS_WHOLE_NUMBER : FC_READS_FLOAT);
    if (weights == NULL ||
        !read_source(self, "categorical_column",
                     fc_draft_format(self->draft, "_weighted_by_%s", weights->key)))
        return false;
    weights->weighs = self->column->feature;
    fc_json_add_string(self->json, self->declaration, "weight_key", weights->key);
    return true;
}

static bool add_leaf(conversion *self, const char *name) {
    return FC_APPEND(&self->draft->arena, self->column->leaves, self->column->leaf_count, name);
}

static bool add_key(conversion *self, fc_json *keys, const fc_json *node) {
    if (fc_json_is_string(node)) {
        fc_feature *feature =
            fc_import_feature(self->importer, &self->config, node, FC_READS_ANYTHING);
        if (feature == NULL)
            return false;
        feature->is_crossed = true;
        fc_json_add_string(self->json, keys, NULL, feature->key);
        return add_leaf(self, feature->key);
    }
    fc_imported key;
    if (!fc_import_column(self->importer, node, &key))
        return false;
    fc_json_add_string(self->json, fc_json_add_object(self->json, keys, NULL), "column", key.name);
    bool ok = key.leaf_count > 0 || add_leaf(self, key.tensorflow_name);
    for (size_t i = 0; ok && i < key.leaf_count; i++)
        ok = add_leaf(self, key.leaves[i]);
    return ok;
}

static bool convert_crossed(conversion *self) {
    const fc_json *given_keys = fc_require(&self->config, "keys");
    size_t count = 0;
    if (given_keys == NULL || !fc_as_array(&self->config, given_keys, &count))
        return false;
    if (count < 2)
        return fc_object_fault(&self->config, given_keys, "bad-value",
                               "\"keys\" must list at least two");
    fc_json *keys = fc_json_add_array(self->json, self->declaration, "keys");
    bool has_raw_key = false;
    for (const fc_json *key = given_keys->child; key != NULL; key = key->next) {
        if (!add_key(self, keys, key))
            return false;
        has_raw_key |= fc_json_is_string(key);
    }
    fc_imported *cross = self->column;
    cross->tensorflow_name =
        fc_name_of_cross(cross->leaves, cross->leaf_count, &self->draft->arena);
    copy_required(self, "hash_bucket_size");
    copy(self, "hash_key", given(self, "hash_key"));
    if (has_raw_key)
        remark(self, "Its ids are those of features from decode_csv. If they came from "
                     "parse_example, add \"raw_keys\": \"sparse\".");
    return cross->tensorflow_name != NULL;
}

static bool convert_indicator(conversion *self) {
    return read_source(self, "categorical_column", "_indicator");
}

static bool convert_lookup(conversion *self, const char *suffix) {
    if (!read_source(self, "categorical_column", suffix))
        return false;
    copy_required(self, "dimension");
    copy(self, "combiner", given(self, "combiner"));
    copy(self, "max_norm", given(self, "max_norm"));
    if (fc_json_is_false(given(self, "use_safe_embedding_lookup")))
        remark(self, "Despite use_safe_embedding_lookup=False, ids below 0 are dropped here, and "
                     "with mean and sqrtn so are weights of 0 or less.");
    return true;
}

static bool convert_embedding(conversion *self) {
    self->has_own_table = true;
    return convert_lookup(self, "_embedding");
}

static bool convert_shared_embedding(conversion *self) {
    if (!fc_as_string(&self->config, fc_require(&self->config, "shared_embedding_collection_name"),
                      &self->table) ||
        !convert_lookup(self, "_shared_embedding"))
        return false;
    fc_json_add_string(self->json, self->declaration, "table", self->table);
    return true;
}

/* It has no declaration of its own: a field that is a list makes the sequence. */
static bool convert_sequence(conversion *self) {
    const fc_json *node = fc_require(&self->config, "categorical_column");
    if (node == NULL || !fc_import_column(self->importer, node, self->column))
        return false;
    self->column->is_sequence = true;
    if (self->column->feature != NULL)
        self->column->feature->is_list = true;
    return true;
}

#define NUMERIC_MEMBERS "key", "shape", "default_value", "dtype", "normalizer_fn"
#define VOCABULARY_MEMBERS "key", "dtype", "default_value", "num_oov_buckets"
#define EMBEDDING_MEMBERS                                                                          \
    "categorical_column", "dimension", "combiner", "max_norm", "initializer", "ckpt_to_load_from", \
        "tensor_name_in_ckpt", "trainable", "use_safe_embedding_lookup"

typedef struct {
    const char *name;
    const char *type;
    fc_yield yield;
    bool (*convert)(conversion *self);
    const char *const *members;
} column_class;

static const column_class CLASSES[] = {
    {"NumericColumn", "numeric", FC_YIELDS_NUMBERS, convert_numeric, FC_LIST(NUMERIC_MEMBERS)},
    {"SequenceNumericColumn", "numeric", FC_YIELDS_NUMBERS, convert_sequence_numeric,
     FC_LIST(NUMERIC_MEMBERS)},
    {"BucketizedColumn", "bucketized", FC_YIELDS_NUMBERS, convert_bucketized,
     FC_LIST("source_column", "boundaries")},
    {"HashedCategoricalColumn", "hash_bucket", FC_YIELDS_IDS, convert_hashed,
     FC_LIST("key", "hash_bucket_size", "dtype")},
    {"VocabularyListCategoricalColumn", "vocabulary", FC_YIELDS_IDS, convert_vocabulary_list,
     FC_LIST(VOCABULARY_MEMBERS, "vocabulary_list")},
    {"VocabularyFileCategoricalColumn", "vocabulary", FC_YIELDS_IDS, convert_vocabulary_file,
     FC_LIST(VOCABULARY_MEMBERS, "vocabulary_file", "vocabulary_size", "file_format")},
    {"IdentityCategoricalColumn", "identity", FC_YIELDS_IDS, convert_identity,
     FC_LIST("key", "number_buckets", "default_value")},
    {"WeightedCategoricalColumn", "weighted", FC_YIELDS_IDS, convert_weighted,
     FC_LIST("categorical_column", "weight_feature_key", "dtype")},
    {"CrossedColumn", "crossed", FC_YIELDS_IDS, convert_crossed,
     FC_LIST("keys", "hash_bucket_size", "hash_key")},
    {"SequenceCategoricalColumn", "", FC_YIELDS_IDS, convert_sequence,
     FC_LIST("categorical_column")},
    {"IndicatorColumn", "indicator", FC_YIELDS_NUMBERS, convert_indicator,
     FC_LIST("categorical_column")},
    {"EmbeddingColumn", "embedding", FC_YIELDS_NUMBERS, convert_embedding,
     FC_LIST(EMBEDDING_MEMBERS)},
    {"SharedEmbeddingColumn", "embedding", FC_YIELDS_NUMBERS, convert_shared_embedding,
     FC_LIST(EMBEDDING_MEMBERS, "shared_embedding_collection_name")},
};

static void name_table_file(conversion *self) {
    const char *table = self->table != NULL ? self->table : self->column->name;
    const char *file = fc_draft_format(self->draft, "%s.npy",
                                       fc_safe_file_name(table, (char[FC_FILE_NAME_BYTES]){0}));
    const char *checkpoint = fc_json_string(given(self, "ckpt_to_load_from"));
    const char *tensor = fc_json_string(given(self, "tensor_name_in_ckpt"));
    const char *origin = checkpoint == NULL || tensor == NULL
                             ? ""
                             : fc_draft_format(self->draft, " (it started as %s of %s)",
                                               FC_NAME(tensor), FC_NAME(checkpoint));
    fc_json_add_string(self->json, self->declaration, "weights", file);
    remark(self, fc_draft_format(self->draft,
                                 "Its trained table is not in the JSON%s. Save it beside the spec "
                                 "with numpy.save as %s, or for a random one replace \"weights\" "
                                 "with \"initializer\": \"truncated_normal\".",
                                 origin, file));
}

static void count_sharer(conversion *self) {
    fc_importer *importer = self->importer;
    fc_text table = fc_text_of(self->table);
    bool is_known = fc_words_find(&importer->shared_tables, table) >= 0;
    self->json->failed |=
        fc_words_add(is_known ? &importer->reshared_tables : &importer->shared_tables, table) < 0;
}

static void add_to_spec(conversion *self) {
    fc_imported *column = self->column;
    const fc_json *key = fc_json_member(self->declaration, "key");
    if (key != NULL && strcmp(fc_json_string(key), column->name) == 0)
        fc_json_remove(self->declaration, "key");
    if (self->has_own_table || self->table != NULL)
        name_table_file(self);
    if (self->table != NULL)
        count_sharer(self);
    for (size_t i = 0; i < self->remark_count; i++) {
        fc_draft_describe(self->draft, self->declaration, self->remarks[i]);
        fc_draft_note(self->draft, "column %s: %s", FC_NAME(column->name), self->remarks[i]);
    }
    fc_json_add(self->json, self->draft->columns, column->name, self->declaration);
    self->declaration = NULL;
}

/* The JSON repeats a column wherever it is used; the spec declares it once. */
static bool declare(conversion *self) {
    fc_importer *importer = self->importer;
    fc_buffer text = {0};
    fc_buffer_format(&text, "%zu", self->has_own_table ? importer->layer : 0);
    fc_json_print(&text, self->declaration);
    for (size_t i = 0; i < self->remark_count; i++)
        fc_buffer_add(&text, self->remarks[i]);
    size_t known = importer->column_texts.count;
    const char **names =
        fc_arena_grow(&self->draft->arena, importer->column_names, known, sizeof *names);
    int64_t number = text.failed || names == NULL
                         ? -1
                         : fc_words_add(&importer->column_texts, fc_buffer_text(&text));
    fc_buffer_free(&text);
    self->json->failed |= number < 0;
    if (number < 0)
        return false;
    importer->column_names = names;
    if ((size_t)number == known)
        names[number] = fc_draft_name(self->draft, fc_text_of(self->column->tensorflow_name));
    self->column->name = names[number];
    if ((size_t)number == known)
        add_to_spec(self);
    return true;
}

static const column_class *find_class(fc_object *object) {
    const fc_json *node = fc_member(object, "class_name");
    if (!fc_json_is_string(node)) {
        fc_object_fault(object, NULL, "wrong-type",
                        "this is not a serialized feature column; it must be {\"class_name\": ..., "
                        "\"config\": {...}}");
        return NULL;
    }
    for (size_t i = 0; i < FC_COUNT(CLASSES); i++)
        if (strcmp(CLASSES[i].name, fc_json_string(node)) == 0)
            return &CLASSES[i];
    fc_object_fault(object, node, "unknown-class",
                    "%s is not one of TensorFlow's feature columns; take it out of the list, and "
                    "add its like to the spec by hand",
                    FC_NAME(fc_json_string(node)));
    return NULL;
}

bool fc_import_column(fc_importer *importer, const fc_json *node, fc_imported *column) {
    fc_object object = {&importer->document, .node = node};
    const column_class *class = find_class(&object);
    const fc_json *config = class != NULL ? fc_require(&object, "config") : NULL;
    if (config == NULL)
        return false;
    *column = (fc_imported){.yield = class->yield};
    conversion self = {importer,
                       importer->draft,
                       importer->json,
                       {&importer->document, config, .noun = class->name},
                       fc_json_new_object(),
                       .column = column};
    fc_json_add_string(self.json, self.declaration, "type", class->type);
    /* An unknown member is a fault, since it might change the tensors. */
    bool ok = fc_object_check(&self.config, class->members, NULL) && class->convert(&self) &&
              !self.config.failed && !self.json->failed && (column->name != NULL || declare(&self));
    fc_json_free(self.declaration);
    return ok;
}
