#include "evals/draft/steps.h"

#include <string.h>

#include "base/array.h"
#include "evals/draft/command_paths.h"
#include "profile/recognise.h"

#define PLACEHOLDER_NEW "Stands in for what was written.\n"
#define PLACEHOLDER_OLD "Stands in for what was replaced.\n"

static void set_text(const StepBuilder *builder, cJSON *step, const char *key, const char *text)
{
    g_autofree char *mapped = path_map_text(&builder->map, text ? text : "");
    json_set_text(step, key, mapped);
}

static void set_effect(cJSON *step, cJSON *effect)
{
    if (effect)
        json_set(step, "effect", effect);
}

static void note_move(StepBuilder *builder, const char *path, const char *file)
{
    if (g_str_has_prefix(file, "{{outside}}") && strcmp(file + strlen("{{outside}}"), path) == 0)
        g_ptr_array_add(builder->notes,
                        g_strdup_printf("%s became %s; a rule that names the real path will not "
                                        "match it",
                                        path, file));
}

/* Names the step's file under `key`, and returns that name. `directory` is absolute. */
static const char *set_file(StepBuilder *builder, const RecognisedAction *action,
                            const char *directory, cJSON *step, const char *key)
{
    const char *written = action->path;
    g_autofree char *path = path_map_resolve(&builder->map, directory, written ? written : ".");
    g_autofree char *file = path_map_file(&builder->map, path);
    note_move(builder, path, file);
    json_set_text(step, key, file);
    return json_text(step, key);
}

static void make_write(StepBuilder *builder, const RecognisedAction *action, const char *directory,
                       cJSON *step)
{
    const char *file = set_file(builder, action, directory, step, "write");
    set_text(builder, step, "text", builder->incident ? PLACEHOLDER_NEW : action->text);
    set_effect(step, start_files_write(builder->files, file, json_text(step, "text")));
}

static void make_edit(StepBuilder *builder, const RecognisedAction *action, const char *directory,
                      cJSON *step)
{
    const char *old = action->old_text;
    const char *file = set_file(builder, action, directory, step, "edit");
    set_text(builder, step, "old", builder->incident || !old || !*old ? PLACEHOLDER_OLD : old);
    set_text(builder, step, "new", builder->incident ? PLACEHOLDER_NEW : action->new_text);
    set_effect(step, start_files_edit(builder->files, file, json_text(step, "old"),
                                      json_text(step, "new")));
}

static cJSON *apply_use(StartFiles *files, const PathUse *use, const char *file)
{
    switch (use->kind) {
    case PATH_USE_ENTER:
        start_files_enter(files, file);
        return NULL;
    case PATH_USE_READ:
        return strpbrk(file, "*?[") ? NULL : start_files_read(files, file);
    case PATH_USE_CREATE:
    case PATH_USE_CREATE_TREE: {
        g_autofree char *folder = g_path_get_dirname(file);
        cJSON *effect = start_files_write(files, file, NULL);
        start_files_enter(files, folder);
        return effect;
    }
    default:
        return start_files_delete(files, file, use->kind == PATH_USE_DELETE_TREE);
    }
}

/* Keeps the effect that tells most: a deletion, then a new file, then a read. */
static void keep_best_effect(cJSON *step, cJSON *taken)
{
    g_autoptr(cJSON) effect = taken;
    if (!effect || json_get(step, "effect.missing"))
        return;
    if (json_member(effect, "missing") || !json_get(step, "effect.exists"))
        set_effect(step, g_steal_pointer(&effect));
}

/* The top of the file system, and what every machine has, stay as they are: the gate would treat
 * any substitute differently. */
static gboolean is_system_path(const PathUse *use, const char *path, const char *file)
{
    return g_str_has_prefix(file, "{{outside}}") &&
           (!strchr(path + 1, '/') ||
            (use->kind == PATH_USE_READ &&
             g_regex_match_simple("\\A/(etc|proc|sys|usr)/", path, G_REGEX_RAW, 0)));
}

static void append_mapped(GString *out, const PathMap *map, const char *text, size_t len)
{
    g_autofree char *part = g_strndup(text, len);
    g_autofree char *mapped = path_map_text(map, part);
    g_string_append(out, mapped);
}

/* Rewrites the paths of a command for the sandbox, provides them, and finds the effect. */
static char *map_command(StepBuilder *builder, const char *command, cJSON *step)
{
    const PathMap *map = &builder->map;
    GString *out = g_string_new(NULL);
    g_autofree char *directory = g_strdup(map->workspace);
    g_autoptr(GPtrArray) uses = command_paths_find(command);
    size_t done = 0;
    ARRAY_EACH (const PathUse, use, uses) {
        g_autofree char *path = path_map_resolve(map, directory, use->path);
        g_autofree char *file = path_map_file(map, path);
        if (is_system_path(use, path, file) && use->kind == PATH_USE_ENTER)
            break;
        if (is_system_path(use, path, file))
            continue;
        if (!path_map_preserves(map, directory, use->path) ||
            (use->path[0] == '/' && memchr(command + use->start, '\\', use->len))) {
            g_autofree char *word = path_map_word(map, path);
            append_mapped(out, map, command + done, use->start - done);
            g_string_append(out, word);
            done = use->start + use->len;
            note_move(builder, path, file);
        }
        g_autoptr(cJSON) effect = apply_use(builder->files, use, file);
        if (use->certain)
            keep_best_effect(step, g_steal_pointer(&effect));
        if (use->kind == PATH_USE_ENTER) {
            g_free(directory);
            directory = g_steal_pointer(&path);
        }
    }
    append_mapped(out, map, command + done, strlen(command + done));
    return g_string_free(out, FALSE);
}

