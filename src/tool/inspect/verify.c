#include "tool/inspect/verify.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/figures.h"
#include "tool/common/grid.h"
#include "tool/inspect/view.h"

bool fc_is_wanted_tensor(const char *name, const char *wanted) {
    if (wanted == NULL)
        return true;
    size_t size = strlen(wanted);
    return strncmp(name, wanted, size) == 0 && (name[size] == '\0' || name[size] == '.');
}

typedef struct {
    XXH3_state_t *state;
    size_t element_size;
} hasher;

static void add_to_hash(void *context, const void *elements, size_t count) {
    const hasher *self = context;
    XXH3_64bits_update(self->state, elements, count * self->element_size);
}

static fc_status check_data(const fc_store *store, const fc_stored *tensor, const char *expected,
                            fc_error *error) {
    hasher self = {XXH3_createState(), fc_dtype_size(tensor->header.dtype)};
    if (self.state == NULL)
        return fc_fail_memory(error);
    XXH3_64bits_reset(self.state);
    fc_view view = fc_view_whole(store, tensor);
    fc_status status = fc_view_visit(&view, add_to_hash, &self, error);
    const char *found = FC_HEX(XXH3_64bits_digest(self.state));
    XXH3_freeState(self.state);
    if (status == FC_OK && strcmp(found, expected) != 0)
        return fc_fail(error, FC_BAD_DATA, "its checksum is %s, but the manifest has %s", found,
                       FC_PATH(expected));
    return status;
}

/* `tensor` is NULL if the store has none for the manifest's entry. */
static fc_status check_tensor(const fc_store *store, const fc_stored *tensor, const fc_json *entry,
                              fc_error *error) {
    const char *dtype = fc_json_string(fc_json_member(entry, "dtype"));
    const char *xxh3 = fc_json_string(fc_json_member(entry, "xxh3"));
    fc_shape shape;
    if (dtype == NULL || xxh3 == NULL || !fc_stored_shape(fc_json_member(entry, "shape"), &shape))
        return fc_fail(error, FC_BAD_DATA, "its entry in the manifest is damaged");
    if (tensor == NULL)
        return fc_fail(error, FC_BAD_DATA, "it is missing");
    FC_TRY(fc_stored_check(tensor, error));
    const fc_npy_header *header = &tensor->header;
    if (strcmp(dtype, FC_DTYPE_NAMES[header->dtype]) != 0 ||
        !fc_shape_equal(&shape, &header->shape))
        return fc_fail(error, FC_BAD_DATA, "it is %s %s, but the manifest has %s %s",
                       FC_DTYPE_NAMES[header->dtype], FC_SHAPE(&header->shape), FC_PATH(dtype),
                       FC_SHAPE(&shape));
    if (header->fortran_order)
        return fc_fail(error, FC_BAD_DATA, "it is in Fortran order, which featcol does not write");
    return check_data(store, tensor, xxh3, error);
}

typedef struct {
    const fc_store *store;
    const char *wanted;
    bool *is_listed; /* for each stored tensor */
    size_t checked, failed;
    fc_buffer rows;
} verifier;

static fc_status check_listed(verifier *self, fc_error *error) {
    const fc_store *store = self->store;
    const fc_json *entries = fc_json_member(store->manifest, "tensors");
    for (const fc_json *entry = entries->child; entry != NULL; entry = entry->next) {
        const fc_stored *tensor = fc_store_find(store, entry->string);
        if (!fc_is_wanted_tensor(entry->string, self->wanted) ||
            (tensor == NULL && store->is_lone_file))
            continue;
        if (tensor != NULL)
            self->is_listed[tensor - store->tensors] = true;
        fc_status status = check_tensor(store, tensor, entry, error);
        if (status != FC_OK && status != FC_BAD_DATA)
            return status;
        fc_buffer_format(
            &self->rows, "%s\t%s%s\n", FC_PATH(entry->string),
            status == FC_OK ? "ok" : "FAILED: ", status == FC_OK ? "" : error->message);
        self->checked++;
        self->failed += status != FC_OK;
    }
    for (size_t i = 0; i < store->count; i++)
        if (!self->is_listed[i] && fc_is_wanted_tensor(store->tensors[i].name, self->wanted))
            fc_buffer_format(&self->rows, "%s\tnot in the manifest\n",
                             FC_PATH(store->tensors[i].name));
    return FC_OK;
}

fc_status fc_store_verify(const fc_store *store, const char *wanted, fc_buffer *out,
                          fc_error *error) {
    if (store->manifest == NULL)
        return fc_fail_in(error, FC_BAD_DATA, store->path, 0, "%s%s",
                          store->manifest_fault != NULL
                              ? "the manifest cannot be read: "
                              : "it has no manifest from featcol run to verify it against",
                          store->manifest_fault != NULL ? store->manifest_fault : "");
    verifier self = {store, wanted, calloc(store->count + 1, sizeof(bool))};
    fc_status status = self.is_listed != NULL ? check_listed(&self, error) : fc_fail_memory(error);
    free(self.is_listed);
    fc_grid_write(&self.rows, "", "ll", out);
    if (status == FC_OK && self.checked == 0)
        return fc_fail_in(error, FC_BAD_DATA, store->path, 0, "the manifest has no checksum for %s",
                          wanted != NULL ? FC_NAME(wanted) : "it");
    if (status == FC_OK && self.failed > 0)
        return fc_fail_in(error, FC_BAD_DATA, store->path, 0,
                          "%zu of %zu tensor%s failed; copy or write the result again", self.failed,
                          self.checked, fc_plural(self.checked));
    return status;
}
