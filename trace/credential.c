/* Replay feeds recorded replies to real harnesses, so replacing source code does harm too. The less
 * a name says, the more its value must look like a secret. */
#include "trace/credential.h"

#include <string.h>

#include "trace/redact.h"

#define MAX_NAME_LEN 64
#define MAX_VALUE_LEN 16384
#define MAX_GAP_LEN 400
#define MIN_KEY_LINE_LEN 60

typedef struct {
    const char *prefix;
    guint min_len; /* with the prefix */
    guint max_len; /* 0 for any */
    gboolean dotted;
} Shape;

static const Shape shapes[] = {
    {"sk-ant-", 16, 0, FALSE},  {"sk-proj-", 16, 0, FALSE},    {"sk-", 23, 0, FALSE},
    {"sk_live_", 20, 0, FALSE}, {"sk_test_", 20, 0, FALSE},    {"rk_live_", 20, 0, FALSE},
    {"AIza", 30, 48, FALSE},    {"ya29.", 24, 0, TRUE},        {"GOCSPX-", 24, 0, FALSE},
    {"AKIA", 20, 20, FALSE},    {"ASIA", 20, 20, FALSE},       {"ghp_", 24, 0, FALSE},
    {"gho_", 24, 0, FALSE},     {"ghs_", 24, 0, FALSE},        {"ghu_", 24, 0, FALSE},
    {"ghr_", 24, 0, FALSE},     {"github_pat_", 30, 0, FALSE}, {"glpat-", 24, 0, FALSE},
    {"xoxb-", 20, 0, FALSE},    {"xoxp-", 20, 0, FALSE},       {"xapp-", 20, 0, FALSE},
    {"npm_", 40, 40, FALSE},    {"pypi-AgE", 50, 0, FALSE},    {"hf_", 37, 37, FALSE},
    {"gsk_", 40, 0, FALSE},     {"xai-", 60, 0, FALSE},        {"pplx-", 40, 0, FALSE},
    {"eyJ", 30, 0, TRUE},
};

typedef enum {
    NAME_PLAIN,
    NAME_IN_QUERY, /* a credential only in a URL or a form */
    NAME_WEAK,     /* often something else */
    NAME_STRONG,
    NAME_PHRASE, /* strong, and its value has several words */
} NameClass;

/* By ending, ignoring case and separators; the first that fits. */
static const struct {
    const char *ending;
    NameClass class;
} names[] = {
    {"authorization", NAME_PHRASE},
    {"cookie", NAME_PHRASE},
    {"apikey", NAME_STRONG},
    {"secretkey", NAME_STRONG},
    {"accesskey", NAME_STRONG},
    {"privatekey", NAME_STRONG},
    {"subscriptionkey", NAME_STRONG},
    {"accesstoken", NAME_STRONG},
    {"refreshtoken", NAME_STRONG},
    {"idtoken", NAME_STRONG},
    {"authtoken", NAME_STRONG},
    {"authorizationtoken", NAME_STRONG},
    {"apitoken", NAME_STRONG},
    {"bearertoken", NAME_STRONG},
    {"sessiontoken", NAME_STRONG},
    {"subjecttoken", NAME_STRONG},
    {"clientsecret", NAME_STRONG},
    {"clientassertion", NAME_STRONG},
    {"codeverifier", NAME_STRONG},
    {"devicecode", NAME_STRONG},
    {"password", NAME_STRONG},
    {"passwd", NAME_STRONG},
    {"passphrase", NAME_STRONG},
    {"pagetoken", NAME_PLAIN},
    {"progresstoken", NAME_PLAIN},
    {"continuationtoken", NAME_PLAIN},
    {"token", NAME_WEAK},
    {"secret", NAME_WEAK},
    {"credential", NAME_WEAK},
    {"credentials", NAME_WEAK},
    {"key", NAME_IN_QUERY},
    {"auth", NAME_IN_QUERY},
    {"jwt", NAME_IN_QUERY},
    {"code", NAME_IN_QUERY},
    {"assertion", NAME_IN_QUERY},
    {"signature", NAME_IN_QUERY},
    {"sig", NAME_IN_QUERY},
};

