/* Credentials that the name before them gives away. Replay feeds recorded replies to real
 * harnesses, so replacing source code does harm too: the less a name says, the more its value must
 * look like a secret. */
#include "trace/credential_text.h"

#define MAX_NAME_LEN 64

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

void credential_each_name_cue(AddCue add, void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add(names[i].ending + strlen(names[i].ending) - CUE_LEN, CUE_NAME, data);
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
