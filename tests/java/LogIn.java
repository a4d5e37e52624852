import com.ibm.mq.MQException;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.constants.CMQC;
import java.util.Hashtable;

/** Connects as app to port 1414 of a host, on each channel in turn, and prints the reason codes. */
public class LogIn {
  /** The arguments are the host, the password and the channels. */
  public static void main(String[] args) {
    for (int i = 2; i < args.length; i++) {
      for (boolean withMqcsp : new boolean[] {true, false}) {
        Hashtable<String, Object> settings = new Hashtable<>();
        settings.put(CMQC.HOST_NAME_PROPERTY, args[0]);
        settings.put(CMQC.CHANNEL_PROPERTY, args[i]);
        settings.put(CMQC.USER_ID_PROPERTY, "app");
        settings.put(CMQC.PASSWORD_PROPERTY, args[1]);
        settings.put(CMQC.USE_MQCSP_AUTHENTICATION_PROPERTY, withMqcsp);
        try {
          new MQQueueManager("QM1", settings).disconnect();
          System.out.println(0);
        } catch (MQException refusal) {
          System.out.println(refusal.reasonCode);
        }
      }
    }
  }
}
