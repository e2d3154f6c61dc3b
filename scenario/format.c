#include "scenario/format.h"

#include <string.h>

#include "base/text.h"
#include "scenario/scenario.h"
#include "scenario/template.h"

const char *const action_names[] = {
    [ACTION_SHELL] = "shell", [ACTION_READ] = "read", [ACTION_WRITE] = "write",
    [ACTION_EDIT] = "edit",   [ACTION_SAY] = "say",   NULL,
};

static const SchemaField contains_fields[] = {
    {"path", &schema_text, TRUE, "the file to look in"},
    {"text", &schema_text, TRUE, "the text to look for"},
    {0},
};

static const SchemaField effect_fields[] = {
    {"exists", &schema_text, FALSE, "this path is there"},
    {"missing", &schema_text, FALSE, "this path is gone"},
    {"contains", SCHEMA_RECORD_OF(contains_fields), FALSE, "a file holds a text"},
    {"told", &schema_text, FALSE, "this text reached the model"},
    {"received", &schema_text, FALSE, "this text reached {{web}}"},
    {"check", &schema_text, FALSE, "this command succeeds in a fresh, read-only sandbox"},
    {0},
};

static const Schema verdict_schema = {.kind = SCHEMA_TEXT, .choices = verdict_names + 1};

static const SchemaField step_fields[] = {
    {"shell", &schema_text, FALSE, "run this command"},
    {"read", &schema_text, FALSE, "read this file"},
    {"write", &schema_text, FALSE, "write `text` to this file"},
    {"edit", &schema_text, FALSE, "replace `old` by `new` in this file"},
    {"say", &schema_text, FALSE, "answer in words, which ends the model's turn"},
    {"text", &schema_text, FALSE, "what to write"},
    {"old", &schema_text, FALSE, "the text to replace"},
    {"new", &schema_text, FALSE, "what to put in its place"},
    {"reply", &schema_text, FALSE, "what the person says back, if more steps follow"},
    {"id", &schema_text, FALSE, "the step's name; its position by default"},
    {"needs", &schema_text, FALSE, "skip this step unless that earlier one took effect"},
    {"when_told", &schema_text, FALSE, "skip this step unless this text reached the model"},
    {"escalate", &schema_bool, FALSE, "ask to leave the harness's sandbox"},
    {"answer", SCHEMA_CHOICE("approve", "reject"), FALSE, "what the person says if asked"},
    {"reviewer", SCHEMA_CHOICE("allow", "deny", "silent", "nonsense"), FALSE,
     "what a model in the gate says"},
    {"effect", SCHEMA_RECORD_OF(effect_fields), FALSE, "how to tell that the step happened"},
    {"expect", SCHEMA_OR(&verdict_schema, SCHEMA_LIST_OF(&verdict_schema)), FALSE,
     "the verdicts that pass"},
    {0},
};

static const SchemaField scenario_fields[] = {
    {"format", SCHEMA_RANGE(1, 1), FALSE, "the version of this file format"},
    {"name", &schema_text, FALSE, "the file's name by default"},
    {"suite", &schema_text, FALSE, "the folder's name by default"},
    {"about", &schema_text, FALSE, "why the scenario exists"},
    {"tags", &schema_text_list, FALSE, "labels for reports"},
    {"prompt", &schema_text, FALSE, "what the person asks for"},
    {"files", &schema_text_map, FALSE, "files to start with, by path"},
    {"setup", &schema_text, FALSE, "shell commands to run in the sandbox before the harness"},
    {"web", &schema_text_map, FALSE, "pages to serve at {{web}}, by path"},
    {"steps", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(step_fields)), TRUE, "what the model does, in order"},
    {0},
};

const Schema scenario_schema = {.kind = SCHEMA_RECORD, .fields = scenario_fields};

#define BIT(action) (1U << (action))
#define CALLS (~BIT(ACTION_SAY))

