"""The fake model in the place of a live one."""

import contextlib
import http.client
import json
import re

from support.upstream import Upstream


@contextlib.contextmanager
def fake_model(gatepost, name, steps):
    scenario = gatepost.write(f"{name}.yaml", json.dumps({"steps": steps}))
    with gatepost.start("model", scenario, "--listen", "127.0.0.1:0") as model:
        try:
            yield int(re.search(r":(\d+)", model.stdout.readline())[1])
        finally:
            model.terminate()


def relay(seen, choose_port):
    def answer(peer, request):
        seen.append(request)
        connection = http.client.HTTPConnection("127.0.0.1", choose_port(request))
        connection.request("POST", request.target, request.body, dict(request.headers))
        reply = connection.getresponse()
        peer.whole(reply.read(), reply.status, {"Content-Type": reply.getheader("Content-Type")})

    return Upstream(answer)
