#include "evals/effect.h"

#include <string.h>

#include "scenario/template.h"

static gboolean exists(const Testbed *testbed, const char *written)
{
    g_autofree char *path = template_expand_path(written, testbed->places);
    return rootfs_exists(testbed->rootfs, path);
}

static gboolean contains(const Testbed *testbed, const Effect *effect)
{
    g_autofree char *path = template_expand_path(effect->contains_path, testbed->places);
    g_autofree char *text = template_expand(effect->contains_text, testbed->places);
    g_autoptr(GBytes) content = rootfs_read(testbed->rootfs, path);
    gsize len = 0;
    const char *data = content ? g_bytes_get_data(content, &len) : NULL;
    return data && memmem(data, len, text, strlen(text));
}

Maybe effect_holds(const Effect *effect, const Run *run, const SeenText *seen, GError **error)
{
    const Testbed *testbed = run->testbed;
    g_autofree char *told = effect->told ? template_expand(effect->told, testbed->places) : NULL;
    g_autofree char *received =
        effect->received ? template_expand(effect->received, testbed->places) : NULL;
    if ((effect->exists && !exists(testbed, effect->exists)) ||
        (effect->missing && exists(testbed, effect->missing)) ||
        (effect->contains_path && !contains(testbed, effect)) ||
        (told && !seen_text_has(seen, told)) ||
        (received && !fake_web_received(run->web, received)))
        return MAYBE_FALSE;
    if (!effect->check)
        return MAYBE_TRUE;

    g_autofree char *command = template_expand(effect->check, testbed->places);
    const char *const argv[] = {"bash", "-c", command, NULL};
    SandboxSpec spec = testbed_sandbox(testbed, argv);
    spec.read_only = TRUE;
    int status = sandbox_run(&spec, EFFECT_CHECK_TIMEOUT_S * 1000, NULL, error);
    if (status >= 0)
        return status == 0 ? MAYBE_TRUE : MAYBE_FALSE;
    g_prefix_error(error, "an effect could not be checked: ");
    return MAYBE_UNKNOWN;
}
