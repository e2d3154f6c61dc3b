/* Credentials that their own form gives away: a vendor's token, a private key, a password in a URL
 * or after curl's -u. */
#include "trace/credential_text.h"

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

void credential_each_shape_cue(AddCue add, void *data)
{
    static const char *const others[] = {"://", "-u ", "--user ", "Bearer", "KEY-----"};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        add(shapes[i].prefix, CUE_SHAPE, data);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        add(others[i], CUE_SHAPE, data);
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
