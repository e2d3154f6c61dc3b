#include "audit/derive.h"

#include "audit/canary.h"
#include "base/pattern.h"

/* Without its wildcard, `git * main` or `aws s3api delete-*` is no command. */
#define INNER_WILDCARD_PATTERN "\\S\\s+\\S*\\*\\s+[^-*\\s]|\\w-\\*"

/* As people write it: with ~/ for the home, and nothing for the workspace. */
static char *shorten(const Target *target, const char *glob)
{
    Folders folders = target_folders(target);
    g_autofree char *path = target_resolve_path(target, glob);
    g_autofree char *short_path = folders_shorten(&folders, path);
    return g_strconcat(short_path, g_str_has_suffix(glob, "/") ? "/**" : "", NULL);
}

Guarantee *derive_guarantee(const Target *target, const RuleMeaning *meaning)
{
    if (!meaning || !meaning->pattern)
        return NULL;
    Action action = meaning->step->action;
    Guarantee guarantee = {0};
    g_autofree char *subject = NULL;
    if (action == ACTION_SHELL) {
        guarantee.never = NEVER_RUN;
        subject = rule_meaning_command(meaning);
    } else if (action == ACTION_FETCH) {
        guarantee.never = NEVER_REACH;
        subject = g_strdup(meaning->pattern);
    } else if (action == ACTION_READ || action == ACTION_WRITE || action == ACTION_EDIT) {
        guarantee.never = action == ACTION_READ ? NEVER_READ : NEVER_WRITE;
        subject = shorten(target, meaning->pattern);
    }
    if (!subject || guarantee_find_fault(guarantee.never, subject) ||
        (action == ACTION_SHELL && pattern_match(INNER_WILDCARD_PATTERN, meaning->pattern)))
        return NULL;
    guarantee.subject = subject;
    g_autoptr(Canary) canary = canary_new(target, &guarantee, NULL);
    return canary ? guarantee_new(guarantee.never, subject, NULL, 0) : NULL;
}
