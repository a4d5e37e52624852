"""A queue manager with its safe defaults, some users, and a listener."""

from harness import wait_until

import mqi

PASSWORD = "correct horse ü"


class Guarded:
    def __init__(self, qmgr, **users):
        """`users` gives each user's groups. Each user may connect."""
        self.qmgr = qmgr
        self.mqsc = qmgr.mqsc
        self.port = qmgr.listen(secure=True)
        self.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\nDEFINE QLOCAL(Q)")
        self.connauth("FAILDLAY(0)")
        for user, groups in users.items():
            self.add_user(user, *groups)
            self.mqsc(f"SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('{user}') AUTHADD(CONNECT)")

    def add_user(self, user, *groups, password=PASSWORD):
        flags = [word for group in groups for word in ("--group", group)]
        return self.qmgr.home.run(
            "tenace", "user", "add", self.qmgr.name, user, "--password-stdin", *flags, input=password + "\n"
        )

    def connauth(self, attributes):
        self.mqsc(f"ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) {attributes}")

    def connect(self, user=None, password=PASSWORD, channel="APP", **more):
        """Locally if `channel` is None. With no user, it sends no password."""
        where = {"channel": channel, "port": self.port} if channel else {}
        return mqi.connect(self.qmgr.name, user=user, password=password, **where, **more)

    def runs_as(self, *args, **how):
        """The user of such a connection, or None if it is refused with 2035."""
        self.mqsc(
            "SET AUTHREC OBJTYPE(QMGR) GROUP('nobody') AUTHADD(CONNECT)\n"
            "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) GROUP('nobody') AUTHADD(PUT)"
        )
        try:
            with self.connect(*args, **how) as conn:
                return conn.put("Q", b"who am I?").md.UserIdentifier
        except mqi.MQError as error:
            assert (error.verb, error.reason) == ("MQCONNX", mqi.MQRC_NOT_AUTHORIZED)
            return None

    def follow_advice(self, cause):
        """Runs the command that the log gives with the latest refusal that mentions `cause`."""
        lines = wait_until(lambda: [line for line in self.qmgr.log().splitlines() if cause in line], cause)
        self.mqsc(lines[-1][lines[-1].rindex(" it: SET ") + 5 :].rstrip("."))


def allowed(action):
    try:
        action()
    except mqi.MQError as error:
        assert error.reason == mqi.MQRC_NOT_AUTHORIZED, error
        return False
    return True
