/* The part of redact.h for the fields of events, where a value is also judged by its key. */
#include "trace/redactor.h"
#include "trace/spans.h"

static gboolean replace_string(cJSON *string, const char *text)
{
    gboolean differs = strcmp(string->valuestring, text) != 0;
    cJSON_SetValuestring(string, text);
    return differs;
}

static gboolean redact_string(Redactor *redactor, cJSON *string, const char *name, gboolean header)
{
    const char *value = string->valuestring;
    if (header && redactor_learn_header(redactor, name, value))
        return replace_string(string, REDACTED);
    Slice text = slice_of_text(value);
    g_autoptr(GArray) found = redactor_scan(redactor, text);
    Span span;
    if (credential_in_member(name, value, &span)) {
        redactor_learn_value(redactor, slice_of_span(text, span));
        spans_merge(g_array_append_val(found, span));
    }
    g_autofree char *redacted = spans_replace(text, found);
    return redacted && replace_string(string, redacted);
}

static gboolean redact_key(Redactor *redactor, cJSON *member)
{
    g_autofree char *redacted = redactor_text(redactor, member->string);
    if (!redacted)
        return FALSE;
    cJSON_free(member->string);
    size_t size = strlen(redacted) + 1;
    member->string = memcpy(cJSON_malloc(size), redacted, size);
    return TRUE;
}

/* A list of strings may be a command, in which one word tells what another is. */
static gboolean redact_command(Redactor *redactor, cJSON *words)
{
    g_autoptr(GString) line = g_string_new(NULL);
    JSON_EACH (word, words) {
        if (!cJSON_IsString(word))
            return FALSE;
        g_string_append_c(g_string_append(line, word->valuestring), ' ');
    }
    g_autoptr(GArray) found =
        spans_merge(redactor_find_by_rules(redactor, (Slice){line->str, line->len}));
    size_t start = 0;
    guint next = 0;
    gboolean changed = FALSE;
    JSON_EACH (word, found->len ? words : NULL) {
        Slice text = slice_of_text(word->valuestring);
        g_autoptr(GArray) own = spans_new();
        for (; next < found->len && g_array_index(found, Span, next).start <= start + text.len;
             next++) {
            Span span = g_array_index(found, Span, next);
            if (span.end <= start + text.len)
                add_span(own, (Span){span.start - start, span.end - start});
        }
        start += text.len + 1;
        g_autofree char *redacted = spans_replace(text, own);
        changed |= redacted && replace_string(word, redacted);
    }
    return changed;
}

/* In {"name": "DB_PASSWORD", "value": "…"}, the value goes by the name beside it. */
static const char *name_of_value(const cJSON *object)
{
    JSON_EACH (other, object) {
        if (cJSON_IsString(other) && (g_ascii_strcasecmp(other->string, "name") == 0 ||
                                      g_ascii_strcasecmp(other->string, "key") == 0))
            return other->valuestring;
    }
    return "value";
}

/* An array's items go by the name of their header, or by the option before them, as in
 * ["--api-key", "…"]. */
static gboolean redact_value(Redactor *redactor, cJSON *value, const char *name, gboolean header)
{
    if (cJSON_IsString(value))
        return redact_string(redactor, value, name, header);
    gboolean changed = cJSON_IsArray(value) && redact_command(redactor, value);
    const char *option = NULL;
    gboolean has_value = FALSE;
    JSON_EACH (child, value) {
        if (cJSON_IsObject(value)) {
            gboolean is_value = !has_value && g_ascii_strcasecmp(child->string, "value") == 0;
            has_value |= is_value;
            changed |=
                redact_value(redactor, child, is_value ? name_of_value(value) : child->string,
                             g_str_has_suffix(name, "headers"));
            changed |= redact_key(redactor, child);
            continue;
        }
        changed |= redact_value(redactor, child, option ? option : header ? name : "", header);
        const char *word = cJSON_GetStringValue(child);
        option = word && g_str_has_prefix(word, "--") && !strchr(word, '=') ? word : NULL;
    }
    return changed;
}

/* Only an event's own members are kept: a tool's argument may have any name. */
static gboolean redact_fields(Redactor *redactor, cJSON *fields)
{
    static const char *const kept[] = {"call_id", "signature", "encrypted_content", NULL};
    gboolean changed = FALSE;
    JSON_EACH (field, fields) {
        const char *name = field->string ? field->string : "";
        if (!g_strv_contains(kept, name))
            changed |= redact_value(redactor, field, name, FALSE);
    }
    return changed;
}

gboolean redactor_json(Redactor *redactor, cJSON *fields)
{
    guint learned = redactor->learned;
    gboolean changed = redact_fields(redactor, fields);
    if (redactor->learned != learned)
        changed |= redact_fields(redactor, fields);
    return changed;
}
