/* The one way in and out of cJSON.
 *
 * cJSON alone cuts a string at \u0000, refuses a lone surrogate, and misprints large numbers. Here
 * both escapes read as U+FFFD, and a parsed number prints as it was written. Parsed traffic is
 * still only a view: store and forward the bytes that arrived.
 *
 * Every getter accepts NULL and a value of the wrong type, and returns a borrowed value. A `path`
 * is keys and array positions joined by dots: "choices.0.delta". */
#pragma once

#include <cJSON.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Declares `cJSON *item` for each element of an array, or member of an object (key: item->string).
 */
#define JSON_EACH(item, parent)                                                                    \
    for (cJSON *item = json_first(parent); item; item = item->next) /* NOLINT */

/* true, false or null. */
typedef enum {
    MAYBE_UNKNOWN,
    MAYBE_FALSE,
    MAYBE_TRUE,
} Maybe;

/* NULL unless the whole of `text` is one JSON value. */
cJSON *json_parse(const char *text, size_t len);
cJSON *json_parse_bytes(GBytes *bytes);

/* One line of valid UTF-8 without control characters. Free with g_free. */
char *json_print(const cJSON *value);
/* The same, indented by two spaces. */
char *json_print_pretty(const cJSON *value);
void json_append(GString *out, const cJSON *value);
/* Appends `text` as a JSON string; bytes that are not UTF-8 become U+FFFD. */
void json_append_text(GString *out, const char *text, size_t len);

cJSON *json_first(const cJSON *parent);
/* For a key that may itself hold a dot. */
cJSON *json_member(const cJSON *object, const char *key);
cJSON *json_get(const cJSON *value, const char *path);
const char *json_text(const cJSON *value, const char *path);
gint64 json_int(const cJSON *value, const char *path, gint64 otherwise);
gboolean json_true(const cJSON *value, const char *path);
Maybe json_maybe(const cJSON *value, const char *path);
/* Whether the value at `path` is the string `text`. */
gboolean json_is(const cJSON *value, const char *path, const char *text);
/* Copies of the strings of an array, or of the one string that `value` is. Never NULL. */
GStrv json_strv(const cJSON *value);

/* Setters replace a member of the same key. A NULL value or text is stored as null. */
void json_set(cJSON *object, const char *key, cJSON *value /* taken */);
void json_set_text(cJSON *object, const char *key, const char *text);
void json_set_int(cJSON *object, const char *key, gint64 number);
void json_set_bool(cJSON *object, const char *key, gboolean value);
void json_set_maybe(cJSON *object, const char *key, Maybe value);
void json_set_strv(cJSON *object, const char *key, const char *const *texts);
/* Appends an empty object to `array` and returns it. */
cJSON *json_push_object(cJSON *array);

cJSON *json_copy(const cJSON *value);
/* Lays a copy of `overlay` over `object`: objects merge key by key, anything else is replaced. */
void json_merge(cJSON *object, const cJSON *overlay);
