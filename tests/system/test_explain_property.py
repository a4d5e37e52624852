"""On random topologies, a real put and `explain`, live and offline, agree with a model of the rule."""

import json
import os
import random
from dataclasses import dataclass, field

import pytest
from auditing import Offline

import mqi

NAMES = ["A", "B", "C"]
FIRST_SEED = int(os.environ.get("TENACE_SEED", "1"))
SEEDS = int(os.environ.get("TENACE_SEEDS", "3"))
PUTS_PER_TOPOLOGY = 30


@dataclass
class Definition:
    type: str
    yes: bool
    attributes: dict = field(default_factory=dict)

    def __getitem__(self, name):
        return self.attributes.get(name, "")


@dataclass
class Model:
    """One queue manager. It shares no code with the product."""

    name: str
    queues: dict
    default_xmitq: str

    def local_path(self, queue, qmgr):
        """(names met, the address passed on or None), or None if the open fails."""
        path, seen = [], set()
        while (queue, qmgr) not in seen:
            seen.add((queue, qmgr))
            here = qmgr in ("", self.name)
            name = queue if here else qmgr
            met = self.queues.get(name)
            if met is None:
                return None if here else self.transmit(path, self.default_xmitq, queue, qmgr)
            if not here and met.type != "QREMOTE":
                return self.transmit(path, name, queue, qmgr)
            behind_alias = path and self.queues[path[-1]].type == "QALIAS"
            path = [*path, name]
            if met.type == "QLOCAL" or (met.type == "QMODEL" and len(path) == 1):
                return path, None
            if met.type == "QALIAS" and not behind_alias:
                queue = met["TARGET"]
                continue
            if met.type != "QREMOTE" or here != bool(met["RNAME"]) or (here and met["RQMNAME"] == self.name):
                return None
            queue, qmgr = met["RNAME"] or queue, met["RQMNAME"]
            if met["XMITQ"] and qmgr != self.name:
                return self.transmit(path, met["XMITQ"], queue, qmgr)
        return None

    def transmit(self, path, xmitq, queue, qmgr):
        usable = xmitq in self.queues and self.queues[xmitq]["USAGE"] == "XMITQ"
        return ([*path, xmitq], (queue, qmgr)) if usable else None

    def mqsc(self):
        lines = [f"ALTER QMGR DEFXMITQ('{self.default_xmitq} ')"]
        for name, queue in self.queues.items():
            values = " ".join(f"{key}({value})" for key, value in queue.attributes.items() if value)
            lines.append(
                f"DEFINE {queue.type}({name}) DEFPSIST({'YES' if queue.yes else 'NO'}) {values} REPLACE"
            )
        for other in self.queues.keys() & NAMES:
            lines.append(f"DEFINE CHANNEL({self.name}.{other}) CHLTYPE(SVR) XMITQ({other}) REPLACE")
        lines += [
            f"DEFINE CHANNEL({other}.{self.name}) CHLTYPE(RCVR) REPLACE"
            for other in NAMES
            if other != self.name
        ]
        return "\n".join(lines) + "\n"


QUEUES = ["L0", "L1", "M0", "M1", "A0", "A1", "A2", "R0", "R1", "R2"]
QMGRS = [*NAMES, *NAMES, "X0", "X1", "X2", "UNKNOWN"]


def random_model(rng, name):
    others = [other for other in NAMES if other != name]

    def make(type, **attributes):
        return Definition(type, rng.random() < 0.5, attributes)

    def xmitq():
        return rng.choice(["", "", "", "", "", *others, "L0"])

    queues = {other: make("QLOCAL", USAGE="XMITQ") for other in others}
    queues |= {"M0": make("QMODEL", DEFTYPE="TEMPDYN"), "M1": make("QMODEL", DEFTYPE="PERMDYN")}
    for i in range(3):
        queues[f"L{i}"] = make("QLOCAL")
        queues[f"A{i}"] = make(
            "QALIAS", TARGET=rng.choice(["L0", "L1", "R0", "R1", "R2", "R2", "A0", "M1", "NONE"])
        )
        rname = rng.choice(["L0", "L1", "L2", "A1", "R1"])
        queues[f"R{i}"] = make("QREMOTE", RNAME=rname, RQMNAME=rng.choice(QMGRS + others), XMITQ=xmitq())
        queues[f"X{i}"] = make("QREMOTE", RQMNAME=rng.choice(QMGRS), XMITQ=xmitq())
    return Model(name, queues, rng.choice(["", *others]))


