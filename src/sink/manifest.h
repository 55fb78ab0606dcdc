/* manifest.json: what a result holds. It has no time and no path, so equal runs write equal bytes.
 */
#pragma once

#include "sink/tensors.h"

#define FC_MANIFEST_FILE "manifest.json"
enum { FC_FORMAT_VERSION = 1 };

/* The set is finished. */
void fc_manifest_write(const fc_tensor_set *set, const fc_totals *totals, fc_buffer *out);
