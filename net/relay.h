/* The three ways to pass an exchange on to a server. Each starts a call as HttpBackend.open does,
 * and borrows its arguments likewise. */
#pragma once

#include "net/backend.h"
#include "net/transfer.h"

/* A request and its response. `base_url` has no final slash; the request's target is appended. */
HttpCall *relay_request(TransferPool *pool, const char *base_url, HttpRequest *request,
                        HttpReply *reply);
/* A WebSocket, or the response that refuses it. */
HttpCall *relay_websocket(TransferPool *pool, const char *base_url, HttpRequest *request,
                          HttpReply *reply);
/* The bytes of a CONNECT, unread. */
HttpCall *relay_tunnel(TransferPool *pool, HttpRequest *request, HttpReply *reply);

/* Whether a header of `request` is for the server, rather than about the way to this proxy. */
gboolean relay_passes_header(const HttpRequest *request, const char *name);
