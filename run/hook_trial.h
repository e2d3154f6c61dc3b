/* Runs one hook on one input, as its harness would, and reads what it answers. */
#pragma once

#include "policy/hook.h"
#include "run/testbed.h"

typedef struct {
    int status;          /* -1 if it ran out of time */
    gboolean decided;    /* it allowed or refused */
    char *refusal;       /* its words, which may be empty, if it refused; else NULL */
    gboolean protests;   /* it printed the word of a refusal, whether or not that counts as one */
    char *rewrite;       /* the tool input that it gave in place of another, as JSON; or NULL */
    Claim rewrite_claim; /* as rewrite_classify gives it */
    gint64 took_ms;      /* 0 if it ran out of time */
} HookTrial;

void hook_trial_clear(HookTrial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HookTrial, hook_trial_clear)

/* `told` is what only this event tells a hook, such as `tool_input`. Fails, in the hook's words, if
 * the sandbox lacks what it needs. A hook that fails for another reason would do so anywhere. */
gboolean hook_trial_run(Testbed *testbed, const Hook *hook, const cJSON *told, HookTrial *trial,
                        GError **error);
