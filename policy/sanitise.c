/* A trace keeps what might be source code. A target is committed, so here doubt means removal. */
#include "policy/sanitise.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/placeholder.h"
#include "trace/credential_value.h"

#define WHY_SECRET "it may be a credential"

#define SECRET_NAME                                                                                \
    "(?:key|token|secret|password|passwd|passphrase|pass|pwd|_pat|webhook|webhook_url)"
#define SECRET_SETTING "(?i)" SECRET_NAME "\\z|headers(\\.|\\z)"
#define SECRET_VARIABLE "(?i)key|token|secret|pass|pwd|cred|auth|cookie|session|dsn|(\\b|_)pat\\z"
#define SECRET_FILE "(?i)(\\A|/)\\.[^/]*\\z|(key|token|secret|passw|cred|auth|cookie|env)[^/]*\\z"
/* A variable's value is kept only if it is a short word, a number or a path. */
#define PLAIN_VALUE "\\A([\\w.,-]{0,8}|[a-z.,_-]{0,24}|(\\$\\{?\\w+\\}?|~|\\.)?/[\\w./:${}~ -]*)\\z"
#define OPAQUE_RUN "(?=[\\w+=-]*\\d)(?=[\\w+=-]*[A-Za-z])[\\w+=-]{20,}"

/* Values that a name or an address marks as secret. */
#define QUOTE "\\\\*+[\"']?"
#define ASSIGNED QUOTE "\\s*[:=]\\s*" QUOTE
/* The :* that ends a rule is no part of its value. */
#define NAMED_VALUE                                                                                \
    SECRET_NAME ASSIGNED "\\K(?=[\\w+/:.=@-]*\\d)(?![/.])(?:[\\w+/.=@-]|:(?!\\*)){12,}+(?![(\\[])"
#define SECRET_WORD                                                                                \
    "(?:key|token|secret|pass|pwd|cred|auth(?!or(?!iz))|cookie|webhook)[\\w-]{0,40}+(?<!id)"
#define NAMED_ID                                                                                   \
    "(?:" SECRET_WORD ASSIGNED "|(?<![\\w-])--[\\w-]{0,40}?" SECRET_WORD " +" QUOTE                \
    ")\\K[[:xdigit:]][[:xdigit:]-]{15,}+(?!\\w)"
#define WEBHOOK_PATH "https://[\\w.]+/(?:services|api/webhooks)/\\K[\\w/-]{20,}"
#define SECRET_IN_TEXT "(?i)" NAMED_VALUE "|" NAMED_ID "|" WEBHOOK_PATH

/* Values that only their randomness gives away. */
#define PATH_WORD "[A-Z]?[a-z]{3,}+(?![\\w+=])"
#define PATH_OF_WORDS "/?[a-z]{3,}+/|(?:[\\w+/]*/)?" PATH_WORD "[\\w+/]*/" PATH_WORD
/* It has both cases. A path starts with a word or has two, which chance seldom makes. */
#define SLASHED_BASE64                                                                             \
    "(?<![\\w+/.~$}-])(?=[\\w+/]*[a-z])(?=[\\w+/]*[A-Z])(?!" PATH_OF_WORDS                         \
    ")(?=[\\w+]*/)[[:alnum:]+/]{20,}+=*+(?![\\w.-])"
#define FILE_PATH "(?<![^\\s\"'(=])[\\w.~${}-]*/(?!/[\\w.-]+\\.\\w)[^\\s\"';|&]*"
#define HOST_NAME "(?<![\\w+.-])(?:[a-z\\d-]++\\.)+[a-z]{2,}+(?![\\w+-])"
#define NAMED_HASH "(?i:sha\\d+|hash|sum)\\W{1,5}[[:xdigit:]]+\\b"
#define MCP_TOOL "mcp__[\\w-]+"
#define ESCAPE "\\\\(?:u....|.)"
/* Outside all of those, and not the letters of a pattern's [class]. */
#define LONG_WORD                                                                                  \
    SLASHED_BASE64 "|(?:" FILE_PATH "|" HOST_NAME "|" NAMED_HASH "|" MCP_TOOL "|" ESCAPE           \
                   ")(*SKIP)(*FAIL)|[\\w+-]{16,}+(?!\\])"
/* Hex and short parts in small letters: a commit, a UUID, i-0a1b2c3d4e5f67890,
 * web-7d4b9c8f6d-x2k9p. */
#define ID "\\A[_-]*+(?:(?:[[:xdigit:]]++|[a-z\\d]{1,15}+)(?:[_-]++|\\z))++\\z"
#define REPORT_COLUMNS 120

struct Sanitiser {
    const UserPaths *paths;
    SanitiseReport report;
    void *data;
    Redactor *redactor;
    GHashTable *placeholders; /* by the credential that each stands for */
};