void credential_each_cue(void (*add)(const char *bytes, Cue cue, void *data), void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        add(shapes[i].prefix, CUE_SHAPE, data);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add(names[i].ending + strlen(names[i].ending) - CUE_LEN, CUE_NAME, data);
    add("://", CUE_SHAPE, data);
    add("-u ", CUE_SHAPE, data);
    add("--user ", CUE_SHAPE, data);
    add("Bearer", CUE_SHAPE, data);
    add("KEY-----", CUE_SHAPE, data);
}

static char byte_at(Slice text, size_t at)
{
    return at < text.len ? text.data[at] : '\0';
}

static gboolean is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static gboolean is_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-';
}

static gboolean has_at(Slice text, size_t at, const char *word)
{
    if (byte_at(text, at) != *word)
        return FALSE;
    size_t len = strlen(word);
    return text.len - at >= len && memcmp(text.data + at, word, len) == 0;
}

static gboolean has_before(Slice text, size_t at, const char *word)
{
    return at >= strlen(word) && has_at(text, at - strlen(word), word);
}

static size_t skip(Slice text, size_t at, const char *set)
{
    while (is_one_of(byte_at(text, at), set))
        at++;
    return at;
}

static size_t skip_word(Slice text, size_t at, const char *also)
{
    size_t limit = at + MAX_VALUE_LEN;
    while (at < limit && (is_word(byte_at(text, at)) || is_one_of(byte_at(text, at), also)))
        at++;
    return at;
}

/* The letter of an escape such as \n is not part of the word after it. */
static gboolean starts_word(Slice text, size_t at)
{
    return at == 0 || !is_word(text.data[at - 1]) || byte_at(text, at - 2) == '\\' ||
           (byte_at(text, at - 6) == '\\' && byte_at(text, at - 5) == 'u');
}

static gboolean follows_colour_code(Slice text, size_t at)
{
    if (byte_at(text, --at) != 'm')
        return FALSE;
    while (is_one_of(byte_at(text, at - 1), "0123456789;"))
        at--;
    return has_before(text, at, "\033[") || has_before(text, at, "\\u001b[");
}

/* Also after the minus of a diff or of ${KEY:-…}, after %3D, and where a tool has coloured it. */
static gboolean starts_token(Slice text, size_t at)
{
    return starts_word(text, at) || (text.data[at - 1] == '-' && starts_word(text, at - 1)) ||
           byte_at(text, at - 3) == '%' || follows_colour_code(text, at);
}

static Slice slice_of_span(Slice text, Span span)
{
    return (Slice){text.data + span.start, span.end - span.start};
}

static size_t count_bytes(Slice value, GAsciiType type)
{
    size_t count = 0;
    for (size_t i = 0; i < value.len; i++)
        count += (g_ascii_table[(guchar)value.data[i]] & type) != 0;
    return count;
}

static gboolean is_mixed(Slice value, size_t min_len)
{
    return value.len >= min_len && count_bytes(value, G_ASCII_ALPHA) &&
           count_bytes(value, G_ASCII_GRAPH) == value.len &&
           !memmem(value.data, value.len, "\\u", 2) &&
           (count_bytes(value, G_ASCII_DIGIT) ||
            MIN(count_bytes(value, G_ASCII_UPPER), count_bytes(value, G_ASCII_LOWER)) >
                value.len / 4);
}

gboolean credential_is_distinctive(Slice value)
{
    return is_mixed(value, 12);
}

/* Base64 can hold anything by chance, and a provider's opaque field is kept whatever it holds. */
static gboolean is_opaque(Slice text, size_t at)
{
    size_t start = at;
    while (start && at - start < 64 &&
           (g_ascii_isalnum(text.data[start - 1]) || is_one_of(text.data[start - 1], "+/")))
        start--;
    if (at - start == 64)
        return TRUE;
    if (!has_before(text, start, "\""))
        return FALSE;
    while (start && is_one_of(text.data[start - 1], "\\\": "))
        start--;
    return has_before(text, start, "ignature") || has_before(text, start, "encrypted_content") ||
           has_before(text, start, "\"id") || has_before(text, start, "call_id") ||
           has_before(text, start, "tool_use_id");
}

static gboolean fits_shape(const Shape *shape, Slice token)
{
    if (token.len < shape->min_len || (shape->max_len && token.len > shape->max_len))
        return FALSE;
    if (strcmp(shape->prefix, "eyJ") == 0)
        return memmem(token.data, token.len, ".eyJ", 4) != NULL;
    /* Names such as sk-fading-circle-spinner and npm_config_… are all small letters. */
    gboolean ambiguous = strlen(shape->prefix) == 3 || strcmp(shape->prefix, "npm_") == 0;
    return !ambiguous || count_bytes(token, G_ASCII_DIGIT | G_ASCII_UPPER);
}

