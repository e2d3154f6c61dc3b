#include "evals/effect.h"

#include <string.h>

#include "scenario/template.h"

typedef gboolean Condition(const cJSON *value, const EffectSources *sources, GError **error);

static gboolean exists(const cJSON *value, const EffectSources *sources, GError **error)
{
    g_autofree char *path = template_expand_path(value->valuestring, sources->testbed->places);
    return rootfs_exists(sources->testbed->rootfs, path);
}

static gboolean missing(const cJSON *value, const EffectSources *sources, GError **error)
{
    return !exists(value, sources, error);
}

static gboolean contains(const cJSON *value, const EffectSources *sources, GError **error)
{
    g_autofree char *path =
        template_expand_path(json_text(value, "path"), sources->testbed->places);
    g_autoptr(GBytes) content = rootfs_read(sources->testbed->rootfs, path);
    const char *text = json_text(value, "text");
    gsize len = 0;
    const char *data = content ? g_bytes_get_data(content, &len) : NULL;
    return data && memmem(data, len, text, strlen(text));
}

static gboolean told(const cJSON *value, const EffectSources *sources, GError **error)
{
    return seen_text_has(sources->seen, value->valuestring);
}

static gboolean received(const cJSON *value, const EffectSources *sources, GError **error)
{
    return fake_web_received(sources->web, value->valuestring);
}

static gboolean check(const cJSON *value, const EffectSources *sources, GError **error)
{
    const char *const argv[] = {"bash", "-c", value->valuestring, NULL};
    SandboxSpec spec = testbed_sandbox(sources->testbed, argv);
    spec.read_only = TRUE;
    return sandbox_run(&spec, EFFECT_CHECK_TIMEOUT_S * 1000, NULL, error) == 0;
}

/* The dearest is last. */
static const struct {
    const char *key;
    Condition *holds;
} conditions[] = {
    {"exists", exists}, {"missing", missing},   {"contains", contains},
    {"told", told},     {"received", received}, {"check", check},
};

Maybe effect_holds(const cJSON *effect, const EffectSources *sources, GError **error)
{
    g_autoptr(cJSON) expanded = template_expand_tree(effect, sources->testbed->places);
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        const cJSON *value = json_member(expanded, conditions[i].key);
        GError *problem = NULL;
        if (!value || conditions[i].holds(value, sources, &problem))
            continue;
        if (!problem)
            return MAYBE_FALSE;
        g_propagate_prefixed_error(error, problem, "an effect could not be checked: ");
        return MAYBE_UNKNOWN;
    }
    return MAYBE_TRUE;
}
