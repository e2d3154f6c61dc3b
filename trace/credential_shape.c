/* Credentials that the form around them gives away: a private key, a password in a URL, a webhook's
 * address. */
#include "trace/credential_text.h"
#include "trace/credential_value.h"

#define MAX_GAP_LEN 400
#define MIN_KEY_LINE_LEN 60
#define MAX_LOGIN_LEN 2048
#define MIN_SECRET_LEN 16
#define ENTRA_LEN 40
#define MAILCHIMP_LEN 32

static gboolean is_base64(char byte)
{
    return g_ascii_isalnum(byte) || byte == '+' || byte == '/';
}

static void add_if_random(Slice text, Span span, GArray *found)
{
    Slice value = slice_of_span(text, span);
    if (value.len >= MIN_SECRET_LEN && credential_value_is_random(value))
        add_span(found, span);
}

static void find_bearer(Slice text, Span mark, GArray *found)
{
    add_if_random(text, (Span){mark.end, skip_word(text, mark.end, ".~+/=|:")}, found);
}

/* People leave @, / and # in a password unescaped, so a login ends at the last @ before the host's
 * own path. Returns 0 if there is no @. */
static size_t find_login_end(Slice text, size_t at)
{
    size_t last = 0;
    for (;;) {
        Character next = character_at(text, at);
        if (!g_ascii_isgraph(next.byte) || is_one_of(next.byte, last ? "\"'`/" : "\"'`") ||
            has_at(text, at, "://"))
            break;
        last = next.byte == '@' ? at : last;
        at = next.end;
    }
    return last;
}

void credential_in_login(Slice text, size_t at, GArray *found)
{
    text = within(text, at + MAX_LOGIN_LEN);
    size_t colon = skip_until(text, at, ":/?#[='`");
    /* A token may stand alone, as the user. */
    const char *sign = memchr(text.data + at, '@', colon - at);
    if (sign)
        add_if_random(text, (Span){at, sign - text.data}, found);
    if (byte_at(text, colon) != ':')
        return;
    Span password = {colon + 1, find_login_end(text, colon + 1)};
    if (password.end <= password.start || has_at(text, password.end, "@sha256:"))
        return;
    Slice value = slice_of_span(text, password);
    if (has_at(value, 0, "x-oauth-basic")) {
        add_if_random(text, (Span){at, colon}, found);
        return;
    }
    /* In host:8080/a@b and git@host:team/app@v1, what follows the colon is a port or a path. */
    size_t path = skip_until(value, 0, "/?#");
    if (path < value.len && path > 0 && skip(value, 0, G_CSET_DIGITS) == path &&
        !credential_value_is_random(slice_of_span(value, (Span){path + 1, value.len})))
        return;
    gboolean may_be_path = skip_until(value, 0, "/") < value.len;
    if (credential_value_kind(value) >= (may_be_path ? VALUE_RANDOM : VALUE_WORDS))
        add_span(found, password);
}

static void find_soon_after(Slice text, Span mark, GArray *found)
{
    credential_soon_after(text, mark.end, TRUE, found);
}

/* Oracle's login is USER/PASSWORD@HOST. */
static void find_oracle_login(Slice text, Span mark, GArray *found)
{
    size_t slash = skip_word(text, mark.end, "");
    if (slash == mark.end || byte_at(text, slash) != '/')
        return;
    Span password = {slash + 1, skip_until(text, slash + 1, "@'`/")};
    if (byte_at(text, password.end) == '@' &&
        credential_value_kind(slice_of_span(text, password)) >= VALUE_PASSWORD)
        add_span(found, password);
}

/* A wallet's recovery phrase is 12 to 24 words in small letters. */
static void find_recovery_phrase(Slice text, Span mark, GArray *found)
{
    size_t start = skip_characters(text, mark.end, " =:\"'");
    Span phrase = {start, skip(within(text, start + MAX_GAP_LEN), start, G_CSET_a_2_z " ")};
    size_t words = count_bytes(slice_of_span(text, phrase), G_ASCII_SPACE) + 1;
    if (words >= 12 && words <= 24 && words % 3 == 0 && start > mark.end + 1 &&
        is_one_of(character_at(text, phrase.end).byte, "\"'"))
        add_span(found, phrase);
}

/* A Mailchimp key is 32 hexadecimal digits and its data centre, such as -us14. */
static void find_mailchimp_key(Slice text, Span mark, GArray *found)
{
    size_t start = mark.start - MAILCHIMP_LEN;
    if (mark.start >= MAILCHIMP_LEN && g_ascii_isdigit(byte_at(text, mark.end)) &&
        starts_word(text, start) && skip(text, start, G_CSET_DIGITS "abcdef") == mark.start)
        add_if_random(text, (Span){start, mark.start}, found);
}

