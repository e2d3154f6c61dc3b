/* Nothing is evaluated. The text is cut into tokens, and is a tree only if they are all calls whose
 * arguments are strings and lists. */
#include <string.h>

#include "base/array.h"
#include "policy/config/formats.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

typedef enum {
    TOKEN_WORD, /* a name, a number, or a string with an escape or prefix that we do not know */
    TOKEN_STRING,
    TOKEN_SIGN,
    TOKEN_LINE, /* a statement starts; the text is its indentation */
} TokenKind;

typedef struct {
    TokenKind kind;
    char *text; /* of a string, its value */
    guint line;
    gsize start;
    gsize end;
} Token;

static void token_free(gpointer data)
{
    g_free(((Token *)data)->text);
    g_free(data);
}

/* NULL if it has an escape other than the plain ones. */
static char *string_value(const char *at, const char *end, gboolean raw)
{
    static const char escapes[] = "\\\"'nrt";
    g_autoptr(GString) value = g_string_new(NULL);
    for (; at < end; at++) {
        const char *known = *at == '\\' ? strchr(escapes, at[1]) : NULL;
        if (*at == '\\' && (raw ? at[1] == '"' || at[1] == '\'' : !known))
            return NULL;
        if (known && !raw) {
            g_string_append_c(value, "\\\"'\n\r\t"[known - escapes]);
            at++;
        } else if (*at != '\r') {
            g_string_append_c(value, *at);
        }
    }
    return g_strdup(value->str);
}

/* Returns the end of the string that starts at `start`, or NULL if it is not closed. */
static const char *scan_string(const char *start, size_t prefix_len, Token *token)
{
    const char *open = start + prefix_len;
    size_t quotes = open[1] == *open && open[2] == *open ? 3 : 1;
    const char *close = open + quotes;
    for (; strncmp(close, open, quotes) != 0; close += close[0] == '\\' && close[1] ? 2 : 1) {
        if (!*close || (*close == '\n' && quotes == 1))
            return NULL;
    }
    gboolean raw = prefix_len == 1 && *start == 'r';
    token->text = raw || !prefix_len ? string_value(open + quotes, close, raw) : NULL;
    token->kind = token->text ? TOKEN_STRING : TOKEN_WORD;
    return close + quotes;
}

static const char *scan_token(const char *at, Token *token)
{
    size_t name_len = strspn(at, NAME_CHARACTERS);
    const char *end = at + MAX(name_len, 1);
    token->kind = name_len ? TOKEN_WORD : TOKEN_SIGN;
    if (strspn(at, "rbf") == name_len && (at[name_len] == '"' || at[name_len] == '\''))
        end = scan_string(at, name_len, token);
    if (end && !token->text)
        token->text = g_strndup(at, end - at);
    return end;
}

static gboolean is_sign(const Token *token, const char *signs)
{
    return token->kind == TOKEN_SIGN && strchr(signs, *token->text);
}

/* `open` has the brackets that are not closed yet. */
static gboolean track_brackets(ConfigReading *reading, GPtrArray *open, Token *token)
{
    if (is_sign(token, "([{"))
        g_ptr_array_add(open, token);
    if (!is_sign(token, ")]}"))
        return TRUE;
    const Token *opener = open->len ? g_ptr_array_remove_index(open, open->len - 1) : NULL;
    if (opener && strchr("()[]{}", *opener->text)[1] == *token->text)
        return TRUE;
    config_reading_fail(reading, token->line, "this %s matches no bracket", token->text);
    return FALSE;
}

static Token *add_token(GPtrArray *tokens, guint line, gsize start)
{
    Token *token = g_new0(Token, 1);
    token->line = line;
    token->start = token->end = start;
    g_ptr_array_add(tokens, token);
    return token;
}

/* The last token is a TOKEN_LINE. */
static gboolean scan(ConfigReading *reading, GPtrArray *tokens)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    const char *statement = reading->text; /* NULL once it has a token */
    guint line = 1;
    for (const char *at = reading->text, *end = NULL; *at; at = end) {
        end = at + 1;
        if (*at == '#') {
            end = at + strcspn(at, "\n");
        } else if (g_str_has_prefix(at, "\\\n") || g_str_has_prefix(at, "\\\r\n")) {
            end = strchr(at, '\n') + 1;
        } else if (*at == '\n' && open->len == 0) {
            statement = end;
        } else if (!g_ascii_isspace(*at)) {
            if (statement) {
                Token *indent = add_token(tokens, line, at - reading->text);
                indent->kind = TOKEN_LINE;
                indent->text = g_strndup(statement, strspn(statement, " \t"));
                statement = NULL;
            }
            Token *token = add_token(tokens, line, at - reading->text);
            if (!(end = scan_token(at, token))) {
                config_reading_fail(reading, line, "a string is not closed");
                return FALSE;
            }
            token->end = end - reading->text;
            if (!track_brackets(reading, open, token))
                return FALSE;
        }
        for (const char *passed = at; passed < end; passed++)
            line += *passed == '\n';
    }
    add_token(tokens, line, reading->len)->kind = TOKEN_LINE;
    const Token *unclosed = open->len ? open->pdata[open->len - 1] : NULL;
    if (unclosed)
        config_reading_fail(reading, unclosed->line, "this %s is not closed", unclosed->text);
    return !unclosed;
}

typedef struct {
    ConfigReading *reading;
    Token **at;
} Parser;

static gboolean accept(Parser *parser, const char *sign)
{
    gboolean found = is_sign(*parser->at, sign);
    parser->at += found;
    return found;
}

