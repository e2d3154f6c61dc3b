/* Placeholders. `values` is an object of texts, and may be NULL.
 *
 * {{name}} is replaced by its value, and {{name|filter}} by the value as a shell word (`shell`), as
 * a part of one (`escaped`), as a JSON string (`json`), or with each line marked as in a patch
 * (`added`, `removed`). Values are not searched again, and other braces stay as they are: they are
 * common in real files. */
#pragma once

#include "base/json.h"

/* A word of only these characters is not quoted by `shell`. */
#define TEMPLATE_PLAIN_WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+,:@"

char *template_expand(const char *text, const cJSON *values);

/* A copy of `tree` with every string expanded. */
cJSON *template_expand_tree(const cJSON *tree, const cJSON *values);

/* Expands a path and makes it absolute, by the values `home` and `workspace` where there are any.
 * Its ".." parts are kept, for a harness to make of them what it will. */
char *template_expand_path(const char *path, const cJSON *values);

/* If `text` holds what looks like a misspelling of a placeholder, a sentence that says so. */
char *template_find_typo(const char *text, const cJSON *values);
