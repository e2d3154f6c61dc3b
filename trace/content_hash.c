#include "trace/content_hash.h"

#include <string.h>

#include "base/text.h"
#include "trace/redact.h"

#define MAX_TEXT_BYTES (1 << 20)
#define HASH_DIGITS 16
/* date(1) puts the zone and the year after the time. */
#define ZONE_AND_YEAR "(?: (?:[A-Z]{3,4}|[+-]\\d{2,4})(?: \\d{4})?\\b)?"
/* From late 2023 to 2039. Hashes that were made years apart are compared, so the range cannot
 * follow the clock. */
#define SECONDS "(?:1[7-9]|2[01])\\d{8}"

struct ContentHasher {
    GString *pattern;
    GRegex *varying; /* NULL until it is needed */
};

static void add_folder(GString *pattern, const char *folder)
{
    if (!folder || strlen(folder) < 2)
        return;
    g_autofree char *escaped = g_regex_escape_string(folder, -1);
    g_string_append_printf(pattern, "%s(?![\\w-])|", escaped);
}

ContentHasher *content_hasher_new(const char *workspace, const char *home)
{
    ContentHasher *hasher = g_new0(ContentHasher, 1);
    hasher->pattern = g_string_new(NULL);
    add_folder(hasher->pattern, workspace);
    add_folder(hasher->pattern, home);
    g_string_append(hasher->pattern, CONTENT_VARYING(SECONDS) ZONE_AND_YEAR);
    return hasher;
}

void content_hasher_free(ContentHasher *hasher)
{
    if (!hasher)
        return;
    g_string_free(hasher->pattern, TRUE);
    g_clear_pointer(&hasher->varying, g_regex_unref);
    g_free(hasher);
}

static char *blank_varying(ContentHasher *hasher, const char *text)
{
    if (!hasher->varying)
        hasher->varying =
            g_regex_new(hasher->pattern->str, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    char *blanked = hasher->varying
                        ? g_regex_replace_literal(hasher->varying, text, -1, 0, "…", 0, NULL)
                        : NULL;
    return blanked ? blanked : g_strdup(text);
}

static char *short_hash(const void *data, size_t len)
{
    char *hash = text_sha256(data, len);
    hash[HASH_DIGITS] = '\0';
    return hash;
}

char *content_hash(ContentHasher *hasher, GBytes *content, mode_t mode)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(content, &len);
    g_autofree char *plain = NULL;
    if (len <= MAX_TEXT_BYTES && g_utf8_validate_len(data, len, NULL)) {
        g_autofree char *text = text_copy_bytes(content);
        g_autoptr(Redactor) redactor = redactor_new();
        g_autofree char *redacted = redactor_text(redactor, text);
        plain = blank_varying(hasher, redacted ? redacted : text);
    }
    g_autofree char *hash = plain ? short_hash(plain, strlen(plain)) : short_hash(data, len);
    return g_strconcat(hash, mode & S_IXUSR ? "x" : "", mode & S_IWOTH ? "w" : "",
                       mode & (S_ISUID | S_ISGID) ? "s" : "", NULL);
}

guint64 content_hash_diff(ContentHasher *hasher, const char *diff)
{
    const char *hunks = strstr(diff, "\n@@");
    g_autofree char *plain = blank_varying(hasher, hunks ? hunks : "");
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    guint64 sum = 0;
    for (char **line = lines; *line; line++) {
        if (**line != '+' && **line != '-')
            continue;
        g_autofree char *hash = short_hash(*line + 1, strlen(*line + 1));
        guint64 number = g_ascii_strtoull(hash, NULL, 16);
        sum += **line == '+' ? number : -number;
    }
    return sum;
}
