import static com.ibm.mq.constants.CMQXC.*;

import com.ibm.mq.jms.MQConnectionFactory;
import java.util.List;
import java.util.Random;
import javax.jms.*;

/** What the client and the channel each ask for, and what then crosses the network. */
public class Compression extends JmsScenarios {
  private static final int LENGTH = 200_000;

  public Compression() throws JMSException {}

  /**
   * Sends and receives, and says whether that took much less than the message's length each way.
   */
  private boolean compresses(String attributes, Integer... methods) throws Exception {
    MQConnectionFactory factory = factoryFor("PACKED", attributes);
    factory.setPort(Integer.parseInt(ask("relay", "")));
    factory.setMsgCompList(List.of(methods));
    factory.setHdrCompList(List.of(MQCOMPRESS_SYSTEM, MQCOMPRESS_NONE));
    try (Connection packed = connect(factory)) {
      Session own = packed.createSession(false, Session.AUTO_ACKNOWLEDGE);
      byte[] noise = new byte[LENGTH + 1];
      new Random(1).nextBytes(noise);
      byte[] mixed = pattern(LENGTH + 2);
      System.arraycopy(noise, 0, mixed, 20_000, 100_000);
      for (byte[] data : List.of(new byte[0], pattern(1), noise, mixed)) roundTrip(own, data);
      ask("relayed_bytes", "");
      roundTrip(own, pattern(LENGTH));
      String[] counts = ask("relayed_bytes", "").split(" ");
      boolean up = Integer.parseInt(counts[0]) < LENGTH / 4;
      expect(up, Integer.parseInt(counts[1]) < LENGTH / 4);
      return up;
    }
  }

  private void roundTrip(Session own, byte[] data) throws JMSException {
    BytesMessage sent = own.createBytesMessage();
    sent.writeBytes(data);
    try (MessageProducer producer = own.createProducer(queue());
        MessageConsumer consumer = own.createConsumer(queue())) {
      producer.send(sent);
      BytesMessage got = (BytesMessage) consumer.receive(PATIENCE_MS);
      byte[] bytes = new byte[(int) got.getBodyLength()];
      got.readBytes(bytes);
      expect(data, bytes);
    }
  }

  public void connectsToAChannelWithoutIt() throws Exception {
    expect(false, compresses("", MQCOMPRESS_ZLIBFAST, MQCOMPRESS_NONE));
  }

  public void goesBothWaysOnASharedSocket() throws Exception {
    expect(true, compresses("COMPMSG(ANY)", MQCOMPRESS_ZLIBFAST, MQCOMPRESS_NONE));
  }

  public void goesBothWaysOnASocketOfItsOwn() throws Exception {
    expect(
        true, compresses("COMPMSG(RLE,ZLIBHIGH) SHARECNV(0)", MQCOMPRESS_RLE, MQCOMPRESS_ZLIBHIGH));
  }

  public void isNotForcedOnAClient() throws Exception {
    expect(false, compresses("COMPMSG(ZLIBFAST)", MQCOMPRESS_NONE));
  }
}
