/* A trace keeps what might be source code. A target is committed, so here doubt means removal. */
#include "policy/sanitise.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "policy/placeholder.h"
#include "policy/settings_filter.h"
#include "trace/credential_value.h"

#define SECRET_NAME                                                                                \
    "(?:key|token|secret|password|passwd|passphrase|pass|pwd|_pat|webhook|webhook_url)"
#define SECRET_FILE "(?i)(\\A|/)\\.[^/]*\\z|(key|token|secret|passw|cred|auth|cookie|env)[^/]*\\z"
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
#define NAMED_ARGUMENT                                                                             \
    "(?:-pass\\w* +pass:|\\bset +\\w*(?:secret|token)\\w* +|\\bX-Auth: "                           \
    "*)\\K(?!REDACTED)[\\w+/.=@-]{6,}+"
#define SECRET_IN_TEXT "(?i)" NAMED_ARGUMENT "|" NAMED_VALUE "|" NAMED_ID "|" WEBHOOK_PATH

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
#define UNPARSED_LINE "The real file does not parse at this line, and its text is left out\n"

struct Sanitiser {
    const Profile *profile;
    const UserPaths *paths;
    SanitiseReport report;
    void *data;
    Redactor *redactor;
    GHashTable *placeholders; /* by the credential that each stands for */
};

Sanitiser *sanitiser_new(const Profile *profile, const UserPaths *paths, SanitiseReport report,
                         void *data)
{
    Sanitiser *sanitiser = g_new(Sanitiser, 1);
    *sanitiser = (Sanitiser){
        .profile = profile,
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

/* A file whose settings are being dropped. */
typedef struct {
    Sanitiser *sanitiser;
    const char *path;
} FilteredFile;

static void report_dropped(void *data, const char *key, const char *why)
{
    const FilteredFile *file = data;
    g_autofree char *what = g_strdup_printf("%s in %s", key, file->path);
    file->sanitiser->report(file->sanitiser->data, SANITISE_DROPPED, what, why);
}

char *sanitiser_drop_settings(Sanitiser *sanitiser, const char *path, const char *text)
{
    SettingsFilter filter = {&sanitiser->profile->init, sanitiser->paths, report_dropped,
                             &(FilteredFile){sanitiser, path}};
    ConfigFault fault = {0};
    char *kept = settings_filter_apply(&filter, path, text, &fault);
    if (kept)
        return kept;
    g_autofree char *cause = fault.cause;
    g_autofree char *place = g_strdup_printf("%s:%u", path, fault.line);
    /* A harness may read front matter that is no YAML, and what follows it is prose. */
    gboolean is_safe =
        config_format_of(path) == CONFIG_FRONT_MATTER || !settings_filter_suspects(&filter, text);
    g_autofree char *why =
        g_strconcat(cause,
                    is_safe ? "; the file is taken as it is"
                            : "; the file may hold a credential, so only its fault is taken",
                    NULL);
    sanitiser->report(sanitiser->data, SANITISE_UNPARSED, place, why);
    if (is_safe)
        return g_strdup(text);
    g_autofree char *lines = g_strnfill(MAX(fault.line, 1) - 1, '\n');
    return g_strconcat(lines, UNPARSED_LINE, NULL);
}

static void mark_edited(void *data, const char *key, const char *why)
{
    *(gboolean *)data = TRUE;
}

char *sanitise_settings(const Profile *profile, const UserPaths *paths, const char *path,
                        const char *text)
{
    gboolean edited = FALSE;
    SettingsFilter filter = {&profile->init, paths, mark_edited, &edited};
    ConfigFault fault = {0};
    g_autofree char *kept = settings_filter_apply(&filter, path, text, &fault);
    g_free(fault.cause);
    return kept && edited ? g_steal_pointer(&kept) : g_strdup(text);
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

/* A text on which the pattern gives up still loses what is named. */
static char *redact_all(Redactor *redactor, const char *text)
{
    g_autofree char *named = redact(redactor, text);
    g_autoptr(GRegex) regex = g_regex_new(LONG_WORD, G_REGEX_RAW, 0, NULL);
    char *redacted = g_regex_replace_eval(regex, named, -1, 0, 0, replace_if_random, NULL, NULL);
    return redacted ? redacted : g_steal_pointer(&named);
}

/* A rule or a hook that has lost a value no longer does quite what the real one does. */
static void report_changed_lines(Sanitiser *sanitiser, const char *path, const char *clean)
{
    for (const char *at = clean; (at = strstr(at, PLACEHOLDER_PREFIX)); at++) {
        g_autofree char *context = placeholder_context(clean, at);
        g_autofree char *brief = text_line(context, REPORT_COLUMNS);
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
    g_autofree char *redacted = redact_all(sanitiser->redactor, text);
    char *clean = placeholder_fill(sanitiser->placeholders, text, redacted);
    if (!g_str_equal(clean, text))
        report_changed_lines(sanitiser, path, clean);
    return clean;
}

static gboolean needs_placeholder(const char *text, const char *redacted)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_free(placeholder_fill(found, text, redacted));
    return g_hash_table_size(found) > 0;
}

gboolean sanitise_would_replace(const char *text)
{
    g_autoptr(Redactor) redactor = redactor_new();
    g_autofree char *redacted = redact_all(redactor, text);
    return needs_placeholder(text, redacted);
}

gboolean sanitise_finds_credential(Redactor *redactor, const char *text)
{
    g_autofree char *before = replace_all(text, PLACEHOLDER_PATTERN, REDACTED);
    g_autofree char *after = redact(redactor, before);
    return needs_placeholder(before, after);
}

gboolean sanitiser_suspects(Sanitiser *sanitiser, const char *path, const char *text)
{
    if (pattern_match(SECRET_FILE, path) || credential_is_file(path))
        return TRUE;
    return text && (sanitise_finds_credential(sanitiser->redactor, text) ||
                    pattern_match(OPAQUE_RUN, text));
}
