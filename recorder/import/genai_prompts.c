/* A request may repeat the whole conversation, the end of it or none of it, and a person may say
 * "yes" twice. So a prompt is new if the request holds its text more often than was said so far, or
 * if it ends a request that is no second try of an earlier one. */
#include "recorder/import/genai_prompts.h"

struct GenaiPrompts {
    GHashTable *said;     /* a text, to how often it was a prompt */
    GHashTable *requests; /* the hash of a request's messages, to the latest span that sent them */
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

GenaiPrompts *genai_prompts_new(void)
{
    GenaiPrompts *prompts = g_new(GenaiPrompts, 1);
    *prompts = (GenaiPrompts){.said = table_new(), .requests = table_new()};
    return prompts;
}

void genai_prompts_free(GenaiPrompts *prompts)
{
    if (!prompts)
        return;
    g_hash_table_unref(prompts->said);
    g_hash_table_unref(prompts->requests);
    g_free(prompts);
}

static guint count_of(GHashTable *counts, const char *text)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, text));
}

static void count_up(GHashTable *counts, const char *text)
{
    g_hash_table_insert(counts, g_strdup(text), GUINT_TO_POINTER(count_of(counts, text) + 1));
}

/* Instructions are left out, since two agents of one run may be given the same conversation. */
static gboolean is_second_try(const GenaiPrompts *prompts, const OtlpSpan *span,
                              const cJSON *messages)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    JSON_EACH (message, messages) {
        if (!json_is(message, "role", "system"))
            json_append(printed, message);
    }
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, printed->str, -1);
    const OtlpSpan *earlier = g_hash_table_lookup(prompts->requests, hash);
    g_hash_table_insert(prompts->requests, hash, (OtlpSpan *)span);
    return earlier && (earlier->failed || g_str_equal(earlier->trace_id, span->trace_id));
}

void genai_prompts_read(GenaiPrompts *prompts, const OtlpSpan *span, Transcript *transcript)
{
    g_autoptr(cJSON) messages = otlp_span_copy_value(span, GENAI_INPUT);
    g_autoptr(GHashTable) held = table_new();
    JSON_EACH (message, messages) {
        g_autofree char *text =
            json_is(message, "role", "user") ? genai_join_parts(message, "text") : NULL;
        if (!text)
            continue;
        count_up(held, text);
        gboolean is_fresh_end = !message->next && !is_second_try(prompts, span, messages);
        /* Our own spans hold only what is new. */
        if (span->is_ours || is_fresh_end || count_of(held, text) > count_of(prompts->said, text)) {
            count_up(prompts->said, text);
            transcript_add_prompt(transcript, text);
        }
    }
}
