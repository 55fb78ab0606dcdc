/* The stated limits. Each is refused by a message that names it; docs/cli.md lists them. */
#pragma once

#include <stdint.h>

#define FC_KIB ((size_t)1 << 10)
#define FC_MIB ((size_t)1 << 20)

#define FC_MAX_RECORD_BYTES (16 * FC_MIB)
#define FC_MAX_ROW_IDS ((size_t)1 << 20)
#define FC_MAX_ROW_BYTES (64 * FC_MIB)
#define FC_MAX_RANDOM_TABLE_BYTES ((uint64_t)4 << 30)
#define FC_MAX_SPEC_BYTES (64 * FC_MIB)
#define FC_MAX_COLUMNS 100000
#define FC_MAX_DEPTH 100
#define FC_MAX_RANK 16
#define FC_MAX_THREADS 1024
#define FC_MAX_COMBINING_MARKS 256
