/* A scan before cJSON repairs the escapes that it mishandles and notes where the numbers are. A
 * number's node then keeps its spelling in `valuestring`, which cJSON copies and frees for us. */
#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    const char *start;
    size_t len;
} Span;

typedef struct {
    const char *text;
    const char *end;
    char *repaired;  /* a copy of text, made at the first repair */
    GArray *numbers; /* of Span, in document order; NULL until there is one */
} Scan;

/* The code unit of the \uXXXX escape at `at`, or -1. */
static int escaped_unit(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        int digit = g_ascii_xdigit_value(at[i]);
        if (digit < 0)
            return -1;
        unit = unit * 16 + digit;
    }
    return unit;
}

/* Returns the position after the escape at `at`, or NULL if it is not JSON. */
static const char *scan_escape(Scan *scan, const char *at)
{
    if (at + 1 == scan->end)
        return NULL;
    if (at[1] != 'u')
        return at + 2;
    int unit = escaped_unit(at, scan->end);
    if (unit < 0)
        return NULL;
    if ((unit & 0xfc00) == 0xd800 && (escaped_unit(at + 6, scan->end) & 0xfc00) == 0xdc00)
        return at + 12;
    if (unit == 0 || (unit & 0xf800) == 0xd800) {
        if (!scan->repaired)
            scan->repaired = g_memdup2(scan->text, scan->end - scan->text);
        memcpy(scan->repaired + (at - scan->text), (char[]){'\\', 'u', 'f', 'f', 'f', 'd'}, 6);
    }
    return at + 6;
}

/* From just inside a string to just past it; NULL if it is not JSON. */
static const char *scan_string(Scan *scan, const char *at)
{
    const char *quote = NULL;
    while (at) {
        if (!quote || quote < at)
            quote = memchr(at, '"', scan->end - at);
        if (!quote)
            return NULL;
        const char *escape = memchr(at, '\\', quote - at);
        if (!escape)
            return quote + 1;
        at = scan_escape(scan, escape);
    }
    return NULL;
}

static const char *scan_number(Scan *scan, const char *at)
{
    Span number = {.start = at};
    while (at < scan->end && (g_ascii_isdigit(*at) || strchr("+-.eE", *at)))
        at++;
    number.len = at - number.start;
    if (!scan->numbers)
        scan->numbers = g_array_new(FALSE, FALSE, sizeof(Span));
    g_array_append_val(scan->numbers, number);
    return at;
}

static gboolean scan_document(Scan *scan)
{
    const char *at = scan->text;
    while (at && at < scan->end) {
        if (*at == '"')
            at = scan_string(scan, at + 1);
        else if (*at == '-' || g_ascii_isdigit(*at))
            at = scan_number(scan, at);
        else if ((guchar)*at < ' ' && !g_ascii_isspace(*at))
            return FALSE; /* cJSON would take it for a space */
        else
            at++;
    }
    return at != NULL;
}

/* cJSON also takes 01, 1. and -.5, whose spelling must not reach our output. */
static gboolean is_strict_number(Span number)
{
    const char *digits = number.start + (number.start[0] == '-');
    const char *end = number.start + number.len;
    const char *point = memchr(digits, '.', end - digits);
    if (point && (point == digits || point + 1 == end || !g_ascii_isdigit(point[1])))
        return FALSE;
    return digits[0] != '0' || digits + 1 == end || !g_ascii_isdigit(digits[1]);
}

static void keep_spellings(cJSON *value, const GArray *numbers, guint *next)
{
    if (cJSON_IsNumber(value) && *next < numbers->len) {
        Span number = g_array_index(numbers, Span, (*next)++);
        if (is_strict_number(number))
            value->valuestring = strndup(number.start, number.len);
    }
    JSON_EACH (child, value)
        keep_spellings(child, numbers, next);
}

