#include "format/format.h"

const fc_format *const FC_FORMATS[] = {&FC_NPY, NULL};
