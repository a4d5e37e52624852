package tenace.junit;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.json.JSONObject;

/** The non-persistent messages that a crash or a restart has purged. */
public final class Purge {
  /** One of them. */
  public static final class Message {
    private final JSONObject told;

    private Message(JSONObject told) {
      this.told = told;
    }

    /** The queue that it was on. */
    public String queue() {
      return told.getString("queue");
    }

    /** As {@code getJMSMessageID()} gave it. */
    public String messageId() {
      return "ID:" + told.getString("messageId").toLowerCase(Locale.ROOT);
    }

    /** Up to 16 KiB of it; null if it was not text. */
    public String text() {
      return told.optString("text", null);
    }

    /** What made it non-persistent. */
    public String why() {
      return told.getString("why");
    }

    @Override
    public String toString() {
      return queue() + " " + messageId() + " (" + why() + ")";
    }
  }

  private final List<Message> messages = new ArrayList<>();
  private final Map<String, Long> unlisted = new TreeMap<>();

  Purge(String json) {
    JSONObject told = new JSONObject(json);
    told.getJSONArray("purged").forEach(one -> messages.add(new Message((JSONObject) one)));
    JSONObject counts = told.getJSONObject("unlisted");
    counts.keySet().forEach(queue -> unlisted.put(queue, counts.getLong(queue)));
  }

  /** By queue, and in their order there. */
  public List<Message> messages() {
    return messages;
  }

  /** How many more each queue lost, such as uncommitted ones. */
  public Map<String, Long> unlisted() {
    return unlisted;
  }
}