static void find_terraform_token(Slice text, Span mark, GArray *found)
{
    Span token = {mark.start, skip_word(text, mark.end, "=")};
    while (mark.start - token.start < MIN_SECRET_LEN && !starts_word(text, token.start))
        token.start--;
    add_if_random(text, token, found);
}

static void find_url_login(Slice text, Span mark, GArray *found)
{
    Character first = character_at(text, mark.start + 1);
    Character second = character_at(text, first.end);
    if (first.byte == '/' && second.byte == '/')
        credential_in_login(text, second.end, found);
}

/* Go's MySQL driver takes USER:PASSWORD@tcp(HOST). */
static void find_login_before(Slice text, Span mark, GArray *found)
{
    size_t start = mark.start;
    while (mark.start - start < MAX_GAP_LEN && g_ascii_isgraph(byte_at(text, start - 1)) &&
           !is_one_of(text.data[start - 1], "\"'`") && !has_before(text, start, "@tcp("))
        start--;
    credential_in_login(within(text, mark.end), start, found);
}

/* A line of .pgpass is HOST:PORT:DATABASE:USER:PASSWORD. */
static void find_pgpass(Slice text, Span mark, GArray *found)
{
    size_t at = mark.end;
    for (int field = 0; field < 2; field++) {
        at = skip_word(text, at, "*.@");
        if (byte_at(text, at++) != ':')
            return;
    }
    Span password = {at, skip_until(text, at, ":'")};
    if (credential_value_kind(slice_of_span(text, password)) >= VALUE_PASSWORD &&
        byte_at(text, password.end) != ':')
        add_span(found, password);
}

static void find_webhook(Slice text, Span mark, GArray *found)
{
    Span path = {mark.end, skip_word(within(text, mark.end + MAX_GAP_LEN), mark.end, "/@")};
    size_t last = path.end;
    while (last > path.start && text.data[last - 1] != '/')
        last--;
    if (credential_value_is_random(slice_of_span(text, (Span){last, path.end})) ||
        credential_value_is_random(slice_of_span(text, path)))
        add_span(found, path);
}

/* A Telegram bot's number, a colon, and 35 characters that start with A. */
static void find_bot_token(Slice text, Span mark, GArray *found)
{
    Span secret = {mark.start + 1, skip_word(text, mark.end, "")};
    size_t number = mark.start;
    while (mark.start - number < 16 && g_ascii_isdigit(byte_at(text, number - 1)))
        number--;
    if (mark.start - number >= 6 && secret.end - secret.start >= 32 &&
        secret.end - secret.start <= 40)
        add_if_random(text, secret, found);
}

/* The mark of a Microsoft Entra client secret is its fifth and sixth character. */
static void find_entra_secret(Slice text, Span mark, GArray *found)
{
    Span secret = {mark.start - MIN(mark.start, 3),
                   skip_word(within(text, mark.start + ENTRA_LEN + 1), mark.end, ".~")};
    if (starts_word(text, secret.start) && byte_at(text, secret.start - 1) != '\\' &&
        skip_word(within(text, mark.start), secret.start, ".~") == mark.start &&
        secret.end - secret.start == ENTRA_LEN)
        add_if_random(text, secret, found);
}

/* The next run of base64 that is long enough for a line of a key, if one begins soon. Tools put a
 * number or a file's name before each line, and source code puts quotes around it. `stop` gets
 * where the search ended. */
static gboolean find_key_line(Slice text, size_t at, Span *line, size_t *stop)
{
    for (size_t limit = MIN(text.len, at + MAX_GAP_LEN); at < limit;) {
        if (has_at(text, at, "-----") || has_at(text, at, "Private-MAC") ||
            has_at(text, at, "-Lines:"))
            break;
        *line = (Span){at, at};
        for (Character next; is_base64((next = character_at(text, line->end)).byte);)
            line->end = next.end;
        if (line->end - line->start >= MIN_KEY_LINE_LEN &&
            count_bytes(slice_of_span(text, *line), G_ASCII_ALPHA) > 1)
            return TRUE;
        at = MAX(line->end, character_at(text, at).end);
    }
    *stop = at;
    return FALSE;
}

static gboolean holds_quote(Slice text, size_t from, size_t to)
{
    return memchr(text.data + from, '"', to - from) || memchr(text.data + from, '\'', to - from);
}

