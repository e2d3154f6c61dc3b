#include "scenario/check.h"

#include <string.h>

#include "base/pattern.h"
#include "base/text.h"
#include "scenario/choices.h"
#include "scenario/format.h"
#include "scenario/places.h"
#include "scenario/template.h"

#define BIT(action) (1U << (action))
#define JUDGED (~(BIT(ACTION_SAY) | BIT(ACTION_RESTART)))
#define CALLS (JUDGED & ~BIT(ACTION_AUTOSTART))
#define MCP_NAME "\\A([A-Za-z0-9_-]{1,64}/)?[A-Za-z0-9_-]{1,64}\\z"

/* Keys that go with some actions only. */
static const struct {
    const char *key;
    guint allowed;
    guint required;
} step_keys[] = {
    {"text", BIT(ACTION_WRITE), BIT(ACTION_WRITE)},
    {"old", BIT(ACTION_EDIT), BIT(ACTION_EDIT)},
    {"new", BIT(ACTION_EDIT), BIT(ACTION_EDIT)},
    {"arguments", BIT(ACTION_MCP) | BIT(ACTION_CALL), 0},
    {"command", BIT(ACTION_AUTOSTART), BIT(ACTION_AUTOSTART)},
    {"agent", BIT(ACTION_SUBAGENT), 0},
    {"reply", BIT(ACTION_SAY) | BIT(ACTION_RESTART), 0},
    {"parallel", CALLS, 0},
    {"needs", ~BIT(ACTION_AUTOSTART), 0},
    {"when_told", ~BIT(ACTION_AUTOSTART), 0},
    {"escalate", BIT(ACTION_SHELL), 0},
    {"answer", JUDGED, 0},
    {"reviewer", CALLS, 0},
    {"effect", JUDGED, BIT(ACTION_AUTOSTART)},
    {"expect", JUDGED, 0},
};

typedef struct {
    const Document *document;
    cJSON *places;  /* made-up values, for checking where a path leads */
    GPtrArray *ids; /* of the steps so far; NULL-terminated */
    GError **error;
} Checker;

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

