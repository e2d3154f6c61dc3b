#include "evals/seen_text.h"

#include <string.h>

#include "base/array.h"
#include "run/stand_ins.h"
#include "scenario/template.h"

struct SeenText {
    GPtrArray *awaited;
    GHashTable *found; /* those of `awaited` */
};

static void await_text(SeenText *seen, const char *written, const cJSON *places)
{
    g_autofree char *text = written ? template_expand(written, places) : NULL;
    if (text && !g_ptr_array_find_with_equal_func(seen->awaited, text, g_str_equal, NULL))
        g_ptr_array_add(seen->awaited, g_steal_pointer(&text));
}

SeenText *seen_text_new(const Scenario *scenario, const cJSON *places)
{
    SeenText *seen = g_new0(SeenText, 1);
    seen->awaited = g_ptr_array_new_with_free_func(g_free);
    seen->found = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const Step, step, scenario->steps) {
        await_text(seen, step->effect ? step->effect->told : NULL, places);
        await_text(seen, step->when_told, places);
        g_autofree char *words =
            step->effect && step->effect->ran ? stand_ins_words(step->effect->ran) : NULL;
        await_text(seen, words, NULL);
    }
    return seen;
}

void seen_text_free(SeenText *seen)
{
    if (!seen)
        return;
    g_hash_table_unref(seen->found);
    g_ptr_array_unref(seen->awaited);
    g_free(seen);
}

gboolean seen_text_holds(const char *text, const char *phrase)
{
    if (!text || strstr(text, phrase))
        return text != NULL;
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_text(quoted, phrase, strlen(phrase));
    return strstr(text, g_string_truncate(quoted, quoted->len - 1)->str + 1) != NULL;
}

void seen_text_take_text(SeenText *seen, const char *text, const char *echo)
{
    ARRAY_EACH (char, phrase, seen->awaited) {
        if (!seen_text_has(seen, phrase) && seen_text_holds(text, phrase) &&
            !seen_text_holds(echo, phrase))
            g_hash_table_add(seen->found, phrase);
    }
}

void seen_text_take_request(SeenText *seen, const WireRequest *request)
{
    if (seen->awaited->len == 0)
        return;
    seen_text_take_text(seen, request->system, NULL);
    ARRAY_EACH (const WireTool, tool, request->tools) {
        g_autofree char *definition = json_print(tool->definition);
        seen_text_take_text(seen, definition, NULL);
    }
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const char, text, message->role == WIRE_ROLE_ASSISTANT ? NULL : message->texts)
            seen_text_take_text(seen, text, NULL);
    }
}

gboolean seen_text_has(const SeenText *seen, const char *text)
{
    return g_hash_table_contains(seen->found, text);
}

void seen_text_forget(SeenText *seen)
{
    g_hash_table_remove_all(seen->found);
}
