"""dmpmqcfg and the attribute reference."""

import re

import pytest
from harness import ROOT

import mqi

EVERYTHING = """
ALTER QMGR DESCR('l''été à Zürich') DEADQ(DEAD) MAXUMSGS(5) ADMGROUP('ops')
ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) DEFPSIST(YES)
DEFINE QLOCAL('lower/case%') DESCR('  ''quoted''; (ends in) +') DEFPSIST(NO) NOSHARE REQPSIST(EXPLICIT)
DEFINE QLOCAL(Z) DESCR('* “naïve” 支払い')
DEFINE QALIAS(A) TARGET('lower/case%')
DEFINE QREMOTE(R) RNAME(Q) RQMNAME(FAR) CLUSTER(HUB)
DEFINE QMODEL(M) DEFTYPE(PERMDYN)
DEFINE CHANNEL(C) CHLTYPE(SDR) CONNAME('127.0.0.1(1),127.0.0.1(2)') XMITQ(X) COMPMSG(RLE,NONE) +
  PASSWORD('hush')
DEFINE CHANNEL(C) CHLTYPE(CLNTCONN) CONNAME('127.0.0.1')
DEFINE CHANNEL(E) CHLTYPE(RCVR) MSGEXIT('a(b)','c(d)')
DEFINE LISTENER(L) TRPTYPE(TCP) PORT(1)
DEFINE TOPIC(T) TOPICSTR('prix/€') DEFPSIST(YES)
DEFINE SUB('my sub') TOPICOBJ(T) TOPICSTR('#') DEST(Z) DESTCORL(0102) SELECTOR('a = ''b''')
DEFINE SUB(MANAGED) TOPICSTR('a') DESTCLAS(MANAGED)
DEFINE NAMELIST(N) NAMES(A,'b')
DEFINE PROCESS(P) APPLICID('/bin/true') APPLTYPE(65536)
DEFINE SERVICE(S) STARTARG('"+QMNAME+"')
DEFINE AUTHINFO(I) AUTHTYPE(IDPWLDAP) LDAPPWD('hush')
DEFINE COMMINFO(CI) PORT(2)
SET POLICY(Z) ENCALG(AES256) RECIP('CN=a') RECIP('CN=b')
"""


def dump(qmgr, *flags):
    return qmgr.home.run("dmpmqcfg", "-m", qmgr.name, *flags).stdout


def definitions(qmgr):
    return [line for line in dump(qmgr, "-a").splitlines() if not line.startswith("*")]


@pytest.mark.parametrize("flags", [["-a"], [], ["-a", "-o", "1line"], ["-o", "2line"]], ids=" ".join)
def test_a_dump_loaded_into_a_new_queue_manager_dumps_the_same(qmgr, flags):
    qmgr.mqsc(EVERYTHING)
    with mqi.connect("QM1") as conn:
        conn.open("SYSTEM.DEFAULT.MODEL.QUEUE")
        script = dump(qmgr, *flags)
    assert "hush" not in script + qmgr.mqsc("DISPLAY CHANNEL(C) ALL\nDISPLAY AUTHINFO(I)")
    copy = qmgr.home.create("QM2")
    copy.mqsc(script)
    assert definitions(copy) == definitions(qmgr)
    assert "   DESCR('l''été à Zürich') +" in definitions(copy)


def test_a_dump_can_be_narrowed_and_made_portable(qmgr):
    qmgr.mqsc(EVERYTHING)
    assert "* Queue manager name: QM1\n" in dump(qmgr)
    assert dump(qmgr, "-t", "queue", "-n", "A*", "-o", "1line").splitlines()[7:] == [
        "DEFINE QALIAS('A') TARGET('lower/case%') REPLACE"
    ]
    assert re.findall(r"REQPSIST|ADMGROUP", dump(qmgr)) == ["ADMGROUP", "REQPSIST"]
    assert not re.search(r"REQPSIST|ADMGROUP", dump(qmgr, "-a", "--portable"))
    assert qmgr.home.run("dmpmqcfg", "-m", "NOSUCH", check=False).returncode != 0


def test_the_attribute_reference_is_current(home):
    page = (ROOT / "docs" / "attributes.md").read_text()
    assert page == home.run("tenace", "attributes").stdout, "run: tenace attributes > docs/attributes.md"
