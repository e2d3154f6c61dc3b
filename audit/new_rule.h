/* Writes rules in a harness's own syntax, from the templates of its profile. */
#pragma once

#include "harness/target.h"

/* The path in the sandbox of the file for new rules: the first of the profile's that the target
 * has, or else its first. With `in_home`, only the user's own files count. NULL if the profile
 * names none. It belongs to the target or to `arena`. */
const char *new_rule_choose_file(const Target *target, gboolean in_home, Arena *arena);

/* The values of a template for commands that start with these words. */
cJSON *new_rule_command_values(const char *command, const char *decision, const char *priority);

/* A document for target_with, which belongs to `arena`. NULL if `template` is. Takes `values`. */
const cJSON *new_rule_fill(const char *template, cJSON *values, Arena *arena);
