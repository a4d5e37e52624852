// scenarios STEP QUEUE. test_bindings.py says what each step must print.
package main

import (
	"fmt"
	"os"
	"strings"

	mq "github.com/ibm-messaging/mq-golang/v5/ibmmq"
)

var (
	qmgr  mq.MQQueueManager
	queue mq.MQObject
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func open(name string, options int32) mq.MQObject {
	od := mq.NewMQOD()
	od.ObjectName = name
	return must(qmgr.Open(od, options))
}

func put(target mq.MQObject, text string, md *mq.MQMD, options int32) {
	pmo := mq.NewMQPMO()
	pmo.Options = options
	check(target.Put(md, pmo, []byte(text)))
}

func get(source mq.MQObject, md *mq.MQMD, gmo *mq.MQGMO) (string, error) {
	data, _, err := source.GetSlice(md, gmo, make([]byte, 0, 1024))
	return string(data), err
}

// Takes every message, and shows each with one field of its descriptor.
func drain(options int32, field func(*mq.MQMD) int32) string {
	var found []string
	for {
		md, gmo := mq.NewMQMD(), mq.NewMQGMO()
		gmo.Options = options
		text, err := get(queue, md, gmo)
		if err != nil && err.(*mq.MQReturn).MQRC == mq.MQRC_NO_MSG_AVAILABLE {
			return strings.Join(found, " ")
		}
		found = append(found, fmt.Sprintf("%s=%d", must(text, err), field(md)))
	}
}

func putThree() {
	for persistence := int32(0); persistence < 3; persistence++ {
		md := mq.NewMQMD()
		md.Persistence = persistence
		put(queue, fmt.Sprint("p", persistence), md, 0)
	}
}

func survivors() {
	fmt.Println("survivors", drain(0, func(md *mq.MQMD) int32 { return md.Persistence }))
}

func syncpoint() {
	backouts := func(md *mq.MQMD) int32 { return md.BackoutCount }
	put(queue, "undone", mq.NewMQMD(), mq.MQPMO_SYNCPOINT)
	check(qmgr.Back())
	put(queue, "done", mq.NewMQMD(), mq.MQPMO_SYNCPOINT)
	check(qmgr.Cmit())
	drain(mq.MQGMO_SYNCPOINT, backouts)
	check(qmgr.Back())
	fmt.Println("syncpoint", drain(0, backouts))
}

func requestAndReply() {
	replies := open("SYSTEM.DEFAULT.MODEL.QUEUE", mq.MQOO_INPUT_EXCLUSIVE)
	sent, request, reply, wanted := mq.NewMQMD(), mq.NewMQMD(), mq.NewMQMD(), mq.NewMQMD()
	sent.MsgType, sent.ReplyToQ = mq.MQMT_REQUEST, replies.Name
	put(queue, "ping", sent, 0)
	text := must(get(queue, request, mq.NewMQGMO()))
	back := open(request.ReplyToQ, mq.MQOO_OUTPUT)
	put(back, "another's", mq.NewMQMD(), 0)
	reply.CorrelId, wanted.CorrelId = request.MsgId, sent.MsgId
	put(back, text+"-pong", reply, 0)
	fmt.Println("reply", must(get(replies, wanted, mq.NewMQGMO())))
}

func properties() {
	pmo, gmo := mq.NewMQPMO(), mq.NewMQGMO()
	pmo.OriginalMsgHandle, gmo.MsgHandle = must(qmgr.CrtMH(mq.NewMQCMHO())), must(qmgr.CrtMH(mq.NewMQCMHO()))
	check(pmo.OriginalMsgHandle.SetMP(mq.NewMQSMPO(), "currency", mq.NewMQPD(), "EUR"))
	check(pmo.OriginalMsgHandle.SetMP(mq.NewMQSMPO(), "amount", mq.NewMQPD(), int32(42)))
	check(queue.Put(mq.NewMQMD(), pmo, []byte("body")))
	gmo.Options = mq.MQGMO_PROPERTIES_IN_HANDLE
	shown := []any{"properties", must(get(queue, mq.NewMQMD(), gmo))}
	for _, name := range []string{"currency", "amount"} {
		_, value, err := gmo.MsgHandle.InqMP(mq.NewMQIMPO(), mq.NewMQPD(), name)
		shown = append(shown, must(value, err))
	}
	fmt.Println(shown...)
}

func publishAndSubscribe() {
	sd, od := mq.NewMQSD(), mq.NewMQOD()
	sd.Options, sd.ObjectString = mq.MQSO_CREATE|mq.MQSO_MANAGED, queue.Name+"/#"
	var managed mq.MQObject
	must(qmgr.Sub(sd, &managed))
	od.ObjectType, od.ObjectString = mq.MQOT_TOPIC, queue.Name+"/rates"
	put(must(qmgr.Open(od, mq.MQOO_OUTPUT)), "news", mq.NewMQMD(), 0)
	fmt.Println("publication", must(get(managed, mq.NewMQMD(), mq.NewMQGMO())))
}

// The callback itself puts the message that it gets next.
func consumer() {
	var seen []string
	done := make(chan bool)
	cbd, gmo := mq.NewMQCBD(), mq.NewMQGMO()
	gmo.Options, gmo.WaitInterval = mq.MQGMO_WAIT, mq.MQWI_UNLIMITED
	cbd.CallbackFunction = func(_ *mq.MQQueueManager, _ *mq.MQObject, _ *mq.MQMD, _ *mq.MQGMO, body []byte,
		_ *mq.MQCBC, _ *mq.MQReturn) {
		if seen = append(seen, string(body)); len(seen) == 3 {
			close(done)
		} else {
			put(queue, fmt.Sprint("c", len(seen)), mq.NewMQMD(), 0)
		}
	}
	put(queue, "c0", mq.NewMQMD(), 0)
	check(queue.CB(mq.MQOP_REGISTER, cbd, mq.NewMQMD(), gmo))
	check(qmgr.Ctl(mq.MQOP_START, mq.NewMQCTLO()))
	<-done
	check(qmgr.Ctl(mq.MQOP_STOP, mq.NewMQCTLO()))
	check(queue.CB(mq.MQOP_DEREGISTER, cbd, mq.NewMQMD(), gmo))
	fmt.Println("consumer", strings.Join(seen, " "))
}

func main() {
	steps := map[string][]func(){
		"before": {putThree},
		"after":  {survivors, syncpoint, requestAndReply, properties, publishAndSubscribe, consumer},
	}
	qmgr = must(mq.Conn("QM1"))
	queue = open(os.Args[2], mq.MQOO_INPUT_SHARED|mq.MQOO_OUTPUT)
	for _, scenario := range steps[os.Args[1]] {
		scenario()
	}
	check(qmgr.Disc())
}
