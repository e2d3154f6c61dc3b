/* Helpers for a GPtrArray, which is the one list type in Gatepost. */
#pragma once

#include <glib.h>

/* Declares `type *item` for the body. `array` may be NULL and is evaluated on every turn. */
#define ARRAY_EACH(type, item, array)                                                              \
    for (guint item##_at = 0, item##_go = 1; item##_go && (array) && item##_at < (array)->len;     \
         item##_at++)                                                                              \
        for (type *item = (item##_go = 0, (array)->pdata[item##_at]); /* NOLINT */                 \
             !item##_go; item##_go = 1)

/* Adds a copy of `text` to an array of char * that owns them, unless it is NULL or there already.
 */
static inline void array_add_text_once(GPtrArray *texts, const char *text)
{
    if (text && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

/* For sorting an array of char *. */
static inline int array_compare_texts(gconstpointer left, gconstpointer right)
{
    return g_strcmp0(*(char *const *)left, *(char *const *)right);
}
