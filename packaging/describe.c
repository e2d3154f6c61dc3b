/* Prints the program's own tables as JSON, for the build: `describe commands`, from which the man
 * pages and completions are made, or `describe FORMAT` for a JSON Schema. */
#include <stdio.h>

#include "audit/route.h"
#include "base/array.h"
#include "cli/command.h"
#include "evals/selection.h"
#include "harness/guarantee.h"
#include "harness/target_load.h"
#include "packaging/json_schema.h"
#include "profile/format.h"
#include "profile/profile.h"
#include "scenario/format.h"
#include "verdict/verdict.h"

static const struct {
    const char *name;
    const char *title;
    const Schema *schema;
} formats[] = {
    {"guarantees", "Gatepost guarantees", &guarantees_schema},
    {"profile", "Gatepost profile", &profile_schema},
    {"routes", "Gatepost routes", &routes_schema},
    {"scenario", "Gatepost scenario", &scenario_schema},
    {"target", "Gatepost target", &target_schema},
};

static void add_command(cJSON *list, const Command *command)
{
    cJSON *entry = json_push_object(list);
    json_set_text(entry, "name", command->name);
    json_set_text(entry, "arguments", command->arguments);
    json_set_text(entry, "summary", command->summary);
    json_set_text(entry, "description", command->description);
    json_set_text(entry, "example", command->example);
    cJSON *options = cJSON_AddArrayToObject(entry, "options");
    for (const GOptionEntry *option = command->options; option && option->long_name; option++) {
        cJSON *flag = json_push_object(options);
        json_set_text(flag, "long", option->long_name);
        json_set_text(flag, "short", (char[]){option->short_name, '\0'});
        json_set_text(flag, "value", option->arg_description ? option->arg_description : "");
        json_set_text(flag, "about", option->description);
    }
}

static cJSON *describe_commands(void)
{
    cJSON *out = cJSON_CreateObject();
    json_set_text(out, "version", GATEPOST_VERSION);
    cJSON *list = cJSON_AddArrayToObject(out, "commands");
    for (const Command *const *command = commands; *command; command++)
        add_command(list, *command);
    g_auto(GStrv) harnesses = profile_builtin_names();
    json_set_strv(out, "harnesses", (const char *const *)harnesses);
    json_set_strv(out, "verdicts", verdict_names);
    cJSON *names = cJSON_AddArrayToObject(out, "scenarios");
    g_autoptr(GPtrArray) scenarios = selection_load((const char *const[]){NULL}, NULL, NULL);
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        g_autofree char *name = selection_full_name(scenario);
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    return out;
}

static cJSON *describe(const char *what)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_strcmp0(what, formats[i].name) == 0)
            return json_schema_new(formats[i].schema, formats[i].title);
    }
    return g_strcmp0(what, "commands") == 0 ? describe_commands() : NULL;
}

int main(int argc, char **argv)
{
    /* The build runs this, and so stops at a built-in profile that is invalid. */
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) profiles = profile_load_builtins(&error);
    if (!profiles) {
        fprintf(stderr, "%s\n", error->message);
        return STATUS_USAGE;
    }
    g_autoptr(cJSON) description = describe(argv[1]);
    if (!description) {
        fputs("usage: describe commands|guarantees|profile|routes|scenario|target\n", stderr);
        return STATUS_USAGE;
    }
    g_autofree char *text = json_print_pretty(description);
    return puts(text) < 0;
}