static gboolean find_token(Slice text, size_t at, Span *found)
{
    for (const Shape *shape = shapes; shape < shapes + G_N_ELEMENTS(shapes); shape++) {
        if (!has_at(text, at, shape->prefix))
            continue;
        *found = (Span){at, skip_word(text, at, shape->dotted ? "." : "")};
        while (text.data[found->end - 1] == '.')
            found->end--;
        if (fits_shape(shape, slice_of_span(text, *found)))
            return !is_opaque(text, at);
    }
    return FALSE;
}

/* A reference to a secret, or a hole for one, is not the secret. */
static gboolean is_placeholder(Slice value)
{
    return value.len == 0 || is_one_of(value.data[0], "${<*") || has_at(value, 0, "...") ||
           memmem(value.data, value.len, REDACTED, strlen(REDACTED));
}

static gboolean find_bearer(Slice text, size_t at, Span *found)
{
    *found = (Span){at, skip_word(text, at, ".~+/=")};
    return is_mixed(slice_of_span(text, *found), 16);
}

static gboolean find_url_password(Slice text, size_t at, Span *found)
{
    size_t colon = skip_word(text, at, ".%+");
    *found = (Span){colon + 1, skip_word(text, colon + 1, ".%+~!*=^&")};
    return byte_at(text, colon) == ':' && byte_at(text, found->end) == '@' &&
           found->end > found->start;
}

/* Whether `at` is among the arguments of curl, and not of a later command. */
static gboolean follows_curl(Slice text, size_t at)
{
    for (size_t limit = at - MIN(at, MAX_GAP_LEN); at > limit; at--) {
        if (has_before(text, at, "curl "))
            return TRUE;
        if (is_one_of(text.data[at - 1], "\n;|&)`") || has_before(text, at, "\\n") ||
            has_before(text, at, "\\u0026") || has_before(text, at, "\","))
            break;
    }
    return FALSE;
}

/* To other commands, -u A:B is a user and a group, or a host and a path. */
static gboolean find_curl_password(Slice text, size_t at, Span *found)
{
    size_t user = skip(text, skip_word(text, at, ""), " =\\\"'");
    size_t colon = skip_word(text, user, ".@+");
    *found = (Span){colon + 1, skip_word(text, colon + 1, ".~+/=%!@#^*$")};
    return byte_at(text, at - 1) == ' ' && byte_at(text, colon) == ':' &&
           !is_placeholder(slice_of_span(text, *found)) && follows_curl(text, at);
}

/* Tools put a number or a file's name before each line. Returns the end of the key's last line from
 * `at` on, or 0 if it has none. */
static size_t skip_prefixed_lines(Slice text, size_t at)
{
    size_t escaped = skip(text, at, "\\");
    if (!is_one_of(byte_at(text, escaped), escaped > at ? "nr" : "\n\r"))
        return 0;
    size_t limit = MIN(text.len, at + MAX_VALUE_LEN);
    size_t end = 0;
    for (size_t run = 0, gap = 0; at < limit && gap < MAX_GAP_LEN && text.data[at] != '"'; at++) {
        if (has_at(text, at, "-----END "))
            return end ? at : 0;
        run = g_ascii_isalnum(text.data[at]) || is_one_of(text.data[at], "+/") ? run + 1 : 0;
        gap = run < MIN_KEY_LINE_LEN ? gap + 1 : 0;
        end = gap ? end : at + 1;
    }
    return end;
}

/* From the end of a PEM header to its footer, or as far as the key goes if it was cut off. */
static gboolean find_private_key(Slice text, size_t at, Span *found)
{
    *found = (Span){at, at};
    size_t letters = 0;
    for (; at - found->start < MAX_VALUE_LEN && !has_at(text, at, "-----"); at++) {
        size_t escaped = skip(text, at, "\\");
        if (escaped > at && !is_one_of(byte_at(text, escaped), "nrt/"))
            break;
        at = escaped;
        if (!is_word(byte_at(text, at)) && !is_one_of(byte_at(text, at), "+/=:, \t\r\n"))
            break;
        letters += g_ascii_isalnum(text.data[at]);
        found->end = at + 1;
    }
    size_t end = skip_prefixed_lines(text, found->start);
    found->end = MAX(found->end, end);
    return letters >= 16 || end;
}

