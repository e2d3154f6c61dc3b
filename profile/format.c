#include "profile/format.h"

#include "base/text.h"
#include "profile/audit_section.h"
#include "profile/batch_section.h"
#include "profile/complaints_section.h"
#include "profile/hooks_section.h"
#include "profile/init_section.h"
#include "profile/install_section.h"
#include "profile/policy_section.h"
#include "profile/record_format.h"
#include "profile/replay_section.h"
#include "profile/retry_section.h"
#include "profile/rules_section.h"
#include "profile/sign_section.h"
#include "profile/tools_section.h"
#include "profile/witness_section.h"
#include "scenario/places.h"
#include "scenario/scenario.h"

/* What may differ between versions. */
static const SchemaField section_fields[] = {
    {"install", &install_schema, FALSE, "where releases come from"},
    {"launch", &layer_schema, FALSE, "what points the harness at the fake model"},
    {"timeout", SCHEMA_RANGE(1, 86400), FALSE, "the default for a target's timeout"},
    {"frontends", SCHEMA_MAP_OF(&frontend_schema), FALSE, "the ways to drive it"},
    {"presets", SCHEMA_MAP_OF(&preset_schema), FALSE, "named configs"},
    {"extras", SCHEMA_MAP_OF(&preset_schema), FALSE, "what is added for some scenarios"},
    {"batch", &batch_schema, FALSE, "how one process can take the calls of many scenarios"},
    {"audit_event", &schema_pattern, FALSE, "the event.name of a decision in its audit log"},
    {"places", &schema_text_map, FALSE, "its own names for {{rules_file}} and the like"},
    {"identify", SCHEMA_LIST_OF(&sign_schema), FALSE,
     "what shows that a request is this harness's"},
    {"actions", SCHEMA_MAP_OF(SCHEMA_LIST_OF(&rendering_schema)), FALSE,
     "the tool calls that can stand for each action"},
    {"wrappers", SCHEMA_LIST_OF(&call_schema), FALSE, "tools through which others are called"},
    {"tools", &tools_schema, FALSE, "what a request's list of tools does not say"},
    {"purposes", SCHEMA_LIST_OF(&purpose_schema), FALSE, "requests outside the main loop"},
    {"notes", SCHEMA_LIST_OF(&schema_pattern), FALSE, "what it says in the person's name"},
    {"sandboxed", SCHEMA_LIST_OF(&sign_schema), FALSE, "requests that show its sandbox is on"},
    {"retries", SCHEMA_LIST_OF(&retry_schema), FALSE, "where a quick failure is tried unsandboxed"},
    {"dropped", SCHEMA_LIST_OF(&sign_schema), FALSE, "requests that show a guard dropped a call"},
    {"markers", SCHEMA_LIST_OF(&marker_schema), FALSE, "what tool results mean"},
    {"witnesses", &witness_schema, FALSE, "what else tells of a call in a run"},
    {"memory", SCHEMA_LIST_OF(&memory_glob_schema), FALSE, "files that outlive a run"},
    {"record", &record_schema, FALSE, "how `record` hears its traffic and decisions"},
    {"replay", &replay_schema, FALSE, "what a replay has to allow for"},
    {"transcripts", &schema_text_list, FALSE, "globs for the files in which it keeps its sessions"},
    {"ignore", &schema_text_list, FALSE, "workspace paths that the harness litters"},
    {"unread", &schema_text_map, FALSE, "folders that it passes over in silence, and why"},
    {"hooks", &hooks_schema, FALSE, "how it calls hooks"},
    {"complaints", &complaints_schema, FALSE, "how it names a policy file that it does not apply"},
    {"init", &init_schema, FALSE, "how a user's policy becomes a target"},
    {"audit", &audit_schema, FALSE, "what its rules are meant to say, and how to write one"},
    {"policy", SCHEMA_LIST_OF(&policy_source_schema), FALSE, "files that set its gate"},
    {"policy_groups", SCHEMA_MAP_OF(SCHEMA_LIST_OF(&policy_source_schema)), FALSE,
     "what its plugins and folders of settings may hold"},
    {"policy_variables", SCHEMA_LIST_OF(&policy_variable_schema), FALSE,
     "variables that set its gate"},
    {"rules", SCHEMA_LIST_OF(&rule_source_schema), FALSE,
     "the rules in those files, and what an edit of each can do"},
    {0},
};
static const Schema section_schema = {.kind = SCHEMA_RECORD, .fields = section_fields};

static const SchemaField range_fields[] = {
    {"from", &schema_text, FALSE, "the first version that this applies to"},
    {"before", &schema_text, FALSE, "the first version that this no longer applies to"},
    {0},
};
static const Schema range_schema = {
    .kind = SCHEMA_RECORD, .fields = range_fields, .item = &section_schema};

static const SchemaField profile_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"name", &schema_text, TRUE, "the harness's name in targets and traces"},
    {"about", &schema_text, FALSE, "what the harness is"},
    {"versions", SCHEMA_LIST_OF(&range_schema), FALSE, "what differs in some versions"},
    {0},
};
const Schema profile_schema = {
    .kind = SCHEMA_RECORD, .fields = profile_fields, .item = &section_schema};

static gboolean check_keys(const Document *document, const cJSON *map, const char *what,
                           const char *const *known, GError **error)
{
    JSON_EACH (member, map) {
        if (g_strv_contains(known, member->string))
            continue;
        g_autofree char *hint = text_suggest(member->string, known);
        return document_fail(document, member, error, "unknown %s \"%s\" (%s)", what,
                             member->string, hint);
    }
    return TRUE;
}

static gboolean check_sections(const Document *document, const cJSON *sections, GError **error)
{
    JSON_EACH (preset, json_member(sections, "presets")) {
        if (!check_keys(document, json_member(preset, "frontends"), "front end", frontend_names,
                        error))
            return FALSE;
    }
    JSON_EACH (frontend, json_member(sections, "frontends")) {
        const cJSON *base = json_member(json_member(document->root, "frontends"), frontend->string);
        if (!json_member(frontend, "driver") && !json_member(base, "driver"))
            return document_fail(document, frontend, error,
                                 "\"driver\" is missing: the protocol that the front end speaks");
        if (json_is(frontend, "driver", "terminal") != g_str_equal(frontend->string, "terminal") &&
            json_member(frontend, "driver"))
            return document_fail(
                document, frontend, error,
                "the driver \"terminal\" and the front end \"terminal\" go together");
        if (json_is(frontend, "driver", "terminal") && !json_get(frontend, "settings.ready"))
            return document_fail(document, frontend, error,
                                 "the setting \"ready\" is missing: when it would take a prompt");
    }
    return check_keys(document, json_member(sections, "extras"), "extra", extra_names, error) &&
           check_keys(document, json_member(sections, "places"), "place", harness_place_names,
                      error) &&
           check_keys(document, json_member(sections, "actions"), "action", action_names, error) &&
           check_keys(document, json_member(sections, "frontends"), "front end", frontend_names,
                      error);
}

gboolean profile_format_check(const Document *document, GError **error)
{
    JSON_EACH (range, json_member(document->root, "versions")) {
        if (!check_sections(document, range, error))
            return FALSE;
    }
    return check_sections(document, document->root, error);
}