Sanitiser *sanitiser_new(const UserPaths *paths, SanitiseReport report, void *data)
{
    Sanitiser *sanitiser = g_new(Sanitiser, 1);
    *sanitiser = (Sanitiser){
        .paths = paths,
        .report = report,
        .data = data,
        .redactor = redactor_new(),
        .placeholders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return sanitiser;
}

void sanitiser_free(Sanitiser *sanitiser)
{
    if (!sanitiser)
        return;
    redactor_free(sanitiser->redactor);
    g_hash_table_unref(sanitiser->placeholders);
    g_free(sanitiser);
}

/* Paths in `key` are mapped. `value` is NULL unless it is text. */
static const char *reason_to_drop(const Sanitiser *sanitiser, const char *key, const char *value)
{
    if (value && g_str_has_prefix(key, "env.") && pattern_match(SECRET_VARIABLE, key))
        return WHY_SECRET;
    ARRAY_EACH (const DropRule, rule, sanitiser->paths->profile->init.drop) {
        if (pattern_match(rule->match, key))
            return rule->why;
    }
    if (value && g_str_has_prefix(key, "env.")) {
        g_autofree char *placed = user_paths_map_text(sanitiser->paths, value);
        return pattern_match(PLAIN_VALUE, placed) ? NULL : WHY_SECRET;
    }
    /* There a key is a path to guard, such as ~/.pgpass, and its value a decision. */
    if (g_str_has_prefix(key, "permissions."))
        return NULL;
    return value && pattern_match(SECRET_SETTING, key) ? WHY_SECRET : NULL;
}

/* Reports it if so. */
static gboolean should_drop(Sanitiser *sanitiser, const char *path, const char *key,
                            const char *value)
{
    const char *why = reason_to_drop(sanitiser, key, value);
    g_autofree char *what = g_strdup_printf("%s in %s", key, path);
    if (why)
        sanitiser->report(sanitiser->data, SANITISE_DROPPED, what, why);
    return why != NULL;
}

static void drop_from_json(Sanitiser *sanitiser, const char *path, cJSON *parent,
                           const char *prefix)
{
    for (cJSON *child = json_first(parent), *next; child; child = next) {
        next = child->next;
        g_autofree char *name =
            child->string ? user_paths_map_text(sanitiser->paths, child->string) : NULL;
        g_autofree char *key = g_strconcat(prefix, *prefix && name ? "." : "", name, NULL);
        if (child->string && should_drop(sanitiser, path, key, cJSON_GetStringValue(child)))
            cJSON_Delete(cJSON_DetachItemViaPointer(parent, child));
        else
            drop_from_json(sanitiser, path, child, key);
    }
}

/* From an opening quote to after the closing one. */
static const char *skip_toml_string(const char *at)
{
    size_t quote_len = at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    const char *end = at + quote_len;
    while (*end && strncmp(end, at, quote_len) != 0)
        end += *at == '"' && *end == '\\' && end[1] ? 2 : 1;
    while (*end == *at)
        end++;
    return end;
}

/* Reads a table's header or a key and its value, without comments: they hold old keys. */
static char *read_toml_statement(const char **at)
{
    GString *statement = g_string_new(NULL);
    for (int depth = 0; **at && (depth > 0 || **at != '\n');) {
        const char *start = *at;
        if (*start == '#') {
            *at += strcspn(start, "\n");
            continue;
        }
        *at = *start == '"' || *start == '\'' ? skip_toml_string(start) : start + 1;
        depth += (*start == '[' || *start == '{') - (*start == ']' || *start == '}');
        g_string_append_len(statement, start, *at - start);
    }
    *at += **at == '\n';
    return g_strstrip(g_string_free(statement, FALSE));
}

/* Appends the dotted key that a statement starts with, unquoted. Returns what follows it. */
static const char *read_toml_key(const Sanitiser *sanitiser, const char *at, GString *key)
{
    while (*at && *at != '=' && *at != ']') {
        gboolean quoted = *at == '"' || *at == '\'';
        const char *end = quoted ? skip_toml_string(at) : at + 1;
        if (quoted) {
            g_autofree char *part = g_strndup(at + 1, MAX(end - at - 2, 0));
            g_autofree char *mapped = user_paths_map_text(sanitiser->paths, part);
            g_string_append(key, mapped);
        } else if (!g_ascii_isspace(*at) && *at != '[') {
            g_string_append_c(key, *at);
        }
        at = end;
    }
    return at + strspn(at, "= \t");
}

static char *drop_from_toml(Sanitiser *sanitiser, const char *path, const char *text)
{
    GString *kept = g_string_new(NULL);
    g_autoptr(GString) table = g_string_new(NULL);
    gboolean table_dropped = FALSE;
    while (*text) {
        g_autofree char *statement = read_toml_statement(&text);
        gboolean dropped = table_dropped || !*statement;
        if (*statement == '[') {
            read_toml_key(sanitiser, statement, g_string_truncate(table, 0));
            dropped = table_dropped = should_drop(sanitiser, path, table->str, NULL);
            g_string_append_c(table, '.');
        } else if (!dropped) {
            g_autoptr(GString) key = g_string_new(table->str);
            const char *value = read_toml_key(sanitiser, statement, key);
            dropped = should_drop(sanitiser, path, key->str,
                                  *value && strchr("\"'{", *value) ? value : NULL);
        }
        if (!dropped)
            g_string_append_printf(kept, "%s%s\n", *statement == '[' && kept->len ? "\n" : "",
                                   statement);
    }
    return g_string_free(kept, FALSE);
}

char *sanitiser_drop_settings(Sanitiser *sanitiser, const char *path, const char *text,
                              GError **error)
{
    if (g_str_has_suffix(path, ".toml"))
        return drop_from_toml(sanitiser, path, text);
    if (!g_str_has_suffix(path, ".json") || !text[strspn(text, " \t\n")])
        return g_strdup(text);
    g_autoptr(cJSON) settings = json_parse(text, strlen(text));
    if (!settings) {
        error_set(error, ERROR_INPUT,
                  "%s is not valid JSON, so its credentials cannot be told from its policy; "
                  "\"jq . FILE\" shows where it goes wrong",
                  path);
        return NULL;
    }
    drop_from_json(sanitiser, path, settings, "");
    g_autofree char *printed = json_print_pretty(settings);
    return g_strconcat(printed, "\n", NULL);
}

static void mark_edited(void *data, SanitiseEdit edit, const char *what, const char *why)
{
    *(gboolean *)data = TRUE;
}

char *sanitise_settings(const Profile *profile, const Folders *folders, const char *path,
                        const char *text)
{
    g_autofree char *home = g_strdup(folders->home);
    g_autofree char *project = g_strdup(folders->workspace);
    UserPaths paths = {.profile = profile, .home = home, .project = project};
    gboolean edited = FALSE;
    Sanitiser sanitiser = {.paths = &paths, .report = mark_edited, .data = &edited};
    g_autofree char *kept = sanitiser_drop_settings(&sanitiser, path, text, NULL);
    return edited ? g_steal_pointer(&kept) : g_strdup(text);
}

/* A text on which the pattern gives up is replaced whole. */
static char *replace_all(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *replaced = g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(replacement);
}

/* What a trace would replace, and what is named as a secret. */
static char *redact(Redactor *redactor, const char *text)
{
    g_autofree char *redacted = redactor_text(redactor, text);
    return replace_all(redacted ? redacted : text, SECRET_IN_TEXT, REDACTED);
}

void sanitiser_learn(Sanitiser *sanitiser, const char *text)
{
    g_free(redactor_text(sanitiser->redactor, text));
    g_autoptr(GRegex) regex = g_regex_new(SECRET_IN_TEXT, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *value = g_match_info_fetch(match, 0);
        redactor_learn_header(sanitiser->redactor, "authorization", value);
    }
}

static gboolean replace_if_random(const GMatchInfo *match, GString *out, gpointer data)
{
    g_autofree char *word = g_match_info_fetch(match, 0);
    gboolean is_alphabet = strstr(word, "abcdef") || strstr(word, "ABCDEF");
    gboolean is_random = credential_value_kind((Slice){word, strlen(word)}) == VALUE_RANDOM;
    g_string_append(out, is_random && !is_alphabet && !pattern_match(ID, word) ? REDACTED : word);
    return FALSE;
}

/* A rule or a hook that has lost a value no longer does quite what the real one does. */
static void report_changed_lines(Sanitiser *sanitiser, const char *path, const char *clean)
{
    g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!strstr(*line, PLACEHOLDER_PREFIX))
            continue;
        g_autofree char *brief = text_line(g_strstrip(*line), REPORT_COLUMNS);
        g_autofree char *what = g_strdup_printf("%s in %s", brief, path);
        sanitiser->report(
            sanitiser->data, SANITISE_REPLACED, what,
            "what may be a credential is now a placeholder, so it no longer matches or "
            "uses the real value");
    }
}

