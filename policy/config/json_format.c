/* cJSON keeps no positions and takes no comments, so the structure is read here, and each string,
 * number and word by base/json.h. */
#include <string.h>

#include "policy/config/formats.h"

typedef struct {
    ConfigReading *reading;
    gboolean comments;
    gboolean trailing_commas;
    const char *at;
    guint line;
    guint depth;
} Parser;

static gsize offset_of(const Parser *parser)
{
    return parser->at - parser->reading->text;
}

static void move_to(Parser *parser, const char *place)
{
    for (; parser->at < place; parser->at++)
        parser->line += *parser->at == '\n';
}

/* It stops at a comment that is not allowed or never ends, which the next step then reports. */
static void skip_blank(Parser *parser)
{
    for (;;) {
        move_to(parser, parser->at + strspn(parser->at, " \t\r\n"));
        const char *at = parser->at;
        const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (parser->comments && close)
            move_to(parser, close + 2);
        else if (parser->comments && at[0] == '/' && at[1] == '/')
            move_to(parser, at + strcspn(at, "\n"));
        else
            return;
    }
}

static cJSON *fail_expected(Parser *parser, const char *wanted)
{
    const char *at = parser->at;
    const char *cause = NULL;
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
        cause = parser->comments ? "this comment never ends" : "this file cannot hold comments";
    if (cause)
        return config_reading_fail(parser->reading, parser->line, "%s", cause);
    return config_reading_fail(parser->reading, parser->line, "expected %s%s", wanted,
                               *at ? "" : ", but the file ends");
}

static cJSON *read_string(Parser *parser)
{
    const char *end = parser->at + 1;
    while (*end != '"' && (guchar)*end >= ' ')
        end += end[0] == '\\' && (guchar)end[1] >= ' ' ? 2 : 1;
    if (*end != '"')
        return config_reading_fail(parser->reading, parser->line,
                                   "a string is not closed, or holds a tab or a line break");
    cJSON *string = json_parse(parser->at, end + 1 - parser->at);
    parser->at = end + 1;
    if (!string)
        return config_reading_fail(parser->reading, parser->line,
                                   "a string has an unknown escape; write a backslash as \\\\");
    return string;
}

static cJSON *read_word(Parser *parser)
{
    size_t len = strspn(parser->at, G_CSET_a_2_z G_CSET_DIGITS "E+-.");
    g_autoptr(cJSON) word = json_parse(parser->at, len);
    /* A number keeps its spelling only if that is JSON's. */
    if (!word || (cJSON_IsNumber(word) && !word->valuestring))
        return fail_expected(parser, "a value");
    parser->at += len;
    return g_steal_pointer(&word);
}

static void forget_spans(Parser *parser, const cJSON *node)
{
    g_hash_table_remove(parser->reading->spans, node);
    JSON_EACH (child, node)
        forget_spans(parser, child);
}

/* `members` has those of `object` by their keys. */
static void set_member(Parser *parser, cJSON *object, GHashTable *members, const char *key,
                       cJSON *value)
{
    cJSON *earlier = g_hash_table_lookup(members, key);
    value->string = strdup(key);
    g_hash_table_replace(members, value->string, value);
    if (!earlier) {
        cJSON_AddItemToArray(object, value);
        return;
    }
    ConfigSpan *span = g_hash_table_lookup(parser->reading->spans, value);
    span->earlier = g_hash_table_lookup(parser->reading->spans, earlier);
    g_hash_table_steal(parser->reading->spans, earlier);
    forget_spans(parser, earlier);
    cJSON_ReplaceItemViaPointer(object, earlier, value);
}

static cJSON *read_value(Parser *parser);

static cJSON *read_key(Parser *parser)
{
    if (*parser->at != '"')
        return fail_expected(parser, "a key in double quotes");
    g_autoptr(cJSON) key = read_string(parser);
    if (!key)
        return NULL;
    skip_blank(parser);
    if (*parser->at != ':')
        return fail_expected(parser, "a colon after the key");
    parser->at++;
    skip_blank(parser);
    return g_steal_pointer(&key);
}

/* `members` is NULL for an array. */
static gboolean read_child(Parser *parser, cJSON *parent, GHashTable *members)
{
    guint line = parser->line;
    gsize start = offset_of(parser);
    g_autoptr(cJSON) key = members ? read_key(parser) : NULL;
    cJSON *value = key || !members ? read_value(parser) : NULL;
    if (!value)
        return FALSE;
    config_reading_mark(parser->reading, value, line, start, offset_of(parser));
    if (members)
        set_member(parser, parent, members, key->valuestring, value);
    else
        cJSON_AddItemToArray(parent, value);
    return TRUE;
}

static cJSON *read_children(Parser *parser)
{
    gboolean is_object = *parser->at++ == '{';
    char closer = is_object ? '}' : ']';
    g_autoptr(cJSON) parent = is_object ? cJSON_CreateObject() : cJSON_CreateArray();
    g_autoptr(GHashTable) members = is_object ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    skip_blank(parser);
    while (*parser->at != closer) {
        if (!read_child(parser, parent, members))
            return NULL;
        skip_blank(parser);
        if (*parser->at == closer)
            break;
        if (*parser->at != ',')
            return fail_expected(parser, is_object ? "a comma or }" : "a comma or ]");
        guint comma_line = parser->line;
        parser->at++;
        skip_blank(parser);
        if (*parser->at == closer && !parser->trailing_commas)
            return config_reading_fail(parser->reading, comma_line,
                                       "this file cannot have a comma before %c", closer);
    }
    parser->at++;
    return g_steal_pointer(&parent);
}

static cJSON *read_value(Parser *parser)
{
    if (*parser->at == '"')
        return read_string(parser);
    if (*parser->at != '{' && *parser->at != '[')
        return read_word(parser);
    if (++parser->depth > CONFIG_MAX_DEPTH)
        return config_reading_fail(parser->reading, parser->line, "nested more than %d deep",
                                   CONFIG_MAX_DEPTH);
    cJSON *parent = read_children(parser);
    parser->depth--;
    return parent;
}

cJSON *config_read_json(ConfigReading *reading, gboolean comments, gboolean trailing_commas)
{
    Parser parser = {reading, comments, trailing_commas, .at = reading->text, .line = 1};
    skip_blank(&parser);
    g_autoptr(cJSON) root = *parser.at ? read_value(&parser) : cJSON_CreateObject();
    if (!root)
        return NULL;
    skip_blank(&parser);
    return *parser.at ? fail_expected(&parser, "the end of the file") : g_steal_pointer(&root);
}