def whole_path(models, start, queue, qmgr):
    """[(queue manager, name)] to the last queue, or None if it is never reached."""
    path, seen, here, address = [], set(), start, (queue, qmgr)
    while address:
        step = models[here].local_path(*address)
        if step is None or (here, address) in seen:
            return None
        seen.add((here, address))
        names, address = step
        path += [(here, name) for name in names]
        here = names[-1]  # Each transmission queue is named after the queue manager that its channel reaches.
    return path


def check_real_puts(conn, model, names, queue, qmgr):
    first, last = model.queues[names[0]], model.queues[names[-1]]
    with conn.open(
        queue, mqi.MQOO_OUTPUT | (mqi.MQOO_INPUT_AS_Q_DEF if last.type == "QMODEL" else 0), qmgr=qmgr
    ) as handle:
        for requested, persistent in [(2, first.yes), (1, True), (0, False)]:
            if persistent and last["DEFTYPE"] == "TEMPDYN":
                with mqi.fails(mqi.MQRC_PERSISTENT_NOT_ALLOWED):
                    handle.put(b"x", Persistence=requested)
                continue
            handle.put(b"x", Persistence=requested)
            message = handle.get() if last.type == "QMODEL" else conn.get(names[-1])
            assert message.md.Persistence == persistent


def check_put(offline, files, conn, models, start, queue, qmgr):
    """Returns the type of the deciding definition, or None if the open fails."""
    question = ["explain", start, queue, *(["--qmgr", qmgr] if qmgr else []), "--json"]
    others = [word for name in NAMES if name != start for word in ("--with", name)]
    answers = [json.loads(offline.run(*question, *source).stdout) for source in (files, others)]
    model = models[start]
    step = model.local_path(queue, qmgr)
    if step is None:
        with pytest.raises(mqi.MQError) as failure:
            conn.put(queue, b"x", qmgr=qmgr)
        assert [(answer["persistent"], answer["reason"]) for answer in answers] == [
            (None, failure.value.reason)
        ] * 2
        return None

    names, _ = step
    first, path = model.queues[names[0]], whole_path(models, start, queue, qmgr)
    check_real_puts(conn, model, names, queue, qmgr)
    for answer in answers:
        assert answer["persistent"] is first.yes
        assert answer["decided_by"] == {"type": first.type, "name": names[0]}
        assert answer["outcome"] == ("delivered" if path else "broken")
        shown = [(visit["qmgr"], visit["name"]) for visit in answer["path"]]
        assert shown == path if path else shown[: len(names)] == [(start, name) for name in names]
    return first.type


def test_puts_and_explain_agree_with_the_model(home):
    offline, deciders = Offline(home), set()
    qmgrs = {name: home.create(name) for name in NAMES}
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
        rng = random.Random(seed)
        models = {name: random_model(rng, name) for name in NAMES}
        files = offline.files({name: model.mqsc() for name, model in models.items()})
        for name, model in models.items():
            qmgrs[name].mqsc(model.mqsc())
        for _ in range(PUTS_PER_TOPOLOGY):
            put = rng.choice(NAMES), rng.choice(QUEUES), rng.choice([""] * len(QMGRS) + QMGRS)
            print("TENACE_SEED", seed, put)
            with mqi.connect(put[0]) as conn:
                deciders.add(check_put(offline, files, conn, models, *put))
    assert deciders == {None, "QLOCAL", "QMODEL", "QALIAS", "QREMOTE"}
