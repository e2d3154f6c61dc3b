"""Makes traces of chosen exchanges, and serves them with `gatepost replay --listen`."""

import json

from support.proxy import Proxy
from support.upstream import Upstream


def record(gatepost, exchanges, trace="recorded.trace.zst"):
    """Each exchange is a path, a request and the reply: a body, or a function of the peer."""
    with Upstream() as upstream, Proxy(gatepost, "--upstream", upstream.url, trace=trace) as proxy:
        for path, request, reply in exchanges:
            upstream.answer = lambda peer, _, reply=reply: (
                reply(peer) if callable(reply) else peer.stream([reply])
            )
            proxy.post(path, request)
    return proxy.trace


class Replay(Proxy):
    """It has the clients of a proxy. Unless it is stopped first, it must end with status 0."""

    def __init__(self, gatepost, trace, *args):
        self.process = gatepost.start("replay", trace, "--listen", "127.0.0.1:0", *args)
        line = self.process.stdout.readline()
        assert line.startswith("listening on "), self.process.stderr.read()
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def summary(self, status=0):
        """Stops a replay that was started with --json."""
        self.stop(status)
        return json.loads(self.stdout)
