#include "profile/tools_section.h"

#include "base/array.h"
#include "base/pattern.h"

static const SchemaField tools_fields[] = {
    {"loader", &schema_text, FALSE, "the tool that fetches the definitions of deferred ones"},
    {"deferred", &schema_pattern, FALSE, "its group holds their names in a message, one a line"},
    {"others", &schema_pattern, FALSE, "tools that settings can add, and that do no action"},
    {"own", &schema_pattern, FALSE, "its own tools whose names look like those of MCP tools"},
    {0},
};
const Schema tools_schema = {.kind = SCHEMA_RECORD, .fields = tools_fields};

ToolsSection tools_section_read(const cJSON *json)
{
    return (ToolsSection){
        .loader = json_text(json, "loader"),
        .deferred = json_text(json, "deferred"),
        .others = json_text(json, "others"),
        .own = json_text(json, "own"),
    };
}

GStrv tools_section_list_deferred(const ToolsSection *section, const WireRequest *request)
{
    gboolean offers_loader = FALSE;
    ARRAY_EACH (const WireTool, tool, section->loader && section->deferred ? request->tools : NULL)
        offers_loader |= g_strcmp0(tool->name, section->loader) == 0;
    if (!offers_loader)
        return NULL;
    /* They are named before the model's first turn, and what follows may be very long. */
    ARRAY_EACH (const WireMessage, message, request->messages) {
        if (message->role == WIRE_ROLE_ASSISTANT)
            break;
        ARRAY_EACH (const char, text, message->texts) {
            g_autofree char *names = pattern_capture(section->deferred, text);
            if (names)
                return g_strsplit(g_strstrip(names), "\n", -1);
        }
    }
    return g_new0(char *, 1);
}
