/* The mean and deviation of doubles. Their sums are integers wide enough for any double, so nothing
 * is rounded before the end, and the order of adding cannot matter. */
#pragma once

#include "stats/blocks.h"

/* A double spans 2,098 bits in units of 2^-1074, and 2^64 of them add 64 more. */
enum { FC_SUM_LIMBS = 34, FC_SQUARE_LIMBS = 2 * FC_SUM_LIMBS };

/* All zeros holds no values. Limbs run from the least significant. */
typedef struct {
    uint64_t count;
    double lowest, highest;
    uint64_t sums[2][FC_SUM_LIMBS]; /* of the positive values, and of the negative ones */
    uint64_t squares[FC_SQUARE_LIMBS];
} fc_moments;

/* The values are finite. */
void fc_moments_add(fc_moments *moments, const double *values, size_t count);
/* Both need at least one value. The deviation is the population's. */
double fc_moments_mean(const fc_moments *moments);
double fc_moments_deviation(const fc_moments *moments);

void fc_moments_save(const fc_moments *moments, fc_block_writer *writer);
/* Adds the values of saved moments. */
void fc_moments_merge(fc_moments *moments, fc_block_reader *reader);