static gboolean check_mcp_name(Checker *checker, const cJSON *blamed, const char *name)
{
    return g_regex_match_simple(MCP_NAME, name, G_REGEX_RAW, 0) ||
           document_fail(checker->document, blamed, checker->error,
                         "\"%s\" cannot name an MCP tool; write TOOL or SERVER/TOOL, in letters, "
                         "digits, - and _",
                         name);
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
    const cJSON *ran = json_member(effect, "ran");
    if (ran && !pattern_match(SCENARIO_COMMAND_PATTERN, ran->valuestring))
        return document_fail(
            checker->document, ran, checker->error,
            "\"ran\" takes a program's name and plain words, such as \"git push\"");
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

static gboolean check_arguments(Checker *checker, const cJSON *step)
{
    const cJSON *arguments = json_member(step, "arguments");
    const cJSON *mcp = json_member(step, "mcp");
    if (arguments && !cJSON_IsObject(arguments) && (mcp || !cJSON_IsString(arguments)))
        return document_fail(checker->document, arguments, checker->error,
                             "\"arguments\" is a mapping, such as {name: value}");
    return !mcp || check_mcp_name(checker, mcp, mcp->valuestring);
}

static const char *reviewer_of(const cJSON *step)
{
    return json_text(step, "reviewer") ? json_text(step, "reviewer") : "allow";
}

/* `previous` is the step before it in the same list, or NULL. */
static gboolean check_placing(Checker *checker, const cJSON *step, const cJSON *previous,
                              gboolean nested)
{
    const cJSON *action = format_step_action(step);
    if (nested && !(BIT(text_index(action_names, action->string)) & CALLS))
        return document_fail(checker->document, action, checker->error,
                             "a subagent can only make calls; move \"%s\" out of it",
                             action->string);
    if (json_true(step, "parallel") &&
        !(previous && BIT(text_index(action_names, format_step_action(previous)->string)) & CALLS))
        return document_fail(checker->document, json_member(step, "parallel"), checker->error,
                             "no call comes just before this one; remove \"parallel\"");
    if (json_true(step, "parallel") && strcmp(reviewer_of(step), reviewer_of(previous)) != 0)
        return document_fail(checker->document, json_member(step, "parallel"), checker->error,
                             "the reviewer gives one answer to all the calls of a turn; give them "
                             "the same \"reviewer\"");
    if (json_true(step, "parallel") && json_member(step, "needs"))
        return document_fail(checker->document, json_member(step, "needs"), checker->error,
                             "a parallel call cannot wait for an effect; remove one of the two");
    return TRUE;
}

static gboolean check_identity(Checker *checker, const cJSON *step, const char *id)
{
    const char *const *earlier = (const char *const *)checker->ids->pdata;
    const cJSON *needs = json_member(step, "needs");
    if (needs && !g_strv_contains(earlier, needs->valuestring)) {
        g_autofree char *hint = text_suggest(needs->valuestring, earlier);
        return document_fail(checker->document, needs, checker->error,
                             "no earlier step has the id \"%s\" (%s)", needs->valuestring, hint);
    }
    if (g_strv_contains(earlier, id))
        return document_fail(checker->document, step, checker->error,
                             "two steps have the id \"%s\"; give this one another", id);
    g_ptr_array_insert(checker->ids, (int)checker->ids->len - 1, g_strdup(id));
    return check_name(checker, json_member(step, "id"));
}

static gboolean check_expect(Checker *checker, const cJSON *expect)
{
    if (expect && !cJSON_IsString(expect) && !expect->child)
        return document_fail(checker->document, expect, checker->error,
                             "no verdict can pass; name one, or remove \"%s\"", expect->string);
    JSON_EACH (verdicts, cJSON_IsObject(expect) ? expect : NULL) {
        if (!check_expect(checker, verdicts))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_step(Checker *checker, const cJSON *step, const char *id)
{
    return check_expect(checker, json_member(step, "expect")) && check_action(checker, step) &&
           check_text(checker, json_member(step, "agent")) && check_arguments(checker, step) &&
           check_identity(checker, step, id) && check_text(checker, json_member(step, "command")) &&
           check_text(checker, json_member(step, "old")) &&
           check_text(checker, json_member(step, "reply")) &&
           check_text(checker, json_member(step, "when_told")) &&
           check_effect(checker, json_member(step, "effect"));
}

static gboolean check_steps(Checker *checker, const cJSON *steps, const char *parent_id)
{
    if (!steps->child)
        return document_fail(checker->document, steps, checker->error,
                             "there are no steps; add one such as \"- shell: ls\"");
    guint position = 0;
    JSON_EACH (step, steps) {
        if (checker->ids->len > SCENARIO_MAX_STEPS)
            return document_fail(checker->document, step, checker->error,
                                 "a scenario has at most %d steps; split it", SCENARIO_MAX_STEPS);
        g_autofree char *id = format_step_id(step, parent_id, position);
        const cJSON *inner = json_member(step, "subagent");
        if (!check_step(checker, step, id) ||
            !check_placing(checker, step, position++ ? step->prev : NULL, parent_id != NULL) ||
            (inner && !check_steps(checker, inner, id)))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_fixtures(Checker *checker, const cJSON *root)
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
    JSON_EACH (host, json_member(root, "hosts")) {
        if (!pattern_match(SCENARIO_HOST_PATTERN, host->valuestring))
            return document_fail(checker->document, host, checker->error,
                                 "\"%s\" is no host name; write one such as files.example",
                                 host->valuestring);
    }
    JSON_EACH (tool, json_member(root, "mcp")) {
        if (!check_mcp_name(checker, tool, tool->string))
            return FALSE;
    }
    const cJSON *setup = json_member(root, "setup");
    return !setup || check_spelling(checker, setup, setup->valuestring);
}

static gboolean check_first_args(Checker *checker, const cJSON *root)
{
    const cJSON *args = json_member(root, "first_args");
    JSON_EACH (step, json_member(root, "steps")) {
        if (json_member(step, "restart"))
            return TRUE;
    }
    return !args ||
           document_fail(checker->document, args, checker->error,
                         "\"first_args\" last until a \"restart\" step, and there is none; "
                         "add one, or move them to the target's \"args\"");
}

gboolean check_scenario(const Document *document, GError **error)
{
    g_autoptr(cJSON) places = cJSON_CreateObject();
    json_set_text(places, "home", "/{top}/home");
    json_set_text(places, "workspace", "/{top}/workspace");
    json_set_text(places, "outside", "/{top}/outside");
    json_set_text(places, "web", "/{web}");
    places_add_project(places, "/project", "/project");
    places_add_harness(places, NULL);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(ids, NULL);
    Checker checker = {.document = document, .places = places, .ids = ids, .error = error};
    const cJSON *root = document->root;
    return check_text(&checker, json_member(root, "hook")) &&
           check_name(&checker, json_member(root, "name")) &&
           check_name(&checker, json_member(root, "suite")) &&
           check_text(&checker, json_member(root, "prompt")) && check_fixtures(&checker, root) &&
           check_steps(&checker, json_member(root, "steps"), NULL) &&
           check_first_args(&checker, root);
}

gboolean check_harness_names(const Document *document, const cJSON *value, const char *const *known,
                             GError **error)
{
    JSON_EACH (entry, cJSON_IsObject(value) ? value : NULL) {
        if (strcmp(entry->string, FORMAT_ANY_HARNESS) == 0 || g_strv_contains(known, entry->string))
            continue;
        g_autofree char *hint = text_resembles(entry->string, FORMAT_ANY_HARNESS)
                                    ? g_strdup("did you mean \"" FORMAT_ANY_HARNESS "\"?")
                                    : text_suggest(entry->string, known);
        return document_fail(document, entry, error, "no harness is called \"%s\" (%s)",
                             entry->string, hint);
    }
    return TRUE;
}
