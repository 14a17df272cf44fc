"""The network of a stand-in container: it knows the hosts that SAM added to it, and no others. Not even loopback."""

import json
import os
import socket

_HOSTS = json.loads(os.environ["STAND_IN_HOSTS"])
_PORTS = json.loads(os.environ["STAND_IN_PORTS"])
_resolve = socket.getaddrinfo


def _resolve_added_host(host, port, *arguments, **options):
    if host not in _HOSTS:
        raise socket.gaierror(socket.EAI_NONAME, f"the container has no host {host}")
    return _resolve(_HOSTS[host], _PORTS.get(str(port), port), *arguments, **options)


socket.getaddrinfo = _resolve_added_host
