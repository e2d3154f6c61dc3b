/* What stands for a credential in a target, such as REDACTED_3FA8. Rules and hooks match on it, so
 * it holds nothing that a regular expression, a glob or a shell reads specially, and two are alike
 * only if their values were. */
#pragma once

#include <glib.h>

#define PLACEHOLDER_PREFIX "REDACTED_"
#define PLACEHOLDER_DIGITS 4
#define PLACEHOLDER_PATTERN PLACEHOLDER_PREFIX "[0-9A-F]{" G_STRINGIFY(PLACEHOLDER_DIGITS) "}"

/* `redacted` is `original` with REDACTED in place of some values. Returns it with a placeholder for
 * each that is no decision, such as "deny". `given` has the placeholders so far by their values,
 * and takes copies of the new ones. */
char *placeholder_fill(GHashTable *given, const char *original, const char *redacted);

/* The line around `at` without its indent or, in JSON, only the item or member there, which is the
 * same however the file is laid out. */
char *placeholder_context(const char *text, const char *at);
