"""Makes, reads, alters and deletes each kind of object with pymqrest. It takes URL QMGR USER PASSWORD."""

import contextlib
import sys

from pymqrest.auth import BasicAuth, LTPAAuth
from pymqrest.ensure import EnsureAction
from pymqrest.exceptions import MQRESTCommandError
from pymqrest.session import MQRESTSession

url, manager, user, password = sys.argv[1:]
strict = MQRESTSession(url, manager, credentials=BasicAuth(user, password))
# Its tables lack fields that IBM MQ sends for these too, such as the object's own name.
lenient = MQRESTSession(url, manager, credentials=LTPAAuth(user, password), mapping_strict=False)

KINDS = [
    (strict, "qlocal", "queue", {"default_persistence": "yes"}),
    (strict, "qalias", "queue", {"target_queue_name": "Q"}),
    (strict, "qremote", "queue", {"remote_queue_name": "IN", "remote_queue_manager_name": "FAR"}),
    (strict, "qmodel", "queue", {"definition_type": "PERMDYN"}),
    (strict, "channel", "channel", {"channel_type": "SVRCONN"}),
    (strict, "listener", "listener", {"transport_type": "TCP", "port": 1416}),
    (strict, "process", "process", {"application_id": "/bin/true"}),
    (strict, "topic", "topic", {"topic_string": "news"}),
    (strict, "namelist", "namelist", {"names": ["A", "B"]}),
    (lenient, "service", "service", {"start_command": "/bin/true"}),
    (lenient, "authinfo", "authinfo", {"authentication_info_type": "IDPWOS"}),
    (lenient, "comminfo", "comminfo", {"port": 1500}),
    (lenient, "sub", "sub", {"topic_string": "news", "destination": "Q"}),
]

for session, kind, shown_as, attributes in KINDS:
    name, field = f"BY.REST.{kind.upper()}", "user_data" if kind == "sub" else "description"
    display, ensure = getattr(session, f"display_{shown_as}"), getattr(session, f"ensure_{kind}")
    getattr(session, f"define_{kind}")(name=name, request_parameters=attributes)
    (shown,) = display(name=name)
    assert all(str(shown[key]).upper() == str(value).upper() for key, value in attributes.items()), shown
    actions = [ensure(name, request_parameters={field: "changed"}).action for _ in range(2)]
    assert actions == [EnsureAction.UPDATED, EnsureAction.UNCHANGED], (kind, actions)
    assert display(name=name)[0][field] == "changed"
    getattr(session, "delete_" + kind)(name=name)
    with contextlib.suppress(MQRESTCommandError):
        assert not display(name=name)
    print(kind)

strict.alter_qmgr(request_parameters={"description": "changed"})
assert strict.display_qmgr()["description"] == "changed"
assert strict.display_qmstatus()["host_name"]
assert strict.display_cmdserv() == {}
assert strict.display_qstatus(name="Q")[0]["current_queue_depth"] == 0
assert strict.display_conn(name="*")
print("qmgr")
