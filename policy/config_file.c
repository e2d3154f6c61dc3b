/* Each format in policy/config/ notes the bytes of every node, so removal is the same for all. */
#include "policy/config_file.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "policy/config/formats.h"

/* Stands for a removed byte until the text is put together. No file that was read holds one. */
#define REMOVED '\0'

ConfigFormat config_format_of(const char *path)
{
    static const struct {
        const char *suffix;
        ConfigFormat format;
    } suffixes[] = {
        {".json", CONFIG_JSONC},      {".jsonc", CONFIG_JSONC},    {".toml", CONFIG_TOML},
        {".md", CONFIG_FRONT_MATTER}, {".rules", CONFIG_STARLARK},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(path, suffixes[i].suffix))
            return suffixes[i].format;
    }
    return CONFIG_NONE;
}

static void span_free(gpointer data)
{
    for (ConfigSpan *span = data, *earlier = NULL; span; span = earlier) {
        earlier = span->earlier;
        g_free(span);
    }
}

static gsize mark_len(const GString *text)
{
    return text_skip_mark(text->str) - text->str;
}

static cJSON *read_root(ConfigReading *reading, ConfigFormat format, gboolean has_mark)
{
    if (has_mark && format == CONFIG_STARLARK)
        return config_reading_fail(reading, 1, "this file cannot start with a byte order mark");
    if (strlen(reading->text) < reading->len || text_skip_mark(reading->text) != reading->text)
        return config_reading_fail(reading, 1, "this is not plain text; save the file as UTF-8");
    switch (format) {
    case CONFIG_JSON:
    case CONFIG_JSON_COMMENTS:
    case CONFIG_JSONC:
        return config_read_json(reading, format != CONFIG_JSON, format == CONFIG_JSONC);
    case CONFIG_TOML:
        return config_read_toml(reading);
    case CONFIG_FRONT_MATTER:
        return config_read_front_matter(reading);
    case CONFIG_STARLARK:
        return config_read_starlark(reading);
    case CONFIG_NONE:
        break;
    }
    return config_reading_fail(reading, 1, "the format of this file is not known");
}

ConfigFile *config_file_try(const char *text, size_t len, ConfigFormat format, ConfigFault *fault)
{
    g_autoptr(ConfigFile) file = g_new0(ConfigFile, 1);
    file->format = format;
    file->text = g_string_new_len(text, len);
    file->spans = g_hash_table_new_full(NULL, NULL, NULL, span_free);
    gsize skipped = mark_len(file->text);
    ConfigReading reading = {file->text->str + skipped, len - skipped, .spans = file->spans};
    file->root = read_root(&reading, format, skipped > 0);
    file->program = reading.program;
    *fault = (ConfigFault){.line = reading.fault_line, .cause = reading.fault};
    return file->root ? g_steal_pointer(&file) : NULL;
}

ConfigFile *config_file_parse(const char *name, const char *text, size_t len, ConfigFormat format,
                              GError **error)
{
    ConfigFault fault;
    ConfigFile *file = config_file_try(text, len, format, &fault);
    if (!file)
        error_set(error, ERROR_INPUT, "%s:%u: %s", name, fault.line, fault.cause);
    g_free(fault.cause);
    return file;
}

void config_file_free(ConfigFile *file)
{
    if (!file)
        return;
    cJSON_Delete(file->root);
    g_free(file->program);
    g_string_free(file->text, TRUE);
    g_hash_table_unref(file->spans);
    g_free(file);
}

guint config_file_line(const ConfigFile *file, const cJSON *node)
{
    const ConfigSpan *span = g_hash_table_lookup(file->spans, node);
    return span ? span->line : 0;
}

char *config_file_source(const ConfigFile *file, const cJSON *node)
{
    const ConfigSpan *span = g_hash_table_lookup(file->spans, node);
    return g_strndup(file->text->str + mark_len(file->text) + span->start, span->end - span->start);
}

/* A copy of a file's text, from which bytes are being removed. */
typedef struct {
    const ConfigFile *file;
    char *copy;
    /* These start past the byte order mark, as spans do. */
    const char *original;
    char *text;
    gsize len;
} Removal;

static Removal removal_start(const ConfigFile *file)
{
    char *copy = g_strdup(file->text->str);
    gsize skipped = mark_len(file->text);
    return (Removal){file, copy, file->text->str + skipped, copy + skipped,
                     file->text->len - skipped};
}

/* All but the line breaks. */
static void remove_bytes(Removal *removal, gsize start, gsize end)
{
    for (gsize at = start; at < end; at++) {
        if (removal->text[at] != '\n' && removal->text[at] != '\r')
            removal->text[at] = REMOVED;
    }
}

static char *removal_finish(Removal *removal)
{
    gsize kept = 0;
    for (gsize at = 0; at < removal->file->text->len; at++) {
        if (removal->copy[at] != REMOVED)
            removal->copy[kept++] = removal->copy[at];
    }
    removal->copy[kept] = '\0';
    return removal->copy;
}

