/* What the scan finds is remembered first and looked for afterwards, since a credential may stand
 * bare before it is named. */
#include "trace/redact.h"

#include "base/array.h"
#include "trace/credential_base64.h"
#include "trace/credential_scan.h"
#include "trace/credential_set.h"
#include "trace/credential_text.h"
#include "trace/credential_value.h"
#include "trace/rescan.h"
#include "trace/stream_text.h"

/* Dummy keys such as "not-needed" are ordinary words elsewhere; long ones are not. */
#define MIN_HEADER_WORD_LEN 16
#define MAX_ENCODINGS 2
#define KEY_PART_LEN 16

struct Redactor {
    CredentialScanner *scanner; /* NULL if only known values are looked for */
    CredentialSet *known;
    guint learned;   /* counts additions to `known` */
    guint encodings; /* how many layers of base64 the scan is in */
};

struct BodyScan {
    size_t len;
    GArray *by_rules; /* of Span, in order */
    GArray *known;    /* likewise, where remembered values stand */
    guint learned;    /* Redactor.learned when all of it was last searched for those */
};

typedef struct {
    Span span;
    gboolean continues; /* the rest of a credential whose placeholder is in an earlier fragment */
} Cut;

Redactor *redactor_new(void)
{
    Redactor *redactor = g_new0(Redactor, 1);
    redactor->scanner = credential_scanner_new();
    redactor->known = credential_set_new();
    return redactor;
}

static void add_parts(CredentialSet *set, const char *text)
{
    size_t len = strlen(text);
    for (size_t at = 0; at + MIN(len, KEY_PART_LEN) <= len && len; at++) {
        Slice part = {text + at, MIN(len, KEY_PART_LEN)};
        if (start_of_escape(slice_of_text(text), at + part.len) == at + part.len)
            credential_set_add(set, part);
    }
}

Redactor *redactor_new_for_key(const char *key)
{
    /* How the marks in it are written by the common encoders of JSON, URLs and HTML. */
    static const char *const forms[][3] = {
        {"+", "/", "="},       {"+", "\\/", "="},     {"+", "/", "\\u003d"},
        {"\\u002B", "/", "="}, {"%2B", "%2F", "%3D"}, {"+", "&#x2F;", "&#x3D;"},
    };
    Redactor *redactor = g_new0(Redactor, 1);
    redactor->known = credential_set_new();
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) text = g_string_new(key);
        for (size_t mark = 0; mark < G_N_ELEMENTS(*forms); mark++)
            g_string_replace(text, forms[0][mark], forms[i][mark], 0);
        add_parts(redactor->known, text->str);
    }
    return redactor;
}

void redactor_free(Redactor *redactor)
{
    if (!redactor)
        return;
    credential_set_free(redactor->known);
    g_free(redactor->scanner);
    g_free(redactor);
}

/* Only what JSON cannot hold outside a string, and what cannot reach beyond one. */
static void remember(Redactor *redactor, Slice value)
{
    if (value.len <= MAX_VALUE_LEN && count_bytes(value, G_ASCII_GRAPH) == value.len &&
        !memchr(value.data, '"', value.len) && start_of_escape(value, value.len) == value.len &&
        skip(value, 0, G_CSET_DIGITS "eE+-.,[]{}") < value.len)
        redactor->learned += credential_set_add(redactor->known, value);
}

/* As it is written, and as it reads without JSON's escapes or a URL's. */
static void learn(Redactor *redactor, Slice value)
{
    remember(redactor, value);
    if (!memchr(value.data, '\\', value.len) && !memchr(value.data, '%', value.len))
        return;
    g_autofree char *plain = g_malloc(value.len + 1);
    remember(redactor, unescape(value, plain, value.len + 1));
    g_autofree char *decoded = g_uri_unescape_string(plain, NULL);
    if (decoded)
        remember(redactor, slice_of_text(decoded));
}

static void learn_if_distinctive(Redactor *redactor, Slice value)
{
    if (credential_is_distinctive(value))
        learn(redactor, value);
}

/* Basic authentication is the base64 of USER:PASSWORD. */
static void learn_basic(Redactor *redactor, const char *encoded)
{
    g_autofree char *login = base64_decode_text(slice_of_text(encoded));
    const char *colon = login ? strchr(login, ':') : NULL;
    if (colon)
        learn_if_distinctive(redactor, slice_of_text(colon + 1));
}

