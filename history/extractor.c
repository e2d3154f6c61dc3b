#include "history/extractor.h"

struct Extractor {
    ExtractorOutput *output;
    void *data;
    gboolean starts_afresh; /* with the next transcript */
    GThread *thread;        /* while there is one, all that follows is its own */
    PastCallReader reader;
    Transcript *transcript;
    ExtractorOrigin origin;
    guint known;   /* how many credentials the redactor knew before */
    GArray *calls; /* of PastCall */
    GStringChunk *texts;
};

static void keep_call(const PastCall *call, void *data)
{
    const Extractor *extractor = data;
    PastCall kept = *call;
    kept.input = g_string_chunk_insert(extractor->texts, call->input);
    if (call->directory)
        kept.directory = g_string_chunk_insert(extractor->texts, call->directory);
    g_array_append_val(extractor->calls, kept);
}

static const char *find_text(const Event *event)
{
    switch (event->kind) {
    case EVENT_PROMPT:
        return event->prompt.text;
    case EVENT_MODEL_TURN:
        return event->turn.text;
    case EVENT_TOOL_RESULT:
        return event->result.text;
    default:
        return NULL;
    }
}

/* A command may use a credential that only another text, or a file that was written, shows to be
 * one. */
static void learn_credentials(const Event *event, gint64 time_us, void *redactor)
{
    const char *text = find_text(event);
    if (text)
        redactor_learn_text(redactor, text);
    if (event->kind != EVENT_TOOL_CALL)
        return;
    g_autoptr(cJSON) fields = cJSON_CreateObject();
    json_set(fields, "arguments", json_copy(event->call.arguments));
    redactor_json(redactor, fields);
}

static void take_event(const Event *event, gint64 time_us, void *reader)
{
    if (event->kind == EVENT_TOOL_CALL)
        past_calls_read(reader, event, time_us);
}

static gpointer extract(gpointer data)
{
    Extractor *extractor = data;
    transcript_each_event(extractor->transcript, learn_credentials, extractor->reader.redactor);
    transcript_each_event(extractor->transcript, take_event, &extractor->reader);
    return NULL;
}

static void put_out(Extractor *extractor)
{
    if (!extractor->thread)
        return;
    g_thread_join(g_steal_pointer(&extractor->thread));
    g_clear_pointer(&extractor->transcript, transcript_unref);
    Extracted extracted = {extractor->origin, extractor->calls,
                           redactor_count_known(extractor->reader.redactor) > extractor->known};
    extractor->output(&extracted, extractor->data);
    g_array_set_size(extractor->calls, 0);
    g_string_chunk_clear(extractor->texts);
}

Extractor *extractor_new(const GPtrArray *profiles, ExtractorOutput *output, void *data)
{
    Extractor *extractor = g_new(Extractor, 1);
    *extractor = (Extractor){
        .output = output,
        .data = data,
        .starts_afresh = TRUE,
        .reader = {.profiles = profiles, .take = keep_call, .data = extractor},
        .calls = g_array_new(FALSE, FALSE, sizeof(PastCall)),
        .texts = g_string_chunk_new(4096),
    };
    return extractor;
}

void extractor_add(Extractor *extractor, Transcript *transcript, ExtractorOrigin origin)
{
    put_out(extractor);
    if (extractor->starts_afresh) {
        extractor->starts_afresh = FALSE;
        redactor_free(extractor->reader.redactor);
        extractor->reader.redactor = redactor_new();
    }
    extractor->reader.harness = transcript->start.harness;
    extractor->transcript = transcript_ref(transcript);
    extractor->origin = origin;
    extractor->known = redactor_count_known(extractor->reader.redactor);
    extractor->thread = g_thread_new("extractor", extract, extractor);
}

void extractor_forget(Extractor *extractor)
{
    extractor->starts_afresh = TRUE;
}

void extractor_finish(Extractor *extractor)
{
    put_out(extractor);
    redactor_free(extractor->reader.redactor);
    g_array_unref(extractor->calls);
    g_string_chunk_free(extractor->texts);
    g_free(extractor);
}
