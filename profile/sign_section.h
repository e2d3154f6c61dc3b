/* A profile's `identify`, `purposes`, `sandboxed`, `dropped` and `markers`: what a
 * harness's requests and tool results show. signs.h matches them. */
#pragma once

#include "base/arena.h"
#include "base/purpose.h"
#include "base/schema.h"
#include "verdict/decide.h"

/* A request shows it if every condition that is given holds. */
typedef struct {
    GPtrArray *headers; /* of NamedText: patterns, by header */
    GPtrArray *body;    /* of NamedText: patterns, by dotted path */
    const char *system; /* a pattern for the system prompt or a system message */
    const char *latest; /* a pattern: of the system messages that fit it, only the last counts */
    const char *last;   /* a pattern for a text of the last user message */
    Maybe tools;        /* whether it offers tools */
    const char *offers; /* a tool that it offers */
} Sign;

typedef struct {
    Sign sign;
    Purpose purpose;
    const char *reply;     /* what the fake model answers to a side call */
    const char *allow;     /* what a reviewer answers to allow */
    const char *deny;      /* and to deny */
    const char *allows;    /* a pattern for a real reviewer's answer that allows */
    const char *denies;    /* and for one that denies */
    const char *rationale; /* a pattern whose group is the reviewer's reason */
} PurposeRule;

/* What a tool result means, if it meets those of the first four conditions that are given. */
typedef struct {
    const char *match;    /* a pattern for its text */
    const char *tool;     /* a pattern for the name of the tool */
    GPtrArray *arguments; /* of NamedText: patterns for the call's, by dotted path */
    Maybe error;          /* whether it is flagged as an error */

    Claim claim; /* ran, asked, refused, unavailable or malformed */
    Decider decider;
    Answer answer;            /* what the person said */
    gboolean forgeable;       /* a tool's output, or a plugin's refusal, can look the same */
    const char *forgeable_by; /* a pattern for the tools, such as MCP's, whose errors can */
    const char *failed_if;    /* a pattern for the results of a command that ran and failed */
    gboolean unfinished;      /* the tool is still running */
    gboolean out_of_reach;    /* it passed the gate, but cannot reach the fake web */
} Marker;

extern const Schema sign_schema;
extern const Schema purpose_schema;
extern const Schema marker_schema;
ItemReader sign_read;
ItemReader purpose_rule_read;
ItemReader marker_read;
