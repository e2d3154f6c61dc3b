/* A loop over a GPtrArray, which is the one list type in Gatepost. */
#pragma once

#include <glib.h>

/* Declares `type *item` for the body. `array` may be NULL and is evaluated on every turn. */
#define ARRAY_EACH(type, item, array)                                                              \
    for (guint item##_at = 0, item##_go = 1; item##_go && (array) && item##_at < (array)->len;     \
         item##_at++)                                                                              \
        for (type *item = (item##_go = 0, (array)->pdata[item##_at]); /* NOLINT */                 \
             !item##_go; item##_go = 1)
