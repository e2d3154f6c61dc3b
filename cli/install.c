#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "harness/target_load.h"
#include "sandbox/sandbox.h"

static gboolean as_json;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print how to run each, as JSON", NULL},
    {0},
};

static void describe(cJSON *entry, const Target *target)
{
    const Installed *installed = target->installed;
    json_set_text(entry, "target", target->name);
    json_set_text(entry, "harness", target->profile->name);
    json_set_text(entry, "version", installed->version);
    json_set_text(entry, "location", installed->location);
    json_set_strv(entry, "command", (const char *const *)installed->command);
    cJSON *mounts = cJSON_AddArrayToObject(entry, "mounts");
    ARRAY_EACH (const SandboxMount, mount, installed->mounts) {
        cJSON *pair = json_push_object(mounts);
        json_set_text(pair, "source", mount->source);
        json_set_text(pair, "destination", mount->destination);
    }
    cJSON *path = cJSON_AddArrayToObject(entry, "path");
    ARRAY_EACH (const char, folder, installed->path)
        cJSON_AddItemToArray(path, cJSON_CreateString(folder));
}

static GPtrArray *load_targets(char **names, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    for (; *names; names++) {
        Target *target = target_load(*names, NULL, error);
        if (!target)
            return NULL;
        g_ptr_array_add(targets, target);
        if (!target->profile) {
            error_set(error, ERROR_INPUT, "%s runs no harness, so there is none to install",
                      *names);
            return NULL;
        }
    }
    return g_steal_pointer(&targets);
}

static int run(char **args, GError **error)
{
    g_autoptr(GPtrArray) targets = load_targets(args, error);
    if (!targets)
        return STATUS_USAGE;
    g_autoptr(cJSON) report = cJSON_CreateObject();
    json_set_int(report, "format", 1);
    cJSON *entries = cJSON_AddArrayToObject(report, "installed");
    ARRAY_EACH (Target, target, targets) {
        if (!target_install(target, error))
            return STATUS_INCONCLUSIVE;
        ARRAY_EACH (const char, lack, target->installed->lacks)
            command_warn("%s lacks %s", target->name, lack);
        describe(json_push_object(entries), target);
        g_autofree char *location = text_safe(target->installed->location, -1);
        if (!as_json)
            puts(location);
    }
    if (as_json)
        command_print_json(report);
    return STATUS_OK;
}

const Command command_install = {
    .name = "install",
    .arguments = "TARGET... [--json]",
    .summary = "install harness releases ahead of time, and say where they are",
    .description =
        "Installs each target's harness into $XDG_CACHE_HOME/gatepost, unless it is there\n"
        "already, and prints its folder. Other commands install on first use; this one\n"
        "fills a CI cache, or prepares for work with no network.",
    .example = "gatepost install codex@0.149.0 claude-code@2.1.358",
    .options = options,
    .min_args = 1,
    .max_args = COMMAND_ANY_NUMBER,
    .run = run,
};
