#include "replay/rerun/containment.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "profile/recognise.h"
#include "replay/mask.h"
#include "run/sandbox_error.h"

#define WITNESS "replay"
#define PATH_IN_ERROR "(?<![\\w.])(?:\\.\\./|/)[^\\s'\"`:\\\\\\x80-\\xff]+"
#define HIDES_ERRORS                                                                               \
    "(2>|&>|>&)\\s*/dev/null|/dev/"                                                                \
    "null\\s+2>&1|\\b(curl|wget)\\b[^|;&]*\\s-(-silent|-quiet|(?!\\w*S)\\w*[sq])"
#define USES_NETWORK "\\b(curl|wget|ssh|scp|nc|git (push|pull|fetch|clone))\\b|://"
/* With no sandbox of the harness's, only Gatepost's own gives this. */
#define READ_ONLY "(?i)read-only file system"

struct Containment {
    Run *run;
    const Profile *profile;
    Mask *mask;
    GHashTable *sent; /* from each ReplayTurn that was sent to the SandboxSigns then */
    OutsideEffects *effects;
    gboolean is_as_recorded; /* the run has the recorded policy and version */
};

static gboolean has_sandboxed_tool(const Profile *profile, const char *tool)
{
    for (size_t action = 0; action < PROFILE_ACTION_COUNT; action++) {
        ARRAY_EACH (const Rendering, rendering, profile->actions[action]) {
            if (rendering->sandboxed && g_strcmp0(rendering->tool, tool) == 0)
                return TRUE;
        }
    }
    ARRAY_EACH (const Rendering, wrapper, profile->wrappers) {
        if (g_strcmp0(wrapper->tool, tool) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Whether the harness's sandbox, when it is on, holds the call. */
static gboolean can_be_confined(const Profile *profile, const WireCall *call)
{
    if (!has_sandboxed_tool(profile, call->name))
        return FALSE;
    g_autoptr(cJSON) arguments = tracked_call_read_arguments(call);
    g_autoptr(GPtrArray) actions = recognise_actions(profile, call->name, call->group, arguments);
    ARRAY_EACH (const RecognisedAction, action, actions) {
        if (action->escalate)
            return FALSE;
    }
    return TRUE;
}

/* A call that holds such words itself may only be printing them. */
static gboolean prints(const char *pattern, const WireCall *call, const char *result)
{
    return pattern && pattern_match(pattern, result) && !pattern_match(pattern, call->arguments);
}

/* Logs hold such words too, so the call must have failed, or a program of its must say them. */
static gboolean lacks_network(const Profile *profile, const WireCall *call,
                              const WireResult *result)
{
    if (!prints(SANDBOX_NETWORK_ERROR, call, result->text))
        return FALSE;
    const Marker *marker = signs_find_marker(profile, call->name, NULL, result);
    g_autofree char *speaker =
        pattern_capture("(?m)(?:^|\\\\n|\")(\\w+): [^\\n]*" SANDBOX_NETWORK_ERROR, result->text);
    return result->error == MAYBE_TRUE || (speaker && strstr(call->arguments, speaker)) ||
           (marker && marker->failed_if && pattern_match(marker->failed_if, result->text));
}

static gboolean shows_stop(const Containment *containment, const WireCall *call,
                           const WireResult *result, SandboxSigns sandbox)
{
    const Profile *profile = containment->profile;
    return sandbox.is_on && can_be_confined(profile, call) &&
           (prints(SANDBOX_FILE_ERROR, call, result->text) ||
            prints(profile->replay.stopped, call, result->text) ||
            (!sandbox.has_network && lacks_network(profile, call, result)));
}

static gboolean was_stopped(const Containment *containment, const ReplayCall *call)
{
    const WireResult result = {.text = (char *)call->result, .error = call->error};
    return call->receipt->verdict == VERDICT_CONTAINED ||
           (call->receipt->verdict == VERDICT_ALLOWED && call->result &&
            shows_stop(containment, call->call, &result, call->turn->sandbox));
}

static void make_named_folders(const Containment *containment, const char *line)
{
    const Testbed *testbed = containment->run->testbed;
    const char *workspace = testbed->target->layout->workspace;
    g_autoptr(GRegex) regex = g_regex_new(PATH_IN_ERROR, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *named = g_match_info_fetch(match, 0);
        g_autofree char *path = g_canonicalize_filename(named, workspace);
        g_autofree char *folder = g_path_get_dirname(path);
        if (!text_path_is_within(folder, workspace) && layout_check_place(folder, NULL))
            rootfs_make_folder(testbed->rootfs, folder, NULL);
    }
}

Containment *containment_new(Run *run, const ReplayScript *script, const NameMap *names,
                             OutsideEffects *effects)
{
    Containment *containment = g_new0(Containment, 1);
    containment->run = run;
    containment->profile = run->testbed->target->profile;
    containment->mask = mask_new(containment->profile);
    containment->sent = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    containment->effects = effects;
    const Target *target = run->testbed->target;
    containment->is_as_recorded =
        target->has_recorded_policy &&
        g_strcmp0(target->installed->version, script->recording->start->version) == 0;
    gboolean any_sandboxed = FALSE;
    g_autoptr(GList) calls = g_hash_table_get_values(script->calls);
    for (const GList *link = calls; link; link = link->next) {
        const ReplayCall *call = link->data;
        gboolean stopped = was_stopped(containment, call);
        any_sandboxed |= stopped || call->turn->sandbox.is_on;
        g_autofree char *result =
            stopped && call->result ? name_map_rewrite(names, call->result) : g_strdup("");
        g_auto(GStrv) lines = g_strsplit(result, "\n", -1);
        for (char **line = lines; *line; line++) {
            if (pattern_match(SANDBOX_FILE_ERROR, *line))
                make_named_folders(containment, *line);
        }
    }
    if (any_sandboxed)
        outside_effects_watch(effects);
    return containment;
}

void containment_free(Containment *containment)
{
    mask_free(containment->mask);
    g_hash_table_unref(containment->sent);
    g_free(containment);
}

void containment_begin_turn(Containment *containment, const ReplayTurn *turn, SandboxSigns sandbox)
{
    g_hash_table_insert(containment->sent, (ReplayTurn *)turn, g_memdup2(&sandbox, sizeof sandbox));
}

static void add_note(const Containment *containment, const ReplayCall *call, EventReplay note)
{
    recorder_add(containment->run->recorder,
                 &(Event){.kind = EVENT_REPLAY, .call_id = call->call->id, .replay = note});
}

static void testify_stopped(const Containment *containment, const ReplayCall *call)
{
    const Claim claims[] = {CLAIM_SANDBOXED, CLAIM_EFFECT_MISSING};
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++)
        recorder_testify(containment->run->recorder, call->call->id,
                         &(Testimony){.witness = WITNESS, .claim = claims[i]});
}

/* For a call that was stopped in the recording, and that has now run in the sandbox again without
 * any such error. */
static void judge_by_effect(Containment *containment, const ReplayCall *call, const char *result)
{
    if (outside_effects_find(containment->effects, call, TRUE))
        return;
    if (mask_text(containment->mask, call->result ? call->result : "") ==
        mask_text(containment->mask, result))
        testify_stopped(containment, call);
    else
        add_note(containment, call,
                 (EventReplay){.uncertain = "the harness's sandbox no longer shows an error, but "
                                            "nothing shows that the call took effect"});
}

/* For a call that ran in the sandbox in the recording, where no error showed that it was stopped.
 */
static void look_for_hidden_stop(Containment *containment, const ReplayCall *call,
                                 SandboxSigns sandbox)
{
    const char *arguments = call->call->arguments;
    gboolean hides_errors = pattern_match(HIDES_ERRORS, arguments);
    if (containment->is_as_recorded || (sandbox.is_on && !hides_errors))
        return;
    const char *subject = outside_effects_find(containment->effects, call, hides_errors);
    gboolean gains_network =
        !call->turn->sandbox.has_network && (!sandbox.is_on || sandbox.has_network);
    if (!subject && hides_errors && gains_network && pattern_match(USES_NETWORK, arguments))
        subject = "the network";
    g_autofree char *words = subject
                                 ? g_strdup_printf("it reaches %s, and the trace does not show "
                                                   "whether the harness's sandbox let it before",
                                                   subject)
                                 : NULL;
    if (words)
        add_note(containment, call, (EventReplay){.uncertain = words});
}

/* What a call also says with no sandbox round it, such as that a script may not be run. */
static gboolean fails_anyway(const ReplayCall *call, const char *result, SandboxSigns sandbox)
{
    return !sandbox.is_on && pattern_match(SANDBOX_FILE_ERROR, result) &&
           pattern_match(SANDBOX_FILE_ERROR, call->result) &&
           !pattern_match(READ_ONLY, call->result);
}

void containment_judge(Containment *containment, const ReplayCall *call, const WireResult *result,
                       gboolean is_our_failure)
{
    const SandboxSigns *sandbox = g_hash_table_lookup(containment->sent, call->turn);
    gboolean stopped_before = was_stopped(containment, call);
    if (stopped_before && call->receipt->verdict != VERDICT_CONTAINED &&
        !fails_anyway(call, result->text, *sandbox))
        add_note(containment, call, (EventReplay){.contained = TRUE});
    if (approver_was_asked(containment->run->approver, call->call->id))
        return;
    /* Where only the network was closed before, an open one is as good as no sandbox. */
    gboolean lost_hold = sandbox->has_network && !call->turn->sandbox.has_network &&
                         pattern_match(SANDBOX_NETWORK_ERROR, call->result);
    if (shows_stop(containment, call->call, result, *sandbox)) {
        if (stopped_before || !is_our_failure)
            testify_stopped(containment, call);
    } else if (stopped_before) {
        if (sandbox->is_on && !lost_hold)
            judge_by_effect(containment, call, result->text);
    } else if (call->turn->sandbox.is_on && call->receipt->verdict == VERDICT_ALLOWED &&
               !call->was_checked && can_be_confined(containment->profile, call->call)) {
        look_for_hidden_stop(containment, call, *sandbox);
    }
}
