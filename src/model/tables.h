/* Filling the joins' tables from the loader. */
#pragma once

#include "model/model.h"

/* For a model that has no faults. A table that is absent is a fault of the spec. One that cannot be
 * read fails with FC_BAD_DATA, and that goes to the diagnostics too. */
fc_status fc_load_tables(fc_model *model, const fc_loader *loader, fc_error *error) FC_CHECKED;
/* Reads the table again, and fails unless its rows are still those of the digest. */
fc_status fc_check_table(const fc_join *join, uint64_t rows_digest, const fc_loader *loader,
                         fc_error *error) FC_CHECKED;
