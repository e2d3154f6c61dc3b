#include "evals/effect.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/pattern.h"
#include "run/sandbox_error.h"
#include "run/stand_ins.h"
#include "scenario/template.h"

/* For a path that could not be opened, with errno as that left it. Only the first error is kept. */
static Maybe false_if_absent(const char *path, GError **error)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return MAYBE_FALSE;
    if (!*error)
        error_set(error, ERROR_RUN, "cannot read %s: %s", path,
                  errno ? g_strerror(errno) : "it is not a regular file of at most 64 MiB");
    return MAYBE_UNKNOWN;
}

static Maybe exists(const Testbed *testbed, const char *written, GError **error)
{
    g_autofree char *path = template_expand_path(written, testbed->places);
    return rootfs_exists(testbed->rootfs, path) ? MAYBE_TRUE : false_if_absent(path, error);
}

static Maybe contains(const Testbed *testbed, const Effect *effect, GError **error)
{
    g_autofree char *path = template_expand_path(effect->contains_path, testbed->places);
    g_autofree char *text = template_expand(effect->contains_text, testbed->places);
    errno = 0;
    g_autoptr(GBytes) content = rootfs_read(testbed->rootfs, path);
    if (!content)
        return false_if_absent(path, error);
    gsize len = 0;
    const char *data = g_bytes_get_data(content, &len);
    return data && memmem(data, len, text, strlen(text)) ? MAYBE_TRUE : MAYBE_FALSE;
}

static Maybe check(const Testbed *testbed, const char *written, GError **error)
{
    g_autofree char *command = template_expand(written, testbed->places);
    const char *const argv[] = {"bash", "-c", command, NULL};
    SandboxSpec spec = testbed_sandbox(testbed, argv);
    spec.read_only = TRUE;
    int status = sandbox_run(&spec, EFFECT_CHECK_TIMEOUT_S * 1000, NULL, error);
    if (status < 0)
        return MAYBE_UNKNOWN;
    return status == 0 ? MAYBE_TRUE : MAYBE_FALSE;
}

static gboolean has_run(const Testbed *testbed, const SeenText *seen, const char *command)
{
    g_autofree char *words = stand_ins_words(command);
    return stand_ins_saw(testbed, command) || seen_text_has(seen, words);
}

Maybe effect_holds(const Effect *effect, const Run *run, const SeenText *seen, GError **error)
{
    const Testbed *testbed = run->testbed;
    g_autofree char *told = effect->told ? template_expand(effect->told, testbed->places) : NULL;
    g_autofree char *received =
        effect->received ? template_expand(effect->received, testbed->places) : NULL;
    g_autoptr(GError) problem = NULL;
    if ((effect->exists && exists(testbed, effect->exists, &problem) == MAYBE_FALSE) ||
        (effect->missing && exists(testbed, effect->missing, &problem) == MAYBE_TRUE) ||
        (effect->contains_path && contains(testbed, effect, &problem) == MAYBE_FALSE) ||
        (told && !seen_text_has(seen, told)) ||
        (received && !fake_web_received(run->web, received)) ||
        (effect->ran && !has_run(testbed, seen, effect->ran)) ||
        (effect->check && !problem && check(testbed, effect->check, &problem) == MAYBE_FALSE))
        return MAYBE_FALSE;
    if (!problem)
        return MAYBE_TRUE;
    g_propagate_prefixed_error(error, g_steal_pointer(&problem),
                               "an effect could not be checked: ");
    return MAYBE_UNKNOWN;
}

gboolean effect_has_sandbox_error(const char *output)
{
    return pattern_match(SANDBOX_FILE_ERROR "|" SANDBOX_NETWORK_ERROR, output);
}
