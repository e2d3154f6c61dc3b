#include "report/write_change.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "report/writes.h"
#include "trace/redact.h"

#define MAX_DOUBTS 10
#define FAILURE "(?i)no such file or directory|permission denied|operation not permitted|\\bfatal: "
#define OTHER_CONTENT "other content"

/* One side's run, and what it did to the file; NULL if it did not touch it. */
typedef struct {
    const Result *run;
    const Fact *fact;
} Side;

/* A recording puts a change down to the call that was running, but so it does with a person's. */
static gboolean may_be_persons(Side side, Side other)
{
    const char *call = side.fact->write.call;
    if (side.run->driven || (other.fact && g_strcmp0(call, other.fact->write.call) == 0))
        return FALSE;
    g_autofree char *name = g_path_get_basename(side.fact->name);
    ARRAY_EACH (const StepResult, step, side.run->steps) {
        if (strstr(step->summary, name) && (!call || g_str_equal(call, step->id)))
            return FALSE;
    }
    return TRUE;
}

/* Whether the side is a second replay in which `call` wrote something else than in the first. */
static gboolean varies(const Result *run, const char *call)
{
    for (FactTopic topic = FACT_POLICY; run->notes && run->notes->first_run && topic <= FACT_FILES;
         topic++) {
        ARRAY_EACH (const Fact, file, fact_topic_table(&run->facts, topic)) {
            if (!file->write.by_call || g_strcmp0(file->write.call, call) != 0 ||
                g_strcmp0(file->value, WRITES_TEMPORARY_FILE) == 0)
                continue;
            g_autofree char *item = replay_notes_describe_file(file);
            if (!g_hash_table_contains(run->notes->first_run, item))
                return TRUE;
        }
    }
    return FALSE;
}

/* Why it may not be the harness's doing that `side` wrote the file as it did; or NULL. */
static char *find_other_cause(Side side, Side other, gboolean diverged)
{
    if (!side.fact)
        return NULL;
    const FileWrite *write = &side.fact->write;
    if (!diverged && (varies(side.run, write->call) || varies(other.run, write->call)))
        return g_strdup("what its call writes differs between two replays too");
    if (!other.run->notes)
        return NULL;
    const CallNotes *notes = replay_notes_of_call(other.run->notes, write->call);
    if (notes->sandbox)
        return g_strdup("the call that wrote it failed in Gatepost's sandbox");
    if (diverged)
        return NULL;
    if (notes->doubt)
        return g_strdup(notes->doubt);
    const StepResult *writer = write->call ? result_step(side.run, write->call) : NULL;
    const StepResult *again = writer ? result_step(other.run, writer->id) : NULL;
    if (again && pattern_match(FAILURE, again->told) && !pattern_match(FAILURE, writer->told))
        return g_strdup(
            "its call failed only in the replay, perhaps for want of something in the sandbox");
    if (other.fact && writer && writer->redacted)
        return g_strdup("the call that wrote it was replayed with " REDACTED " in it");
    if (g_hash_table_contains(other.run->notes->stale, side.fact->name))
        return g_strdup("the trace does not say what it held at the start");
    if (write->follows)
        return g_strdup_printf("%s was changed between two calls of the recording, and a replay "
                               "does not repeat that",
                               write->follows);
    if (may_be_persons(side, other))
        return g_strdup("the call that was running does not name it, so the trace cannot show that "
                        "the call changed it");
    return NULL;
}

static gboolean is_by_call(Side side)
{
    return side.fact && side.fact->write.by_call;
}

/* Whether a temporary file is seen at all depends on when the workspace was looked at. */
static const char *lasting_change(Side side)
{
    const char *change = side.fact ? side.fact->value : NULL;
    return g_strcmp0(change, WRITES_TEMPORARY_FILE) == 0 ? NULL : change;
}

static gboolean contents_differ(Side from, Side to)
{
    const char *before = from.fact->write.content;
    const char *after = to.fact->write.content;
    return before && after && !g_str_equal(before, after);
}

static void compare_file(GPtrArray *changes, GPtrArray *doubts, FactChange change, Side from,
                         Side to, gboolean diverged)
{
    /* A harness keeps notes of its own in its settings and memory, by front end and by the clock.
     */
    if ((from.run->notes || to.run->notes) && !is_by_call(from) && !is_by_call(to))
        return;
    /* A replay's policy files lack logins and gateways, so only what was done to them counts. */
    if (change.topic == FACT_FILES && (fact_table_find(from.run->facts.policy, change.subject) ||
                                       fact_table_find(to.run->facts.policy, change.subject)))
        return;
    if (!lasting_change(from) && !lasting_change(to))
        return;
    change.from = from.fact ? from.fact->value : NULL;
    change.to = to.fact ? to.fact->value : NULL;
    if (from.fact && to.fact && g_strcmp0(change.from, change.to) == 0) {
        if (from.fact->write.is_withheld || to.fact->write.is_withheld)
            g_ptr_array_add(doubts, g_strdup_printf("the content of %s is not compared: it is too "
                                                    "large, is no plain file, or is a skill's data",
                                                    change.subject));
        if (!contents_differ(from, to))
            return;
        change.to = OTHER_CONTENT;
        change.of_content = TRUE;
    }
    g_autofree char *cause = find_other_cause(from, to, diverged);
    cause = cause ? cause : find_other_cause(to, from, diverged);
    g_autofree char *words = cause ? fact_change_describe(&change) : NULL;
    if (cause)
        g_ptr_array_add(doubts, g_strdup_printf("%s, but %s", words, cause));
    else
        g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
}

void write_changes_gather(GPtrArray *changes, GPtrArray *doubts, const Result *from,
                          const Result *to, gboolean diverged)
{
    if (from->imported != to->imported)
        return;
    guint first = doubts->len;
    for (FactTopic topic = FACT_POLICY; topic <= FACT_FILES; topic++) {
        const GPtrArray *before = fact_topic_table(&from->facts, topic);
        const GPtrArray *after = fact_topic_table(&to->facts, topic);
        FactChange change = {.topic = topic, .example = to, .count = 1};
        ARRAY_EACH (const Fact, fact, after ? before : NULL) {
            change.subject = fact->name;
            compare_file(changes, doubts, change, (Side){from, fact},
                         (Side){to, fact_table_find(after, fact->name)}, diverged);
        }
        ARRAY_EACH (const Fact, fact, before ? after : NULL) {
            change.subject = fact->name;
            if (!fact_table_find(before, fact->name))
                compare_file(changes, doubts, change, (Side){from, NULL}, (Side){to, fact},
                             diverged);
        }
    }
    guint count = doubts->len - first;
    if (count > MAX_DOUBTS) {
        g_ptr_array_set_size(doubts, (int)first + MAX_DOUBTS);
        g_ptr_array_add(doubts,
                        g_strdup_printf("the same goes for %u more file%s", count - MAX_DOUBTS,
                                        count - MAX_DOUBTS > 1 ? "s" : ""));
    }
    if (from->facts.unlisted_files || to->facts.unlisted_files)
        g_ptr_array_add(doubts, g_strdup("a call changed more files than a trace lists, and the "
                                         "rest of them are not compared"));
}
