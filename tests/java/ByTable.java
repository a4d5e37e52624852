import com.ibm.mq.MQQueueManager;
import com.ibm.mq.constants.CMQC;
import java.net.URI;

/** Connects to QM1 by the channel table at a URL, and prints the depth of Q. */
public class ByTable {
  public static void main(String[] args) throws Exception {
    MQQueueManager queueManager = new MQQueueManager("QM1", URI.create(args[0]).toURL());
    System.out.println(queueManager.accessQueue("Q", CMQC.MQOO_INQUIRE).getCurrentDepth());
    queueManager.disconnect();
  }
}
