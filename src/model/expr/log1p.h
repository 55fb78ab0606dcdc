/* log1p is the usual transform of counts, and the C library's is the slowest step of such a job. */
#pragma once

#include <stddef.h>

/* In place, to within a few units in a double's last place: far more than a float32 result needs.
 * It uses only IEEE arithmetic, so every machine gives the same bits. */
void fc_log1p_for_float32(double *numbers, size_t count);