cJSON *json_parse(const char *text, size_t len)
{
    if (len == 0 || memchr(text, '\0', len))
        return NULL;
    Scan scan = {.text = text, .end = text + len};
    gboolean sound = scan_document(&scan);
    g_autoptr(GArray) numbers = scan.numbers;
    g_autofree char *repaired = scan.repaired;
    if (!sound)
        return NULL;

    const char *source = repaired ? repaired : text;
    const char *rest = NULL;
    g_autoptr(cJSON) value = cJSON_ParseWithLengthOpts(source, len, &rest, FALSE);
    if (!value)
        return NULL;
    for (; rest < source + len; rest++) {
        if (!g_ascii_isspace(*rest))
            return NULL;
    }
    guint next = 0;
    if (numbers)
        keep_spellings(value, numbers, &next);
    return g_steal_pointer(&value);
}

cJSON *json_parse_bytes(GBytes *bytes)
{
    gsize len = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &len) : NULL;
    return text ? json_parse(text, len) : NULL;
}

static void append_escape(GString *out, gunichar character)
{
    static const char plain[] = "\"\\\n\r\t";
    const char *known = character && character < 0x80 ? strchr(plain, (int)character) : NULL;
    if (known) {
        g_string_append_c(out, '\\');
        g_string_append_c(out, "\"\\nrt"[known - plain]);
    } else {
        g_string_append_printf(out, "\\u%04x", character);
    }
}

void json_append_text(GString *out, const char *text, size_t len)
{
    const char *end = text + len;
    const char *run = text;
    g_string_append_c(out, '"');
    for (const char *at = text; at < end;) {
        guchar byte = *at;
        if (byte >= 0x20 && byte < 0x7f && byte != '"' && byte != '\\') {
            at++;
            continue;
        }
        gunichar character = byte < 0x80 ? byte : g_utf8_get_char_validated(at, end - at);
        gboolean valid = character <= 0x10ffff;
        const char *next = valid ? g_utf8_next_char(at) : at + 1;
        if (!valid || character < 0xa0 || text_char_reorders(character)) {
            g_string_append_len(out, run, at - run);
            append_escape(out, valid ? character : 0xfffd);
            run = next;
        }
        at = next;
    }
    g_string_append_len(out, run, end - run);
    g_string_append_c(out, '"');
}

static void append_number(GString *out, const cJSON *number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (number->valuestring)
        g_string_append(out, number->valuestring);
    else if (isfinite(number->valuedouble))
        g_string_append(out, g_ascii_formatd(text, sizeof text, "%.15g", number->valuedouble));
    else
        g_string_append(out, "null");
}

/* A negative depth stands for one line. */
static void append_break(GString *out, int depth)
{
    if (depth >= 0)
        g_string_append_printf(out, "\n%*s", depth * 2, "");
}

static void append_value(GString *out, const cJSON *value, int depth);

static void append_children(GString *out, const cJSON *parent, int depth)
{
    gboolean object = cJSON_IsObject(parent);
    int inner = depth < 0 ? depth : depth + 1;
    g_string_append_c(out, object ? '{' : '[');
    JSON_EACH (child, parent) {
        append_break(out, inner);
        if (object) {
            json_append_text(out, child->string, strlen(child->string));
            g_string_append(out, depth < 0 ? ":" : ": ");
        }
        append_value(out, child, inner);
        if (child->next)
            g_string_append_c(out, ',');
        else
            append_break(out, depth);
    }
    g_string_append_c(out, object ? '}' : ']');
}

static void append_value(GString *out, const cJSON *value, int depth)
{
    if (cJSON_IsString(value))
        json_append_text(out, value->valuestring, strlen(value->valuestring));
    else if (cJSON_IsNumber(value))
        append_number(out, value);
    else if (cJSON_IsObject(value) || cJSON_IsArray(value))
        append_children(out, value, depth);
    else if (cJSON_IsBool(value))
        g_string_append(out, cJSON_IsTrue(value) ? "true" : "false");
    else
        g_string_append(out, cJSON_IsRaw(value) ? value->valuestring : "null");
}

void json_append(GString *out, const cJSON *value)
{
    append_value(out, value, -1);
}

static char *print_at(const cJSON *value, int depth)
{
    GString *out = g_string_new(NULL);
    append_value(out, value, depth);
    return g_string_free(out, FALSE);
}

char *json_print(const cJSON *value)
{
    return print_at(value, -1);
}

