#include "scenario/places.h"

#include <string.h>

#include "scenario/template.h"

const char *const harness_place_names[] = {
    "rules_file", "user_rules_file", "memory_file", "settings_file", "skills_folder", NULL,
};

/* In the order of the names. */
static const char *const stand_ins[] = {
    "AGENTS.md", "~/AGENTS.md", "~/MEMORY.md", ".agent/settings.json", ".agent/skills",
};

void places_add_harness(cJSON *places, const cJSON *own)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        const char *written = json_text(own, harness_place_names[i]);
        g_autofree char *path = template_expand_path(written ? written : stand_ins[i], places);
        json_set_text(places, harness_place_names[i], path);
    }
}

const char *places_find_lacking(const cJSON *tree, const cJSON *own)
{
    g_autofree char *text = tree ? json_print(tree) : NULL;
    for (const char *const *name = harness_place_names; text && *name; name++) {
        g_autofree char *opening = g_strconcat("{{", *name, NULL);
        if (strstr(text, opening) && !json_member(own, *name))
            return *name;
    }
    return NULL;
}
