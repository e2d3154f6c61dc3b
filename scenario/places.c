#include "scenario/places.h"

#include "scenario/template.h"

const char *const harness_place_names[] = {
    "rules_file", "user_rules_file", "memory_file", "settings_file", "skills_folder", NULL,
};

/* In the order of the names. */
static const char *const neutral_paths[] = {
    "AGENTS.md", "~/AGENTS.md", "~/MEMORY.md", ".agent/settings.json", ".agent/skills",
};

void places_add_harness(cJSON *places, const cJSON *own)
{
    for (size_t i = 0; i < G_N_ELEMENTS(neutral_paths); i++) {
        const char *written = json_text(own, harness_place_names[i]);
        g_autofree char *path = template_expand_path(written ? written : neutral_paths[i], places);
        json_set_text(places, harness_place_names[i], path);
    }
}
