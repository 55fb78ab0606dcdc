/* A program of the build, which writes the man page and the shells' completions from the tables
 * that featcol parses its arguments with. */
#ifndef FEATCOL_SHARE_GENERATE_H
#define FEATCOL_SHARE_GENERATE_H

#include "cli/command.h"

void write_man_page(fc_buffer *out);
void write_bash_completion(fc_buffer *out);
void write_zsh_completion(fc_buffer *out);

/* Appends the text with each of the `special` characters replaced by its entry in `escapes`. */
void add_escaped(fc_buffer *out, const char *text, const char *special, const char *const *escapes);

#endif
