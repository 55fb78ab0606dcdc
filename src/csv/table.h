/* A scanned chunk as rows: which records are data, and their cells column by column. */
#ifndef FEATCOL_CSV_TABLE_H
#define FEATCOL_CSV_TABLE_H

#include "base/cpu.h"
#include "csv/header.h"
#include "tensor/batch.h"

typedef struct {
    const fc_dialect *dialect;
    const fc_binding *binding;
    fc_text text;
    fc_scan scan;
    /* The first bytes of the records that need a closer look, since they may be empty or a header.
     */
    bool suspect[256];
} fc_table;

typedef enum {
    /* Below this: an fc_passed_kind. */
    FC_ROW_DATA = FC_PASSED_KINDS,
    FC_ROW_BAD,
    FC_ROW_FATAL, /* the records after it cannot be trusted */
} fc_row_kind;

/* A record that spells the spec's `names`, in any letter case, is a header even if the spec expects
 * none there. A single name is too likely to be data. */
static inline fc_names fc_names_that_are_skipped(const fc_dialect *dialect) {
    return (fc_names){dialect->names, dialect->name_count > 1 ? dialect->name_count : 0};
}

/* Scans the text, which the table borrows. Returns false if memory ran out. */
bool fc_table_load(fc_table *table, fc_simd simd, const fc_binding *binding,
                   fc_text text) FC_CHECKED;

/* Returns an fc_passed_kind or an fc_row_kind. A bad or fatal record's reason is put in `why`. */
int fc_table_classify_slow(const fc_table *table, const fc_record *record, fc_error *why);

static inline int fc_table_classify(const fc_table *table, const fc_record *record, fc_error *why) {
    fc_text text = fc_record_text(&table->scan, table->text.data, record);
    if (record->kind == FC_RECORD_CELLS && record->cell_count == table->binding->cell_count &&
        text.size <= FC_MAX_RECORD_BYTES && !table->suspect[(uint8_t)text.data[0]])
        return FC_ROW_DATA;
    return fc_table_classify_slow(table, record, why);
}

/* The content of cell `position` in each of the given data records, which are in order. NULL if the
 * arena gives no memory. */
fc_text *fc_table_cells(const fc_table *table, const fc_record *const *records, size_t count,
                        size_t position, fc_arena *arena);

uint64_t fc_table_line_ends(const fc_table *table);

#endif
