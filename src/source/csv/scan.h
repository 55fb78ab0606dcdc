/* The fast scanner: finds the records and cells of a text, 64 bytes at a time. The text must begin
 * where a record does, be shorter than 4 GiB and have FC_SLACK readable bytes after it. */
#pragma once

#include "base/cpu.h"
#include "source/csv/grammar.h"

/* Replaces what `scan` holds. Returns false if memory ran out. */
bool fc_scan_text(fc_simd simd, const fc_syntax *syntax, fc_text text, fc_scan *scan) FC_CHECKED;

/* The size of the records at the start of the text that more text could not change. */
size_t fc_scan_whole_records(fc_simd simd, const fc_syntax *syntax, fc_text text);
