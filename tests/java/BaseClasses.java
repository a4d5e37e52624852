import static com.ibm.mq.constants.MQConstants.*;

import com.ibm.mq.*;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.FutureTask;

public class BaseClasses extends Scenarios {
  private final MQQueueManager manager = connect(CHANNEL);

  BaseClasses() throws MQException {}

  @Override
  public void close() throws MQException {
    manager.disconnect();
  }

  private static MQQueueManager connect(String channel) throws MQException {
    return new MQQueueManager(
        "QM1",
        new Hashtable<>(
            Map.of(
                HOST_NAME_PROPERTY,
                "127.0.0.1",
                PORT_PROPERTY,
                port,
                CHANNEL_PROPERTY,
                channel,
                USER_ID_PROPERTY,
                "app",
                PASSWORD_PROPERTY,
                "a password of some length")));
  }

  private MQQueue open(MQQueueManager on) throws MQException {
    return on.accessQueue(
        queueName, MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET);
  }

  private static MQMessage message(String text) throws Exception {
    MQMessage message = new MQMessage();
    message.format = MQFMT_STRING;
    message.writeString(text);
    return message;
  }

  private static MQGetMessageOptions options(int options, int waitMs) {
    MQGetMessageOptions result = new MQGetMessageOptions();
    result.options = options | (waitMs > 0 ? MQGMO_WAIT : 0);
    result.waitInterval = waitMs;
    return result;
  }

  private static String get(MQQueue queue, int options, int waitMs) throws Exception {
    MQMessage message = new MQMessage();
    queue.get(message, options(options, waitMs));
    return message.readStringOfByteLength(message.getDataLength());
  }

  public void putsBrowsesAndGets() throws Exception {
    MQQueue queue = open(manager);
    queue.put(message("one"));
    MQMessage second = message("two");
    second.setIntProperty("amount", 5);
    queue.put(second);
    manager.put(queueName, message("three"));
    expect("one", get(queue, MQGMO_BROWSE_FIRST, 0));
    expect("two", get(queue, MQGMO_BROWSE_NEXT, 0));
    MQMessage byId = new MQMessage();
    byId.messageId = second.messageId;
    queue.get(byId);
    expect(5, byId.getIntProperty("amount"));
    expect("one", get(queue, 0, 0));
    expect("three", get(queue, 0, 0));
    expectReason(MQRC_NO_MSG_AVAILABLE, () -> get(queue, 0, 0));
  }

  public void waits() throws Exception {
    MQQueue queue = open(manager);
    expectReason(MQRC_NO_MSG_AVAILABLE, () -> get(queue, 0, 50));
    FutureTask<String> waiting = new FutureTask<>(() -> get(queue, 0, PATIENCE_MS));
    new Thread(waiting).start();
    ask("put", queueName + " late");
    expect("late", waiting.get());
    FutureTask<String> inhibited = new FutureTask<>(() -> get(queue, 0, PATIENCE_MS));
    new Thread(inhibited).start();
    mqsc("ALTER QLOCAL('" + queueName + "') GET(DISABLED)");
    expectReason(MQRC_GET_INHIBITED, inhibited::get);
  }

  public void commitsAndBacksOut() throws Exception {
    MQQueue queue = open(manager);
    MQPutMessageOptions inUnit = new MQPutMessageOptions();
    inUnit.options = MQPMO_SYNCPOINT;
    queue.put(message("dropped"), inUnit);
    manager.backout();
    queue.put(message("kept"), inUnit);
    manager.commit();
    expect("kept", get(queue, MQGMO_SYNCPOINT, 0));
    manager.backout();
    expect("kept", get(queue, MQGMO_SYNCPOINT, 0));
    manager.commit();
    expect(0, queue.getCurrentDepth());
  }

  public void inquiresAndSets() throws Exception {
    MQQueue queue = open(manager);
    expect(50000, queue.getMaximumDepth());
    expect(queueName, queue.getAttributeString(MQCA_Q_NAME, MQ_Q_NAME_LENGTH).trim());
    queue.setInhibitPut(MQQA_PUT_INHIBITED);
    expectReason(MQRC_PUT_INHIBITED, () -> queue.put(message("refused")));
  }

