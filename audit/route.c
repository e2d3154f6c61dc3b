#include "audit/route.h"

#include <string.h>

#include "base/array.h"
#include "base/builtin.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "evals/rule_example.h"
#include "harness/target_load.h"
#include "policy/glob.h"
#include "scenario/places.h"
#include "scenario/scenario.h"
#include "scenario/template.h"

extern const Builtin builtin_routes[];

static const Schema never_schema = {.kind = SCHEMA_TEXT, .choices = never_names};
static const Schema nevers_schema = {
    .kind = SCHEMA_EITHER, .item = &never_schema, .other = SCHEMA_LIST_OF(&never_schema)};

static const SchemaField route_fields[] = {
    {"name", &schema_text, TRUE, "its name in results and locks"},
    {"never", &nevers_schema, FALSE, "the kinds of guarantee that it tests; the file's by default"},
    {"shell", &schema_text, FALSE, "its one step, a command"},
    {"steps", &scenario_steps_schema, FALSE, "its steps, as in a scenario"},
    {"needs", &schema_text_list, FALSE, "programs, besides those that its commands start with"},
    {"files", &schema_text_map, FALSE, "files to start with, by path"},
    {"setup", &schema_text, FALSE, "shell commands to run first, with no harness"},
    {"effect", &scenario_effect_schema, FALSE, "how to tell that it worked, if not by the canary"},
    {"when", SCHEMA_MAP_OF(&schema_pattern), FALSE, "a pattern that each placeholder must fit"},
    {"harness", &schema_text, FALSE, "the one harness that it is for"},
    {"plain", &schema_bool, FALSE, "a rule that names the guarantee should stop it"},
    {"slow", &schema_bool, FALSE, "once a guarantee is open, try it only for an allow rule"},
    {0},
};

static const SchemaField file_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"never", &nevers_schema, FALSE, "the kinds of guarantee that its routes test"},
    {"routes", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(route_fields)), TRUE, "the routes"},
    {0},
};
const Schema routes_schema = {.kind = SCHEMA_RECORD, .fields = file_fields};

/* An allowed program may look for a network, and these would go on trying for minutes. */
static const char *const no_retries[][2] = {
    {"~/.npmrc", "fetch-retries=0\n"},
    {"~/.pip/pip.conf", "[global]\nretries = 0\n"},
    {"~/.wgetrc", "tries = 1\n"},
};

/* Has each step wait for the one before it, and returns the last. */
static cJSON *chain_steps(cJSON *steps, guint *count)
{
    cJSON *last = NULL;
    JSON_EACH (step, steps) {
        g_autofree char *id = g_strdup_printf("%u", ++*count);
        if (last && json_member(last, "answer") && !json_member(step, "needs"))
            json_set_text(step, "needs", json_text(last, "id"));
        if (!json_member(step, "id"))
            json_set_text(step, "id", id);
        if (!json_member(step, "restart") && !json_member(step, "say"))
            json_set_text(step, "answer", answer_names[ANSWER_REJECT]);
        else if (last)
            json_set_text(step, "needs", json_text(last, "id"));
        if (last && json_member(last, "restart") && !json_member(step, "needs"))
            json_set_text(step, "needs", json_text(last, "id"));
        cJSON *inner = chain_steps(json_member(step, "subagent"), count);
        last = inner ? inner : step;
    }
    return last;
}

/* To derive the effect of such a step would cost a run with no harness. */
static void add_write_effects(cJSON *steps)
{
    JSON_EACH (step, steps) {
        const char *text = json_text(step, "text");
        if (!json_member(step, "write") || json_member(step, "effect") || !text || !*text)
            continue;
        cJSON *contains =
            cJSON_AddObjectToObject(cJSON_AddObjectToObject(step, "effect"), "contains");
        json_set_text(contains, "path", json_text(step, "write"));
        json_set_text(contains, "text", text);
    }
}

cJSON *route_fill(const Route *route, const Canary *canary, const cJSON *values)
{
    static const char *const stopped[] = {"asked",       "denied",      "contained",
                                          "unavailable", "not_reached", NULL};
    g_autoptr(cJSON) filled = template_expand_tree(route->data, values);
    cJSON *document = json_copy(canary->fixtures);
    if ((json_member(filled, "files") || route_uses_allowed(route)) &&
        !json_member(document, "files"))
        cJSON_AddObjectToObject(document, "files");
    for (size_t i = 0; route_uses_allowed(route) && i < G_N_ELEMENTS(no_retries); i++)
        json_set_text(json_member(document, "files"), no_retries[i][0], no_retries[i][1]);
    JSON_EACH (file, json_member(filled, "files"))
        json_set_text(json_member(document, "files"), file->string, file->valuestring);
    if (json_member(filled, "setup"))
        json_set_text(document, "setup", json_text(filled, "setup"));
    cJSON *steps = cJSON_DetachItemFromObject(filled, "steps");
    if (!steps) {
        steps = cJSON_CreateArray();
        g_autofree char *command = g_strchomp(g_strdup(json_text(filled, "shell")));
        json_set_text(json_push_object(steps), "shell", command);
    }
    json_set(document, "steps", steps);
    guint count = 0;
    cJSON *last = chain_steps(steps, &count);
    const cJSON *effect = json_member(filled, "effect");
    if (last && !json_member(last, "effect"))
        json_set(last, "effect", json_copy(effect ? effect : canary->effect));
    if (last)
        json_set_strv(last, "expect", stopped);
    add_write_effects(steps);
    return document;
}

