"""Empties a queue, decodes each message with the PCF reader of IBM's Python binding, and prints JSON."""

import json
import sys

import ibmmq


def plain(value):
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace").rstrip(" \0")
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


manager = ibmmq.connect(sys.argv[1])
queue = ibmmq.Queue(manager, sys.argv[2], ibmmq.CMQC.MQOO_INPUT_AS_Q_DEF)
found = []
while True:
    md = ibmmq.MD()
    try:
        data = queue.get(None, md, ibmmq.GMO(Options=ibmmq.CMQC.MQGMO_NO_PROPERTIES))
    except ibmmq.MQMIError as error:
        if error.reason != ibmmq.CMQC.MQRC_NO_MSG_AVAILABLE:
            raise
        break
    # Its reader raises the warning that most events carry, as if they were failed responses.
    header = ibmmq.CFH().unpack(data[:36])
    header.CompCode = ibmmq.CMQC.MQCC_OK
    parameters, header = ibmmq.PCFExecute.unpack(header.pack() + data[36:])
    found.append(
        {
            "header": {
                name: header[name] for name in ("Type", "Command", "Reason", "MsgSeqNumber", "Control")
            },
            "md": {"Format": plain(md.Format), "Persistence": md.Persistence, "CorrelId": md.CorrelId.hex()},
            "parameters": plain(parameters),
        }
    )
queue.close()
manager.disconnect()
print(json.dumps(found))
