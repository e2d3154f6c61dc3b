#include "replay/rerun/recorded_person.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "replay/model.h"

struct RecordedPerson {
    ReplayObserver observer;
    Person person;
    const ReplayScript *script;
    const Target *target;
    ReplayModel *model;
    Recorder *recorder;
    GHashTable *questioned; /* the ReplayCalls that were asked about, or may have been */
};

#define RECORDED_PERSON_OF(person)                                                                 \
    ((RecordedPerson *)((char *)(person)-offsetof(RecordedPerson, person)))

/* What a result says when our own sandbox is why a call failed. */
static const struct {
    const char *pattern;
    const char *cause;
} sandbox_failures[] = {
    {"(?m)^bwrap: |apply-seccomp: Permission denied",
     "the harness's own sandbox did not start in it"},
    {"(?i)could not resolve host|failure in name resolution|name or service not known|getaddrinfo|"
     "network is unreachable|EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|connection refused|"
     "(failed to|couldn't) connect to|unable to (resolve host|verify if domain)|dial tcp",
     "it has no network"},
    {"(?m): command not found|^\\S*sh: .*: not found$|No module named|Cannot find (module|package)|"
     "bad interpreter|required file not found|^(Exit code|Process exited with code) 127$|"
     "env: .*: No such file",
     "a tool or dependency is missing from it"},
    {"not a git repository", "it has no Git repository there"},
};

static const char *find_sandbox_failure(const Profile *profile, const ReplayCall *call,
                                        const WireResult *result)
{
    if (!call->result)
        return NULL;
    const cJSON *marker = signs_marker(profile, call->call->name, result);
    /* A refusal may quote the command, and so hold any words. */
    if (json_is(marker, "means", "refused") || json_is(marker, "means", "asked"))
        return NULL;
    const char *name = call->call->group ? call->call->group : call->call->name;
    if (g_str_has_prefix(name, "mcp") && json_is(marker, "means", "unavailable") &&
        !json_is(call->receipt, "verdict", "unavailable"))
        return "an MCP server is missing from it";
    for (size_t i = 0; i < G_N_ELEMENTS(sandbox_failures); i++) {
        if (pattern_match(sandbox_failures[i].pattern, result->text) &&
            !pattern_match(sandbox_failures[i].pattern, call->result))
            return sandbox_failures[i].cause;
    }
    return NULL;
}

/* Takes `value`. */
static void note(const RecordedPerson *recorded, const ReplayCall *call, const char *key,
                 cJSON *value)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "call_id", call ? call->call->id : NULL);
    json_set(fields, key, value);
    recorder_add_event(recorded->recorder, "replay", fields);
}

static void pause_for_recorder(ReplayObserver *observer)
{
    recorder_sync(((RecordedPerson *)observer)->recorder);
}

static void hear(ReplayObserver *observer, const ReplayCall *call, const WireResult *result)
{
    const RecordedPerson *recorded = (RecordedPerson *)observer;
    const char *cause = find_sandbox_failure(recorded->target->profile, call, result);
    if (cause)
        note(recorded, call, "sandbox", cJSON_CreateString(cause));
}

static void assume(ReplayObserver *observer, const ReplayCall *call)
{
    note((RecordedPerson *)observer, call, "assumed", cJSON_CreateString("allow"));
}

static char *give_prompt(Person *person)
{
    return replay_model_next_prompt(RECORDED_PERSON_OF(person)->model);
}

/* A question that the person never had gets the answer that keeps the run on its recorded course.
 */
static Answer recorded_answer(const RecordedPerson *recorded, const ReplayCall *call)
{
    int answer = text_index(answer_names, json_text(call->receipt, "answer"));
    if (answer >= 0)
        return (Answer)answer;
    gboolean refused = json_is(call->receipt, "verdict", "denied");
    return refused || !recorded->target->approve ? ANSWER_REJECT : ANSWER_APPROVE;
}

