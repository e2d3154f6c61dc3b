#include "recorder/context_event.h"

#include "base/array.h"
#include "base/text.h"
#include "wire/tool_hash.h"

/* System messages further on are reminders, which differ from turn to turn. */
static char *hash_system(const WireRequest *request)
{
    g_autoptr(GString) text = g_string_new(request->system);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role != WIRE_ROLE_SYSTEM)
            break;
        ARRAY_EACH (const char, part, message->texts)
            g_string_append(text, part);
    }
    return text->len ? text_sha256(text->str, text->len) : NULL;
}

static void tool_free(gpointer data)
{
    g_free((char *)((EventTool *)data)->sha256);
    g_free(data);
}

static GPtrArray *hash_tools(const WireRequest *request)
{
    GPtrArray *tools = g_ptr_array_new_with_free_func(tool_free);
    ARRAY_EACH (const WireTool, tool, request->tools) {
        EventTool hashed = {tool->name, tool_hash(tool)};
        g_ptr_array_add(tools, g_memdup2(&hashed, sizeof hashed));
    }
    return tools;
}

static gboolean is_same_context(const EventContext *one, const EventContext *other)
{
    if (g_strcmp0(one->model, other->model) != 0 ||
        g_strcmp0(one->system_sha256, other->system_sha256) != 0 ||
        one->tools->len != other->tools->len)
        return FALSE;
    if (one->deferred && other->deferred && !g_strv_equal(one->deferred, other->deferred))
        return FALSE;
    for (guint i = 0; i < one->tools->len; i++) {
        const EventTool *tool = one->tools->pdata[i];
        const EventTool *peer = other->tools->pdata[i];
        if (g_strcmp0(tool->name, peer->name) != 0 || strcmp(tool->sha256, peer->sha256) != 0)
            return FALSE;
    }
    return TRUE;
}

void context_event_write(RecorderState *state, gint64 exchange, Purpose purpose,
                         const WireRequest *request)
{
    if (request->previous_id && request->tools->len == 0)
        return;
    g_autofree char *system_sha256 = hash_system(request);
    g_autoptr(GPtrArray) tools = hash_tools(request);
    const ToolsSection *section = state->profile ? &state->profile->tools : NULL;
    g_auto(GStrv) deferred = section ? tools_section_list_deferred(section, request) : NULL;
    Event event = {
        .kind = EVENT_CONTEXT,
        .exchange = exchange,
        .context = {.purpose = purpose,
                    .model = request->model,
                    .system_sha256 = system_sha256,
                    .tools = tools,
                    .loader = deferred ? section->loader : NULL,
                    .deferred = (const char *const *)deferred},
    };
    Event **last = &state->contexts[purpose];
    if (*last && is_same_context(&event.context, &(*last)->context))
        return;
    trace_series_add(state->series, &event);
    event_free(*last);
    *last = event_copy(&event);
}
