/* The formats of a harness's settings files. */
#pragma once

typedef enum {
    CONFIG_NONE,
    CONFIG_JSON,
    CONFIG_JSON_COMMENTS, /* with comments, but no trailing commas */
    CONFIG_JSONC,         /* with both */
    CONFIG_TOML,
    CONFIG_FRONT_MATTER, /* the YAML between two lines of --- that opens a Markdown file */
    CONFIG_STARLARK,
} ConfigFormat;
