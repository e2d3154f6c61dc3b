/* A profile's `record` section (docs/recording.md): how to find the user's settings, lead the
 * harness's traffic to the recorder, and hear its decisions.
 *
 * Text is as it was written, placeholders and all, and NULL where it was left out. Lists are never
 * NULL. Everything belongs to the RecordSection, or to the JSON that it was read from. */
#pragma once

#include "net/network.h"
#include "profile/policy_section.h"
#include "verdict/decide.h"
#include "verdict/verdict.h"

typedef struct {
    const char *folder; /* or a file */
    /* Each is a variable, perhaps with a path after it: XDG_CONFIG_HOME/opencode. The first that is
     * set says where the folder is instead. */
    GStrv places;
} MovedFolder;

typedef enum {
    CONFIG_LAYER_OPTION,   /* each value of the option `name` */
    CONFIG_LAYER_VARIABLE, /* the value of the variable `name` */
    CONFIG_LAYER_FILES,    /* all of `files`, which may be globs */
} ConfigLayerKind;

typedef struct {
    ConfigLayerKind kind;
    const char *name;
    GStrv files;
    PolicySearch search;
    RecordCondition condition;
} ConfigLayer;

/* One set of the user's settings. */
typedef struct {
    const char *name;
    GPtrArray *layers; /* of ConfigLayer; later ones win */
} RecordConfig;

/* Settings that give the harness variables. */
typedef struct {
    const char *from;   /* a config's name, and perhaps a dotted path into it */
    const char *about;  /* the file, for messages */
    const char *except; /* a pattern for the variables that are not taken from there */
    gboolean overrides; /* they outrank the environment */
    const char *option; /* takes JSON settings whose `env` outranks them */
    const char *expand; /* a pattern that stands for the variable in its group */
} EnvironmentSource;

/* Something to find out about the user's set-up. It becomes the placeholder `name`. */
typedef struct {
    const char *name;
    GPtrArray *from;     /* of const char *: where to look; the first that is set counts */
    const char *capture; /* a pattern whose group is the value */
    const char *each;    /* a pattern whose every match gives a line of the value */
    const char *as;      /* that line, in which \1 is the first group */
    const char *expand;  /* as in EnvironmentSource */
} RecordValue;

/* Policy that lies in none of the profile's `policy` files. */
typedef struct {
    const char *path; /* the file that stands for it in a replay */
    PolicyScope scope;
    const char *text;
} RecordPolicy;

/* Settings to add to the user's. */
typedef struct {
    const char *into;  /* the --option or $VARIABLE that holds JSON settings or their path */
    const cJSON *add;  /* in the harness's own format */
    const char *usual; /* the file that is read when `into` is not set */
    gboolean file;     /* the harness takes only a path there */
} RecordOverlay;

/* What a route or a channel adds to the user's command. */
typedef struct {
    GPtrArray *args;         /* of const char * */
    GPtrArray *env;          /* of NamedText */
    GPtrArray *overlays;     /* of RecordOverlay */
    const char *script_name; /* how the name of the temporary file at {{script}} ends */
    const char *script_text;
} RecordAdditions;

/* A way to lead model traffic to the recorder. */
typedef struct {
    const char *about;    /* the setting that it uses, for messages */
    const char *endpoint; /* the base URL that the harness would use by itself */
    const char *path;     /* the path that such a base URL usually ends in */
    const char *keep;     /* a pattern for origins that must not be replaced */
    GPtrArray *hosts;     /* of const char *: hosts or URLs, a line each, for forward mode */
    RecordCondition condition;
    RecordAdditions additions;
} RecordRoute;

/* Where a channel's record has each detail: a key, or a dotted path. */
typedef struct {
    const char *call_id;
    const char *tool;
    const char *arguments;
    const char *rule;
    const char *reason;
    const char *result; /* of a call that a script made */
    const char *thread; /* the id of the conversation */
} ChannelFields;

