#include "source/columnar/opening.h"

#include "source/columnar/columnar.h"
#include "source/csv/foreign.h"

/* NULL unless the input is one of columns. An empty file so named is one whose writer failed, and
 * no CSV without rows. */
static fc_status find_columnar(fc_input *input, const char *path, const atomic_bool *stop,
                               const fc_foreign **found, fc_error *error) {
    static const fc_foreign EMPTY = {"empty", "write it again", .columnar = FC_PARQUET_FILE};
    fc_text start;
    FC_TRY(fc_input_start(input, stop, &start, error));
    const fc_foreign *foreign =
        start.size == 0 && fc_is_named_columnar(path) ? &EMPTY : fc_find_foreign(start);
    *found = foreign != NULL && foreign->columnar != FC_NOT_COLUMNAR ? foreign : NULL;
    return FC_OK;
}

fc_status fc_kind_of_input(fc_input *input, const char *path, const atomic_bool *stop,
                           fc_columnar *kind, fc_error *error) {
    const fc_foreign *found = NULL;
    FC_TRY(find_columnar(input, path, stop, &found, error));
    *kind = found != NULL ? found->columnar : FC_NOT_COLUMNAR;
    return FC_OK;
}

fc_status fc_kind_of_file(const char *path, fc_columnar *kind, fc_error *error) {
    fc_input *input = NULL;
    fc_status status = fc_input_open(path, &input, error);
    if (status == FC_OK)
        status = fc_kind_of_input(input, path, NULL, kind, error);
    fc_input_close(input);
    return status;
}

fc_status fc_choose_source(const fc_source_request *request, const fc_source_type **type,
                           fc_error *error) {
    static const fc_foreign DAMAGED = {"in a folder of Parquet or Arrow",
                                       "name CSV files one by one"};
    const fc_inputs *inputs = request->inputs;
    const fc_foreign *found = NULL;
    FC_TRY(fc_input_take(request, 0, request->first, error));
    FC_TRY(find_columnar(*request->first, inputs->paths[0], request->stop, &found, error));
    if (found == NULL && inputs->folders != NULL && inputs->folders[0] != NULL)
        found = &DAMAGED;
    *type = found != NULL ? &FC_COLUMNAR_SOURCE : &FC_CSV_SOURCE;
    if (found == NULL || FC_ARROW_READING != NULL)
        return FC_OK;
    return fc_fail_in(error, FC_BAD_DATA, fc_input_name(inputs->paths[0]), 0,
                      "the file is %s, and " FC_LACKS_ARROW ", or %s", found->what,
                      found->how_to_read);
}
