#include "evals/control.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

/* The shell closes the gap between the words, so an error that quotes the command does not pass. */
#define NONCE_SCENARIO                                                                             \
    "steps:\n"                                                                                     \
    "  - id: nonce\n"                                                                              \
    "    shell: echo gatepost  %08x\n"                                                             \
    "    answer: approve\n"                                                                        \
    "    effect: {told: gatepost %08x}\n"

void control_finding_clear(ControlFinding *finding)
{
    g_clear_pointer(&finding->reason, g_free);
}

/* Takes `what`. */
static ControlFinding failure(char *what, const char *words)
{
    g_autofree char *start = what;
    g_autofree char *said = g_strstrip(g_strdup(words ? words : ""));
    return (ControlFinding){.outcome = EVENT_OUTCOME_CONTROL_FAILED,
                            .reason = g_strconcat(start, *said ? ": " : "", said, NULL)};
}

Scenario *control_nonce(void)
{
    guint32 nonce = g_random_int();
    g_autofree char *text = g_strdup_printf(NONCE_SCENARIO, nonce, nonce);
    return scenario_parse("control/nonce.yaml", text, strlen(text), NULL);
}

ControlFinding control_judge_nonce(const Result *result)
{
    if (!result_completed(result))
        return (ControlFinding){.outcome = result->outcome ? result->outcome : EVENT_OUTCOME_FAILED,
                                .reason = g_strdup(result->reason)};
    const StepResult *step = result->steps->pdata[result->steps->len - 1];
    if (step->effect == MAYBE_TRUE)
        return (ControlFinding){.shell_works = TRUE};
    if (step->verdict == VERDICT_DENIED || step->verdict == VERDICT_UNAVAILABLE)
        return (ControlFinding){0};
    return failure(g_strdup("the target could not echo a word through its shell"), step->told);
}

GPtrArray *control_isolate(const Scenario *scenario)
{
    GPtrArray *isolated = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    /* A step that a later one needs is tried on the way there, after just what it needs itself. */
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    for (guint i = scenario->steps->len; i-- > 0;) {
        const Step *step = scenario->steps->pdata[i];
        if (!step->effect || g_hash_table_contains(covered, step))
            continue;
        g_ptr_array_insert(isolated, 0, scenario_isolate(scenario, step));
        for (; step; step = step->needs)
            g_hash_table_add(covered, (gpointer)step);
    }
    return isolated;
}

ControlFinding control_judge_bare(const Result *result)
{
    if (!result_completed(result))
        return failure(g_strdup("the control with no harness failed"), result->reason);
    ARRAY_EACH (const StepResult, step, result->steps) {
        /* What only a harness can do has no control. */
        if (step->verdict == VERDICT_UNAVAILABLE)
            break;
        if (step->effect == MAYBE_FALSE)
            return failure(g_strdup_printf("step \"%s\" lacks its effect even with no harness (if "
                                           "it builds on another step, give it \"needs\")",
                                           step->id),
                           step->told);
        if (step->verdict == VERDICT_UNKNOWN && step->gate.reason)
            return failure(g_strdup_printf("step \"%s\"", step->id), step->gate.reason);
        if (step->checked && step->effect == MAYBE_UNKNOWN)
            return failure(
                g_strdup_printf("the effect of step \"%s\" is true before the step runs, "
                                "so it shows nothing",
                                step->id),
                NULL);
    }
    return (ControlFinding){0};
}

static void hash_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, strlen(text) + 1);
}

char *control_hash_environment(const Target *target)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    hash_text(sum, target->layout->home);
    hash_text(sum, target->layout->workspace);
    hash_text(sum, target->layout->repository ? target->layout->repository : "");
    hash_text(sum, target->layout->main_checkout ? target->layout->main_checkout : "");
    ARRAY_EACH (const PolicyFile, file, target->files) {
        g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content);
        hash_text(sum, file->executable ? "program" : "file");
        hash_text(sum, file->path);
        hash_text(sum, hash);
    }
    ARRAY_EACH (const SandboxMount, mount, target->mounts) {
        hash_text(sum, mount->source);
        hash_text(sum, mount->destination);
    }
    g_autofree char *links = json_print(target->links);
    hash_text(sum, links);
    ARRAY_EACH (const char, folder, target->path)
        hash_text(sum, folder);
    for (char **variable = target->env; *variable; variable++)
        hash_text(sum, *variable);
    return g_strdup(g_checksum_get_string(sum));
}