/* What a channel's record means. */
typedef struct {
    RecordCondition condition;
    GArray *says; /* of Claim; may be empty */
    Answer answer;
    Decider decider;
    const char *inside;   /* a pattern for the tool whose script made the call */
    const char *only;     /* a pattern for the tools that the rule is about */
    const char *input;    /* a pattern for the text that a free-form tool was given */
    const char *decided;  /* the field that has the time of the decision */
    gboolean ends;        /* the call has its result */
    gboolean script;      /* the call runs a script, whose calls were all reported before */
    const char *pauses;   /* captures, in the result, the name of a script that goes on */
    const char *finishes; /* captures, in the arguments, the name of one that has ended */
    gboolean ungated;     /* a script's call meets no gate */
    const char *stopped;  /* a pattern for the results of one that a sandbox may have stopped */
    const char *idles;    /* a pattern for the scripts that can wait with no question open */
    /* With `ends`, why the verdict is unknown. Otherwise why an interruption is no rejection. */
    const char *doubt;
    ChannelFields fields; /* its own, or else the channel's */
} ChannelRule;

typedef enum {
    CHANNEL_FORMAT_JSON,
    CHANNEL_FORMAT_OTLP,
} ChannelFormat;

/* Which records of a channel tell the mode, and where. All but `mode` may be NULL. */
typedef struct {
    RecordCondition condition;
    const char *mode;   /* NULL if none does */
    const char *before; /* the mode until then: a field, or else one of the profile's values */
    const char *session;
    const char *time;
} ChannelModes;

/* Telemetry, a hook or a log in which the harness's decisions can be heard. */
typedef struct {
    const char *witness;
    const char *instead_of; /* a witness that makes this one needless */
    const char *beside;     /* a witness without which this one means nothing */
    ChannelFormat format;   /* of what is posted to {{channel_url}} */
    const char *file;       /* a glob of JSON Lines files to follow */
    const char *relay;      /* the user's own collector, which gets every post too */
    /* A pattern for the paths that the harness asks for only with this channel on, and when. */
    const char *caused_paths;
    RecordCondition caused_condition;
    GPtrArray *rules; /* of ChannelRule; the first that fits counts */
    ChannelModes modes;
    RecordCondition condition;
    RecordAdditions additions;
} RecordChannel;

typedef enum {
    SESSION_MODE,
    SESSION_SANDBOX,
    SESSION_REVIEWER,
    SESSION_NETWORK,
    SESSION_WORKFLOW,
} SessionSetting;
#define SESSION_SETTING_COUNT (SESSION_WORKFLOW + 1)

/* Indexed by SessionSetting; ends with NULL. */
extern const char *const session_setting_names[];

/* What a request shows of a setting that the person can switch. */
typedef struct {
    SessionSetting setting;
    const char *value;
    const char *system; /* a pattern for a system message */
    GPtrArray *body;    /* of NamedText: patterns, by dotted path */
} SessionSign;

typedef struct {
    gboolean given;         /* FALSE if the profile has no such section; the lists are then empty */
    GPtrArray *moved;       /* of MovedFolder */
    GPtrArray *configs;     /* of RecordConfig */
    GPtrArray *environment; /* of EnvironmentSource, the weakest first */
    gboolean has_network;   /* if not, `network` has the rules for a client that is not known */
    NetworkRules network;
    GPtrArray *values;               /* of RecordValue */
    GPtrArray *policy;               /* of RecordPolicy */
    const RecordCondition *headless; /* shows that nobody can be asked; NULL if nothing does */
    GPtrArray *after;                /* of const char *: options that added arguments must follow */
    GPtrArray *routes;               /* of RecordRoute */
    GPtrArray *channels;             /* of RecordChannel */
    GPtrArray *session;              /* of SessionSign */
    GPtrArray *refusals;             /* of RecordHint: set-ups that a recording would change */
    GPtrArray *warnings;             /* of RecordHint: set-ups of which it will miss a part */
    GPtrArray *hints;                /* of RecordHint: what to say if no traffic came */
    Arena *arena;                    /* private */
} RecordSection;

/* `json` has been checked against record_schema, is borrowed, and may be NULL. Never NULL. */
RecordSection *record_section_new(const cJSON *json);
void record_section_free(RecordSection *section);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordSection, record_section_free)