/* A scheme, the name of a parameter and the list of the headers that AWS signs are no secret. */
static void learn_words(Redactor *redactor, const char *value)
{
    size_t scheme_len = strspn(value, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-");
    if (g_ascii_strncasecmp(value, "basic ", strlen("basic ")) == 0)
        learn_basic(redactor, value + scheme_len);
    if (value[scheme_len] == ' ' && scheme_len <= strlen("AWS4-ECDSA-P256-SHA256"))
        value += scheme_len;
    while (*value) {
        Slice word = {value, strcspn(value, " ;,=\"")};
        gboolean is_name = value[word.len] == '=' && !is_one_of(value[word.len + 1], "=;, ") &&
                           value[word.len + 1];
        if (g_str_has_prefix(value, "SignedHeaders="))
            word.len = strcspn(value, ", ");
        else if (!is_name && (credential_is_distinctive(word) || word.len >= MIN_HEADER_WORD_LEN))
            learn(redactor, word);
        value += word.len + (value[word.len] != '\0');
    }
}

gboolean redactor_learn_header(Redactor *redactor, const char *name, const char *value)
{
    if (!credential_is_header(name))
        return FALSE;
    /* A cookie's attributes, such as its domain, are no secret. */
    gboolean has_attributes = g_ascii_strcasecmp(name, "set-cookie") == 0;
    g_autofree char *secret = g_strndup(value, strcspn(value, has_attributes ? ";" : ""));
    learn_words(redactor, secret);
    return TRUE;
}

static GArray *scan(Redactor *redactor, Slice text);

static void find_encoded(Redactor *redactor, Slice text, Span part, GArray *found)
{
    for (Span run = {part.start, part.start};
         base64_find_text(within(text, part.end), run.end, &run);) {
        g_autofree char *decoded = base64_decode_text(slice_of_span(text, run));
        if (!decoded || credential_is_opaque(text, run.start))
            continue;
        redactor->encodings++;
        g_autoptr(GArray) inside = scan(redactor, slice_of_text(decoded));
        redactor->encodings--;
        if (inside->len)
            add_span(found, run);
    }
}

static void learn_all(Redactor *redactor, Slice text, const GArray *found)
{
    for (guint i = 0; i < found->len; i++)
        learn_if_distinctive(redactor, slice_of_span(text, g_array_index(found, Span, i)));
}

/* What the rules find from one part of `text`, as Span. */
static GArray *find_in_part(Redactor *redactor, Slice text, Span part)
{
    GArray *found = spans_new();
    if (redactor->scanner)
        credential_scan(redactor->scanner, text, part, found);
    if (redactor->encodings < MAX_ENCODINGS)
        find_encoded(redactor, text, part, found);
    learn_all(redactor, text, found);
    return found;
}

static GArray *find_by_rules(Redactor *redactor, Slice text)
{
    return find_in_part(redactor, text, (Span){0, text.len});
}

/* Of two Span, or of two Cut. */
static int compare_starts(gconstpointer a, gconstpointer b)
{
    size_t first = ((const Span *)a)->start;
    size_t second = ((const Span *)b)->start;
    return (first > second) - (first < second);
}

/* Puts the spans in order, and makes one of those that meet. */
static GArray *merge(GArray *spans)
{
    g_array_sort(spans, compare_starts);
    Span *all = (Span *)spans->data;
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        if (kept && all[i].start <= all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(spans, kept);
}

/* Makes whole escapes and one ordered list of what was `found`. */
static GArray *tidy(Slice text, GArray *found)
{
    for (guint i = 0; i < found->len; i++) {
        Span *span = &g_array_index(found, Span, i);
        span->start = start_of_escape(text, span->start);
    }
    return merge(found);
}

/* Completes what the rules `found` in `text` with what is remembered, and returns it in order. */
static GArray *add_known(Redactor *redactor, Slice text, GArray *found)
{
    credential_set_find(redactor->known, text, found);
    return tidy(text, found);
}

/* The credentials in `text`, as Span, in order. */
static GArray *scan(Redactor *redactor, Slice text)
{
    return add_known(redactor, text, find_by_rules(redactor, text));
}

/* `cuts` are in order of their starts, and may overlap. */
static GString *apply_cuts(Slice text, const GArray *cuts)
{
    GString *out = g_string_sized_new(text.len);
    size_t done = 0;
    for (guint i = 0; i < cuts->len; i++) {
        Cut cut = g_array_index(cuts, Cut, i);
        if (cut.span.start >= done) {
            g_string_append_len(out, text.data + done, (gssize)(cut.span.start - done));
            g_string_append(out, cut.continues ? "" : REDACTED);
        }
        done = MAX(done, cut.span.end);
    }
    return g_string_append_len(out, text.data + done, (gssize)(text.len - done));
}

static GArray *add_cuts(GArray *cuts, const GArray *spans)
{
    for (guint i = 0; i < spans->len; i++)
        g_array_append_val(cuts, ((Cut){g_array_index(spans, Span, i), FALSE}));
    return cuts;
}

/* NULL if there are no spans. */
static char *replace_spans(Slice text, const GArray *spans)
{
    if (spans->len == 0)
        return NULL;
    g_autoptr(GArray) cuts = add_cuts(g_array_new(FALSE, FALSE, sizeof(Cut)), spans);
    return g_string_free(apply_cuts(text, cuts), FALSE);
}

char *redactor_text(Redactor *redactor, const char *text)
{
    g_autoptr(GArray) found = scan(redactor, slice_of_text(text));
    return replace_spans(slice_of_text(text), found);
}

void redactor_learn_text(Redactor *redactor, const char *text)
{
    g_array_unref(find_by_rules(redactor, slice_of_text(text)));
}

guint redactor_count_known(const Redactor *redactor)
{
    return redactor->learned;
}

static Slice joined_text(const StreamText *text)
{
    return (Slice){text->joined->str, text->joined->len};
}

/* Adds to `cuts` the parts of the body that spell what was `found` in one streamed text. */
static void cut_fragments(const StreamText *text, const GArray *found, GArray *cuts)
{
    const Span *fragment = (const Span *)text->fragments->data;
    size_t offset = 0; /* of `fragment` in the joined text */
    for (guint i = 0; i < found->len; i++) {
        Span whole = g_array_index(found, Span, i);
        for (size_t at = whole.start; at < whole.end;) {
            while (offset + (fragment->end - fragment->start) <= at) {
                offset += fragment->end - fragment->start;
                fragment++;
            }
            size_t start = fragment->start + (at - offset);
            Cut cut = {{start, MIN(fragment->end, start + (whole.end - at))}, at > whole.start};
            g_array_append_val(cuts, cut);
            at += cut.span.end - start;
        }
    }
}

static int compare_with_fragment(const void *span, const void *fragment)
{
    size_t start = ((const Span *)span)->start;
    return (start >= ((const Span *)fragment)->end) - (start < ((const Span *)fragment)->start);
}

/* A fragment misleads when it is read alone: API_KEY=proc goes on with ess.env.KEY. Only what is
 * plainly random counts there, for a body that is in truth a list of texts. */
static void drop_misread(Slice body, const GPtrArray *texts, GArray *found)
{
    if (!found->len)
        return;
    g_autoptr(GArray) fragments = spans_new();
    ARRAY_EACH (const StreamText, text, texts) {
        if (text->fragments->len > 1)
            g_array_append_vals(fragments, text->fragments->data, text->fragments->len);
    }
    g_array_sort(fragments, compare_starts);
    for (guint i = found->len; fragments->len && i-- > 0;) {
        Span *span = &g_array_index(found, Span, i);
        if (bsearch(span, fragments->data, fragments->len, sizeof(Span), compare_with_fragment) &&
            !credential_value_is_random(slice_of_span(body, *span)))
            g_array_remove_index_fast(found, i);
    }
}

void body_scan_free(BodyScan *scan)
{
    if (!scan)
        return;
    g_array_unref(scan->by_rules);
    g_array_unref(scan->known);
    g_free(scan);
}

static GArray *append_spans(GArray *spans, const GArray *more)
{
    return g_array_append_vals(spans, more->data, more->len);
}

static int compare_spans(gconstpointer a, gconstpointer b)
{
    const Span *first = a;
    const Span *second = b;
    return first->start != second->start ? compare_starts(a, b)
                                         : (first->end > second->end) - (first->end < second->end);
}

/* Puts the spans in order, and keeps one of those that are equal. */
static void sort_distinct(GArray *spans)
{
    g_array_sort(spans, compare_spans);
    Span *all = (Span *)spans->data;
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        if (!kept || compare_spans(&all[i], &all[kept - 1]) != 0)
            all[kept++] = all[i];
    }
    g_array_set_size(spans, kept);
}

/* Begins the scan of `body` with what it repeats of the earlier one's. `*parts` gets what is left
 * to search. */
static BodyScan *carry_scan(const Redactor *redactor, Slice body, const BodyScan *earlier,
                            const GArray *copies, GArray **parts)
{
    BodyScan *scan = g_new(BodyScan, 1);
    if (!earlier || copies->len == 0) {
        *scan = (BodyScan){body.len, spans_new(), spans_new(), redactor->learned};
        add_span(*parts = spans_new(), (Span){0, body.len});
        return scan;
    }
    g_autoptr(Rescan) rescan = rescan_new(body, earlier->len, copies);
    *scan = (BodyScan){body.len, rescan_carry(rescan, earlier->by_rules),
                       rescan_carry(rescan, earlier->known), earlier->learned};
    *parts = rescan_parts(rescan, scan->by_rules);
    return scan;
}

/* A credential that has been met since the earlier body may stand anywhere in what this one
 * repeats, bare or in base64. And to make room for it, some that this one names may have been
 * forgotten. */
static void find_known(Redactor *redactor, Slice body, const GArray *parts, BodyScan *scan)
{
    if (scan->learned != redactor->learned) {
        learn_all(redactor, body, scan->by_rules);
        scan->learned = redactor->learned;
        find_encoded(redactor, body, (Span){0, body.len}, scan->by_rules);
        credential_set_find(redactor->known, body, scan->known);
        return;
    }
    for (guint i = 0; i < parts->len; i++) {
        Span part = g_array_index(parts, Span, i);
        guint first = scan->known->len;
        credential_set_find(redactor->known, slice_of_span(body, part), scan->known);
        for (guint at = first; at < scan->known->len; at++) {
            Span *span = &g_array_index(scan->known, Span, at);
            *span = (Span){part.start + span->start, part.start + span->end};
        }
    }
}

GBytes *redactor_next_body(Redactor *redactor, GBytes *body, const BodyScan *earlier,
                           const GArray *copies, BodyScan **scan_out)
{
    Slice whole = slice_of_bytes(body);
    g_autoptr(GArray) parts = NULL;
    BodyScan *scan = *scan_out = carry_scan(redactor, whole, earlier, copies, &parts);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GArray) found = find_in_part(redactor, whole, g_array_index(parts, Span, i));
        append_spans(scan->by_rules, found);
    }
    g_autoptr(GPtrArray) texts = stream_texts(whole);
    g_autoptr(GPtrArray) spread = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    ARRAY_EACH (const StreamText, text, texts)
        g_ptr_array_add(spread, find_by_rules(redactor, joined_text(text)));
    find_known(redactor, whole, parts, scan);
    sort_distinct(scan->by_rules);
    sort_distinct(scan->known);

    g_autoptr(GArray) found = g_array_copy(scan->by_rules);
    drop_misread(whole, texts, found);
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(Cut));
    ARRAY_EACH (const StreamText, text, texts)
        cut_fragments(text, add_known(redactor, joined_text(text), spread->pdata[text_at]), cuts);
    g_array_sort(add_cuts(cuts, tidy(whole, append_spans(found, scan->known))), compare_starts);
    if (cuts->len)
        return g_string_free_to_bytes(apply_cuts(whole, cuts));
    return body ? g_bytes_ref(body) : g_bytes_new(NULL, 0);
}

GBytes *redactor_body(Redactor *redactor, GBytes *body)
{
    BodyScan *scan = NULL;
    GBytes *redacted = redactor_next_body(redactor, body, NULL, NULL, &scan);
    body_scan_free(scan);
    return redacted;
}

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
    g_autoptr(GArray) found = scan(redactor, text);
    Span span;
    if (credential_in_member(name, value, &span)) {
        learn_if_distinctive(redactor, slice_of_span(text, span));
        merge(g_array_append_val(found, span));
    }
    g_autofree char *redacted = replace_spans(text, found);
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
    g_autoptr(GArray) found = merge(find_by_rules(redactor, (Slice){line->str, line->len}));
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
        g_autofree char *redacted = replace_spans(text, own);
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
