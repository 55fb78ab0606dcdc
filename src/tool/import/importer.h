/* What the parts of `import` share. */
#pragma once

#include "tool/import/import.h"
#include "json/groups.h"

/* What a column says of the values of a feature. */
typedef enum {
    FC_READS_ANYTHING = 0, /* a key of a cross */
    FC_READS_FLOAT = 1,
    FC_READS_WHOLE_NUMBER = 2,
    FC_READS_INTEGER_WORD = 4,
    FC_READS_STRING = 8,
} fc_reads;

/* One of TensorFlow's raw features, which becomes a field. */
typedef struct fc_feature {
    const char *key;
    unsigned reads;
    bool is_crossed;
    bool is_list;
    bool is_normalized;
    bool has_large_boundaries;
    fc_shape shape;                  /* rank 0 until a numeric column gives it */
    const fc_json *defaults;         /* in the document, nested as the shape is; or NULL */
    const struct fc_feature *weighs; /* whose values it holds the weights of; or NULL */
} fc_feature;

/* Bucketized columns count as numbers, since a dense layer takes them. */
typedef enum { FC_YIELDS_NUMBERS, FC_YIELDS_IDS } fc_yield;

/* A column that has been declared. */
typedef struct {
    const char *name;
    const char *tensorflow_name;
    const char **leaves; /* of a cross: TensorFlow's names of its flattened keys */
    size_t leaf_count;
    fc_yield yield;
    bool is_sequence;
    double padding;
    fc_feature *feature; /* whose values it stands for, if those of one */
} fc_imported;

typedef struct {
    const fc_import_options *options;
    fc_draft *draft;
    fc_json_builder *json;
    fc_json_document document;
    size_t layer; /* counts the lists of columns; each has embedding tables of its own */

    fc_words feature_keys;
    fc_feature **features;
    fc_words column_texts; /* so that a column that comes twice is declared once */
    const char **column_names;
    fc_words shared_tables;
    fc_words reshared_tables; /* those that a second column reads */
} fc_importer;

/* Declares a serialized column and all that it reads. False after a fault, or if memory ran out. */
bool fc_import_column(fc_importer *importer, const fc_json *node, fc_imported *column);

/* NULL after a fault, or if memory ran out. */
fc_feature *fc_import_feature(fc_importer *importer, fc_object *object, const fc_json *key,
                              fc_reads reads);
/* Marks the features that `--lists` names. */
fc_status fc_mark_lists(fc_importer *importer, fc_error *error) FC_CHECKED;
void fc_declare_fields(fc_importer *importer);

/* A copy of a number or string. A large integer, which parsing has rounded, gets its digits back.
 */
fc_json *fc_import_scalar(fc_importer *importer, const fc_json *node);
