"""The MQ headers that lead a message's data, as a program builds them."""

import struct

import mqi

TEXT = {"Format": "MQSTR", "Encoding": mqi.MQENC_NATIVE, "CodedCharSetId": 1208}
MQDLH_BYTES, MQXQH_BYTES = 172, 428


def rfh2(*folders, **fields):
    padded = [folder.encode() + b" " * (-len(folder.encode()) % 4) for folder in folders]
    pairs = b"".join(struct.pack("i", len(folder)) + folder for folder in padded)
    return bytes(mqi.MQRFH2(**{**TEXT, "StrucLength": 36 + len(pairs), **fields})) + pairs


def dead_letter_header(queue, **fields):
    return bytes(mqi.MQDLH(**{**TEXT, "Reason": mqi.MQRC_Q_FULL, "DestQName": queue, **fields}))


def transmission_header(queue, qmgr, **fields):
    """Other keywords are fields of the descriptor inside it."""
    header = mqi.MQXQH(RemoteQName=queue, RemoteQMgrName=qmgr)
    header.MsgDesc.set(**{**TEXT, "Priority": 0, "Persistence": 1, "MsgId": b"inner", **fields})
    return bytes(header)


def get_with_properties(queue, options=0, **how):
    """The next message, and its properties by name."""
    handle = queue.conn.message_handle()
    message = queue.get(properties=handle, options=options | mqi.MQGMO_PROPERTIES_IN_HANDLE, **how)
    return message, dict(handle.items())


def texts(messages):
    return [message.text for message in messages]
