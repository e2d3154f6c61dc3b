#include "history/extractor.h"

struct Extractor {
    ExtractorOutput *output;
    void *data;
    GThread *thread; /* while there is one, all that follows is its own */
    PastCallReader reader;
    Transcript *transcript;
    gint64 source;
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

/* A command may use a credential that only an earlier text shows to be one. */
static void take_event(const Event *event, gint64 time_us, void *data)
{
    const PastCallReader *reader = data;
    if (event->kind == EVENT_TOOL_CALL)
        past_calls_read(reader, event, time_us);
    else if (event->kind == EVENT_TOOL_RESULT && event->result.text)
        redactor_learn_text(reader->redactor, event->result.text);
    else if (event->kind == EVENT_PROMPT && event->prompt.text)
        redactor_learn_text(reader->redactor, event->prompt.text);
}

static gpointer extract(gpointer data)
{
    Extractor *extractor = data;
    transcript_each_event(extractor->transcript, take_event, &extractor->reader);
    return NULL;
}

static void put_out(Extractor *extractor)
{
    if (!extractor->thread)
        return;
    g_thread_join(g_steal_pointer(&extractor->thread));
    g_clear_pointer(&extractor->transcript, transcript_unref);
    for (guint i = 0; i < extractor->calls->len; i++)
        extractor->output(&g_array_index(extractor->calls, PastCall, i), extractor->source,
                          extractor->data);
    g_array_set_size(extractor->calls, 0);
    g_string_chunk_clear(extractor->texts);
}

Extractor *extractor_new(const GPtrArray *profiles, ExtractorOutput *output, void *data)
{
    Extractor *extractor = g_new(Extractor, 1);
    *extractor = (Extractor){
        .output = output,
        .data = data,
        .reader = {.profiles = profiles, .take = keep_call, .data = extractor},
        .calls = g_array_new(FALSE, FALSE, sizeof(PastCall)),
        .texts = g_string_chunk_new(4096),
    };
    return extractor;
}

void extractor_add(Extractor *extractor, Transcript *transcript, gint64 source, gboolean continues)
{
    put_out(extractor);
    if (!continues) {
        redactor_free(extractor->reader.redactor);
        extractor->reader.redactor = redactor_new();
    }
    extractor->reader.harness = transcript->start.harness;
    extractor->transcript = transcript_ref(transcript);
    extractor->source = source;
    extractor->thread = g_thread_new("extractor", extract, extractor);
}

void extractor_finish(Extractor *extractor)
{
    put_out(extractor);
    redactor_free(extractor->reader.redactor);
    g_array_unref(extractor->calls);
    g_string_chunk_free(extractor->texts);
    g_free(extractor);
}
