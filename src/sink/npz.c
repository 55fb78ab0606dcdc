/* A zip archive with an .npy member for each tensor, and the manifest. */
#include "sink/archive.h"
#include "sink/manifest.h"
#include "sink/zip.h"

/* numpy.array(b"csr") as an .npy file, by which SciPy knows the layout. */
static const char CSR_FORMAT[] = "\x93NUMPY\x01\x00\x36\x00"
                                 "{'descr':'|S3','fortran_order':False,'shape':()}     \n"
                                 "csr";

static bool is_lone_csr(const fc_program *program) {
    return program->output_count == 1 && fc_output_is_sparse(program->outputs[0]) &&
           program->outputs[0]->layout != FC_COO;
}

static fc_status open_npz(fc_sink *sink, fc_error *error) {
    fc_tensor_set *set = &((fc_archive *)sink->state)->set;
    FC_TRY(fc_archive_open(sink, error));
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        /* scipy.sparse.load_npz wants "indptr" and the others without the output's name. */
        if (is_lone_csr(set->program) && tensor->table == NULL)
            tensor->name = strchr(tensor->name, '.') + 1;
        FC_TRY(fc_tensor_reserve_npy_header(tensor, error));
    }
    return FC_OK;
}

/* A zip archive is not written from front to back, so one for a stream is spooled first. */
static fc_status write_zip(fc_sink *sink, const fc_zip_member *members, size_t count,
                           fc_error *error) {
    fc_file *file = &((fc_archive *)sink->state)->file;
    if (!file->is_stream)
        return fc_zip_write(file, members, count, error);
    fc_file spool = {0};
    FC_TRY(fc_stage_scratch(sink->stage, sink->request.scratch_path, &spool, error));
    fc_status status = fc_zip_write(&spool, members, count, error);
    if (status == FC_OK)
        status = fc_archive_drain(&spool, file, error);
    fc_file_abandon(&spool);
    return status;
}

static fc_status finish_npz(fc_sink *sink, const fc_totals *totals, fc_error *error) {
    fc_archive *self = sink->state;
    fc_tensor_set *set = &self->set;
    FC_TRY(fc_tensors_finish(set, totals, error));
    fc_zip_member *members = fc_arena_alloc(&set->arena, set->count + 2, sizeof *members);
    if (members == NULL)
        return fc_fail_memory(error);
    size_t count = 0;
    for (fc_tensor *tensor = set->tensors; tensor < set->tensors + set->count; tensor++) {
        const char *name = fc_arena_format(&set->arena, "%s.npy", tensor->name);
        if (name == NULL)
            return fc_fail_memory(error);
        FC_TRY(fc_tensor_write_npy_header(tensor, error));
        members[count++] = (fc_zip_member){name, &tensor->file};
    }
    if (is_lone_csr(set->program))
        members[count++] =
            (fc_zip_member){"format.npy", .bytes = {CSR_FORMAT, sizeof CSR_FORMAT - 1}};
    members[count++] = (fc_zip_member){FC_MANIFEST_FILE, .bytes = fc_buffer_text(&set->manifest)};
    FC_TRY(write_zip(sink, members, count, error));
    return fc_file_close(&self->file, error);
}

const fc_format FC_NPZ = {
    .name = "npz",
    .endings = FC_LIST(".npz"),
    .state_size = sizeof(fc_archive),
    .open = open_npz,
    .encode = fc_tensors_encode,
    .commit = fc_tensors_commit,
    .deliver = fc_tensors_deliver,
    .finish = finish_npz,
    .close = fc_archive_close,
};
