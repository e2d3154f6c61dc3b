/* Every request is scanned whole, so the inner loop only looks three bytes up in a table of cues,
 * and the rules of credential.h run where one stands. */
#include "trace/redact.h"

#include <string.h>

#include "base/array.h"
#include "trace/credential.h"
#include "trace/stream_text.h"

#define CUE_BITS 15
#define MAX_KNOWN 256

struct Redactor {
    guint8 cues[1 << CUE_BITS]; /* of Cue, by cue_slot */
    GPtrArray *known;           /* of GString, the least recently met first */
    guint learned;              /* counts additions to `known` */
};

typedef struct {
    Span span;
    gboolean continues; /* the rest of a credential whose placeholder is in an earlier fragment */
} Cut;

static guint cue_slot(guint32 bytes)
{
    return (((bytes | 0x202020) << 8) * 0x9e3779b1) >> (32 - CUE_BITS);
}

static void add_cue(const char *bytes, Cue cue, void *data)
{
    Redactor *redactor = data;
    const guchar *at = (const guchar *)bytes;
    redactor->cues[cue_slot(at[0] << 16 | at[1] << 8 | at[2])] |= cue;
}

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

Redactor *redactor_new(void)
{
    Redactor *redactor = g_new0(Redactor, 1);
    redactor->known = g_ptr_array_new_with_free_func(free_string);
    credential_each_shape_cue(add_cue, redactor);
    credential_each_name_cue(add_cue, redactor);
    return redactor;
}

void redactor_free(Redactor *redactor)
{
    if (!redactor)
        return;
    g_ptr_array_unref(redactor->known);
    g_free(redactor);
}

static void learn(Redactor *redactor, Slice value)
{
    for (size_t i = 0; i < value.len; i++) {
        if (!g_ascii_isgraph(value.data[i]) || strchr("\"\\", value.data[i]))
            return;
    }
    ARRAY_EACH (GString, known, redactor->known) {
        if (known->len == value.len && memcmp(known->str, value.data, value.len) == 0) {
            g_ptr_array_add(redactor->known, g_ptr_array_steal_index(redactor->known, known_at));
            return;
        }
    }
    if (redactor->known->len == MAX_KNOWN)
        g_ptr_array_remove_index(redactor->known, 0);
    g_ptr_array_add(redactor->known, g_string_new_len(value.data, (gssize)value.len));
    add_cue(value.data, CUE_KNOWN, redactor);
    redactor->learned++;
}

