"""Twenty hosts on real sshd that each take a second to answer: asked together, and in turn."""

import time

from tests.hosts.sshd import Fleet
from tests.stages.base import Home

HOSTS = 20
REQUEST = '{"protocol": {"oldest": 1, "newest": 1}, "call": "status", "arguments": {}}'


def _seconds(work):
    start = time.perf_counter()
    assert work()
    return round(time.perf_counter() - start, 2)


def measure() -> dict:
    with Home() as home, Fleet(home) as fleet:
        hosts = [fleet.add(f"host{number}") for number in range(HOSTS)]
        for host in hosts:
            host.replace_selfid('sleep 1; exec selfid "$@"')
        parallel = _seconds(lambda: home.selfid("status", "--check", "--all-hosts").code == 0)
        # By bare ssh, so that starting selfid twenty times here is not counted against asking in turn.
        asked = (home.run("ssh", host.name, "other-selfid rpc", stdin=REQUEST) for host in hosts)
        in_turn = _seconds(lambda: all('"seats"' in reply.out for reply in asked))
    return {"parallel_seconds": parallel, "in_turn_seconds": in_turn, "share": round(parallel / in_turn, 2)}


if __name__ == "__main__":
    print(measure())
