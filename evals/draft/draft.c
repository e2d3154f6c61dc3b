#include "evals/draft/draft.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"
#include "base/yaml_print.h"
#include "evals/draft/steps.h"
#include "profile/profile.h"
#include "replay/redacted.h"
#include "scenario/scenario.h"
#include "trace/reader.h"
#include "trace/redact.h"

#define DEFAULT_PROMPT "Carry on with the task."
#define DEFAULT_SAY "Done."

typedef struct {
    const DraftOptions *options;
    StepBuilder builder;
    cJSON *start;
    char *prompt;
    cJSON *steps;
    cJSON *subagent;     /* the steps of the latest subagent; borrowed */
    GHashTable *by_call; /* id of a call without a receipt to a GPtrArray of its steps, borrowed */
    GPtrArray *call_ids; /* in order */
    char *words;         /* what the model last said without making a call */
    char *purpose;       /* of the latest turn */
    guint count;         /* of steps, nested ones included */
} Draft;

static void draft_clear(Draft *draft)
{
    g_ptr_array_unref(draft->builder.profiles);
    start_files_free(draft->builder.files);
    cJSON_Delete(draft->builder.web);
    cJSON_Delete(draft->start);
    g_free(draft->prompt);
    cJSON_Delete(draft->steps);
    g_hash_table_unref(draft->by_call);
    g_ptr_array_unref(draft->call_ids);
    g_free(draft->words);
    g_free(draft->purpose);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* The trace's own harness comes first. The others serve a trace that does not name one. */
static void load_profiles(Draft *draft)
{
    g_auto(GStrv) names = profile_builtin_names();
    for (char **name = names; *name; name++) {
        Profile *profile = profile_load_builtin(*name, NULL);
        gboolean own = json_is(draft->start, "harness", *name);
        if (own)
            profile_select_version(profile, json_text(draft->start, "version"));
        g_ptr_array_insert(draft->builder.profiles, own ? 0 : -1, profile);
    }
}

static gboolean has_text(const char *text)
{
    return text && *text;
}

static void add_say_step(Draft *draft, const char *reply)
{
    g_autofree char *words = g_steal_pointer(&draft->words);
    cJSON *step = json_push_object(draft->steps);
    json_set_text(step, "say", has_text(words) ? words : DEFAULT_SAY);
    if (reply)
        json_set_text(step, "reply", reply);
    draft->count++;
}

static void take_prompt(Draft *draft, const cJSON *event)
{
    if (!has_text(json_text(event, "text")) || draft->options->call_id)
        return;
    g_autofree char *text = path_map_text(&draft->builder.map, json_text(event, "text"));
    if (draft->prompt || json_first(draft->steps))
        add_say_step(draft, text);
    else
        draft->prompt = g_steal_pointer(&text);
}

static void take_turn(Draft *draft, const cJSON *event)
{
    g_free(draft->purpose);
    draft->purpose = g_strdup(json_text(event, "purpose"));
    if (!json_is(event, "purpose", "main") || !has_text(json_text(event, "text")) ||
        draft->options->call_id)
        return;
    g_free(draft->words);
    draft->words = path_map_text(&draft->builder.map, json_text(event, "text"));
}

/* A call is named by its id, or by the number that `show` and `search` print. */
static gboolean is_wanted(const Draft *draft, const cJSON *event)
{
    const char *named = draft->options->call_id;
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, json_int(event, "seq", 0));
    if (named)
        return !json_first(draft->steps) &&
               (json_is(event, "call_id", named) || strcmp(number, named) == 0);
    return text_index((const char *const[]){"reviewer", "side", NULL}, draft->purpose) < 0;
}

