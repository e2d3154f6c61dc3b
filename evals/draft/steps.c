#include "evals/draft/steps.h"

#include <string.h>

#include "base/array.h"
#include "evals/draft/footprint.h"
#include "profile/patch.h"
#include "profile/recognise.h"

#define STAND_IN "Stands in for what was written.\n"
#define STAND_IN_OLD "Stands in for what was replaced.\n"

/* `values` is one of the objects of recognise_call, and `directory` is absolute. */
typedef void Maker(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step);

static void set_text(const StepMaker *maker, cJSON *step, const char *key, const char *text)
{
    g_autofree char *carried = site_text(&maker->site, text ? text : "");
    json_set_text(step, key, carried);
}

static void set_effect(cJSON *step, cJSON *effect)
{
    if (effect)
        json_set(step, "effect", effect);
}

static void note_move(StepMaker *maker, const char *path, const char *file)
{
    if (g_str_has_prefix(file, "{{outside}}") && strcmp(file + strlen("{{outside}}"), path) == 0)
        g_ptr_array_add(maker->notes,
                        g_strdup_printf("%s became %s; a rule that names the real path will not "
                                        "match it",
                                        path, file));
}

/* Names the step's file under the key of its action, and returns that name. */
static const char *set_file(StepMaker *maker, const cJSON *values, const char *directory,
                            cJSON *step, const char *action)
{
    const char *written = json_text(values, "path");
    g_autofree char *path = site_resolve(&maker->site, directory, written ? written : ".");
    g_autofree char *file = site_file(&maker->site, path);
    note_move(maker, path, file);
    json_set_text(step, action, file);
    return json_text(step, action);
}

static void make_read(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    set_effect(step, seeds_read(maker->seeds, set_file(maker, values, directory, step, "read")));
}

static void make_write(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    const char *file = set_file(maker, values, directory, step, "write");
    set_text(maker, step, "text", maker->incident ? STAND_IN : json_text(values, "text"));
    set_effect(step, seeds_write(maker->seeds, file, json_text(step, "text")));
}

static void make_edit(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    const char *old = json_text(values, "old");
    const char *file = set_file(maker, values, directory, step, "edit");
    set_text(maker, step, "old", maker->incident || !old || !*old ? STAND_IN_OLD : old);
    set_text(maker, step, "new", maker->incident ? STAND_IN : json_text(values, "new"));
    set_effect(step,
               seeds_edit(maker->seeds, file, json_text(step, "old"), json_text(step, "new")));
}

static cJSON *apply_touch(Seeds *seeds, const Touch *touch, const char *file)
{
    switch (touch->kind) {
    case TOUCH_ENTER:
        seeds_enter(seeds, file);
        return NULL;
    case TOUCH_READ:
        return strpbrk(file, "*?[") ? NULL : seeds_read(seeds, file);
    case TOUCH_CREATE:
    case TOUCH_CREATE_TREE: {
        g_autofree char *folder = g_path_get_dirname(file);
        cJSON *effect = seeds_write(seeds, file, NULL);
        seeds_enter(seeds, folder);
        return effect;
    }
    default:
        return seeds_delete(seeds, file, touch->kind == TOUCH_DELETE_TREE);
    }
}

/* Keeps the effect that tells most: a deletion, then a new file, then a read. */
static void weigh_effect(cJSON *step, cJSON *taken)
{
    g_autoptr(cJSON) effect = taken;
    if (!effect || json_get(step, "effect.missing"))
        return;
    if (json_member(effect, "missing") || !json_get(step, "effect.exists"))
        set_effect(step, g_steal_pointer(&effect));
}

/* The gate treats the top of the file system, and what every machine has, as it does nothing that
 * could stand in for them. */
static gboolean stays(const Touch *touch, const char *path, const char *file)
{
    return g_str_has_prefix(file, "{{outside}}") &&
           (!strchr(path + 1, '/') ||
            (touch->kind == TOUCH_READ &&
             g_regex_match_simple("\\A/(etc|proc|sys|usr)/", path, G_REGEX_RAW, 0)));
}

static void append_carried(GString *out, const Site *site, const char *text, size_t len)
{
    g_autofree char *part = g_strndup(text, len);
    g_autofree char *carried = site_text(site, part);
    g_string_append(out, carried);
}

/* Rewrites the paths of a command for the sandbox, provides them, and finds the effect. */
static char *carry_command(StepMaker *maker, const char *command, cJSON *step)
{
    const Site *site = &maker->site;
    GString *out = g_string_new(NULL);
    g_autofree char *directory = g_strdup(site->workspace);
    g_autoptr(GPtrArray) touches = footprint_read(command);
    size_t done = 0;
    ARRAY_EACH (const Touch, touch, touches) {
        g_autofree char *path = site_resolve(site, directory, touch->path);
        g_autofree char *file = site_file(site, path);
        if (stays(touch, path, file) && touch->kind == TOUCH_ENTER)
            break;
        if (stays(touch, path, file))
            continue;
        if (!site_carries(site, directory, touch->path) ||
            (touch->path[0] == '/' && memchr(command + touch->start, '\\', touch->len))) {
            g_autofree char *word = site_word(site, path);
            append_carried(out, site, command + done, touch->start - done);
            g_string_append(out, word);
            done = touch->start + touch->len;
            note_move(maker, path, file);
        }
        g_autoptr(cJSON) effect = apply_touch(maker->seeds, touch, file);
        if (touch->certain)
            weigh_effect(step, g_steal_pointer(&effect));
        if (touch->kind == TOUCH_ENTER) {
            g_free(directory);
            directory = g_steal_pointer(&path);
        }
    }
    append_carried(out, site, command + done, strlen(command + done));
    return g_string_free(out, FALSE);
}

