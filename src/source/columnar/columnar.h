/* Parquet and Arrow files as a source: a part is some rows of one row group or record batch. */
#pragma once

#include "source/source.h"
#include "source/typed/table.h"

/* It needs FC_ARROW_READING. Without a program, it reads each column that a field could take. */
extern const fc_source_type FC_COLUMNAR_SOURCE;

/* What is known of a loaded part. */
typedef struct {
    const fc_typed_table *read;
    const fc_typed_table *all; /* without rows, and only while its file is open */
} fc_columnar_tables;

fc_columnar_tables fc_columnar_tables_of(const void *part);
