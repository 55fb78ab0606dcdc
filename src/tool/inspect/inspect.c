#include "tool/inspect/inspect.h"

#include "base/settings.h"
#include "tool/common/grid.h"
#include "tool/inspect/print.h"
#include "tool/inspect/stats.h"
#include "tool/inspect/verify.h"

static void write_bytes(uint64_t bytes, fc_buffer *out) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    while (unit + 1 < FC_COUNT(units) && bytes >> 10 * (unit + 1) > 0)
        unit++;
    fc_buffer_format(out, "%.*f %s", unit > 0, (double)bytes / (double)(UINT64_C(1) << 10 * unit),
                     units[unit]);
}

/* Puts the place before a message about bad data. */
static fc_status locate(fc_status status, const fc_store *store, const fc_stored *tensor,
                        fc_error *error) {
    if (status != FC_BAD_DATA)
        return status;
    fc_error reason = *error;
    return fc_fail_in(error, FC_BAD_DATA, store->path, 0, "tensor %s: %s", FC_NAME(tensor->name),
                      reason.message);
}

static fc_status show_tensor(const fc_inspection *request, const fc_store *store,
                             const fc_stored *tensor, fc_buffer *out, fc_error *error) {
    FC_TRY(fc_stored_check(tensor, error));
    const fc_npy_header *header = &tensor->header;
    fc_view view = fc_view_whole(store, tensor);
    fc_stats stats = {0};
    if (request->slice != NULL)
        FC_TRY(fc_view_slice(&view, request->slice, error));
    if (request->stats)
        FC_TRY(fc_view_stats(&view, &stats, error));

    fc_buffer rows = {0};
    fc_buffer_format(&rows, "tensor\t%s\ndtype\t%s\nrank\t%d\nshape\t%s\nsize\t%s (",
                     FC_PATH(tensor->name), FC_DTYPE_NAMES[header->dtype], header->shape.rank,
                     FC_SHAPE(&header->shape), FC_GROUPED(fc_shape_size(&header->shape)));
    write_bytes(header->data_bytes, &rows);
    fc_buffer_add(&rows, ")\n");
    if (request->slice != NULL)
        fc_buffer_format(&rows, "slice\t%s gives %s\n", FC_PATH(request->slice),
                         FC_SHAPE(&view.shape));
    for (size_t i = 0; request->stats && FC_STATS_NAMES[i] != NULL; i++) {
        fc_buffer_format(&rows, "%s\t", FC_STATS_NAMES[i]);
        fc_stats_write_figure(&stats, i, &rows);
        fc_buffer_add(&rows, "\n");
    }
    fc_grid_write(&rows, "", "ll", out);
    if (!request->stats || stats.finite > 0)
        fc_buffer_add(out, "\n");
    fc_stats_write_histogram(&stats, out);
    return request->stats ? FC_OK : fc_view_print(&view, request->all, out, error);
}

static fc_status list_tensor(const fc_inspection *request, const fc_store *store,
                             const fc_stored *tensor, fc_buffer *rows, fc_error *error) {
    const fc_npy_header *header = &tensor->header;
    if (tensor->foreign_dtype != NULL) {
        fc_buffer_format(rows, "%s\t%s\n", FC_PATH(tensor->name), tensor->foreign_dtype);
        return FC_OK;
    }
    FC_TRY(fc_stored_check(tensor, error));
    fc_view view = fc_view_whole(store, tensor);
    fc_stats stats;
    if (request->stats)
        FC_TRY(fc_view_stats(&view, &stats, error));
    fc_buffer_format(rows, "%s\t%s\t%d\t%s\t%s\t", FC_PATH(tensor->name),
                     FC_DTYPE_NAMES[header->dtype], header->shape.rank, FC_SHAPE(&header->shape),
                     FC_GROUPED(fc_shape_size(&header->shape)));
    write_bytes(header->data_bytes, rows);
    for (size_t i = 0; request->stats && FC_STATS_NAMES[i] != NULL; i++) {
        fc_buffer_add(rows, "\t");
        fc_stats_write_figure(&stats, i, rows);
    }
    fc_buffer_add(rows, "\n");
    return FC_OK;
}

