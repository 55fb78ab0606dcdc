/* A program of the build, which writes the man page, the shells' completions and the JSON Schema
 * from the tables that featcol parses its arguments and specs with. */
#ifndef FEATCOL_SHARE_GENERATE_H
#define FEATCOL_SHARE_GENERATE_H

#include "cli/command.h"

void write_schema(fc_buffer *out);
void write_man_page(fc_buffer *out);
void write_bash_completion(fc_buffer *out);
void write_zsh_completion(fc_buffer *out);

/* Appends the text with each of the `special` characters replaced by its entry in `escapes`. */
void add_escaped(fc_buffer *out, const char *text, const char *special, const char *const *escapes);

#endif
