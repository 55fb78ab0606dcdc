#include "arrow/library.h"

const fc_arrow_reading *const FC_ARROW_READING = NULL;
const fc_arrow_writing *const FC_ARROW_WRITING = NULL;