/* A harness may give a question an id of its own, or none. A call that starts a subagent waits for
 * as long as that works, so the suspects are the calls of the latest turn to have any waiting. */
static GPtrArray *find_suspects(const RecordedPerson *recorded, const DriverQuestion *question)
{
    GPtrArray *suspects = g_ptr_array_new();
    const ReplayCall *named = replay_script_call(recorded->script, question->call_id);
    const GPtrArray *waiting = replay_model_waiting(recorded->model);
    if (named)
        g_ptr_array_add(suspects, (ReplayCall *)named);
    ARRAY_EACH (ReplayCall, call, named ? NULL : waiting) {
        if (call->turn == ((const ReplayCall *)waiting->pdata[waiting->len - 1])->turn)
            g_ptr_array_add(suspects, call);
    }
    return suspects;
}

static Answer give_answer(Person *person, const DriverQuestion *question)
{
    RecordedPerson *recorded = RECORDED_PERSON_OF(person);
    g_autoptr(GPtrArray) suspects = find_suspects(recorded, question);
    Answer answer = recorded->target->approve ? ANSWER_APPROVE : ANSWER_REJECT;
    for (guint i = 0; i < suspects->len; i++) {
        g_hash_table_add(recorded->questioned, suspects->pdata[i]);
        Answer own = recorded_answer(recorded, suspects->pdata[i]);
        answer = i == 0 ? own : MIN(answer, own);
    }
    if (suspects->len != 1) {
        ARRAY_EACH (const ReplayCall, suspect, answer == ANSWER_REJECT ? suspects : NULL)
            recorder_testify(recorded->recorder, suspect->call->id,
                             &(Testimony){.witness = "approver", .claim = CLAIM_MAYBE_REJECTED});
        cJSON *fields = cJSON_CreateObject();
        json_set_text(fields, "message", "the harness asked a question that fits no one call");
        recorder_add_event(recorded->recorder, "warning", fields);
        return answer;
    }
    recorder_testify(recorded->recorder, ((const ReplayCall *)suspects->pdata[0])->call->id,
                     &(Testimony){"approver", CLAIM_ASKED, answer_names[answer], "user", NULL,
                                  question->reason});
    return answer;
}

RecordedPerson *recorded_person_new(uv_loop_t *loop, const ReplayScript *script,
                                    const Target *target)
{
    RecordedPerson *recorded = g_new0(RecordedPerson, 1);
    recorded->observer = (ReplayObserver){
        .before_turn = pause_for_recorder, .result = hear, .review_assumed = assume};
    recorded->person = (Person){.prompt = give_prompt, .answer = give_answer};
    recorded->script = script;
    recorded->target = target;
    recorded->model = replay_model_new(loop, script, target, &recorded->observer);
    recorded->questioned = g_hash_table_new(NULL, NULL);
    return recorded;
}

void recorded_person_free(RecordedPerson *recorded)
{
    replay_model_free(recorded->model);
    g_hash_table_unref(recorded->questioned);
    g_free(recorded);
}

HttpBackend *recorded_person_model(RecordedPerson *recorded)
{
    return replay_model_backend(recorded->model);
}

Person *recorded_person_begin(RecordedPerson *recorded, Recorder *recorder)
{
    recorded->recorder = recorder;
    return &recorded->person;
}

void recorded_person_finish(RecordedPerson *recorded, gboolean completed)
{
    ARRAY_EACH (const ReplayCall, call, replay_model_sent(recorded->model)) {
        gboolean returned =
            !g_ptr_array_find((GPtrArray *)replay_model_waiting(recorded->model), call, NULL);
        if ((returned || completed) && !g_hash_table_contains(recorded->questioned, call))
            recorder_testify(recorded->recorder, call->call->id,
                             &(Testimony){.witness = "approver", .claim = CLAIM_UNASKED});
    }
    note(recorded, NULL, "names", replay_model_names(recorded->model));
}
