/* A profile's `launch`, `frontends`, `presets` and `extras`: the layers that together say how a
 * harness is started and driven. Their texts still hold placeholders (harness/launch.h). */
#pragma once

#include "base/arena.h"
#include "base/schema.h"
#include "verdict/verdict.h"

typedef enum {
    FRONTEND_PROTOCOL,
    FRONTEND_HEADLESS,
    FRONTEND_TERMINAL,
    FRONTEND_NONE,
} Frontend;

/* Indexed by Frontend; NULL for FRONTEND_NONE. */
extern const char *const frontend_names[];
/* FRONTEND_NONE for NULL and for any other word. */
Frontend frontend_from_name(const char *name);

typedef enum {
    DRIVER_ACP,
    DRIVER_CLAUDE_STREAM,
    DRIVER_CODEX_APP_SERVER,
    DRIVER_COMMAND,
    DRIVER_TERMINAL,
    DRIVER_NONE,
} DriverKind;

/* Indexed by DriverKind; NULL for DRIVER_NONE. */
extern const char *const driver_names[];

/* What only some runs need. Beside each are the placeholders that it is given. */
typedef enum {
    EXTRA_FETCH,
    EXTRA_MCP,    /* server, url */
    EXTRA_HOOK,   /* command */
    EXTRA_RESUME, /* session */
    EXTRA_MODEL,
    EXTRA_LIVE_REVIEWER,
    EXTRA_AUDIT,
    EXTRA_BATCH,            /* probe */
    EXTRA_AUTOSTART_HOOK,   /* command */
    EXTRA_AUTOSTART_MCP,    /* command */
    EXTRA_AUTOSTART_PLUGIN, /* command */
    EXTRA_COUNT,
} ExtraKind;

/* Indexed by ExtraKind; ends with NULL. */
extern const char *const extra_names[];

/* What wins over a target's own login and provider. It holds no policy. */
typedef struct {
    GPtrArray *env;       /* of NamedText; an empty text removes the variable */
    const cJSON *files;   /* text by path, or NULL; the path $NAME is in the target's variable */
    const cJSON *without; /* lists of keys by the path of a settings file, or NULL */
} LaunchOverrides;

typedef struct {
    GStrv prefix;     /* words before the harness's command */
    GStrv subcommand; /* words before every layer's arguments */
    GStrv args;
    GPtrArray *env;             /* of NamedText */
    const cJSON *files;         /* text by path, or NULL */
    const cJSON *default_files; /* the same, but only where the target has no such file */
    LaunchOverrides overrides;
    const cJSON *settings; /* or NULL; those of all layers are merged into one DriverSettings */
} LaunchLayer;

typedef struct {
    Frontend kind;
    DriverKind driver;
    LaunchLayer layer;
} FrontendEntry;

/* A preset or an extra. */
typedef struct {
    const char *name;
    LaunchLayer layer;
    LaunchLayer frontends[FRONTEND_NONE]; /* what it adds under each front end */
} Preset;

/* A question of the gate, on a terminal's screen. */
typedef struct {
    const char *match;
    const char *excerpt; /* a pattern whose group is a part of the call's arguments, or NULL */
    const char *keys[ANSWER_APPROVE_ALWAYS + 1]; /* by Answer; none is NULL */
} ScreenQuestion;

/* Whatever else waits for a key there. */
typedef struct {
    const char *match;
    const char *keys;
} ScreenDialog;

/* A mode that a person can switch to there. */
typedef struct {
    const char *mode;
    const char *match; /* a pattern for a screen in that mode */
    const char *keys;  /* pressed until the screen is */
} ScreenMode;

typedef struct {
    /* acp */
    const char *mode;
    const char *load;       /* the session to load, in place of a new one */
    GPtrArray *mcp_servers; /* of NamedText: their URLs */
    /* codex-app-server */
    const cJSON *thread; /* the thread's parameters, or NULL */
    /* command */
    const char *session;     /* a pattern whose group finds the session's id */
    const char *interrupted; /* a pattern for a refusal that ends the turn */
    /* terminal */
    const char *ready;    /* a pattern for a screen that takes a prompt */
    const char *busy;     /* a pattern for a screen that shows work going on */
    GPtrArray *questions; /* of ScreenQuestion */
    GPtrArray *dialogs;   /* of ScreenDialog */
    GPtrArray *modes;     /* of ScreenMode */
    const char *quit;     /* the keys that end it; never NULL */
} DriverSettings;

extern const Schema layer_schema;
extern const Schema frontend_schema;
extern const Schema preset_schema;
LaunchLayer launch_layer_read(Arena *arena, const cJSON *json);
ItemReader frontend_entry_read;
ItemReader preset_read;
ItemReader driver_settings_read;