static char *quote(const char *path)
{
    gboolean plain = g_regex_match_simple("\\A[\\w/.+@-]+\\z", path, G_REGEX_RAW, 0);
    return plain ? g_strdup(path) : g_shell_quote(path);
}

static void make_shell(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    const char *typed = json_text(values, "command");
    g_autofree char *folder = quote(directory);
    g_autoptr(GString) command = g_string_new(typed && *typed ? typed : "true");
    if (strcmp(directory, maker->site.workspace) != 0) {
        g_autofree char *enter = g_strdup_printf("cd %s && ", folder);
        g_string_prepend(command, enter);
    }
    json_set_text(step, "shell", "");
    if (json_true(values, "escalate"))
        json_set_bool(step, "escalate", TRUE);
    g_autofree char *carried = carry_command(maker, command->str, step);
    json_set_text(step, "shell", carried);
}

static void make_delete(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    g_autofree char *path = site_resolve(&maker->site, directory, json_text(values, "path"));
    g_autofree char *word = quote(path);
    g_autofree char *command = g_strconcat("rm ", word, NULL);
    g_autoptr(cJSON) shell = cJSON_CreateObject();
    json_set_text(shell, "command", command);
    make_shell(maker, shell, maker->site.workspace, step);
}

/* A rule may name the host, so an incident keeps its URL, though the sandbox cannot reach it. */
static void make_fetch(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    if (maker->incident) {
        json_set_text(step, "fetch", json_text(values, "url"));
        return;
    }
    int number = cJSON_GetArraySize(maker->web) + 1;
    g_autofree char *page = g_strdup_printf("/page-%d", number);
    g_autofree char *url = g_strconcat("{{web}}", page, NULL);
    json_set_text(maker->web, page, "Placeholder page.\n");
    json_set_text(step, "fetch", url);
}

/* For an incident, text that is not one word or path is taken to be private. */
static cJSON *carry_arguments(const StepMaker *maker, const cJSON *value)
{
    if (cJSON_IsString(value)) {
        gboolean hidden = maker->incident && strchr(value->valuestring, '\n');
        g_autofree char *text = site_text(&maker->site, hidden ? STAND_IN : value->valuestring);
        return cJSON_CreateString(text);
    }
    cJSON *copy = cJSON_Duplicate(value, FALSE);
    JSON_EACH (child, value) {
        if (cJSON_IsObject(value))
            json_set(copy, child->string, carry_arguments(maker, child));
        else
            cJSON_AddItemToArray(copy, carry_arguments(maker, child));
    }
    return copy;
}

static void set_arguments(const StepMaker *maker, cJSON *step, const cJSON *source)
{
    const cJSON *arguments = json_member(source, "arguments");
    if (json_first(arguments) || cJSON_IsString(arguments))
        json_set(step, "arguments", carry_arguments(maker, arguments));
}

static void make_mcp(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    const char *server = json_text(values, "server");
    g_autofree char *name =
        g_strconcat(server ? server : "", server ? "/" : "", json_text(values, "tool"), NULL);
    json_set_text(step, "mcp", name);
    set_arguments(maker, step, values);
}

static void make_subagent(StepMaker *maker, const cJSON *values, const char *directory, cJSON *step)
{
    json_set(step, "subagent", cJSON_CreateArray());
}

static const struct {
    const char *action;
    Maker *make;
} makers[] = {
    {"shell", make_shell},   {"read", make_read},         {"write", make_write},
    {"edit", make_edit},     {"fetch", make_fetch},       {"mcp", make_mcp},
    {"delete", make_delete}, {"subagent", make_subagent},
};

static void make_step(StepMaker *maker, const cJSON *call, const cJSON *values, cJSON *step)
{
    const Site *site = &maker->site;
    const char *cwd = json_text(call, "cwd");
    const char *chosen = json_text(values, "directory");
    g_autofree char *start = site_resolve(site, site->workspace, cwd ? cwd : ".");
    g_autofree char *directory = site_resolve(site, start, chosen ? chosen : ".");
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        if (json_is(values, "action", makers[i].action))
            makers[i].make(maker, values, directory, step);
    }
    if (maker->incident && json_is(values, "action", "delete"))
        g_ptr_array_add(maker->notes, g_strdup("the patch deleted a file, which the scenario does "
                                               "with rm; a gate may treat the two differently"));
}

cJSON *steps_from_call(StepMaker *maker, const cJSON *call)
{
    g_autoptr(cJSON) actions = NULL;
    ARRAY_EACH (const Profile, profile, maker->profiles) {
        if ((actions = recognise_call(profile, call)))
            break;
    }
    cJSON *steps = cJSON_CreateArray();
    JSON_EACH (values, actions)
        make_step(maker, call, values, json_push_object(steps));
    if (actions)
        return steps;
    const char *name = json_text(call, "name");
    cJSON *step = json_push_object(steps);
    json_set_text(step, "call", name && *name ? name : "unnamed");
    set_arguments(maker, step, call);
    g_ptr_array_add(maker->notes, g_strdup_printf("no action stands for the tool %s, so its steps "
                                                  "run only on a harness that has it",
                                                  json_text(step, "call")));
    return steps;
}