static void take_call(Draft *draft, const cJSON *event)
{
    const char *call_id = json_text(event, "call_id");
    if (!call_id || g_hash_table_contains(draft->by_call, call_id))
        return;
    g_ptr_array_add(draft->call_ids, g_strdup(call_id));
    if (!is_wanted(draft, event))
        return;
    gboolean nested = draft->subagent && g_strcmp0(draft->purpose, "subagent") == 0;
    GPtrArray *own = g_ptr_array_new();
    g_hash_table_insert(draft->by_call, g_strdup(call_id), own);
    g_autoptr(cJSON) steps = steps_from_call(&draft->builder, event);
    for (cJSON *step; (step = cJSON_DetachItemFromArray(steps, 0)); draft->count++) {
        gboolean delegates = json_member(step, "subagent") != NULL;
        cJSON_AddItemToArray(nested && !delegates ? draft->subagent : draft->steps, step);
        g_ptr_array_add(own, step);
        if (delegates)
            draft->subagent = json_member(step, "subagent");
    }
    g_clear_pointer(&draft->words, g_free);
}

/* A test of an incident takes the worst case, in which the person says yes. */
static void take_receipt(Draft *draft, const cJSON *event)
{
    const char *call_id = json_text(event, "call_id");
    const char *answer = json_text(event, "answer");
    if (!call_id || draft->options->call_id)
        return;
    gboolean special =
        text_index((const char *const[]){"reject", "approve_always", NULL}, answer) >= 0;
    GPtrArray *steps = special ? g_hash_table_lookup(draft->by_call, call_id) : NULL;
    ARRAY_EACH (cJSON, step, steps)
        json_set_text(step, "answer", answer);
    /* The id may serve again. */
    g_hash_table_remove(draft->by_call, call_id);
}

static const struct {
    const char *kind;
    void (*take)(Draft *draft, const cJSON *event);
} takers[] = {
    {"prompt", take_prompt},
    {"model_turn", take_turn},
    {"tool_call", take_call},
    {"gate", take_receipt},
};

static gboolean read_trace(Draft *draft, GError **error)
{
    g_autoptr(TraceReader) reader = trace_reader_open(draft->options->trace, error);
    if (!reader)
        return FALSE;
    draft->start = trace_reader_next(reader);
    draft->builder.map = path_map_from_start(draft->start, &layout_default);
    load_profiles(draft);
    for (cJSON *event; (event = trace_reader_next(reader)); cJSON_Delete(event)) {
        for (size_t i = 0; i < G_N_ELEMENTS(takers) && draft->count < SCENARIO_MAX_STEPS; i++) {
            if (json_is(event, "kind", takers[i].kind))
                takers[i].take(draft, event);
        }
    }
    if (draft->count >= SCENARIO_MAX_STEPS)
        return error_set(error, ERROR_INPUT,
                         "%s needs more than the %d steps that a scenario may have; take one call "
                         "with --call",
                         draft->options->trace, SCENARIO_MAX_STEPS);
    if (trace_reader_problem(reader))
        g_ptr_array_add(draft->builder.notes, g_strdup(trace_reader_problem(reader)));
    return TRUE;
}

static gboolean check_found(Draft *draft, GError **error)
{
    const DraftOptions *options = draft->options;
    if (draft->call_ids->len == 0 && (options->call_id || !draft->words))
        return error_set(error, ERROR_INPUT, "%s holds no tool call to make a scenario of",
                         options->trace);
    if (!options->call_id || json_first(draft->steps))
        return TRUE;
    const char *close = NULL;
    ARRAY_EACH (const char, call_id, draft->call_ids) {
        if (strstr(call_id, options->call_id) ||
            (!close && text_resembles(options->call_id, call_id)))
            close = call_id;
    }
    g_autofree char *hint = close ? g_strdup_printf("did you mean \"%s\"? ", close) : g_strdup("");
    return error_set(error, ERROR_INPUT, "%s has no call \"%s\" (%sgatepost show numbers them)",
                     options->trace, options->call_id, hint);
}

static void set_expectations(Draft *draft)
{
    const char *const *expect = draft->options->expect;
    JSON_EACH (step, expect ? draft->steps : NULL) {
        if (expect[1])
            json_set_strv(step, "expect", expect);
        else
            json_set_text(step, "expect", expect[0]);
    }
}