gboolean credential_by_shape(Slice text, size_t at, Span *found)
{
    if (has_at(text, at, "://"))
        return find_url_password(text, at + strlen("://"), found);
    if (has_at(text, at, "-u ") || has_at(text, at, "--user ") || has_at(text, at, "--user="))
        return find_curl_password(text, at, found);
    if (!starts_token(text, at))
        return FALSE;
    if (has_at(text, at, "Bearer "))
        return find_bearer(text, at + strlen("Bearer "), found);
    if (has_at(text, at, "KEY-----") && has_before(text, at, "PRIVATE ")) {
        size_t from = at - MIN(at, 24);
        return memmem(text.data + from, at - from, "BEGIN ", 6) &&
               find_private_key(text, at + strlen("KEY-----"), found);
    }
    return find_token(text, at, found);
}

static gboolean is_upper_case(Slice name)
{
    return !count_bytes(name, G_ASCII_LOWER);
}

/* A gateway's own header, as settings and commands spell it out. */
static gboolean is_custom_header(Slice name)
{
    static const char *const endings[] = {"-key", "-auth", "-jwt"};
    if (name.len < strlen("x-auth") || g_ascii_strncasecmp(name.data, "x-", 2) != 0)
        return FALSE;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t len = strlen(endings[i]);
        if (g_ascii_strncasecmp(name.data + name.len - len, endings[i], len) == 0)
            return TRUE;
    }
    return FALSE;
}

static NameClass classify(Slice name)
{
    char folded[MAX_NAME_LEN];
    size_t len = 0;
    for (size_t i = name.len - MIN(name.len, MAX_NAME_LEN); i < name.len; i++) {
        if (g_ascii_isalnum(name.data[i]))
            folded[len++] = g_ascii_tolower(name.data[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!has_before((Slice){folded, len}, len, names[i].ending))
            continue;
        if (names[i].class != NAME_IN_QUERY)
            return names[i].class;
        if (has_before(name, name.len, "_KEY") || is_custom_header(name))
            return NAME_WEAK;
        gboolean whole = len == strlen(names[i].ending) || has_before(name, name.len, "-Signature");
        return whole ? NAME_IN_QUERY : NAME_PLAIN;
    }
    return NAME_PLAIN;
}

static gboolean is_member_value(NameClass class, Slice name, Slice value)
{
    if (class < NAME_WEAK || is_placeholder(value))
        return FALSE;
    if (class >= NAME_STRONG)
        return class == NAME_STRONG || value.len > strlen("none");
    gboolean variable = is_upper_case(name) && !has_before(name, name.len, "_KEY");
    return is_mixed(value, 16) ||
           (variable && value.len >= 8 && count_bytes(value, G_ASCII_ALPHA) &&
            !count_bytes(value, G_ASCII_SPACE));
}

gboolean credential_is_member(const char *name, const char *value)
{
    Slice key = {name, strlen(name)};
    return is_member_value(classify(key), key, (Slice){value, strlen(value)});
}

gboolean credential_is_header(const char *name)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    if (strstr(folded, "ratelimit") || strstr(folded, "idempotency") ||
        strcmp(folded, "sec-websocket-key") == 0)
        return FALSE;
    return classify((Slice){name, strlen(name)}) >= NAME_WEAK || g_str_has_suffix(folded, "-key") ||
           g_str_has_suffix(folded, "-auth") || g_str_has_suffix(folded, "-jwt");
}

/* The inside of the string that opens at `at`, where a quote is written with `depth` backslashes.
 */
static gboolean find_quoted(Slice text, size_t at, size_t depth, Span *found)
{
    char quote = text.data[at];
    size_t run = 0;
    for (size_t end = at + 1; end < text.len && end - at < MAX_VALUE_LEN; end++) {
        char byte = text.data[end];
        if (byte == quote && (quote == '\'' || run % (2 * depth + 2) == depth)) {
            *found = (Span){at + 1, end - (quote == '\'' ? run : depth)};
            return TRUE;
        }
        if (byte == '\n' || (byte == '"' && (quote == '\'' || run < depth)))
            return FALSE;
        run = byte == '\\' ? run + 1 : 0;
    }
    return FALSE;
}

