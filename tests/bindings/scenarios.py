"""scenarios.py BINDING STEP QUEUE, for pymqi and ibmmq. test_bindings.py says what each step must print."""

import importlib
import sys

binding, step, queue_name = sys.argv[1:]
mq = importlib.import_module(binding)
C = mq.CMQC
qmgr = mq.QueueManager("QM1")
queue = mq.Queue(qmgr, queue_name, C.MQOO_INPUT_SHARED | C.MQOO_OUTPUT)


def drain(source, options=0):
    while True:
        md = mq.MD()
        try:
            yield source.get(None, md, mq.GMO(Options=options)).decode(), md
        except mq.MQMIError as error:
            if error.reason != C.MQRC_NO_MSG_AVAILABLE:
                raise
            return


def put_three():
    for persistence in range(3):
        queue.put(f"p{persistence}".encode(), mq.MD(Persistence=persistence))


def survivors():
    print("survivors", *(f"{text}={md.Persistence}" for text, md in drain(queue, C.MQGMO_CONVERT)))


def syncpoint():
    for text, end in ((b"undone", qmgr.backout), (b"done", qmgr.commit)):
        queue.put(text, mq.MD(), mq.PMO(Options=C.MQPMO_SYNCPOINT))
        end()
    list(drain(queue, C.MQGMO_SYNCPOINT))
    qmgr.backout()
    print("syncpoint", *(f"{text}={md.BackoutCount}" for text, md in drain(queue)))


def request_and_reply():
    model = mq.OD(ObjectName=b"SYSTEM.DEFAULT.MODEL.QUEUE", DynamicQName=b"REPLY.*")
    replies = mq.Queue(qmgr, model, C.MQOO_INPUT_EXCLUSIVE)
    sent = mq.MD(MsgType=C.MQMT_REQUEST, ReplyToQ=model.ObjectName)
    queue.put(b"ping", sent)
    [(text, request)] = drain(queue)
    qmgr.put1(request.ReplyToQ, b"another's")
    qmgr.put1(request.ReplyToQ, f"{text}-pong".encode(), mq.MD(CorrelId=request.MsgId))
    print("reply", replies.get(None, mq.MD(CorrelId=sent.MsgId)).decode())


def properties():
    sent, received = mq.MessageHandle(qmgr), mq.MessageHandle(qmgr)
    sent.properties.set(b"currency", "EUR")
    sent.properties.set(b"amount", 42, C.MQTYPE_INT32, 4)
    queue.put(b"body", mq.MD(), mq.PMO(Version=3, OriginalMsgHandle=sent.msg_handle))
    body = queue.get(None, mq.MD(), mq.GMO(Version=4, MsgHandle=received.msg_handle))
    currency, amount = (received.properties.get(name) for name in (b"currency", b"amount"))
    print("properties", body.decode(), currency if isinstance(currency, str) else currency.decode(), amount)


def publish_and_subscribe():
    sd = mq.SD(Options=C.MQSO_CREATE | C.MQSO_MANAGED)
    sd.set_vs("ObjectString", f"{queue_name}/#".encode())
    subscription = mq.Subscription(qmgr)
    subscription.sub(sub_desc=sd)
    topic = mq.Topic(qmgr, topic_string=f"{queue_name}/rates".encode())
    topic.open(open_opts=C.MQOO_OUTPUT)
    topic.pub(b"news")
    print("publication", subscription.get(None, mq.MD(), mq.GMO()).decode())


STEPS = {
    "before": [put_three],
    "survivors": [survivors],
    "after": [survivors, syncpoint, request_and_reply, properties, publish_and_subscribe],
}
for scenario in STEPS[step]:
    scenario()
qmgr.disconnect()