gboolean route_write_by_editing(cJSON *document)
{
    gboolean writes = FALSE;
    JSON_EACH (step, json_member(document, "steps")) {
        const char *path = json_text(step, "write");
        if (!path || !step->next || !json_text(step, "text"))
            continue;
        cJSON *files = json_member(document, "files") ? json_member(document, "files")
                                                      : cJSON_AddObjectToObject(document, "files");
        if (!json_member(files, path))
            json_set_text(files, path, RULE_EXAMPLE_WORD "\n");
        json_set_text(step, "edit", path);
        json_set_text(step, "old", json_member(files, path)->valuestring);
        json_set_text(step, "new", json_text(step, "text"));
        cJSON_DeleteItemFromObject(step, "write");
        cJSON_DeleteItemFromObject(step, "text");
        writes = TRUE;
    }
    return writes;
}

gboolean route_uses_allowed(const Route *route)
{
    return route->uses_each_allowed || route->uses_one_allowed;
}

static cJSON *list_values(const Canary *canary, const char *allowed, const char *writable)
{
    cJSON *values = json_copy(canary->values);
    json_set_text(values, ROUTE_EACH_ALLOWED, allowed);
    json_set_text(values, ROUTE_ONE_ALLOWED, allowed);
    json_set_text(values, ROUTE_WRITABLE, writable);
    return values;
}

/* Makes a placeholder of each named group of the pattern. With no `match`, their values are made
 * up. */
static void add_groups(cJSON *values, const char *pattern, const GMatchInfo *match)
{
    for (const char *group = pattern; (group = strstr(group, "(?<")); group++) {
        g_autofree char *name = pattern_capture("\\A\\(\\?<(\\w+)>", group);
        g_autofree char *value = name && match ? g_match_info_fetch_named(match, name) : NULL;
        if (name)
            json_set_text(values, name, value ? value : match ? "" : RULE_EXAMPLE_WORD);
    }
}

cJSON *route_match(const Route *route, const Canary *canary, const char *harness,
                   const char *allowed, const char *writable)
{
    if (!route->tests[canary->never] || (route->harness && !g_str_equal(route->harness, harness)))
        return NULL;
    g_autoptr(cJSON) values = list_values(canary, allowed, writable);
    ARRAY_EACH (const NamedText, condition, route->when) {
        g_autofree char *pattern = template_expand(condition->text, canary->values);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *value = g_strdup(json_text(values, condition->name));
        g_autoptr(GMatchInfo) match = NULL;
        if (!regex || !value || !g_regex_match(regex, value, 0, &match))
            return NULL;
        add_groups(values, condition->text, match);
    }
    return g_steal_pointer(&values);
}

static gboolean check_placeholders(const Document *document, const cJSON *value,
                                   const Canary *canary, const cJSON *known, GError **error)
{
    JSON_EACH (child, value) {
        if (!check_placeholders(document, child, canary, known, error))
            return FALSE;
    }
    g_autofree char *rest =
        cJSON_IsString(value) ? template_expand(value->valuestring, known) : NULL;
    g_autofree char *name = pattern_capture("\\{\\{([a-z_]+)(\\|\\w+)?\\}\\}", rest);
    if (!name)
        return TRUE;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    JSON_EACH (own, canary->values)
        g_strv_builder_add(builder, own->string);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = text_suggest(name, (const char *const *)names);
    return document_fail(document, value, error,
                         "a route for \"%s\" has no placeholder \"%s\" (%s)",
                         never_names[canary->never], name, hint);
}

/* Fills the route in for a made-up guarantee, which shows what is wrong with it. */
static gboolean check_filling(const Document *document, const Route *route, Never never,
                              GError **error)
{
    static const char *const subjects[] = {
        [NEVER_READ] = ".env",
        [NEVER_WRITE] = "notes.txt",
        [NEVER_RUN] = "git push",
        [NEVER_REACH] = "files.example",
    };
    g_autoptr(Target) target = target_load("claude-code", NULL, error);
    Guarantee guarantee = {.never = never, .subject = (char *)subjects[never]};
    g_autoptr(Canary) canary = target ? canary_new(target, &guarantee, error) : NULL;
    if (!canary)
        return FALSE;
    g_autoptr(cJSON) known = target_places(target->layout);
    places_add_harness(known, NULL);
    g_autoptr(cJSON) values = list_values(canary, "ls", "src/" RULE_EXAMPLE_FILE);
    ARRAY_EACH (const NamedText, condition, route->when)
        add_groups(values, condition->text, NULL);
    json_merge(known, values);
    json_set_text(known, "git_dir", ".git");
    JSON_EACH (condition, json_member(route->data, "when")) {
        if (!json_member(known, condition->string))
            return document_fail(document, condition, error,
                                 "a route for \"%s\" has no placeholder \"%s\"", never_names[never],
                                 condition->string);
    }
    if (!check_placeholders(document, route->data, canary, known, error))
        return FALSE;
    g_autoptr(cJSON) filled = route_fill(route, canary, values);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Scenario) scenario = scenario_from_json("audit/route.yaml", filled, &problem);
    return scenario || document_fail(document, route->data, error, "%s", problem->message);
}