char *json_print_pretty(const cJSON *value)
{
    return print_at(value, 0);
}

cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

static cJSON *child_named(const cJSON *parent, const char *name, size_t len)
{
    if (cJSON_IsArray(parent))
        return g_ascii_isdigit(*name) ? cJSON_GetArrayItem(parent, strtol(name, NULL, 10)) : NULL;
    JSON_EACH (child, parent) {
        /* The first letter rules out most keys, and saves a call of strncmp. */
        const char *key = child->string;
        if (key && (!len || *key == *name) && strncmp(key, name, len) == 0 && !key[len])
            return child;
    }
    return NULL;
}

cJSON *json_get(const cJSON *value, const char *path)
{
    while (value && *path) {
        size_t len = strcspn(path, ".");
        value = child_named(value, path, len);
        path += len + (path[len] == '.');
    }
    return (cJSON *)value;
}

const char *json_text(const cJSON *value, const char *path)
{
    return cJSON_GetStringValue(json_get(value, path));
}

gint64 json_int(const cJSON *value, const char *path, gint64 otherwise)
{
    const cJSON *number = json_get(value, path);
    if (!cJSON_IsNumber(number))
        return otherwise;
    if (number->valuestring && !strpbrk(number->valuestring, ".eE"))
        return g_ascii_strtoll(number->valuestring, NULL, 10);
    return fabs(number->valuedouble) < 0x1p63 ? (gint64)number->valuedouble : otherwise;
}

gboolean json_true(const cJSON *value, const char *path)
{
    return cJSON_IsTrue(json_get(value, path));
}

Maybe json_maybe(const cJSON *value, const char *path)
{
    const cJSON *flag = json_get(value, path);
    if (!cJSON_IsBool(flag))
        return MAYBE_UNKNOWN;
    return cJSON_IsTrue(flag) ? MAYBE_TRUE : MAYBE_FALSE;
}

gboolean json_is(const cJSON *value, const char *path, const char *text)
{
    const char *found = json_text(value, path);
    return found && text && strcmp(found, text) == 0;
}

GStrv json_strv(const cJSON *value)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    if (cJSON_IsString(value))
        g_strv_builder_add(texts, value->valuestring);
    JSON_EACH (item, value) {
        if (cJSON_IsString(item))
            g_strv_builder_add(texts, item->valuestring);
    }
    return g_strv_builder_end(texts);
}

void json_set(cJSON *object, const char *key, cJSON *value)
{
    if (!value)
        value = cJSON_CreateNull();
    if (json_member(object, key))
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    else
        cJSON_AddItemToObject(object, key, value);
}

void json_set_text(cJSON *object, const char *key, const char *text)
{
    json_set(object, key, text ? cJSON_CreateString(text) : NULL);
}

void json_set_int(cJSON *object, const char *key, gint64 number)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, number);
    cJSON *value = cJSON_CreateNumber((double)number);
    value->valuestring = strdup(text);
    json_set(object, key, value);
}

void json_set_bool(cJSON *object, const char *key, gboolean value)
{
    json_set(object, key, cJSON_CreateBool(value));
}

void json_set_maybe(cJSON *object, const char *key, Maybe value)
{
    json_set(object, key, value == MAYBE_UNKNOWN ? NULL : cJSON_CreateBool(value == MAYBE_TRUE));
}

void json_set_strv(cJSON *object, const char *key, const char *const *texts)
{
    cJSON *array = cJSON_CreateArray();
    for (; texts && *texts; texts++)
        cJSON_AddItemToArray(array, cJSON_CreateString(*texts));
    json_set(object, key, array);
}

cJSON *json_push_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

cJSON *json_copy(const cJSON *value)
{
    return cJSON_Duplicate(value, TRUE);
}

void json_merge(cJSON *object, const cJSON *overlay)
{
    if (!cJSON_IsObject(overlay))
        return;
    JSON_EACH (member, overlay) {
        cJSON *existing = json_member(object, member->string);
        if (cJSON_IsObject(existing) && cJSON_IsObject(member))
            json_merge(existing, member);
        else
            json_set(object, member->string, json_copy(member));
    }
}
