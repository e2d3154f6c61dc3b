/* A placeholder is made from the line in which its value first stands. A hash of the value would
 * let a guess be checked, and a serial number would change whenever an earlier rule is added. */
#include "policy/placeholder.h"

#include <string.h>

#include "base/text.h"
#include "policy/settings_filter.h"
#include "trace/redact.h"

#define STEADY_ATTEMPTS 8
#define MAX_ATTEMPTS 100
#define JSON_TEXT "\"(?:[^\"\\\\]++|\\\\.)*+\""
#define JSON_MEMBER JSON_TEXT "(?:\\s*:\\s*" JSON_TEXT ")?"

static gboolean is_same(gpointer value, gpointer placeholder, gpointer wanted)
{
    return g_str_equal(placeholder, wanted);
}

char *placeholder_context(const char *text, const char *at)
{
    const char *start = at;
    while (start > text && start[-1] != '\n')
        start--;
    g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
    g_autoptr(GRegex) regex = g_regex_new(JSON_MEMBER, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gboolean is_json = strchr("{[\"", line[strspn(line, " \t")]) != NULL;
    for (g_regex_match(regex, line, 0, &match); is_json && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int from = 0;
        int to = 0;
        if (g_match_info_fetch_pos(match, 0, &from, &to) && from <= at - start && at - start < to)
            return g_match_info_fetch(match, 0);
    }
    return g_strdup(g_strstrip(line));
}

static const char *placeholder_for(GHashTable *given, const char *value, const char *line)
{
    for (guint attempt = 0; !g_hash_table_contains(given, value); attempt++) {
        /* Of very many like lines, each would otherwise try the placeholders of all before it. */
        guint salt = attempt < STEADY_ATTEMPTS ? 0 : g_hash_table_size(given);
        g_autofree char *seed = g_strdup_printf("%u %u %s", attempt, salt, line);
        g_autofree char *hash = text_sha256(seed, strlen(seed));
        g_autofree char *digits = g_ascii_strup(hash, PLACEHOLDER_DIGITS);
        g_autofree char *placeholder = g_strconcat(PLACEHOLDER_PREFIX, digits, NULL);
        /* It takes tens of thousands of credentials to run out of attempts. */
        if (!g_hash_table_find(given, is_same, placeholder) || attempt == MAX_ATTEMPTS)
            g_hash_table_insert(given, g_strdup(value), g_steal_pointer(&placeholder));
    }
    return g_hash_table_lookup(given, value);
}

/* How long the value at the start of `original` is, by the text that `rest` has after it. */
static size_t value_length(const char *original, const char *rest)
{
    const char *next = strstr(rest, REDACTED);
    size_t len = strlen(original);
    if (!next)
        return len - MIN(len, strlen(rest));
    if (g_str_has_prefix(original, REDACTED))
        return strlen(REDACTED);
    const char *end = len ? memmem(original + 1, len - 1, rest, next - rest) : NULL;
    return end ? (size_t)(end - original) : len;
}

char *placeholder_fill(GHashTable *given, const char *original, const char *redacted)
{
    GString *out = g_string_new(NULL);
    const char *rest = redacted;
    for (const char *mark; (mark = strstr(rest, REDACTED));) {
        g_string_append_len(out, rest, mark - rest);
        original += strnlen(original, mark - rest);
        rest = mark + strlen(REDACTED);
        g_autofree char *value = g_strndup(original, value_length(original, rest));
        g_autofree char *line = g_strdelimit(placeholder_context(redacted, mark), ",", ' ');
        /* A hook that redacts may have the word itself. */
        gboolean stays = g_str_equal(value, REDACTED) || settings_filter_is_decision(value);
        g_string_append(out, stays ? value : placeholder_for(given, value, line));
        original += strlen(value);
    }
    return g_string_free(g_string_append(out, rest), FALSE);
}
