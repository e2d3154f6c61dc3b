/* A request for a model turn, parsed once for the recorder and the backend behind it. */
#pragma once

#include "net/http.h"
#include "profile/signs.h"

/* Immutable, and counted atomically, so another thread may hold it. */
typedef struct {
    const cJSON *headers; /* an object with lower-case keys */
    GBytes *body;         /* decoded */
    const WireRequest *wire;
    const Profile *profile; /* the one given, else the one identified, else NULL. Borrowed. */
    Purpose purpose;
    const PurposeRule *purpose_rule; /* the one of the profile's `purposes` that fits, or NULL */
} ModelRequest;

/* Parses `request` and keeps the result in it. Call it once, on the loop's thread, before the
 * recorder gets the request. Nothing is attached to what is no request for a turn, or cannot be
 * parsed. `profile` may be NULL; give the recorder the same. */
void model_request_attach(HttpRequest *request, const Profile *profile);

/* A reference to the attached one. If there is none, parses `request`. `profile` may be NULL. */
ModelRequest *model_request_get(const HttpRequest *request, const Profile *profile, GError **error);

/* The attached one, or NULL. Borrowed. */
const ModelRequest *model_request_peek(const HttpRequest *request);

ModelRequest *model_request_ref(ModelRequest *request);
void model_request_unref(ModelRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelRequest, model_request_unref)

/* Works out the profile and the purpose from `headers` and `wire`. It is for the proxy, which
 * parses into a ModelRequest on its stack. `profile` may be NULL. */
void model_request_classify(ModelRequest *request, const Profile *profile);
