#pragma once

#include "sink/stage/stage.h"

/* From now on a signal that asks the process to end clears the stage first, and a closed
 * pipe or a file size limit fails the write instead. Call it before any other thread starts. */
fc_status cli_watch_signals(fc_stage *stage, fc_error *error) FC_CHECKED;

/* Ends the process as the signal would have, so that the shell sees why. */
_Noreturn void cli_die_of(int number);