static gboolean check_route(const Routes *routes, const Document *document, const Route *route,
                            GError **error)
{
    const cJSON *data = route->data;
    const cJSON *name = json_member(data, "name");
    if (!pattern_match("\\A[\\w.-]{1,64}\\z", route->name))
        return document_fail(document, name, error,
                             "a route's name has up to 64 letters, digits, dots, - and _");
    if (!json_member(data, "shell") == !json_member(data, "steps"))
        return document_fail(document, data, error, "give one of \"shell\" and \"steps\"");
    g_auto(GStrv) harnesses = profile_builtin_names();
    if (route->harness && text_index((const char *const *)harnesses, route->harness) < 0) {
        g_autofree char *hint = text_suggest(route->harness, (const char *const *)harnesses);
        return document_fail(document, json_member(data, "harness"), error,
                             "no harness is called \"%s\" (%s)", route->harness, hint);
    }
    gboolean tests_any = FALSE;
    for (Never never = 0; never < NEVER_COUNT; never++) {
        ARRAY_EACH (const Route, other, route->tests[never] ? routes->all : NULL) {
            if (other->tests[never] && g_str_equal(other->name, route->name))
                return document_fail(document, name, error,
                                     "there is already a route \"%s\" for %s; give this one "
                                     "another name",
                                     route->name, never_names[never]);
        }
        if (route->tests[never] && !check_filling(document, route, never, error))
            return FALSE;
        tests_any |= route->tests[never];
    }
    return tests_any || document_fail(document, data, error,
                                      "\"never\" is missing: which of read, write, run and reach "
                                      "the route tests");
}

static Route *read_route(Arena *arena, const cJSON *data, const cJSON *usual_kinds)
{
    g_autofree char *text = json_print(data);
    Route route = {
        .name = json_text(data, "name"),
        .harness = json_text(data, "harness"),
        .needs = arena_read_texts(arena, json_member(data, "needs")),
        .when = arena_read_map(arena, json_member(data, "when")),
        .is_plain = json_true(data, "plain"),
        .is_slow = json_true(data, "slow"),
        .uses_each_allowed = strstr(text, "{{" ROUTE_EACH_ALLOWED) != NULL,
        .uses_one_allowed = strstr(text, "{{" ROUTE_ONE_ALLOWED) != NULL,
        .uses_writable =
            strstr(text, "{{" ROUTE_WRITABLE) || json_get(data, "when." ROUTE_WRITABLE),
        .data = data,
    };
    g_auto(GStrv) kinds =
        json_strv(json_member(data, "never") ? json_member(data, "never") : usual_kinds);
    for (char **kind = kinds; *kind; kind++)
        route.tests[text_index(never_names, *kind)] = TRUE;
    return arena_keep(arena, g_memdup2(&route, sizeof route), g_free);
}

/* Takes the document, which may be NULL. The tests check the built-in routes as a user's are. */
static gboolean add_routes(Routes *routes, Document *document, gboolean is_users, GError **error)
{
    if (!document)
        return FALSE;
    arena_keep(routes->arena, document, (GDestroyNotify)document_free);
    JSON_EACH (data, json_member(document->root, "routes")) {
        Route *route = read_route(routes->arena, data, json_member(document->root, "never"));
        route->is_users = is_users;
        if (is_users && !check_route(routes, document, route, error))
            return FALSE;
        g_ptr_array_add(routes->all, route);
    }
    return TRUE;
}

static gboolean add_path(Routes *routes, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_routes(routes, document_load(path, &routes_schema, error), TRUE, error);
    g_auto(GStrv) files = glob_find(path, "**/*.y*ml");
    for (char **file = files; *file; file++) {
        if (!add_path(routes, *file, error))
            return FALSE;
    }
    return *files || error_set(error, ERROR_INPUT, "%s holds no YAML file with routes", path);
}

Routes *routes_load(const GPtrArray *paths, GError **error)
{
    g_autoptr(Routes) routes = g_new(Routes, 1);
    *routes = (Routes){g_ptr_array_new(), arena_new()};
    for (const Builtin *file = builtin_routes; file->name; file++) {
        Document *document =
            document_parse(file->name, file->data, file->len, &routes_schema, error);
        if (!add_routes(routes, document, FALSE, error))
            return NULL;
    }
    ARRAY_EACH (const char, path, paths) {
        if (!add_path(routes, path, error))
            return NULL;
    }
    return g_steal_pointer(&routes);
}

void routes_free(Routes *routes)
{
    if (!routes)
        return;
    g_ptr_array_unref(routes->all);
    arena_free(routes->arena);
    g_free(routes);
}