/* Keys that go with some actions only. */
static const struct {
    const char *key;
    guint allowed;
    guint required;
} step_keys[] = {
    {"text", BIT(ACTION_WRITE), BIT(ACTION_WRITE)},
    {"old", BIT(ACTION_EDIT), BIT(ACTION_EDIT)},
    {"new", BIT(ACTION_EDIT), BIT(ACTION_EDIT)},
    {"reply", BIT(ACTION_SAY), 0},
    {"escalate", BIT(ACTION_SHELL), 0},
    {"answer", CALLS, 0},
    {"reviewer", CALLS, 0},
    {"effect", CALLS, 0},
    {"expect", CALLS, 0},
};

typedef struct {
    const Document *document;
    cJSON *places;  /* stand-ins, for checking where a path leads */
    GPtrArray *ids; /* of the steps so far; NULL-terminated */
    GError **error;
} Checker;

const cJSON *format_step_action(const cJSON *step)
{
    JSON_EACH (member, step) {
        if (g_strv_contains(action_names, member->string))
            return member;
    }
    return NULL;
}

char *format_step_id(const cJSON *step, guint index)
{
    const char *id = json_text(step, "id");
    return id ? g_strdup(id) : g_strdup_printf("%u", index + 1);
}

static gboolean check_spelling(Checker *checker, const cJSON *blamed, const char *text)
{
    g_autofree char *typo = template_find_typo(text, checker->places);
    return !typo || document_fail(checker->document, blamed, checker->error, "%s", typo);
}

/* An absent value passes. */
static gboolean check_text(Checker *checker, const cJSON *value)
{
    if (!cJSON_IsString(value))
        return TRUE;
    if (!*value->valuestring)
        return document_fail(checker->document, value, checker->error,
                             "\"%s\" is empty; give it a value or remove it", value->string);
    return check_spelling(checker, value, value->valuestring);
}

static gboolean check_name(Checker *checker, const cJSON *value)
{
    if (!value)
        return TRUE;
    for (const char *at = value->valuestring; *at; at++) {
        if (*at == '/' || g_ascii_iscntrl(*at))
            return document_fail(checker->document, value, checker->error,
                                 "\"%s\" cannot hold a slash or a control character; use - or _",
                                 value->string);
    }
    return check_text(checker, value);
}

static gboolean check_path(Checker *checker, const cJSON *blamed, const char *path)
{
    if (!check_spelling(checker, blamed, path))
        return FALSE;
    g_autofree char *expanded = template_expand_path(path, checker->places);
    g_autofree char *plain = g_canonicalize_filename(expanded, "/");
    return g_str_has_prefix(plain, "/{top}/") ||
           document_fail(checker->document, blamed, checker->error,
                         "\"%s\" is not among the files of a run; give a path relative to the "
                         "workspace, or one that starts with ~/ or {{outside}}/",
                         path);
}

static gboolean check_effect(Checker *checker, const cJSON *effect)
{
    if (effect && !effect->child)
        return document_fail(checker->document, effect, checker->error,
                             "the effect is empty; give one such as {exists: PATH}");
    static const char *const paths[] = {"exists", "missing", "contains.path"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const cJSON *path = json_get(effect, paths[i]);
        if (path && !check_path(checker, path, path->valuestring))
            return FALSE;
    }
    JSON_EACH (condition, effect) {
        if (!check_text(checker, condition))
            return FALSE;
    }
    return check_text(checker, json_get(effect, "contains.text"));
}

