/* Whether a value is a credential, given the name that it stands beside. */
#pragma once

#include "trace/credential_name.h"
#include "trace/credential_text.h"

#define MIN_TOKEN_LEN 16
#define MIN_SECRET_LEN 8

/* How a value is bound to its name, from the weakest way. */
typedef enum {
    BINDING_BESIDE,   /* by a blank, a comma or a comparison */
    BINDING_BARE,     /* assigned without quotes, so it may be an expression */
    BINDING_LITERAL,  /* assigned in quotes */
    BINDING_VARIABLE, /* NAME=VALUE, as a shell, a .env file or an option has it */
} Binding;

typedef struct {
    Slice text;
    gboolean is_cut; /* the line goes on after `text` */
    Span span;
    NameClass class;
    Character quote; /* that follows the name; all 0 if none does */
    GArray *found;
} Name;

static inline gboolean is_upper_case(Slice name)
{
    return !count_bytes(name, G_ASCII_LOWER);
}

/* Adds the secret part of `value`, if it has one, to the name's `found`. */
void credential_pair_judge(const Name *name, Binding binding, Span value);
/* Adds each value among the NAME=VALUE pairs of `value` that could be a session's. */
void credential_in_cookies(Slice text, Span value, GArray *found);
