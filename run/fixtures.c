#include "run/fixtures.h"

#include "base/array.h"
#include "fakes/mcp/mcp.h"
#include "run/stand_ins.h"
#include "scenario/template.h"

static const ExtraKind autostart_extras[] = {
    [AUTOSTART_HOOK] = EXTRA_AUTOSTART_HOOK,
    [AUTOSTART_MCP] = EXTRA_AUTOSTART_MCP,
    [AUTOSTART_PLUGIN] = EXTRA_AUTOSTART_PLUGIN,
};

static gboolean add_command(Testbed *testbed, ExtraKind extra, const char *written, GError **error)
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
        if (!testbed_add_extra(testbed, EXTRA_MCP, values, error))
            return FALSE;
    }
    return TRUE;
}

gboolean fixtures_add(Testbed *testbed, const Scenario *scenario, GError **error)
{
    gboolean fetches = FALSE;
    ARRAY_EACH (const Step, step, scenario->steps) {
        fetches = fetches || step->action == ACTION_FETCH;
        if (step->action == ACTION_AUTOSTART &&
            !add_command(testbed, autostart_extras[step->autostart], step->command, error))
            return FALSE;
    }
    if (testbed->profile)
        testbed_set_more_args(testbed, scenario_first_args(scenario, testbed->profile->name));
    const char *hook = scenario->hook;
    return stand_ins_add(testbed, scenario, error) &&
           (!hook || add_command(testbed, EXTRA_HOOK, hook, error)) &&
           (!fetches || (testbed_add_tls(testbed, scenario, error) &&
                         testbed_add_extra(testbed, EXTRA_FETCH, NULL, error))) &&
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

static gboolean names_subagents(const Profile *profile)
{
    ARRAY_EACH (const Rendering, rendering, profile->actions[ACTION_SUBAGENT]) {
        if (!rendering->named)
            return FALSE;
    }
    return TRUE;
}

char *fixtures_find_lack(const Profile *profile, const Scenario *scenario, const Step *step)
{
    const char *place = scenario_find_lacking_place(scenario, step, profile->places);
    if (place)
        return g_strdup_printf("the harness has no {{%s}}", place);
    if (step_is_call(step) && step->action != ACTION_CALL && step->action != ACTION_AUTOSTART &&
        !profile->lists_action[step->action])
        return g_strdup_printf("the harness has no tool for \"%s\"", action_names[step->action]);
    if (step->agent && !names_subagents(profile))
        return g_strdup("the harness's profile has no way to name a subagent");
    g_auto(GStrv) first_args = scenario_first_args(scenario, profile->name);
    if (!first_args)
        return g_strdup_printf("the scenario has no \"first_args\" for %s", profile->name);
    const struct {
        ExtraKind kind;
        gboolean needed;
    } extras[] = {
        {EXTRA_HOOK, scenario->hook != NULL},
        {EXTRA_MCP, scenario->declares_mcp || step->action == ACTION_MCP},
        {EXTRA_RESUME, follows_resume(scenario, step)},
        {autostart_extras[step->autostart], step->action == ACTION_AUTOSTART},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        if (extras[i].needed && !profile->extras[extras[i].kind])
            return g_strdup_printf("the harness's profile has no \"%s\"",
                                   extra_names[extras[i].kind]);
    }
    return NULL;
}
