/* A folder with an .npy file for each tensor, and the manifest. */
#include "sink/manifest.h"

static fc_status open_member(fc_sink *sink, const char *name, const char *ending, fc_file *file,
                             fc_error *error) {
    fc_tensor_set *set = sink->state;
    const char *member = fc_arena_format(&set->arena, "%s%s%s", sink->path, name, ending);
    return member != NULL ? fc_stage_member(sink->stage, sink->folder, member, file, error)
                          : fc_fail_memory(error);
}

static fc_status open_npy(fc_sink *sink, fc_error *error) {
    fc_tensor_set *set = sink->state;
    FC_TRY(fc_tensors_start(sink, error));
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        FC_TRY(open_member(sink, tensor->name, ".npy", &tensor->file, error));
        FC_TRY(fc_tensor_reserve_npy_header(tensor, error));
    }
    return FC_OK;
}

static fc_status finish_npy(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    fc_tensor_set *set = sink->state;
    FC_TRY(fc_tensors_finish(set, totals, error));
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        FC_TRY(fc_tensor_write_npy_header(tensor, error));
        FC_TRY(fc_file_close(&tensor->file, error));
    }
    fc_file file = {0};
    FC_TRY(open_member(sink, FC_MANIFEST_FILE, "", &file, error));
    return fc_file_complete(&file, &set->manifest, error);
}

const fc_format FC_NPY = {
    .name = "npy",
    .state_size = sizeof(fc_tensor_set),
    .open = open_npy,
    .encode = fc_tensors_encode,
    .commit = fc_tensors_commit,
    .deliver = fc_tensors_deliver,
    .finish = finish_npy,
    .close = fc_tensors_free,
};
