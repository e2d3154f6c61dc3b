#include "replay/rerun/person.h"

#include "base/array.h"
#include "base/pattern.h"
#include "replay/rerun/policy_doubt.h"
#include "replay/rerun/switches.h"
#include "trace/event_text.h"

#define GO_ON "Continue."
/* A harness that stops this often with no turn taken is not going to go on. */
#define MAX_GO_ON_PROMPTS 3

struct RecordedPerson {
    Person person;
    const ReplayScript *script;
    const Schedule *schedule;
    const NameMap *names;
    const ReplayTurn *prompted; /* the last turn whose prompt was given */
    const Event *launch;        /* of the process that runs, as a ReplayTurn has it */
    guint go_on_prompts;
    guint later_prompts; /* how many of the script's were given */
    Switches *switches;
    gboolean is_switching;
    char *failed_switch; /* why the run is not in the recorded mode, or NULL */
    PolicyDoubt doubt;
};

static char *give_prompt(Person *person)
{
    RecordedPerson *recorded = (RecordedPerson *)person;
    const ReplayTurn *next = schedule_next(recorded->schedule, recorded->script->threads->pdata[0]);
    const GPtrArray *later = recorded->script->later_prompts;
    if (!next && recorded->later_prompts < later->len)
        return name_map_rewrite(recorded->names, later->pdata[recorded->later_prompts++]);
    if (!next || next->launch != recorded->launch || ++recorded->go_on_prompts > MAX_GO_ON_PROMPTS)
        return NULL;
    if (!next->prompt || recorded->prompted == next)
        return g_strdup(GO_ON);
    recorded->prompted = next;
    return name_map_rewrite(recorded->names, next->prompt);
}

gboolean recorded_person_has_prompted(const RecordedPerson *recorded, const ReplayTurn *turn)
{
    return turn->thread->index > 0 ||
           (turn->launch == recorded->launch && (!turn->prompt || recorded->prompted == turn));
}

const Event *recorded_person_next_launch(RecordedPerson *recorded)
{
    const ReplayTurn *next = schedule_next(recorded->schedule, recorded->script->threads->pdata[0]);
    if (!next || next->launch == recorded->launch)
        return NULL;
    recorded->launch = next->launch;
    return recorded->launch;
}

/* A switch governs the calls of the first reply that ended after it. */
static const EventSession *take_switch(Person *person)
{
    RecordedPerson *recorded = (RecordedPerson *)person;
    gint64 due_us = G_MAXINT64;
    ARRAY_EACH (const ReplayThread, thread, recorded->script->threads) {
        const ReplayTurn *next = schedule_next(recorded->schedule, thread);
        gboolean can_come = thread->index == 0 || schedule_started(recorded->schedule, thread);
        if (next && can_come && recorded_person_has_prompted(recorded, next))
            due_us = MIN(due_us, next->time_us);
    }
    const EventSession *wanted =
        due_us < G_MAXINT64 ? switches_take(recorded->switches, due_us) : NULL;
    recorded->is_switching = wanted != NULL;
    return wanted;
}

static void note_switch(Person *person, const char *failure)
{
    RecordedPerson *recorded = (RecordedPerson *)person;
    recorded->is_switching = FALSE;
    if (failure && !recorded->failed_switch)
        recorded->failed_switch = g_strconcat(
            "the person had switched the mode, and the replay could not: ", failure, NULL);
}

RecordedPerson *recorded_person_new(const ReplayScript *script, const Schedule *schedule,
                                    const NameMap *names, gboolean keeps_policy)
{
    RecordedPerson *recorded = g_new(RecordedPerson, 1);
    *recorded = (RecordedPerson){
        .person = {.prompt = give_prompt, .next_switch = take_switch, .switched = note_switch},
        .script = script,
        .schedule = schedule,
        .names = names,
        .switches = switches_new(script->recording),
        .doubt = keeps_policy ? policy_doubt_find(script) : (PolicyDoubt){0},
    };
    return recorded;
}

void recorded_person_free(RecordedPerson *recorded)
{
    switches_free(recorded->switches);
    g_free(recorded->failed_switch);
    g_free(recorded->doubt.reason);
    g_free(recorded);
}

Person *recorded_person_base(RecordedPerson *recorded)
{
    return &recorded->person;
}

gboolean recorded_person_is_switching(const RecordedPerson *recorded)
{
    return recorded->is_switching;
}

void recorded_person_note_turn(RecordedPerson *recorded)
{
    recorded->go_on_prompts = 0;
}

const char *recorded_person_find_doubt(const RecordedPerson *recorded, const ReplayCall *call)
{
    const ReplayTurn *turn = call->turn;
    if (recorded->failed_switch)
        return recorded->failed_switch;
    if (recorded->doubt.reason && turn->exchange->event->seq > recorded->doubt.seq)
        return recorded->doubt.reason;
    /* Any but the first call of a reply may have waited for those before it. */
    const TraceCall *joined = trace_calls_find(recorded->script->joined, call->call->id);
    if (call->call != turn->exchange->turn->calls->pdata[0] && joined && joined->result &&
        switches_any_between(recorded->switches, turn->time_us, event_time_us(joined->result)))
        return "the person switched the mode while this call was open";
    return NULL;
}

static gboolean may_be_lasting_yes(const EventGate *receipt, const char *witnesses)
{
    ARRAY_EACH (const EventEvidence, evidence, receipt->evidence) {
        if (pattern_match(witnesses, evidence->witness))
            return FALSE;
    }
    return receipt->answer == ANSWER_APPROVE;
}

const char *recorded_person_doubt_question(const RecordedPerson *recorded, const ReplayCall *call)
{
    const Recording *recording = recorded->script->recording;
    const char *witnesses = recording->profile ? recording->profile->replay.lasting_yes : NULL;
    if (!witnesses || call->receipt->verdict != VERDICT_ALLOWED)
        return NULL;
    g_autoptr(GList) calls = g_hash_table_get_values(recorded->script->calls);
    for (const GList *link = calls; link; link = link->next) {
        const ReplayCall *other = link->data;
        if (other->turn->time_us <= call->turn->time_us &&
            may_be_lasting_yes(other->receipt, witnesses))
            return "the trace does not say whether an earlier yes was for the whole session";
    }
    return NULL;
}
