#include "run/fixtures.h"

#include <string.h>

#include "base/array.h"
#include "fakes/mcp/mcp.h"
#include "scenario/places.h"
#include "scenario/template.h"

static gboolean add_command(Testbed *testbed, const char *extra, const char *written,
                            GError **error)
{
    g_autofree char *command = template_expand(written, testbed->places);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "command", command);
    return testbed_add_extra(testbed, extra, values, error);
}

static gboolean add_mcp_servers(Testbed *testbed, const Scenario *scenario, GError **error)
{
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH (const McpTool, tool, scenario->mcp_tools) {
        if (!g_hash_table_add(added, tool->server))
            continue;
        g_autofree char *url =
            g_strconcat(json_text(testbed->places, "web"), FAKE_MCP_PATH, tool->server, NULL);
        g_autoptr(cJSON) values = cJSON_CreateObject();
        json_set_text(values, "server", tool->server);
        json_set_text(values, "url", url);
        if (!testbed_add_extra(testbed, "mcp", values, error))
            return FALSE;
    }
    return TRUE;
}

static char *autostart_extra(const Step *step)
{
    return g_strconcat("autostart-", step->subject, NULL);
}

gboolean fixtures_add(Testbed *testbed, const Scenario *scenario, GError **error)
{
    gboolean fetches = FALSE;
    ARRAY_EACH (const Step, step, scenario->steps) {
        fetches = fetches || step->action == ACTION_FETCH;
        g_autofree char *extra = step->action == ACTION_AUTOSTART ? autostart_extra(step) : NULL;
        if (extra && !add_command(testbed, extra, step->command, error))
            return FALSE;
    }
    const char *hook = scenario->hook;
    return (!hook || add_command(testbed, "hook", hook, error)) &&
           (!fetches || (testbed_add_tls(testbed, error) &&
                         testbed_add_extra(testbed, "fetch", NULL, error))) &&
           add_mcp_servers(testbed, scenario, error);
}

static gboolean follows_resume(const Scenario *scenario, const Step *step)
{
    for (guint i = 0; i <= step->index; i++) {
        if (((const Step *)scenario->steps->pdata[i])->resumes)
            return TRUE;
    }
    return FALSE;
}

static char *find_lacking_extra(const cJSON *extras, const Scenario *scenario, const Step *step)
{
    g_autofree char *autostart = step->action == ACTION_AUTOSTART ? autostart_extra(step) : NULL;
    const char *needed[] = {
        scenario->hook ? "hook" : NULL,
        scenario->declares_mcp || step->action == ACTION_MCP ? "mcp" : NULL,
        follows_resume(scenario, step) ? "resume" : NULL,
        autostart,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        if (needed[i] && !json_member(extras, needed[i]))
            return g_strdup_printf("the harness's profile has no \"%s\"", needed[i]);
    }
    return NULL;
}

char *fixtures_find_lack(const Profile *profile, const Scenario *scenario, const Step *step)
{
    const char *place =
        scenario_find_lacking_place(scenario, step, json_member(profile->data, "places"));
    if (place)
        return g_strdup_printf("the harness has no {{%s}}", place);
    const char *action = action_names[step->action];
    if (step_is_call(step) && step->action != ACTION_CALL && step->action != ACTION_AUTOSTART &&
        !json_member(json_member(profile->data, "actions"), action))
        return g_strdup_printf("the harness has no tool for \"%s\"", action);
    return find_lacking_extra(json_member(profile->data, "extras"), scenario, step);
}