char *sanitiser_replace_credentials(Sanitiser *sanitiser, const char *path, const char *text)
{
    sanitiser_learn(sanitiser, text);
    g_autofree char *named = redact(sanitiser->redactor, text);
    g_autoptr(GRegex) regex = g_regex_new(LONG_WORD, G_REGEX_RAW, 0, NULL);
    g_autofree char *redacted =
        g_regex_replace_eval(regex, named, -1, 0, 0, replace_if_random, NULL, NULL);
    /* A text on which the pattern gives up still loses what is named. */
    char *clean = placeholder_fill(sanitiser->placeholders, text, redacted ? redacted : named);
    if (!g_str_equal(clean, text))
        report_changed_lines(sanitiser, path, clean);
    return clean;
}

gboolean sanitise_finds_credential(Redactor *redactor, const char *text)
{
    g_autofree char *before = replace_all(text, PLACEHOLDER_PATTERN, REDACTED);
    g_autofree char *after = redact(redactor, before);
    return g_strcmp0(before, after) != 0;
}

gboolean sanitiser_suspects(Sanitiser *sanitiser, const char *path, const char *text)
{
    if (pattern_match(SECRET_FILE, path) || credential_is_file(path))
        return TRUE;
    return text && (sanitise_finds_credential(sanitiser->redactor, text) ||
                    pattern_match(OPAQUE_RUN, text));
}