/* Dummy keys such as "not-needed" are ordinary words elsewhere; long ones are not. */
static void learn_words(Redactor *redactor, const char *value)
{
    while (*value) {
        Slice word = {value, strcspn(value, " ;,=")};
        gboolean is_name = value[word.len] == '=' && g_ascii_isalnum(value[word.len + 1]);
        if (!is_name && (credential_is_distinctive(word) || word.len >= 16))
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

static gboolean find_known(const Redactor *redactor, Slice text, size_t at, Span *found)
{
    *found = (Span){at, at};
    ARRAY_EACH (GString, known, redactor->known) {
        if (known->str[0] == text.data[at] && known->len <= text.len - at &&
            memcmp(known->str, text.data + at, known->len) == 0)
            found->end = MAX(found->end, at + known->len);
    }
    return found->end > at;
}

static gboolean find_at(Redactor *redactor, Slice text, size_t at, guint cues, Span *found)
{
    if (((cues & CUE_SHAPE) && credential_by_shape(text, at, found)) ||
        ((cues & CUE_NAME) && credential_by_name(text, at, found))) {
        Slice value = {text.data + found->start, found->end - found->start};
        if (credential_is_distinctive(value))
            learn(redactor, value);
        return TRUE;
    }
    return (cues & CUE_KNOWN) && find_known(redactor, text, at, found);
}

/* The scan jumps from a cue to the end of its value, but a known credential may start in between,
 * as the user of a URL does. One that reaches `value` widens it. */
static void cut_known_before(const Redactor *redactor, Slice text, size_t at, Span *value,
                             GArray *cuts)
{
    while (at < value->start) {
        Cut cut = {0};
        if (!find_known(redactor, text, at, &cut.span)) {
            at++;
        } else if (cut.span.end > value->start) {
            *value = (Span){at, MAX(cut.span.end, value->end)};
        } else {
            g_array_append_val(cuts, cut);
            at = cut.span.end;
        }
    }
}

static void scan_once(Redactor *redactor, Slice text, GArray *cuts)
{
    const guchar *bytes = (const guchar *)text.data;
    guint32 window = 0;
    size_t done = 0;
    for (size_t last = 0; last < text.len; last++) {
        window = window << 8 | bytes[last];
        guint cues = redactor->cues[cue_slot(window)];
        Cut cut = {0};
        if (G_LIKELY(!cues) || last + 1 < done + CUE_LEN ||
            !find_at(redactor, text, last + 1 - CUE_LEN, cues, &cut.span))
            continue;
        cut_known_before(redactor, text, last + 1 - CUE_LEN, &cut.span, cuts);
        g_array_append_val(cuts, cut);
        done = cut.span.end;
        last = done - 1;
    }
}

/* The credentials in `text`, as Cut, in order. One may stand bare before it is named. */
static GArray *scan(Redactor *redactor, Slice text)
{
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(Cut));
    guint learned = redactor->learned;
    scan_once(redactor, text, cuts);
    if (redactor->learned != learned)
        scan_once(redactor, text, g_array_set_size(cuts, 0));
    return cuts;
}

static GString *apply_cuts(Slice text, const GArray *cuts)
{
    GString *out = g_string_sized_new(text.len);
    size_t done = 0;
    for (guint i = 0; i < cuts->len; i++) {
        Cut cut = g_array_index(cuts, Cut, i);
        g_string_append_len(out, text.data + done, (gssize)(cut.span.start - done));
        g_string_append(out, cut.continues ? "" : REDACTED);
        done = cut.span.end;
    }
    return g_string_append_len(out, text.data + done, (gssize)(text.len - done));
}

char *redactor_text(Redactor *redactor, const char *text)
{
    Slice whole = {text, strlen(text)};
    g_autoptr(GArray) cuts = scan(redactor, whole);
    return cuts->len ? g_string_free(apply_cuts(whole, cuts), FALSE) : NULL;
}

/* Adds to `cuts` the parts of the body that spell the credentials in one streamed text. */
static void cut_fragments(Redactor *redactor, const StreamText *text, GArray *cuts)
{
    g_autoptr(GArray) found = scan(redactor, (Slice){text->joined->str, text->joined->len});
    const Span *fragment = (const Span *)text->fragments->data;
    size_t offset = 0; /* of `fragment` in the joined text */
    for (guint i = 0; i < found->len; i++) {
        Span whole = g_array_index(found, Cut, i).span;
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

static int compare_cuts(gconstpointer a, gconstpointer b)
{
    size_t first = ((const Cut *)a)->span.start;
    size_t second = ((const Cut *)b)->span.start;
    return (first > second) - (first < second);
}

static GBytes *cut_bytes(GBytes *body, const GArray *cuts)
{
    if (cuts->len)
        return g_string_free_to_bytes(apply_cuts(slice_of_bytes(body), cuts));
    return body ? g_bytes_ref(body) : g_bytes_new(NULL, 0);
}

GBytes *redactor_body(Redactor *redactor, GBytes *body)
{
    g_autoptr(GArray) spread = g_array_new(FALSE, FALSE, sizeof(Cut));
    g_autoptr(GPtrArray) texts = stream_texts(slice_of_bytes(body));
    ARRAY_EACH (StreamText, text, texts)
        cut_fragments(redactor, text, spread);
    g_array_sort(spread, compare_cuts);
    g_autoptr(GBytes) mended = cut_bytes(body, spread);
    g_autoptr(GArray) cuts = scan(redactor, slice_of_bytes(mended));
    return cut_bytes(mended, cuts);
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
    if (credential_is_member(name, value)) {
        Slice whole = {value, strlen(value)};
        if (credential_is_distinctive(whole))
            learn(redactor, whole);
        return replace_string(string, REDACTED);
    }
    g_autofree char *redacted = redactor_text(redactor, value);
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

/* An array's items go by its name, or by the option before them, as in ["--api-key", "…"]. */
static gboolean redact_value(Redactor *redactor, cJSON *value, const char *name, gboolean header)
{
    if (cJSON_IsString(value))
        return redact_string(redactor, value, name, header);
    gboolean changed = FALSE;
    const char *option = NULL;
    JSON_EACH (child, value) {
        if (cJSON_IsObject(value)) {
            changed |=
                redact_value(redactor, child, child->string, g_str_has_suffix(name, "headers"));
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
