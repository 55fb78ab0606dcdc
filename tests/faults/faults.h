#pragma once

/* Makes the allocation of that number from now fail, or with 0 none. Returns what was left of the
 * last such count, which is 0 or less if that allocation was reached. */
long fail_allocation(long number);
