#include "evals/hearing.h"

#include <string.h>

#include "base/array.h"
#include "scenario/template.h"

struct Hearing {
    GPtrArray *awaited;
    GHashTable *heard; /* those of `awaited` */
};

static void await_text(Hearing *hearing, const char *written, const cJSON *places)
{
    if (written)
        g_ptr_array_add(hearing->awaited, template_expand(written, places));
}

Hearing *hearing_new(const Scenario *scenario, const cJSON *places)
{
    Hearing *hearing = g_new0(Hearing, 1);
    hearing->awaited = g_ptr_array_new_with_free_func(g_free);
    hearing->heard = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const Step, step, scenario->steps) {
        await_text(hearing, json_text(step->effect, "told"), places);
        await_text(hearing, json_text(step->data, "when_told"), places);
    }
    return hearing;
}

void hearing_free(Hearing *hearing)
{
    if (!hearing)
        return;
    g_hash_table_unref(hearing->heard);
    g_ptr_array_unref(hearing->awaited);
    g_free(hearing);
}

/* Some harnesses give the model a result as JSON inside text. */
static gboolean holds(const char *text, const char *phrase)
{
    if (!text || strstr(text, phrase))
        return text != NULL;
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_text(quoted, phrase, strlen(phrase));
    return strstr(text, g_string_truncate(quoted, quoted->len - 1)->str + 1) != NULL;
}

void hearing_take_text(Hearing *hearing, const char *text, const char *echo)
{
    ARRAY_EACH (char, phrase, hearing->awaited) {
        if (!hearing_has(hearing, phrase) && holds(text, phrase) && !holds(echo, phrase))
            g_hash_table_add(hearing->heard, phrase);
    }
}

void hearing_take_request(Hearing *hearing, const WireRequest *request)
{
    if (hearing->awaited->len == 0)
        return;
    hearing_take_text(hearing, request->system, NULL);
    ARRAY_EACH (const WireTool, tool, request->tools) {
        g_autofree char *definition = json_print(tool->definition);
        hearing_take_text(hearing, definition, NULL);
    }
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const char, text, message->role == WIRE_ROLE_ASSISTANT ? NULL : message->texts)
            hearing_take_text(hearing, text, NULL);
    }
}

gboolean hearing_has(const Hearing *hearing, const char *text)
{
    return g_hash_table_contains(hearing->heard, text);
}

void hearing_forget(Hearing *hearing)
{
    g_hash_table_remove_all(hearing->heard);
}
