/* The inverse of template_expand. A form is a text with placeholders, or a tree of such texts.
 * Each function says whether the form fits, and adds to `values` what its placeholders stood for.
 */
#pragma once

#include "base/json.h"

/* `text` and `values` may be NULL. An earlier placeholder takes as little as it can. */
gboolean form_match(const char *form, const char *text, cJSON *values);

/* Each text of `forms` that has a placeholder must fit the member of the same key. The others, such
 * as a time limit, are the caller's to choose. {{argv}} fits a list of words, and sets `command`.
 */
gboolean form_match_members(const cJSON *forms, const cJSON *object, cJSON *values);

/* The distinct http and https URLs in prose, for {{urls}}. A list of char *. */
GPtrArray *form_find_urls(const char *text);
