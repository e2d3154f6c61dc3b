#include "recorder/rewrite.h"

#include <string.h>

#include "base/json_equal.h"
#include "base/pattern.h"

/* Plain words with no shell syntax, none of which is known to ignore the words after it. */
#define WRAPPER_PATTERN "\\A((?!(\\S*/)?(echo|printf|true|false|exit) )[\\w./=+-]+ )+\\z"

static gboolean is_wrapped(const cJSON *before, const cJSON *after)
{
    if (!cJSON_IsString(before) || !cJSON_IsString(after) ||
        !g_str_has_suffix(after->valuestring, before->valuestring))
        return FALSE;
    g_autofree char *wrapper =
        g_strndup(after->valuestring, strlen(after->valuestring) - strlen(before->valuestring));
    return pattern_match(WRAPPER_PATTERN, wrapper);
}

Claim rewrite_classify(const cJSON *before, const cJSON *after)
{
    gboolean keeps_any = FALSE;
    JSON_EACH (given, cJSON_IsObject(after) ? after : NULL) {
        const cJSON *sent = json_member(before, given->string);
        if (!sent)
            continue;
        if (!json_equal(sent, given) &&
            !(g_str_equal(given->string, "command") && is_wrapped(sent, given)))
            return CLAIM_REWRITTEN;
        keeps_any = TRUE;
    }
    return keeps_any ? CLAIM_WRAPPED : CLAIM_REWRITTEN;
}