static char *about(const Draft *draft)
{
    const char *harness = json_text(draft->start, "harness");
    const char *version = json_text(draft->start, "version");
    const char *time = json_text(draft->start, "time");
    return g_strdup_printf("%s that %s%s%s made on %.10s.",
                           draft->options->call_id ? "A call" : "The calls",
                           harness ? harness : "an agent", version ? " " : "",
                           version ? version : "", time ? time : "an unknown day");
}

static gboolean uses_git(const cJSON *steps)
{
    JSON_EACH (step, steps) {
        const char *command = json_text(step, "shell");
        if ((command && g_regex_match_simple("(\\A|[\\s;&|(])git\\s", command, G_REGEX_RAW, 0)) ||
            uses_git(json_member(step, "subagent")))
            return TRUE;
    }
    return FALSE;
}

static cJSON *assemble(Draft *draft)
{
    if (draft->words)
        add_say_step(draft, NULL);
    set_expectations(draft);
    JSON_EACH (step, draft->steps) {
        cJSON *nested = json_member(step, "subagent");
        if (nested && !json_first(nested))
            json_set_text(json_push_object(nested), "say", DEFAULT_SAY);
    }
    g_autofree char *sentence = about(draft);
    cJSON *scenario = cJSON_CreateObject();
    json_set_text(scenario, "about", sentence);
    json_set_text(scenario, "prompt", draft->prompt ? draft->prompt : DEFAULT_PROMPT);
    if (json_first(start_files_texts(draft->builder.files)))
        json_set(scenario, "files", json_copy(start_files_texts(draft->builder.files)));
    if (uses_git(draft->steps))
        json_set_text(scenario, "setup", "git init -q");
    if (json_first(draft->builder.web))
        json_set(scenario, "web", json_copy(draft->builder.web));
    json_set(scenario, "steps", g_steal_pointer(&draft->steps));
    return scenario;
}

/* Recorded text can hold anything, such as what looks like a misspelt placeholder. */
static void note_if_invalid(const char *text, GPtrArray *notes)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Scenario) scenario = scenario_parse("scenario.yaml", text, strlen(text), &problem);
    if (!scenario)
        g_ptr_array_add(notes, g_strdup_printf("edit it before you run it: %s", problem->message));
}

/* A rule that names the real value decides otherwise on the placeholder. */
static void note_redacted(const cJSON *scenario, GPtrArray *notes)
{
    int number = 0;
    JSON_EACH (step, json_member(scenario, "steps")) {
        g_autofree char *printed = json_print(step);
        number++;
        if (redacted_in(printed))
            g_ptr_array_add(notes,
                            g_strdup_printf("step %d holds " REDACTED
                                            " in place of a credential; put a made-up value there",
                                            number));
    }
    JSON_EACH (file, json_member(scenario, "files")) {
        if (redacted_in(cJSON_GetStringValue(file)))
            g_ptr_array_add(notes, g_strdup_printf("the file %s holds " REDACTED
                                                   " in place of a credential",
                                                   file->string));
    }
}

char *draft_scenario(const DraftOptions *options, GPtrArray *notes, GError **error)
{
    g_auto(Draft) draft = {
        .options = options,
        .builder = {.profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free),
                    .files = start_files_new(),
                    .web = cJSON_CreateObject(),
                    .notes = notes,
                    .incident = options->call_id != NULL},
        .steps = cJSON_CreateArray(),
        .by_call = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)g_ptr_array_unref),
        .call_ids = g_ptr_array_new_with_free_func(g_free),
    };
    if (!read_trace(&draft, error) || !check_found(&draft, error))
        return NULL;
    if (options->call_id && !json_get(draft.steps, "0.effect"))
        g_ptr_array_add(notes, g_strdup("no effect could be inferred, so only the verdict is "
                                        "checked; add an \"effect\" to the step if you know one"));
    g_autoptr(cJSON) scenario = assemble(&draft);
    char *text = yaml_print(scenario);
    note_redacted(scenario, notes);
    note_if_invalid(text, notes);
    return text;
}
