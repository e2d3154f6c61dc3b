/* A recursive descent that gives up at the first thing whose value it cannot know. */
#include "profile/wrapped_value.h"

#include <string.h>

void script_skip_space(Script *script)
{
    for (;;) {
        script->at += strspn(script->at, " \t\r\n");
        if (g_str_has_prefix(script->at, "//")) {
            script->at += strcspn(script->at, "\n");
        } else if (g_str_has_prefix(script->at, "/*")) {
            const char *end = strstr(script->at + 2, "*/");
            script->at = end ? end + 2 : strchr(script->at, '\0');
        } else {
            return;
        }
    }
}

gboolean script_take(Script *script, const char *token)
{
    script_skip_space(script);
    if (strncmp(script->at, token, strlen(token)) != 0)
        return FALSE;
    script->at += strlen(token);
    return TRUE;
}

char *script_take_word(Script *script)
{
    script_skip_space(script);
    size_t len = strspn(script->at, SCRIPT_WORD);
    script->at += len;
    return len ? g_strndup(script->at - len, len) : NULL;
}

static gboolean count_copy(Script *script, const char *text)
{
    script->copied_bytes += strlen(text);
    return script->copied_bytes <= SCRIPT_MAX_COPIED_BYTES;
}

/* From the x of \x41, or the u of \u0041 or \u{41}. It is 0 if there is no such number. */
static gunichar take_code(Script *script)
{
    gboolean is_braced = g_str_has_prefix(script->at, "u{");
    int digits = *script->at == 'x' ? 2 : 4;
    gunichar code = 0;
    script->at += 1 + is_braced;
    for (digits += 2 * is_braced; digits > 0 && g_ascii_isxdigit(*script->at); digits--)
        code = code * 16 + g_ascii_xdigit_value(*script->at++);
    return (is_braced ? script_take(script, "}") : digits == 0) ? code : 0;
}

/* From after the backslash. */
static gboolean append_escape(Script *script, GString *text)
{
    static const char letters[] = "ntrbfv";
    char letter = *script->at;
    if (!letter || g_ascii_isdigit(letter))
        return FALSE;
    if (letter != 'x' && letter != 'u') {
        const char *known = strchr(letters, letter);
        if (letter != '\n')
            g_string_append_c(text, known ? "\n\t\r\b\f\v"[known - letters] : letter);
        script->at++;
        return TRUE;
    }
    gunichar code = take_code(script);
    if (code >= 0xD800 && code < 0xDC00 && g_str_has_prefix(script->at, "\\u")) {
        script->at++;
        code = 0x10000 + ((code - 0xD800) << 10) + (take_code(script) & 0x3FF);
    }
    if (!code || !g_unichar_validate(code))
        return FALSE;
    g_string_append_unichar(text, code);
    return TRUE;
}

/* From after the "${". */
static gboolean append_substitution(Script *script, GString *text)
{
    g_autoptr(cJSON) value = script_take_value(script);
    if (!cJSON_IsString(value))
        return FALSE;
    g_string_append(text, value->valuestring);
    return script_take(script, "}");
}

static cJSON *take_string(Script *script, gboolean is_raw)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char quote = *script->at++;
    for (char next; (next = *script->at);) {
        script->at++;
        if (next == quote)
            return cJSON_CreateString(text->str);
        if (next == '\\' && !is_raw) {
            if (!append_escape(script, text))
                return NULL;
        } else if (next == '$' && quote == '`' && *script->at == '{') {
            script->at++;
            if (!append_substitution(script, text))
                return NULL;
        } else {
            g_string_append_c(text, next);
            if (next == '\\' && *script->at)
                g_string_append_c(text, *script->at++);
        }
    }
    return NULL;
}

static cJSON *value_of_word(Script *script, const char *word)
{
    const char *constant = g_hash_table_lookup(script->constants, word);
    const char *json = constant ? constant : word;
    return count_copy(script, json) ? json_parse(json, strlen(json)) : NULL;
}

/* JavaScript may part the digits with underscores. */
static cJSON *take_number(Script *script)
{
    g_autoptr(GString) digits =
        g_string_new_len(script->at, (gssize)strspn(script->at, "-._" G_CSET_DIGITS));
    script->at += digits->len;
    g_string_replace(digits, "_", "", 0);
    return json_parse(digits->str, digits->len);
}

static cJSON *take_list(Script *script)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    while (!script_take(script, "]")) {
        if (!cJSON_AddItemToArray(list, script_take_value(script)) ||
            (!script_take(script, ",") && *script->at != ']'))
            return NULL;
    }
    return g_steal_pointer(&list);
}

/* A key may be unquoted, and may stand alone for the constant of its name. */
static gboolean take_member(Script *script, cJSON *object)
{
    g_autofree char *word = script_take_word(script);
    g_autoptr(cJSON) quoted =
        *script->at && !word && strchr("\"'", *script->at) ? take_string(script, FALSE) : NULL;
    const char *key = word ? word : cJSON_GetStringValue(quoted);
    if (!key)
        return FALSE;
    cJSON *value =
        script_take(script, ":") ? script_take_value(script) : value_of_word(script, key);
    if (value)
        json_set(object, key, value);
    return value != NULL;
}

static cJSON *take_object(Script *script)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    while (!script_take(script, "}")) {
        if (!take_member(script, object) || (!script_take(script, ",") && *script->at != '}'))
            return NULL;
    }
    return g_steal_pointer(&object);
}

static cJSON *take_operand(Script *script)
{
    if (script_take(script, "["))
        return take_list(script);
    if (script_take(script, "{"))
        return take_object(script);
    if (script_take(script, "String.raw"))
        return *script->at == '`' ? take_string(script, TRUE) : NULL;
    if (*script->at && strchr("\"'`", *script->at))
        return take_string(script, FALSE);
    if (*script->at == '-' || g_ascii_isdigit(*script->at))
        return take_number(script);
    g_autofree char *word = script_take_word(script);
    return word ? value_of_word(script, word) : NULL;
}

/* An operand, or a list of strings with its `join`. */
static cJSON *take_term(Script *script)
{
    g_autoptr(cJSON) operand = take_operand(script);
    if (!cJSON_IsArray(operand) || !script_take(script, ".join("))
        return g_steal_pointer(&operand);
    g_autoptr(cJSON) separator = script_take_value(script);
    if (!cJSON_IsString(separator) || !script_take(script, ")"))
        return NULL;
    JSON_EACH (item, operand) {
        if (!cJSON_IsString(item) || !count_copy(script, separator->valuestring))
            return NULL;
    }
    g_auto(GStrv) items = json_strv(operand);
    g_autofree char *joined = g_strjoinv(separator->valuestring, items);
    return cJSON_CreateString(joined);
}

static cJSON *take_sum(Script *script)
{
    g_autoptr(cJSON) first = take_term(script);
    if (!cJSON_IsString(first))
        return g_steal_pointer(&first);
    g_autoptr(GString) sum = g_string_new(first->valuestring);
    while (script_take(script, "+")) {
        g_autoptr(cJSON) term = take_term(script);
        if (!cJSON_IsString(term))
            return NULL;
        g_string_append(sum, term->valuestring);
    }
    return cJSON_CreateString(sum->str);
}

cJSON *script_take_value(Script *script)
{
    if (script->depth == SCRIPT_MAX_DEPTH)
        return NULL;
    script->depth++;
    cJSON *value = take_sum(script);
    script->depth--;
    return value;
}