static void write_heading(const fc_store *store, fc_buffer *out) {
    fc_buffer_format(out, "%s: %s, %s tensor%s", FC_PATH(store->path), store->format,
                     FC_GROUPED(store->count), fc_plural(store->count));
    uint64_t count = 0;
    if (fc_stored_count(fc_json_member(store->manifest, "rows"), &count))
        fc_buffer_format(out, ", %s row%s", FC_GROUPED(count), fc_plural(count));
    if (fc_stored_count(fc_json_member(store->manifest, "skipped"), &count) && count > 0)
        fc_buffer_format(out, ", %s bad row%s skipped", FC_GROUPED(count), fc_plural(count));
    fc_buffer_add(out, "\n\n");
}

/* Lists on past a damaged tensor, and then fails for the first. */
static fc_status list_tensors(const fc_inspection *request, const fc_store *store, fc_buffer *out,
                              fc_error *error) {
    fc_buffer rows = {0};
    fc_buffer_add(&rows, "tensor\tdtype\trank\tshape\tsize\tbytes");
    for (size_t i = 0; request->stats && FC_STATS_NAMES[i] != NULL; i++)
        fc_buffer_format(&rows, "\t%s", FC_STATS_NAMES[i]);
    fc_buffer_add(&rows, "\n");
    fc_status first = FC_OK;
    for (size_t i = 0; i < store->count; i++) {
        const fc_stored *tensor = &store->tensors[i];
        fc_error failure;
        if (!fc_is_wanted_tensor(tensor->name, request->tensor) ||
            list_tensor(request, store, tensor, &rows, &failure) == FC_OK)
            continue;
        fc_buffer_format(&rows, "%s\tunreadable\n", FC_PATH(tensor->name));
        if (first == FC_OK) {
            *error = failure;
            first = locate(failure.status, store, tensor, error);
        }
    }
    write_heading(store, out);
    fc_grid_write(&rows, "", "llrlrrrrrrrrr", out);
    if (first == FC_OK && store->manifest_fault != NULL)
        return fc_fail_in(error, FC_BAD_DATA, store->path, 0, "the manifest cannot be read: %s",
                          store->manifest_fault);
    return first;
}

static fc_status inspect_store(const fc_inspection *request, const fc_store *store, fc_buffer *out,
                               fc_error *error) {
    if (request->verify)
        return fc_store_verify(store, request->tensor, out, error);
    const fc_stored *first = NULL;
    size_t count = 0;
    fc_nearest nearest = {.wanted = fc_text_of(request->tensor != NULL ? request->tensor : "")};
    for (size_t i = 0; i < store->count; i++) {
        fc_nearest_offer(&nearest, fc_text_of(store->tensors[i].name));
        if (fc_is_wanted_tensor(store->tensors[i].name, request->tensor) && count++ == 0)
            first = &store->tensors[i];
    }
    if (store->count == 0)
        return fc_fail_in(error, FC_BAD_DATA, store->path, 0, "it holds no tensor");
    if (first == NULL)
        return fc_fail(error, FC_BAD_USAGE, "%s has no tensor %s; %s", FC_PATH(store->path),
                       FC_QUOTE(nearest.wanted), FC_SUGGEST(&nearest));
    bool is_named = request->tensor != NULL && strcmp(first->name, request->tensor) == 0;
    bool wants_values = request->slice != NULL || request->all;
    if (is_named || store->is_lone_file || (wants_values && count == 1))
        return locate(show_tensor(request, store, first, out, error), store, first, error);
    if (wants_values)
        return fc_fail(error, FC_BAD_USAGE, "%s needs one tensor; name it after %s, such as %s",
                       request->slice != NULL ? FC_SETTINGS.slice : FC_SETTINGS.all,
                       FC_PATH(store->path), FC_NAME(first->name));
    return list_tensors(request, store, out, error);
}

fc_status fc_inspect(const fc_inspection *request, fc_buffer *out, fc_error *error) {
    fc_store store;
    fc_status status = fc_store_open(&store, request->path, error);
    if (status == FC_OK)
        status = inspect_store(request, &store, out, error);
    fc_store_close(&store);
    return status;
}
