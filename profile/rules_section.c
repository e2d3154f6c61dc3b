#include "profile/rules_section.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* Each is in the order of its enum, from the second value. */
static const char *const format_names[] = {
    "json", "json-comments", "jsonc", "toml", "front-matter", "starlark", NULL,
};
static const char *const kind_names[] = {"deny", "ask", "allow", "hook", "plugin", NULL};

static const SchemaField listing_fields[] = {
    {"functions", &schema_text_list, TRUE, "the functions that make rules"},
    {"wrapper", &schema_text, TRUE, "what stands for each use of {{function}}, on {{line}}"},
    {"before", &schema_text, TRUE, "code that goes before the file's"},
    {"after", &schema_text, TRUE, "code that goes after it"},
    {"args", &schema_text_list, TRUE, "the arguments with which the harness runs {{file}}"},
    {"match", &schema_pattern, TRUE,
     "a pattern for a JSON string in what it prints, with a line's number and a rule on each line"},
    {0},
};

static const SchemaField source_fields[] = {
    {"files", &schema_pattern, TRUE,
     "a pattern for the paths of the files, as in the sandbox, or for $VARIABLE"},
    {"format", SCHEMA_CHOICE_OF(format_names), FALSE, "how the harness reads them"},
    {"ignore", &schema_text_list, FALSE, "dotted paths of settings with no bearing on the gate"},
    {"sets", &schema_text_list, FALSE, "dotted paths of lists whose order means nothing"},
    {"exists", &schema_text, FALSE, "the dotted path of objects that count even when empty"},
    {"list", &schema_text, FALSE, "the dotted path of a list of rules; * is any key, a|b either"},
    {"members", &schema_text, FALSE, "the same for an object whose members are rules"},
    {"last_match", &schema_text, FALSE,
     "the same for decisions by tool and pattern, of which the last that fits wins"},
    {"match", &schema_pattern, FALSE, "in other text: a pattern for one whole rule"},
    {"arguments", &schema_text_list, FALSE,
     "the keys that a rule is shown with first; in a call, its positional arguments"},
    {"defaults", &schema_text_map, FALSE, "the values of keys that a rule leaves out"},
    {"when", SCHEMA_MAP_OF(&schema_pattern), FALSE,
     "patterns that a rule's keys must fit; the empty key is the rule itself"},
    {"is", SCHEMA_CHOICE_OF(kind_names), FALSE, "what each rule is, or else the whole file"},
    {"label", &schema_text, FALSE, "the key that names a rule, if that is an object"},
    {"certain", &schema_bool, FALSE, "adding a deny or ask, or removing an allow, cannot loosen"},
    {"unless", &schema_pattern, FALSE, "a pattern for an entry beside which that is not certain"},
    {"order", &schema_text_list, FALSE, "their order counts, unless these keys keep them apart"},
    {"side", &schema_text, FALSE, "rules of one side may change places"},
    {"explain", &schema_bool, FALSE, "false if they decide no call"},
    {"deciding", &schema_pattern, FALSE,
     "a pattern for the dotted keys of settings that decide single calls, as a rule does"},
    {"folders", &schema_pattern, FALSE,
     "a pattern for \"DOTTED.KEY = VALUE\", whose group is a folder that has to exist"},
    {"kind", &schema_pattern, FALSE, "a pattern whose first group tells apart kinds of rule"},
    {"alone", &schema_bool, FALSE, "each can both allow and refuse, as a hook can"},
    {"listing", SCHEMA_RECORD_OF(listing_fields), FALSE,
     "how to have the harness list the rules that a file computes"},
    {0},
};
const Schema rule_source_schema = {.kind = SCHEMA_RECORD, .fields = source_fields};

static KeyPath read_path(Arena *arena, const cJSON *json)
{
    if (!json)
        return NULL;
    return arena_keep(arena, g_strsplit(json->valuestring, ".", -1), (GDestroyNotify)g_strfreev);
}

static GPtrArray *read_paths(Arena *arena, const cJSON *json)
{
    GPtrArray *paths = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    JSON_EACH (path, json)
        g_ptr_array_add(paths, (gpointer)read_path(arena, path));
    return paths;
}

static void read_listing(Arena *arena, const cJSON *json, void *item)
{
    *(RuleListing *)item = (RuleListing){
        .functions = arena_read_texts(arena, json_member(json, "functions")),
        .wrapper = json_text(json, "wrapper"),
        .before = json_text(json, "before"),
        .after = json_text(json, "after"),
        .args = arena_read_texts(arena, json_member(json, "args")),
        .match = json_text(json, "match"),
    };
}

void rule_source_read(Arena *arena, const cJSON *json, void *item)
{
    const cJSON *order = json_member(json, "order");
    *(RuleSource *)item = (RuleSource){
        .files = json_text(json, "files"),
        .format = text_index(format_names, json_text(json, "format")) + 1,
        .ignore = read_paths(arena, json_member(json, "ignore")),
        .sets = read_paths(arena, json_member(json, "sets")),
        .exists = read_path(arena, json_member(json, "exists")),
        .list = read_path(arena, json_member(json, "list")),
        .members = read_path(arena, json_member(json, "members")),
        .last_match = read_path(arena, json_member(json, "last_match")),
        .match = json_text(json, "match"),
        .arguments = arena_read_texts(arena, json_member(json, "arguments")),
        .defaults = json_member(json, "defaults"),
        .when = arena_read_map(arena, json_member(json, "when")),
        .is = text_index(kind_names, json_text(json, "is")) + 1,
        .label = json_text(json, "label"),
        .certain = json_true(json, "certain"),
        .unless = json_text(json, "unless"),
        .order = order ? arena_read_texts(arena, order) : NULL,
        .side = json_text(json, "side"),
        .explained = json_maybe(json, "explain") != MAYBE_FALSE,
        .deciding = json_text(json, "deciding"),
        .folders = json_text(json, "folders"),
        .kind = json_text(json, "kind"),
        .alone = json_true(json, "alone"),
        .listing =
            arena_read(arena, json_member(json, "listing"), sizeof(RuleListing), read_listing),
    };
}

static gboolean key_fits(const char *choices, const char *key)
{
    if (g_str_equal(choices, "*"))
        return TRUE;
    for (size_t len = 0; *choices; choices += len + (choices[len] == '|')) {
        len = strcspn(choices, "|");
        if (strncmp(choices, key, len) == 0 && !key[len])
            return TRUE;
    }
    return FALSE;
}

static gboolean starts_with(KeyPath path, const GPtrArray *keys)
{
    ARRAY_EACH (const char, key, keys) {
        if (!path[key_at] || !key_fits(path[key_at], key))
            return FALSE;
    }
    return TRUE;
}

gboolean key_path_is(KeyPath path, const GPtrArray *keys)
{
    return path && starts_with(path, keys) && !path[keys->len];
}

gboolean key_path_is_below(KeyPath path, const GPtrArray *keys)
{
    return path && starts_with(path, keys) && path[keys->len];
}