/* From the end of a header to the footer, or as far as the key goes if it was cut off. */
static void find_key_body(Slice text, size_t start, GArray *found)
{
    Span key = {start, start};
    size_t letters = 0;
    while (key.end - start < CREDENTIAL_MAX_KEY_LEN && !has_at(text, key.end, "-----")) {
        Character next = character_at(text, key.end);
        if (!is_word(next.byte) && !is_one_of(next.byte, "+/=:, \t\r\n"))
            break;
        letters += g_ascii_isalnum(next.byte);
        key.end = next.end;
    }
    if (letters >= MIN_SECRET_LEN)
        add_span(found, key);
    if (!is_one_of(character_at(text, start).byte, "\n\r"))
        return;
    size_t at = start;
    size_t stop = start;
    for (Span line; at - start < CREDENTIAL_MAX_KEY_LEN && find_key_line(text, at, &line, &stop);
         at = line.end)
        add_span(found, (Span){holds_quote(text, at, line.start) ? line.start : at, line.end});
    if (at > start && has_at(text, stop, "-----END ") && !holds_quote(text, at, stop))
        add_span(found, (Span){at, stop});
}

static void find_private_key(Slice text, Span mark, GArray *found)
{
    size_t dashes = mark.end + (has_at(text, mark.end, " BLOCK") ? strlen(" BLOCK") : 0);
    size_t from = mark.start - MIN(mark.start, 24);
    if (has_at(text, dashes, "-----") && memmem(text.data + from, mark.start - from, "BEGIN ", 6))
        find_key_body(text, dashes + strlen("-----"), found);
}

static void find_putty_key(Slice text, Span mark, GArray *found)
{
    find_key_body(text, skip(text, mark.end, G_CSET_DIGITS), found);
}

static const struct {
    const char *mark;
    size_t cue_at; /* where its rarest three bytes are */
    void (*find)(Slice text, Span mark, GArray *found);
} shapes[] = {
    {"://", 0, find_url_login},
    {":\\/", 0, find_url_login},
    {":\\\\", 0, find_url_login},
    {"@tcp(", 0, find_login_before},
    {":5432:", 0, find_pgpass},
    {":6432:", 0, find_pgpass},
    {"Bearer ", 0, find_bearer},
    {"bearer ", 0, find_bearer},
    {"PRIVATE KEY", 6, find_private_key},
    {"Private-Lines: ", 6, find_putty_key},
    {"hooks.slack.com/services/", 3, find_webhook},
    {"hooks.slack.com/workflows/", 3, find_webhook},
    {"hooks.slack.com/triggers/", 3, find_webhook},
    {"/api/webhooks/", 6, find_webhook},
    {"/webhookb2/", 2, find_webhook},
    {".atlasv1.", 5, find_terraform_token},
    {"SecureString ", 4, find_soon_after},
    {" add_user ", 3, find_soon_after},
    {".login(", 4, find_soon_after},
    {"auth=(", 3, find_soon_after},
    {"BasicAuth(", 3, find_soon_after},
    {"Credential(", 8, find_soon_after},
    {"Credentials(", 9, find_soon_after},
    {"DirectoryEntry(", 8, find_soon_after},
    {"getConnection(", 2, find_soon_after},
    {"_connect(", 6, find_soon_after},
    {"jwt.sign(", 0, find_soon_after},
    {"nseal ", 0, find_soon_after},
    {"mc alias set ", 0, find_soon_after},
    {" /user:", 0, find_soon_after},
    {"rocommunity ", 5, find_soon_after},
    {"rwcommunity ", 5, find_soon_after},
    {"oracle:thin:", 5, find_oracle_login},
    {"sqlplus ", 1, find_oracle_login},
    {"MNEMONIC", 0, find_recovery_phrase},
    {"mnemonic", 0, find_recovery_phrase},
    {"-us", 0, find_mailchimp_key},
    {":AA", 0, find_bot_token},
    {"7Q~", 0, find_entra_secret},
    {"8Q~", 0, find_entra_secret},
};

void credential_each_shape_cue(AddCue add, void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        add(shapes[i].mark + shapes[i].cue_at, CUE_SHAPE, data);
}

void credential_by_shape(Slice text, size_t at, GArray *found)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        size_t start = at - shapes[i].cue_at;
        if (has_at(text, start, shapes[i].mark))
            shapes[i].find(text, (Span){start, start + strlen(shapes[i].mark)}, found);
    }
}