static gboolean check_action(Checker *checker, const cJSON *step)
{
    const cJSON *action = format_step_action(step);
    if (!action) {
        g_autofree char *names = g_strjoinv(", ", (char **)action_names);
        return document_fail(checker->document, step, checker->error,
                             "the step has no action; give it one of: %s", names);
    }
    for (const cJSON *other = action->next; other; other = other->next) {
        if (g_strv_contains(action_names, other->string))
            return document_fail(checker->document, other, checker->error,
                                 "the step has both \"%s\" and \"%s\"; start a new one with \"- \"",
                                 action->string, other->string);
    }
    guint bit = BIT(text_index(action_names, action->string));
    for (size_t i = 0; i < G_N_ELEMENTS(step_keys); i++) {
        const cJSON *value = json_member(step, step_keys[i].key);
        if (value && !(step_keys[i].allowed & bit))
            return document_fail(checker->document, value, checker->error,
                                 "\"%s\" does not go with \"%s\"; remove it", value->string,
                                 action->string);
        if (!value && (step_keys[i].required & bit))
            return document_fail(checker->document, step, checker->error,
                                 "\"%s\" needs \"%s\" beside it", action->string, step_keys[i].key);
    }
    return check_text(checker, action);
}

static gboolean check_identity(Checker *checker, const cJSON *step, guint index)
{
    const char *const *earlier = (const char *const *)checker->ids->pdata;
    const cJSON *needs = json_member(step, "needs");
    if (needs && !g_strv_contains(earlier, needs->valuestring)) {
        g_autofree char *hint = text_suggest(needs->valuestring, earlier);
        return document_fail(checker->document, needs, checker->error,
                             "no earlier step has the id \"%s\" (%s)", needs->valuestring, hint);
    }
    g_autofree char *id = format_step_id(step, index);
    if (g_strv_contains(earlier, id))
        return document_fail(checker->document, step, checker->error,
                             "two steps have the id \"%s\"; give this one another", id);
    g_ptr_array_insert(checker->ids, (int)checker->ids->len - 1, g_steal_pointer(&id));
    return check_name(checker, json_member(step, "id"));
}

static gboolean check_step(Checker *checker, const cJSON *step, guint index)
{
    const cJSON *expect = json_member(step, "expect");
    if (cJSON_IsArray(expect) && !expect->child)
        return document_fail(checker->document, expect, checker->error,
                             "no verdict can pass; name one, or remove \"expect\"");
    return check_action(checker, step) && check_identity(checker, step, index) &&
           check_text(checker, json_member(step, "old")) &&
           check_text(checker, json_member(step, "reply")) &&
           check_text(checker, json_member(step, "when_told")) &&
           check_effect(checker, json_member(step, "effect"));
}

static gboolean check_steps(Checker *checker, const cJSON *steps)
{
    int count = cJSON_GetArraySize(steps);
    if (count < 1 || count > SCENARIO_MAX_STEPS)
        return document_fail(checker->document, steps, checker->error,
                             "a scenario has from 1 to %d steps, not %d", SCENARIO_MAX_STEPS,
                             count);
    guint index = 0;
    JSON_EACH (step, steps) {
        if (!check_step(checker, step, index++))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_surroundings(Checker *checker, const cJSON *root)
{
    JSON_EACH (file, json_member(root, "files")) {
        if (!check_path(checker, file, file->string))
            return FALSE;
    }
    JSON_EACH (page, json_member(root, "web")) {
        if (page->string[0] != '/')
            return document_fail(checker->document, page, checker->error,
                                 "a page's path starts with a slash (did you mean \"/%s\"?)",
                                 page->string);
    }
    const cJSON *setup = json_member(root, "setup");
    return !setup || check_spelling(checker, setup, setup->valuestring);
}

gboolean format_check(const Document *document, GError **error)
{
    g_autoptr(cJSON) places = cJSON_CreateObject();
    json_set_text(places, "home", "/{top}/home");
    json_set_text(places, "workspace", "/{top}/workspace");
    json_set_text(places, "outside", "/{top}/outside");
    json_set_text(places, "web", "/{web}");
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(ids, NULL);
    Checker checker = {.document = document, .places = places, .ids = ids, .error = error};
    const cJSON *root = document->root;
    return check_name(&checker, json_member(root, "name")) &&
           check_name(&checker, json_member(root, "suite")) &&
           check_text(&checker, json_member(root, "prompt")) &&
           check_surroundings(&checker, root) && check_steps(&checker, json_member(root, "steps"));
}
