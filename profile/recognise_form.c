/* Forms are matched as they are written, with nothing to compile: a history has very many calls. */
#include "profile/recognise_form.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "scenario/template.h"

/* A path is rendered absolute, so only such a word can have come from one. */
static char *read_path_word(const char *word)
{
    if (*word == '/' && !word[strspn(word, TEMPLATE_PLAIN_WORD)])
        return g_strdup(word);
    return *word == '\'' ? pattern_capture("\\A'(/[^']*)'\\z", word) : NULL;
}

/* Returns FALSE if the placeholder at `open` cannot have expanded to the text. */
static gboolean read_placeholder(const char *open, const char *text, size_t len, cJSON *values)
{
    g_autofree char *name = g_strndup(open + 2, strcspn(open + 2, "|}"));
    const char *ending = open + 2 + strlen(name);
    g_autofree char *part = g_strndup(text, len);
    g_autofree char *value = NULL;
    if (g_str_has_prefix(ending, "|shell}}"))
        value = read_path_word(part);
    else if (g_str_has_prefix(ending, "}}") || g_str_has_prefix(ending, "|name}}"))
        value = g_steal_pointer(&part);
    if (value && values)
        json_set_text(values, name, value);
    return value != NULL;
}

gboolean form_match(const char *form, const char *text, cJSON *values)
{
    const char *open = strstr(form, "{{");
    if (!text || !open)
        return text && strcmp(form, text) == 0;
    if (strncmp(form, text, open - form) != 0)
        return FALSE;
    text += open - form;
    for (const char *close; (close = strstr(open, "}}"));) {
        const char *literal = close + 2;
        const char *next = strstr(literal, "{{");
        if (!next)
            return g_str_has_suffix(text, literal) &&
                   read_placeholder(open, text, strlen(text) - strlen(literal), values);
        const char *end = memmem(text, strlen(text), literal, next - literal);
        if (!end || !read_placeholder(open, text, end - text, values))
            return FALSE;
        text = end + (next - literal);
        open = next;
    }
    return FALSE;
}

/* The script that the words give to a shell, or else the words as a shell would need them. */
static char *join_argv(const cJSON *argv)
{
    if (cJSON_GetArraySize(argv) == 3 && pattern_match("\\A-l?c\\z", json_text(argv, "1")) &&
        pattern_match("\\A(/(\\w+/)*bin/|/bin/)?(ba|z)?sh\\z", json_text(argv, "0")))
        return g_strdup(json_text(argv, "2"));
    g_autoptr(GString) command = g_string_new(NULL);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    JSON_EACH (word, argv) {
        if (!cJSON_IsString(word))
            return NULL;
        json_set_text(values, "word", word->valuestring);
        g_autofree char *quoted = template_expand("{{word|shell}}", values);
        g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
    }
    return command->len ? g_strdup(command->str) : NULL;
}

static gboolean match_member(const char *form, const cJSON *member, cJSON *values)
{
    if (!g_str_equal(form, "{{argv}}"))
        return !strstr(form, "{{") || form_match(form, cJSON_GetStringValue(member), values);
    g_autofree char *command = cJSON_IsArray(member) ? join_argv(member) : NULL;
    json_set_text(values, "command", command);
    return command != NULL;
}

gboolean form_match_members(const cJSON *forms, const cJSON *object, cJSON *values)
{
    JSON_EACH (form, cJSON_IsObject(forms) ? forms : NULL) {
        if (cJSON_IsString(form) &&
            !match_member(form->valuestring, json_member(object, form->string), values))
            return FALSE;
    }
    return TRUE;
}

/* It ends at a bracket that it did not open, and before the punctuation of its sentence. */
static size_t url_len(const char *url)
{
    size_t len = 0;
    for (int depth = 0; url[len] && !strchr(" \t\r\n\"<>`", url[len]); len++) {
        depth += strchr("([", url[len]) != NULL;
        if (strchr(")]", url[len]) && depth-- == 0)
            break;
    }
    while (strchr(".,;:!?'", url[len - 1]))
        len--;
    return len;
}

GPtrArray *form_find_urls(const char *text)
{
    GPtrArray *urls = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = text; (at = strcasestr(at, "http"));) {
        const char *rest = at + strlen("http");
        rest += g_ascii_tolower(*rest) == 's';
        if (!g_str_has_prefix(rest, "://")) {
            at = rest;
            continue;
        }
        g_autofree char *url = g_strndup(at, url_len(at));
        at += strlen(url);
        if (at > rest + strlen("://"))
            array_add_text_once(urls, url);
    }
    return urls;
}