  public void movesLargeMessages() throws Exception {
    MQQueue queue = open(manager);
    for (int length : new int[] {0, 4097, 32_300, 32_748, 4_000_001}) {
      MQMessage sent = new MQMessage();
      sent.write(pattern(length));
      queue.put(sent);
      MQMessage got = new MQMessage();
      queue.get(got);
      byte[] data = new byte[got.getDataLength()];
      got.readFully(data);
      expect(pattern(length), data);
    }
  }

  public void truncates() throws Exception {
    MQQueue queue = open(manager);
    queue.put(message("0123456789"));
    expectReason(MQRC_TRUNCATED_MSG_FAILED, () -> queue.get(new MQMessage(), options(0, 0), 4));
    expect(1, queue.getCurrentDepth());
    expectReason(
        MQRC_TRUNCATED_MSG_ACCEPTED,
        () -> queue.get(new MQMessage(), options(MQGMO_ACCEPT_TRUNCATED_MSG, 0), 4));
    expect(0, queue.getCurrentDepth());
  }

  public void putsAsynchronously() throws Exception {
    MQQueue queue = open(manager);
    mqsc("ALTER QLOCAL('" + queueName + "') MAXDEPTH(2)");
    MQPutMessageOptions hurried = new MQPutMessageOptions();
    hurried.options = MQPMO_ASYNC_RESPONSE;
    manager.put(queueName, message("one"), hurried);
    queue.put(message("two"), hurried);
    queue.put(message("too many"), hurried);
    MQAsyncStatus status = manager.getAsyncStatus();
    expect(
        new int[] {2, 1, MQRC_Q_FULL},
        new int[] {status.putSuccessCount, status.putFailureCount, status.reasonCode});
  }

  public void getsReasonCodes() {
    expectReason(MQRC_UNKNOWN_CHANNEL_NAME, () -> connect("NONE"));
    expectReason(MQRC_UNKNOWN_OBJECT_NAME, () -> manager.accessQueue("NONE", MQOO_OUTPUT));
  }

  public void aLongMessageStaysIfItsReaderIsCutOff() throws Exception {
    String text = "x".repeat(3_000_000);
    MQMessage sent = message(text);
    sent.persistence = MQPER_PERSISTENT;
    for (int conversations : new int[] {10, 0}) {
      mqsc("DEFINE CHANNEL(CUT) CHLTYPE(SVRCONN) REPLACE SHARECNV(" + conversations + ")");
      int direct = port;
      port = Integer.parseInt(ask("relay", ""));
      MQQueue relayed = open(connect("CUT"));
      port = direct;
      MQQueue queue = open(manager);
      queue.put(sent);
      ask("cut_relay_after", "200000");
      expectReason(MQRC_CONNECTION_BROKEN, () -> get(relayed, MQGMO_NO_SYNCPOINT, PATIENCE_MS));
      expect(text, get(queue, 0, PATIENCE_MS));
    }
  }

  public void worksWithoutSharing() throws Exception {
    mqsc("DEFINE CHANNEL(UNSHARED) CHLTYPE(SVRCONN) SHARECNV(0)");
    MQQueueManager unshared = connect("UNSHARED");
    MQQueue queue = open(unshared);
    MQPutMessageOptions hurried = new MQPutMessageOptions();
    hurried.options = MQPMO_ASYNC_RESPONSE;
    queue.put(message("x".repeat(50_001)), hurried);
    expect("x".repeat(50_001), get(queue, 0, PATIENCE_MS));
    expectReason(MQRC_NO_MSG_AVAILABLE, () -> get(queue, 0, 10));
    unshared.disconnect();
  }

  public void subscribes() throws Exception {
    MQTopic topic = manager.accessTopic("base/news", "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
    manager.put(MQOT_TOPIC, "", null, "base/news", message("headline"));
    MQMessage got = new MQMessage();
    topic.get(got, options(0, PATIENCE_MS));
    expect("headline", got.readStringOfByteLength(got.getDataLength()));
  }

  public void sendsPcf() throws Exception {
    PCFMessageAgent agent = new PCFMessageAgent(manager);
    PCFMessage request = new PCFMessage(MQCMD_INQUIRE_Q);
    request.addParameter(MQCA_Q_NAME, queueName);
    expect(50000, agent.send(request)[0].getIntParameterValue(MQIA_MAX_Q_DEPTH));
    agent.disconnect();
  }
}
