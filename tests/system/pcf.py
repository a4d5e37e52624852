"""PCF as an administration tool speaks it, written from the structure layouts alone.

    with mqi.connect("QM1") as conn:
        execute = pcf.Agent(conn)
        execute(mq.MQCMD_CREATE_Q, {mq.MQCA_Q_NAME: "Q", mq.MQIA_Q_TYPE: mq.MQQT_LOCAL})
        assert execute(mq.MQCMD_INQUIRE_Q, {mq.MQCA_Q_NAME: "Q"})[0][mq.MQIA_MAX_Q_DEPTH] == 5000

A value is an int, a str, bytes, a list of ints or of strs, or a Where. A failed command raises mqi.MQError.
"""

import struct
from typing import NamedTuple

import mqi
from mqi import mq

COMMAND_QUEUE = "SYSTEM.ADMIN.COMMAND.QUEUE"


class Where(NamedTuple):
    operator: int
    value: int | str


def encode_parameter(selector, value, order="<", codec="utf-8"):
    def structure(kind, *numbers, data=b""):
        data += b"\0" * (-len(data) % 4)
        length = 12 + 4 * len(numbers) + len(data)
        return struct.pack(f"{order}{3 + len(numbers)}i", kind, length, selector, *numbers) + data

    match value:
        case Where(operator, int(number)):
            return structure(mq.MQCFT_INTEGER_FILTER, operator, number)
        case Where(operator, text):
            return structure(mq.MQCFT_STRING_FILTER, operator, 0, len(text), data=text.encode(codec))
        case int():
            return structure(mq.MQCFT_INTEGER, value)
        case str():
            return structure(mq.MQCFT_STRING, 0, len(value.encode(codec)), data=value.encode(codec))
        case bytes():
            return structure(mq.MQCFT_BYTE_STRING, len(value), data=value)
        case [str(), *_]:
            width = max(map(len, value))
            data = "".join(text.ljust(width) for text in value).encode(codec)
            return structure(mq.MQCFT_STRING_LIST, 0, len(value), width, data=data)
    return structure(mq.MQCFT_INTEGER_LIST, len(value), *value)


def encode(command, parameters, order="<", codec="utf-8"):
    header = struct.pack(
        f"{order}9i", mq.MQCFT_COMMAND, 36, 3, command, 1, mq.MQCFC_LAST, 0, 0, len(parameters)
    )
    return header + b"".join(encode_parameter(*each, order, codec) for each in parameters.items())


def decode_parameter(data):
    numbers = struct.unpack_from(f"<{len(data) // 4}i", data)
    match numbers[0]:
        case mq.MQCFT_INTEGER:
            return numbers[3]
        case mq.MQCFT_INTEGER_LIST:
            return list(numbers[4:])
        case mq.MQCFT_BYTE_STRING:
            return data[16 : 16 + numbers[3]]
        case mq.MQCFT_STRING:
            return data[20 : 20 + numbers[4]].decode().rstrip(" ")
    count, width = numbers[4:6]
    return [data[24 + i * width :][:width].decode().rstrip(" ") for i in range(count)]


def decode(data):
    """Returns the nine fields of the MQCFH, and the parameters by selector."""
    header = struct.unpack_from("<9i", data)
    parameters, at = {}, 36
    for _ in range(header[8]):
        _, length, selector = struct.unpack_from("<3i", data, at)
        parameters[selector] = decode_parameter(data[at : at + length])
        at += length
    assert at == len(data)
    return header, parameters


class Agent:
    def __init__(self, conn):
        self.commands = conn.open(COMMAND_QUEUE, mq.MQOO_OUTPUT)
        self.replies = conn.open("SYSTEM.DEFAULT.MODEL.QUEUE", mq.MQOO_INPUT_EXCLUSIVE)

    def __call__(self, command, parameters=None):
        return self.send(encode(command, parameters or {}))

    def send(self, data, queue=None, **fields):
        """Returns the parameters of each response."""
        fields = {"Format": "MQADMIN", "MsgType": mq.MQMT_REQUEST, "ReplyToQ": self.replies.name, **fields}
        sent = (queue or self.commands).put(data, **fields)
        responses = []
        while True:
            reply = self.replies.get(wait_ms=60000, CorrelId=sent.md.MsgId, options=mq.MQGMO_CONVERT)
            (kind, _, _, _, sequence, control, completion, reason, _), parameters = decode(reply.data)
            responses.append(parameters)
            assert (kind, sequence) == (mq.MQCFT_RESPONSE, len(responses))
            if control == mq.MQCFC_LAST:
                break
        if completion != mq.MQCC_OK:
            raise mqi.MQError("the PCF command", reason)
        return responses