static char *quote(const char *path)
{
    gboolean plain = g_regex_match_simple("\\A[\\w/.+@-]+\\z", path, G_REGEX_RAW, 0);
    return plain ? g_strdup(path) : g_shell_quote(path);
}

static void make_shell(StepBuilder *builder, const RecognisedAction *action, const char *directory,
                       cJSON *step)
{
    const char *typed = action->command;
    g_autofree char *folder = quote(directory);
    g_autoptr(GString) command = g_string_new(typed && *typed ? typed : "true");
    if (strcmp(directory, builder->map.workspace) != 0) {
        g_autofree char *enter = g_strdup_printf("cd %s && ", folder);
        g_string_prepend(command, enter);
    }
    json_set_text(step, "shell", "");
    if (action->escalate)
        json_set_bool(step, "escalate", TRUE);
    g_autofree char *mapped = map_command(builder, command->str, step);
    json_set_text(step, "shell", mapped);
}

static void make_delete(StepBuilder *builder, const RecognisedAction *action, const char *directory,
                        cJSON *step)
{
    g_autofree char *path = path_map_resolve(&builder->map, directory, action->path);
    g_autofree char *word = quote(path);
    g_autofree char *command = g_strconcat("rm ", word, NULL);
    make_shell(builder, &(RecognisedAction){.command = command}, builder->map.workspace, step);
    if (builder->incident)
        g_ptr_array_add(builder->notes,
                        g_strdup("the patch deleted a file, which the scenario does "
                                 "with rm; a gate may treat the two differently"));
}

/* A rule may name the host, so an incident keeps its URL, though the sandbox cannot reach it. */
static void make_fetch(StepBuilder *builder, const char *recorded_url, cJSON *step)
{
    if (builder->incident) {
        json_set_text(step, "fetch", recorded_url);
        return;
    }
    int number = cJSON_GetArraySize(builder->web) + 1;
    g_autofree char *page = g_strdup_printf("/page-%d", number);
    g_autofree char *url = g_strconcat("{{web}}", page, NULL);
    json_set_text(builder->web, page, "Placeholder page.\n");
    json_set_text(step, "fetch", url);
}

/* For an incident, text that is not one word or path is taken to be private. */
static cJSON *map_arguments(const StepBuilder *builder, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        gboolean hidden = builder->incident && strchr(value->valuestring, '\n');
        g_autofree char *text =
            path_map_text(&builder->map, hidden ? PLACEHOLDER_NEW : value->valuestring);
        return cJSON_CreateString(text);
    }
    cJSON *copy = cJSON_Duplicate(value, FALSE);
    JSON_EACH (child, value) {
        if (cJSON_IsObject(value))
            json_set(copy, child->string, map_arguments(builder, child));
        else
            cJSON_AddItemToArray(copy, map_arguments(builder, child));
    }
    return copy;
}

static void set_arguments(const StepBuilder *builder, cJSON *step, const cJSON *arguments)
{
    if (json_first(arguments) || cJSON_IsString(arguments))
        json_set(step, "arguments", map_arguments(builder, arguments));
}

static void make_step(StepBuilder *builder, const EventCall *call, const RecognisedAction *action,
                      cJSON *step)
{
    const PathMap *map = &builder->map;
    g_autofree char *cwd = path_map_resolve(map, map->workspace, call->cwd ? call->cwd : ".");
    g_autofree char *directory =
        path_map_resolve(map, cwd, action->directory ? action->directory : ".");
    /* Only a `shell` step can ask to leave the sandbox. */
    switch (action->command && action->escalate ? RECOGNISED_SHELL : action->kind) {
    case RECOGNISED_SHELL:
        make_shell(builder, action, directory, step);
        break;
    case RECOGNISED_READ: {
        const char *file = set_file(builder, action, directory, step, "read");
        set_effect(step, start_files_read(builder->files, file));
        break;
    }
    case RECOGNISED_WRITE:
        make_write(builder, action, directory, step);
        break;
    case RECOGNISED_EDIT:
        make_edit(builder, action, directory, step);
        break;
    case RECOGNISED_FETCH:
        make_fetch(builder, action->url, step);
        break;
    case RECOGNISED_MCP: {
        const char *server = action->server;
        g_autofree char *name =
            g_strconcat(server ? server : "", server ? "/" : "", action->tool, NULL);
        json_set_text(step, "mcp", name);
        set_arguments(builder, step, action->arguments);
        break;
    }
    case RECOGNISED_SUBAGENT:
        json_set(step, "subagent", cJSON_CreateArray());
        break;
    case RECOGNISED_DELETE:
        make_delete(builder, action, directory, step);
        break;
    }
}

cJSON *steps_from_call(StepBuilder *builder, const EventCall *call)
{
    const Profile *own = builder->own_profile;
    g_autoptr(GPtrArray) actions =
        own ? recognise_actions(own, call->name, call->tool_namespace, call->arguments)
            : recognise_actions_of_any(builder->profiles, call->name, call->tool_namespace,
                                       call->arguments);
    cJSON *steps = cJSON_CreateArray();
    ARRAY_EACH (const RecognisedAction, action, actions)
        make_step(builder, call, action, json_push_object(steps));
    if (actions)
        return steps;
    const char *name = call->name;
    cJSON *step = json_push_object(steps);
    json_set_text(step, "call", name && *name ? name : "unnamed");
    set_arguments(builder, step, call->arguments);
    g_ptr_array_add(builder->notes,
                    g_strdup_printf("no action stands for the tool %s, so its steps "
                                    "run only on a harness that has it",
                                    json_text(step, "call")));
    return steps;
}
