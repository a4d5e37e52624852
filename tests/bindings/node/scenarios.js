// scenarios.js STEP QUEUE. test_bindings.py says what each step must print.
"use strict";
const { promisify } = require("util");
const mq = require("ibmmq");

const C = mq.MQC;
const [step, queueName] = process.argv.slice(2);
const make = (Structure, fields) => Object.assign(new Structure(), fields);
const call = (verb, ...args) => promisify(mq[verb])(...args);
const put = (queue, text, md = {}, pmo = {}) => call("Put", queue, make(mq.MQMD, md), make(mq.MQPMO, pmo), text);

async function drain(queue, options = {}, match = {}) {
  const found = [];
  for (;;) {
    const [md, buffer] = [make(mq.MQMD, match), Buffer.alloc(1024)];
    try {
      const length = await call("GetSync", queue, md, make(mq.MQGMO, options), buffer);
      found.push({ text: buffer.toString("utf8", 0, length), md });
    } catch (error) {
      if (error.mqrc !== C.MQRC_NO_MSG_AVAILABLE) throw error;
      return found;
    }
  }
}

async function putThree(_, queue) {
  for (const Persistence of [0, 1, 2]) await put(queue, `p${Persistence}`, { Persistence });
}

async function survivors(_, queue) {
  console.log("survivors", ...(await drain(queue)).map(({ text, md }) => `${text}=${md.Persistence}`));
}

async function syncpoint(qmgr, queue) {
  for (const [text, end] of [["undone", "Back"], ["done", "Cmit"]]) {
    await put(queue, text, {}, { Options: C.MQPMO_SYNCPOINT });
    await call(end, qmgr);
  }
  await drain(queue, { Options: C.MQGMO_SYNCPOINT });
  await call("Back", qmgr);
  console.log("syncpoint", ...(await drain(queue)).map(({ text, md }) => `${text}=${md.BackoutCount}`));
}

async function requestAndReply(qmgr, queue) {
  const model = make(mq.MQOD, { ObjectName: "SYSTEM.DEFAULT.MODEL.QUEUE", DynamicQName: "REPLY.*" });
  const replies = await call("Open", qmgr, model, C.MQOO_INPUT_EXCLUSIVE);
  await put(queue, "ping", { MsgType: C.MQMT_REQUEST, ReplyToQ: model.ObjectName });
  const [request] = await drain(queue);
  const back = await call("Open", qmgr, make(mq.MQOD, { ObjectName: request.md.ReplyToQ }), C.MQOO_OUTPUT);
  await put(back, "another's");
  await put(back, `${request.text}-pong`, { CorrelId: request.md.MsgId });
  const found = await drain(replies, {}, { CorrelId: request.md.MsgId });
  console.log("reply", ...found.map(({ text }) => text));
}

async function properties(qmgr, queue) {
  const [sent, received] = [await call("CrtMh", qmgr, new mq.MQCMHO()), await call("CrtMh", qmgr, new mq.MQCMHO())];
  for (const [name, value] of [["currency", "EUR"], ["amount", 42]]) {
    await call("SetMp", qmgr, sent, new mq.MQSMPO(), name, new mq.MQPD(), value);
  }
  await put(queue, "body", {}, { OriginalMsgHandle: sent });
  const [{ text }] = await drain(queue, { Options: C.MQGMO_PROPERTIES_IN_HANDLE, MsgHandle: received });
  const values = [];
  for (const name of ["currency", "amount"]) {
    mq.InqMp(qmgr, received, new mq.MQIMPO(), new mq.MQPD(), name, Buffer.alloc(64), (error, _, value) =>
      values.push(error ? error.message : String(value)),
    );
  }
  console.log("properties", text, ...values);
}

async function publishAndSubscribe(qmgr) {
  const sd = make(mq.MQSD, { Options: C.MQSO_CREATE | C.MQSO_MANAGED, ObjectString: `${queueName}/#` });
  const { hObj: managed } = await mq.SubPromise(qmgr, null, sd);
  const topic = make(mq.MQOD, { ObjectType: C.MQOT_TOPIC, ObjectString: `${queueName}/rates` });
  await put(await call("Open", qmgr, topic, C.MQOO_OUTPUT), "news");
  console.log("publication", ...(await drain(managed)).map(({ text }) => text));
}

// Each delivery makes the binding suspend and resume the connection, and so does each put in between.
async function consumer(qmgr, queue) {
  const seen = [];
  const gmo = make(mq.MQGMO, { Options: C.MQGMO_WAIT, WaitInterval: C.MQWI_UNLIMITED, MatchOptions: C.MQMO_NONE });
  await new Promise((resolve, reject) => {
    mq.Get(queue, new mq.MQMD(), gmo, (error, _queue, _gmo, _md, body) => {
      if (error) return reject(error);
      if (seen.push(body.toString()) === 3) return resolve();
      put(queue, `c${seen.length}`).catch(reject);
    });
    call("Ctl", qmgr, C.MQOP_START).then(() => put(queue, "c0")).catch(reject);
  });
  await call("Ctl", qmgr, C.MQOP_STOP);
  await call("GetDone", queue);
  console.log("consumer", ...seen);
}

const STEPS = {
  before: [putThree],
  after: [survivors, syncpoint, requestAndReply, properties, publishAndSubscribe, consumer],
};

async function main() {
  const qmgr = await call("Conn", "QM1");
  const od = make(mq.MQOD, { ObjectName: queueName });
  const queue = await call("Open", qmgr, od, C.MQOO_INPUT_SHARED | C.MQOO_OUTPUT);
  for (const scenario of STEPS[step]) await scenario(qmgr, queue);
  await call("Close", queue, 0);
  await call("Disc", qmgr);
  process.exit(0); // After a Get the binding keeps the event loop alive. Its own samples end this way too.
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
