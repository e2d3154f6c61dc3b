#include "profile/record_section.h"

RecordSection *record_section_new(const cJSON *json)
{
    RecordSection *section = g_new0(RecordSection, 1);
    section->json = json;
    return section;
}

void record_section_free(RecordSection *section)
{
    g_free(section);
}
