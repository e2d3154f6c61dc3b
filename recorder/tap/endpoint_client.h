/* Sends events to the reporting endpoint of a recording that another process is making. */
#pragma once

#include "base/json.h"

typedef struct EndpointClient EndpointClient;

/* `url` is the value of GATEPOST_URL. */
EndpointClient *endpoint_client_new(const char *url);
void endpoint_client_free(EndpointClient *client);

/* Blocks until the recorder has taken the event, or a few seconds have passed. */
gboolean endpoint_client_send(EndpointClient *client, const cJSON *event, GError **error);
