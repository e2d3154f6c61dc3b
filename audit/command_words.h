/* Reads enough of a shell command to write a rule for it. */
#pragma once

#include <glib.h>

/* The simple commands of a list, a pipeline or a loop. */
GStrv command_words_split(const char *command);

/* The plain words that a simple command starts with, joined by blanks. A plain word means the same
 * in every rule syntax and on every machine. NULL if it starts with none, or sets a variable. */
char *command_words_find_plain(const char *command);

/* Of such words, the program and its subcommands. `is_complete` is cleared for a program that is
 * followed by an option or by nothing, since a rule for that would cover all of its subcommands. */
char *command_words_name(const char *start, gboolean *is_complete);
