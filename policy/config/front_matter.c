/* People write `description: Use it when: asked`, which is no YAML, and the harnesses then take the
 * rest of the line as text. Such a value is masked for the parser, and put into the tree after. */
#include <string.h>

#include "base/document.h"
#include "base/pattern.h"
#include "base/yaml_print.h"
#include "policy/config/formats.h"

gsize config_front_matter_len(const char *text)
{
    if (!pattern_match("\\A---[ \t]*\r?\n", text))
        return 0;
    const char *close = strstr(text, "\n---");
    return close ? (gsize)(close + 1 - text) : strlen(text);
}

static Document *parse(const char *yaml, GError **error)
{
    return document_parse("", yaml, strlen(yaml), &schema_any, error);
}

/* Gives the masked values by their keys. One that goes on in the next line is left alone. */
static cJSON *mask_loose_values(char *yaml)
{
    cJSON *values = cJSON_CreateObject();
    g_autofree char *original = g_strdup(yaml);
    g_autoptr(GRegex) pair = g_regex_new(
        "(?m)^([\\w-]+):[ \t]+(\\S.*?)[ \t\r]*\n(?=(?:[ \t\r]*(?:#.*)?\n)*+(?:[\\w-]+:|\\z))",
        G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pair, original, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_autoptr(Document) alone = parse(line, NULL);
        if (alone)
            continue;
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        json_set_text(values, key, value);
        int at = 0;
        int end = 0;
        for (g_match_info_fetch_pos(match, 2, &at, &end); at < end; at++)
            yaml[at] = (guchar)yaml[at] < 0x80 ? 'x' : yaml[at];
    }
    return values;
}

static void mark_children(ConfigReading *reading, const Document *document, const cJSON *parent,
                          const GArray *offsets)
{
    JSON_EACH (child, parent) {
        DocumentExtent extent = document_extent(document, child);
        gsize start = g_array_index(offsets, gsize, MIN(extent.start, offsets->len - 1));
        gsize end = g_array_index(offsets, gsize, MIN(extent.end, offsets->len - 1));
        gsize before = start;
        while (before > 0 && g_ascii_isspace(reading->text[before - 1]))
            before--;
        if (cJSON_IsArray(parent) && before > 0 && reading->text[before - 1] == '-')
            start = before - 1;
        /* The value of an alias stands elsewhere. */
        if (end < start)
            end = start + strcspn(reading->text + start, ",}\r\n");
        config_reading_mark(reading, child, extent.line, start, end);
        mark_children(reading, document, child, offsets);
    }
}

cJSON *config_read_front_matter(ConfigReading *reading)
{
    g_autofree char *yaml = g_strndup(reading->text, config_front_matter_len(reading->text));
    if (!*yaml)
        return cJSON_CreateObject();
    g_autoptr(Document) document = parse(yaml, NULL);
    g_autoptr(cJSON) loose = document ? NULL : mask_loose_values(yaml);
    g_autoptr(GError) error = NULL;
    if (!document && !(document = parse(yaml, &error))) {
        /* It reads ":LINE:COLUMN: CAUSE". */
        guint line = strtoul(error->message + 1, NULL, 10);
        return config_reading_fail(reading, line, "%s", strchr(error->message, ' ') + 1);
    }
    if (cJSON_IsNull(document->root))
        return cJSON_CreateObject();
    if (!cJSON_IsObject(document->root))
        return config_reading_fail(reading, 2, "expected lines of the form key: value");
    JSON_EACH (value, loose) {
        cJSON *masked = json_member(document->root, value->string);
        if (cJSON_IsString(masked))
            cJSON_SetValuestring(masked, value->valuestring);
    }
    g_autoptr(GArray) offsets = config_reading_offsets(reading);
    mark_children(reading, document, document->root, offsets);
    return g_steal_pointer(&document->root);
}

char *config_print_front_matter(const cJSON *root, const char *original)
{
    const char *body = original + config_front_matter_len(original);
    if (body > original) {
        body += strcspn(body, "\n");
        body += *body == '\n';
    }
    g_autofree char *yaml = json_first(root) ? yaml_print(root) : g_strdup("");
    return g_strconcat("---\n", yaml, "---\n", body, NULL);
}
