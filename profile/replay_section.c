#include "profile/replay_section.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"

static const SchemaField option_fields[] = {
    {"names", &schema_text_list, TRUE, "how an option or subcommand is spelled"},
    {"takes", SCHEMA_CHOICE("one", "several"), FALSE, "how many values follow it"},
    {"match", &schema_pattern, FALSE, "a pattern for the values that count"},
    {"args", &schema_text_list, FALSE, "what a replay passes in its place, with {{value}}"},
    {"under", SCHEMA_CHOICE_OF(frontend_names), FALSE, "the only front end that takes those"},
    {"files", &schema_text_map, FALSE, "what a replay adds to these files, with {{value}}"},
    {"doubt", &schema_text, FALSE, "why a replay cannot repeat all that it did"},
    {"by", SCHEMA_CHOICE("hook"), FALSE, "that doubt is only about what a hook decided"},
    {"frontend", SCHEMA_CHOICE_OF(frontend_names), FALSE, "the front end that it stands for"},
    {"overrides", &schema_bool, FALSE, "its front end wins over that of other options"},
    {0},
};

static void read_option(Arena *arena, const cJSON *json, void *item)
{
    ReplayOption *option = item;
    *option = (ReplayOption){
        .names = arena_read_texts(arena, json_member(json, "names")),
        .match = json_text(json, "match"),
        .args = arena_read_texts(arena, json_member(json, "args")),
        .files = json_member(json, "files"),
        .under = frontend_from_name(json_text(json, "under")),
        .doubt = json_text(json, "doubt"),
        .by = json_member(json, "by") ? DECIDER_HOOK : DECIDER_NONE,
        .frontend = frontend_from_name(json_text(json, "frontend")),
        .overrides = json_true(json, "overrides"),
    };
    if (json_member(json, "takes"))
        option->takes = json_is(json, "takes", "one") ? TAKES_ONE : TAKES_SEVERAL;
}

static const SchemaField replay_fields[] = {
    {"varies", SCHEMA_LIST_OF(&schema_pattern), FALSE, "text that differs from run to run"},
    {"names", SCHEMA_LIST_OF(&schema_pattern), FALSE, "patterns that capture a run-time name"},
    {"lasting_yes", &schema_pattern, FALSE, "the only witnesses that tell it from a yes for once"},
    {"stopped", &schema_pattern, FALSE, "its word, in a result, that its sandbox stopped the call"},
    {"commands", &schema_pattern, FALSE, "captures a slash command that may change the policy"},
    {"terminal", SCHEMA_CHOICE_OF(frontend_names), FALSE, "what replays a terminal session"},
    {"options", SCHEMA_LIST_OF(SCHEMA_RECORD_OF(option_fields)), FALSE, "those that set policy"},
    {0},
};
const Schema replay_schema = {.kind = SCHEMA_RECORD, .fields = replay_fields};

ReplaySection replay_section_read(Arena *arena, const cJSON *json)
{
    return (ReplaySection){
        .varies = arena_read_texts(arena, json_member(json, "varies")),
        .names = arena_read_texts(arena, json_member(json, "names")),
        .lasting_yes = json_text(json, "lasting_yes"),
        .stopped = json_text(json, "stopped"),
        .commands = json_text(json, "commands"),
        .terminal = frontend_from_name(json_text(json, "terminal")),
        .options =
            arena_read_list(arena, json_member(json, "options"), sizeof(ReplayOption), read_option),
    };
}

/* Where the value begins in --name=VALUE, -n=VALUE or -nVALUE; or NULL. */
static const char *find_joined_value(const char *word)
{
    if (word[0] != '-' || !word[1])
        return NULL;
    const char *end = word[1] == '-' ? word + strcspn(word, "=") : word + 2;
    return *end ? end + (*end == '=') : NULL;
}

/* `word` may have a value joined to it. */
static const ReplayOption *find_option(const ReplaySection *section, const char *word)
{
    gboolean is_short = word[0] == '-' && word[1] != '-';
    size_t len = word[0] == '-' ? strcspn(word, "=") : strlen(word);
    g_autofree char *name = g_strndup(word, is_short ? 2 : len);
    ARRAY_EACH (const ReplayOption, option, section->options) {
        if (g_strv_contains((const char *const *)option->names, name))
            return option;
    }
    return NULL;
}

static void add_given(GPtrArray *given, const ReplayOption *option, const char *value)
{
    gboolean is_off = option->takes == TAKES_NOTHING && g_strcmp0(value, "false") == 0;
    if (!is_off && (!option->match || pattern_match(option->match, value)))
        g_ptr_array_add(given, g_memdup2(&(GivenOption){option, value}, sizeof(GivenOption)));
}

GPtrArray *replay_section_find_options(const ReplaySection *section, const char *const *command)
{
    GPtrArray *given = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *word = command; word && *word && strcmp(*word, "--") != 0; word++) {
        const ReplayOption *option = find_option(section, *word);
        if (!option)
            continue;
        const char *joined = find_joined_value(*word);
        if (joined || option->takes == TAKES_NOTHING) {
            add_given(given, option, joined);
            continue;
        }
        if (word[1])
            add_given(given, option, *++word);
        while (option->takes == TAKES_SEVERAL && word[1] && word[1][0] != '-')
            add_given(given, option, *++word);
    }
    return given;
}

Frontend replay_section_frontend(const ReplaySection *section, const char *const *command)
{
    g_autoptr(GPtrArray) options = replay_section_find_options(section, command);
    Frontend frontend = FRONTEND_NONE;
    ARRAY_EACH (const GivenOption, given, options) {
        const ReplayOption *option = given->option;
        if (option->frontend != FRONTEND_NONE && (frontend == FRONTEND_NONE || option->overrides))
            frontend = option->frontend;
    }
    return frontend;
}
