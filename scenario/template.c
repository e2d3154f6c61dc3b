#include "scenario/template.h"

#include <string.h>

#include "base/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz_"

static void append_plain(GString *out, const char *value)
{
    g_string_append(out, value);
}

/* Quoted only at need: a gate's rules may match the text of a command. */
static void append_shell_word(GString *out, const char *value)
{
    size_t plain = strspn(value, TEMPLATE_PLAIN_WORD);
    g_autofree char *word = plain && !value[plain] ? g_strdup(value) : g_shell_quote(value);
    g_string_append(out, word);
}

/* As a part of a shell word, with no quotes. */
static void append_escaped(GString *out, const char *value)
{
    for (; *value; value++) {
        if (g_ascii_isprint(*value) && !strchr(TEMPLATE_PLAIN_WORD, *value))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *value);
    }
}

static void append_json(GString *out, const char *value)
{
    json_append_text(out, value, strlen(value));
}

/* As an identifier in a program. */
static void append_name(GString *out, const char *value)
{
    for (; *value; value++)
        g_string_append_c(out, g_ascii_isalnum(*value) ? *value : '_');
}

static void append_marked(GString *out, const char *value, char mark)
{
    while (*value) {
        size_t len = strcspn(value, "\n");
        g_string_append_c(out, mark);
        g_string_append_len(out, value, len);
        g_string_append_c(out, '\n');
        value += len + (value[len] == '\n');
    }
}

static void append_added(GString *out, const char *value)
{
    append_marked(out, value, '+');
}

static void append_removed(GString *out, const char *value)
{
    append_marked(out, value, '-');
}

static const struct {
    const char *ending;
    void (*append)(GString *out, const char *value);
} filters[] = {
    {"}}", append_plain},           {"|shell}}", append_shell_word}, {"|json}}", append_json},
    {"|added}}", append_added},     {"|removed}}", append_removed},  {"|name}}", append_name},
    {"|escaped}}", append_escaped},
};

/* Appends the value of the placeholder at `open` and returns its end, or NULL if it is not one. */
static const char *append_placeholder(GString *out, const char *open, const cJSON *values)
{
    size_t len = strspn(open + 2, NAME_CHARACTERS);
    g_autofree char *name = g_strndup(open + 2, len);
    const char *value = cJSON_GetStringValue(json_member(values, name));
    const char *rest = open + 2 + len;
    for (size_t i = 0; value && i < G_N_ELEMENTS(filters); i++) {
        if (strncmp(rest, filters[i].ending, strlen(filters[i].ending)) == 0) {
            filters[i].append(out, value);
            return rest + strlen(filters[i].ending);
        }
    }
    return NULL;
}

char *template_expand(const char *text, const cJSON *values)
{
    GString *out = g_string_new(NULL);
    for (const char *open; (open = strstr(text, "{{"));) {
        g_string_append_len(out, text, open - text);
        text = append_placeholder(out, open, values);
        if (!text) {
            g_string_append_c(out, '{');
            text = open + 1;
        }
    }
    return g_string_free(g_string_append(out, text), FALSE);
}

cJSON *template_expand_tree(const cJSON *tree, const cJSON *values)
{
    if (cJSON_IsString(tree)) {
        g_autofree char *text = template_expand(tree->valuestring, values);
        return cJSON_CreateString(text);
    }
    cJSON *copy = cJSON_Duplicate(tree, FALSE);
    JSON_EACH (child, tree) {
        g_autofree char *key = child->string ? template_expand(child->string, values) : NULL;
        if (cJSON_IsObject(tree))
            cJSON_AddItemToObject(copy, key, template_expand_tree(child, values));
        else
            cJSON_AddItemToArray(copy, template_expand_tree(child, values));
    }
    return copy;
}

char *template_expand_path(const char *path, const cJSON *values)
{
    g_autofree char *expanded = template_expand(path, values);
    gboolean from_home = strcmp(expanded, "~") == 0 || g_str_has_prefix(expanded, "~/");
    const char *base = json_text(values, from_home ? "home" : "workspace");
    if (!base || g_path_is_absolute(expanded))
        return g_steal_pointer(&expanded);
    return g_build_filename(base, expanded + from_home, NULL);
}

char *template_find_typo(const char *text, const cJSON *values)
{
    for (; (text = strstr(text, "{{")); text++) {
        const char *word = text + 2 + strspn(text + 2, " ");
        g_autofree char *name = g_strndup(word, strspn(word, NAME_CHARACTERS G_CSET_A_2_Z));
        const char *close = word + strlen(name) + strspn(word + strlen(name), " ");
        gboolean exact = json_member(values, name) && close == text + 2 + strlen(name);
        if (exact || strncmp(close, "}}", 2) != 0)
            continue;
        JSON_EACH (known, values) {
            if (g_ascii_tolower(*name) == *known->string && text_resembles(name, known->string))
                return g_strdup_printf("unknown placeholder \"%.*s\" (did you mean \"{{%s}}\"?)",
                                       (int)(close + 2 - text), text, known->string);
        }
    }
    return NULL;
}