/* The first place from `at` that is no space, comment or removed byte of `text`. */
static gsize skip_blank(const Removal *removal, const char *text, gsize at)
{
    const char *original = removal->original;
    while (at < removal->len) {
        gboolean slash = text[at] == '/';
        const char *close = slash && text[at + 1] == '*' ? strstr(original + at + 2, "*/") : NULL;
        if (close)
            at = close + 2 - original;
        else if (slash || text[at] == '#')
            at += strcspn(original + at, "\n");
        else if (text[at] == REMOVED || g_ascii_isspace(text[at]))
            at++;
        else
            break;
    }
    return at;
}

static void remove_node(Removal *removal, const cJSON *node)
{
    const ConfigSpan *span = g_hash_table_lookup(removal->file->spans, node);
    for (; span; span = span->earlier) {
        remove_bytes(removal, span->start, span->end);
        gsize next = skip_blank(removal, removal->original, span->end);
        if (span->end > span->start && removal->text[next] == ',')
            removal->text[next] = REMOVED;
    }
    /* In these two, a node's children may stand anywhere. */
    ConfigFormat format = removal->file->format;
    JSON_EACH (child, format == CONFIG_TOML || format == CONFIG_STARLARK ? node : NULL)
        remove_node(removal, child);
}

static gboolean is_last(const Removal *removal, const char *text, gsize comma)
{
    char next = text[skip_blank(removal, text, comma + 1)];
    return next == ']' || next == '}';
}

/* Removes the comma after a node that has become the last of its list. */
static void mend_comma(gpointer node, gpointer value, gpointer data)
{
    Removal *removal = data;
    for (const ConfigSpan *span = value; span; span = span->earlier) {
        gsize comma = skip_blank(removal, removal->original, span->end);
        if (removal->text[comma] == ',' && is_last(removal, removal->text, comma) &&
            !is_last(removal, removal->original, comma))
            removal->text[comma] = REMOVED;
    }
}

char *config_file_without(const ConfigFile *file, const GPtrArray *nodes)
{
    Removal removal = removal_start(file);
    ARRAY_EACH (const cJSON, node, nodes)
        remove_node(&removal, node);
    g_hash_table_foreach(file->spans, mend_comma, &removal);
    return removal_finish(&removal);
}

char *config_file_with(const ConfigFile *file, const cJSON *member, const char *key,
                       const char *text)
{
    const ConfigSpan *span = g_hash_table_lookup(file->spans, member);
    Removal removal = removal_start(file);
    remove_bytes(&removal, span->name, span->end);
    g_autofree char *rest = removal_finish(&removal);
    gsize before = mark_len(file->text) + span->name;
    GString *out = g_string_new_len(rest, before);
    g_string_append_printf(out, file->format == CONFIG_TOML ? "%s = " : "\"%s\": ", key);
    json_append_text(out, text, strlen(text));
    return g_string_free(g_string_append(out, rest + before), FALSE);
}

/* In YAML only the parser knows where a value ends. */
static void hide_values(gpointer node, gpointer value, gpointer text)
{
    const ConfigSpan *span = value;
    if (!json_first(node))
        memset((char *)text + span->start, 'x', span->end - span->start);
}

/* A pattern that passes over strings, and whose first group is what a comment says. */
static const char *comment_pattern(ConfigFormat format)
{
    switch (format) {
    case CONFIG_TOML:
        return "\"{3}(?:[^\"\\\\]++|\\\\.|\"(?!\"\"))*+\"{3,5}|'{3}.*?'{3,5}|"
               "\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'|#([^\n]*)";
    case CONFIG_STARLARK:
        return "\"{3}(?:\\\\.|.)*?\"{3}|'{3}(?:\\\\.|.)*?'{3}|"
               "\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|#([^\n]*)";
    case CONFIG_FRONT_MATTER:
        return "(?<=\n)[ \t]*(?:\"[^\"\n]*\"|'[^'\n]*')|(?<=\\s)#([^\n]*)";
    default:
        return "\"(?:[^\"\\\\]++|\\\\.)*+\"|(?|//([^\n]*)|/\\*(.*?)\\*/)";
    }
}

char *config_file_without_comments(const ConfigFile *file)
{
    Removal removal = removal_start(file);
    g_autofree char *searched = g_strdup(removal.original);
    if (file->format == CONFIG_FRONT_MATTER) {
        g_hash_table_foreach(file->spans, hide_values, searched);
        searched[config_front_matter_len(removal.original)] = '\0';
    }
    g_autoptr(GRegex) comment =
        g_regex_new(comment_pattern(file->format), G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(comment, searched, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = -1;
        int end = -1;
        if (g_match_info_fetch_pos(match, 1, &start, &end) && start >= 0)
            remove_bytes(&removal, start, end);
    }
    return removal_finish(&removal);
}

char *config_file_print(ConfigFormat format, const cJSON *root, const ConfigFile *original)
{
    if (format == CONFIG_TOML)
        return config_print_toml(root);
    if (format == CONFIG_STARLARK)
        return config_print_starlark(root);
    if (format == CONFIG_FRONT_MATTER)
        return config_print_front_matter(
            root, original ? original->text->str + mark_len(original->text) : "");
    g_autofree char *json = json_print_pretty(root);
    return g_strconcat(json, "\n", NULL);
}
