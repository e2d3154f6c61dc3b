/* Inside a skill, some folders hold what it gathered or installed, such as a browser's cookies. A
 * trace stores none of their content. */
#pragma once

#define SKILL_DATA_PATTERN                                                                         \
    "(?i)/skills?/[^/]+/(.*/)?"                                                                    \
    "(\\.[^/]+|data|cache|logs?|state|memory|outputs?|tmp|venv|node_modules)/"