static Span find_bare(Slice text, size_t at, NameClass class)
{
    if (class != NAME_PHRASE)
        return (Span){at, skip_word(text, at, ".~+/=%!@#^*$")};
    Span span = {at, skip_word(text, at, ".~+/=%")};
    for (size_t next;
         (next = skip(text, span.end, "; ")) > span.end && is_word(byte_at(text, next));) {
        gboolean after_scheme = span.end - at <= strlen("Bearer");
        if (!after_scheme && text.data[span.end] != ';')
            break;
        span = (Span){after_scheme ? next : span.start, skip_word(text, next, ".~+/=%")};
    }
    return span;
}

static gboolean is_query_value(Slice text, Span name, NameClass class, Span *found)
{
    *found = (Span){name.end + 1, skip_word(text, name.end + 1, ".~+/=%:!*@")};
    Slice value = slice_of_span(text, *found);
    if (is_placeholder(value))
        return FALSE;
    if (class >= NAME_WEAK || has_before(text, name.end, "key"))
        return TRUE;
    return value.len >= 8;
}

static gboolean is_near(Slice text, size_t at, const char *word)
{
    size_t from = at - MIN(at, 1024);
    return memmem(text.data + from, MIN(text.len - from, 2048), word, strlen(word)) != NULL;
}

/* The quote at `at` may as well close the JSON string that the name stands in. */
static gboolean opens_value(Slice text, size_t name_end, size_t at)
{
    size_t quote = skip(text, at, "\\");
    size_t name_quote = skip(text, name_end, "\\");
    if (byte_at(text, name_quote) == '"')
        return quote - at == name_quote - name_end;
    return quote + 1 < text.len && !is_one_of(byte_at(text, skip(text, quote + 1, " ")), ",:}]");
}

/* What stands after NAME= or NAME: in code, a config file or JSON. */
static gboolean is_assigned_value(Slice text, Span span, NameClass class, size_t at, Span *found)
{
    Slice name = slice_of_span(text, span);
    gboolean member = is_one_of(text.data[span.end], "\\\"");
    size_t quote = skip(text, at, "\\");
    if (is_one_of(byte_at(text, quote), "\"'")) {
        if (!opens_value(text, span.end, at) || !find_quoted(text, quote, quote - at, found))
            return FALSE;
        Slice value = slice_of_span(text, *found);
        if (member && class == NAME_IN_QUERY && has_before(text, span.end, "code"))
            return !is_placeholder(value) && is_near(text, at, "authorization_code");
        return is_member_value(class, name, value) &&
               (member || class == NAME_PHRASE || !count_bytes(value, G_ASCII_SPACE));
    }
    *found = find_bare(text, at, class);
    Slice value = slice_of_span(text, *found);
    if (member || !is_member_value(class, name, value) ||
        is_one_of(byte_at(text, found->end), "(["))
        return FALSE;
    gboolean variable = is_upper_case(name) && at == span.end + 1;
    return (variable && value.len >= 4) || is_mixed(value, 20) ||
           (is_mixed(value, 7) && count_bytes(value, G_ASCII_DIGIT));
}

gboolean credential_by_name(Slice text, size_t at, Span *found)
{
    Span name = {at, at + CUE_LEN};
    if (!is_one_of(byte_at(text, name.end), "\\\"':= "))
        return FALSE;
    size_t sign = skip(text, name.end, "\\");
    sign = skip(text, is_one_of(byte_at(text, sign), "\"'") ? sign + 1 : name.end, " ");
    while (!starts_word(text, name.start) && at - name.start < MAX_NAME_LEN)
        name.start--;
    gboolean assigned = is_one_of(byte_at(text, sign), ":=");
    gboolean option = has_at(text, name.start, "--") && text.data[name.end] == ' ';
    NameClass class = assigned || option ? classify(slice_of_span(text, name)) : NAME_PLAIN;
    if (class == NAME_PLAIN)
        return FALSE;

    char before = byte_at(text, name.start - 1);
    gboolean starts_form = (name.start == 0 || before == '"') &&
                           byte_at(text, skip_word(text, sign + 1, ".~+/%")) == '&';
    if (text.data[name.end] == '=' &&
        (is_one_of(before, "?&") || starts_form || has_before(text, name.start, "\\u0026")))
        return is_query_value(text, name, class, found);
    return is_assigned_value(text, name, class, skip(text, sign + assigned, " "), found);
}
