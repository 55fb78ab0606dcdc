#include "source/source.h"

fc_status fc_source_next(const fc_source_type *type, void *self, void *part, size_t bytes,
                         fc_claim *claim, fc_frame *frame, fc_passed *passed, fc_error *error) {
    *frame = (fc_frame){0};
    fc_status status = type->claim(self, part, bytes, claim, error);
    if (status == FC_OK && claim->bytes > 0)
        status = type->load(part, frame, error);
    if (type->enter != NULL)
        type->enter(self, part, passed);
    if (status == FC_BAD_DATA)
        error->where = type->locate(part, FC_START_OF_PART, &(fc_text){0});
    return status;
}