/* The node ends with the token that was read last. */
static void mark(Parser *parser, const cJSON *node, const Token *first)
{
    config_reading_mark(parser->reading, node, first->line, first->start, parser->at[-1]->end);
}

/* This and the next two give NULL for what is not literal. */
static cJSON *read_literal(Parser *parser, guint depth)
{
    if ((*parser->at)->kind == TOKEN_STRING)
        return cJSON_CreateString((*parser->at++)->text);
    if (depth > CONFIG_MAX_DEPTH || !accept(parser, "["))
        return NULL;
    g_autoptr(cJSON) list = cJSON_CreateArray();
    while (!accept(parser, "]")) {
        const Token *first = *parser->at;
        cJSON *item = read_literal(parser, depth + 1);
        if (!cJSON_AddItemToArray(list, item))
            return NULL;
        mark(parser, item, first);
        if (!accept(parser, ",") && !is_sign(*parser->at, "]"))
            return NULL;
    }
    return g_steal_pointer(&list);
}

static cJSON *read_arguments(Parser *parser)
{
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint position = 0; !accept(parser, ")"); position++) {
        const Token *first = *parser->at;
        gboolean named = first->kind == TOKEN_WORD && g_ascii_isalpha(*first->text) &&
                         is_sign(parser->at[1], "=");
        if (named ? !g_hash_table_add(names, first->text) : g_hash_table_size(names) > 0)
            return NULL;
        parser->at += named ? 2 : 0;
        g_autofree char *key = named ? g_strdup(first->text) : g_strdup_printf("%u", position);
        cJSON *value = read_literal(parser, 0);
        if (!cJSON_AddItemToObject(arguments, key, value))
            return NULL;
        mark(parser, value, first);
        if (!accept(parser, ",") && !is_sign(*parser->at, ")"))
            return NULL;
    }
    return g_steal_pointer(&arguments);
}

static cJSON *read_calls(Parser *parser)
{
    g_autoptr(cJSON) root = cJSON_CreateObject();
    while ((*parser->at)->text) {
        const Token *indent = *parser->at++;
        const Token *name = *parser->at++;
        if (indent->kind != TOKEN_LINE)
            return NULL;
        if (*indent->text)
            return config_reading_fail(parser->reading, indent->line,
                                       "a statement here must start at the left margin");
        /* A string alone is a comment. */
        if (name->kind == TOKEN_STRING && (*parser->at)->kind == TOKEN_LINE)
            continue;
        gboolean is_call = name->kind == TOKEN_WORD && accept(parser, "(");
        cJSON *call = is_call ? read_arguments(parser) : NULL;
        if (!call)
            return NULL;
        mark(parser, call, name);
        if (!json_member(root, name->text))
            config_reading_mark(parser->reading, cJSON_AddArrayToObject(root, name->text),
                                name->line, name->start, name->start);
        cJSON_AddItemToArray(json_member(root, name->text), call);
    }
    return g_steal_pointer(&root);
}

/* A statement to a line, indented by its depth, with one way to quote and no comma that ends a
 * list. */
static char *print_program(const GPtrArray *tokens)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GArray) indents = g_array_new(FALSE, FALSE, sizeof(size_t));
    ARRAY_EACH (const Token, token, tokens) {
        if (token->kind == TOKEN_LINE) {
            size_t width = token->text ? strlen(token->text) : 0;
            while (indents->len && g_array_index(indents, size_t, indents->len - 1) >= width)
                g_array_set_size(indents, indents->len - 1);
            g_string_append_printf(out, "\n%*s", (int)indents->len, "");
            g_array_append_val(indents, width);
        } else if (token->kind == TOKEN_STRING) {
            json_append_text(out, token->text, strlen(token->text));
        } else if (!is_sign(token, ",") || !is_sign(tokens->pdata[token_at + 1], "]}")) {
            g_string_append_printf(out, "%s ", token->text);
        }
    }
    return g_string_free(out, FALSE);
}

cJSON *config_read_starlark(ConfigReading *reading)
{
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(token_free);
    if (!scan(reading, tokens))
        return NULL;
    cJSON *root = read_calls(&(Parser){reading, (Token **)tokens->pdata});
    if (root || reading->fault)
        return root;
    g_hash_table_remove_all(reading->spans);
    reading->program = print_program(tokens);
    return cJSON_CreateObject();
}

static void append_literal(GString *out, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        g_autoptr(GString) text = g_string_new(value->valuestring);
        g_string_replace(text, "\\", "\\\\", 0);
        g_string_replace(text, "\"", "\\\"", 0);
        g_string_replace(text, "\n", "\\n", 0);
        g_string_replace(text, "\r", "\\r", 0);
        g_string_append_printf(out, "\"%s\"", text->str);
        return;
    }
    g_string_append_c(out, '[');
    JSON_EACH (item, value) {
        append_literal(out, item);
        g_string_append(out, item->next ? ", " : "");
    }
    g_string_append_c(out, ']');
}

char *config_print_starlark(const cJSON *root)
{
    GString *out = g_string_new(NULL);
    JSON_EACH (calls, cJSON_IsObject(root) ? root : NULL) {
        JSON_EACH (call, calls) {
            g_string_append_printf(out, "%s(", calls->string);
            JSON_EACH (argument, cJSON_IsObject(call) ? call : NULL) {
                if (!g_ascii_isdigit(*argument->string))
                    g_string_append_printf(out, "%s=", argument->string);
                append_literal(out, argument);
                g_string_append(out, argument->next ? ", " : "");
            }
            g_string_append(out, ")\n");
        }
    }
    return g_string_free(out, FALSE);
}
