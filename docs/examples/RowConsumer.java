import io.wakeline.event.Event;
import io.wakeline.event.EventDecoder;
import java.util.HashMap;
import java.util.Map;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;

/** Keeps a table in memory, and prints each change. Arguments: SERVICE_URL ROW_TOPIC. */
public class RowConsumer {
  public static void main(String[] arguments) throws Exception {
    EventDecoder decoder = new EventDecoder();
    Map<String, Map<String, Object>> rowsByKey = new HashMap<>();
    try (var client = PulsarClient.builder().serviceUrl(arguments[0]).build();
        var reader =
            client
                .newReader(Schema.AUTO_CONSUME())
                .topic(arguments[1])
                .startMessageId(MessageId.earliest)
                .readCompacted(true)
                .create()) {
      while (true) {
        var message = reader.readNext();
        if (decoder.decode(message) instanceof Event.Upsert upsert) {
          rowsByKey.put(message.getKey(), upsert.row());
          System.out.println("upsert " + upsert.row());
        } else {
          System.out.println("delete " + rowsByKey.remove(message.getKey()));
        }
      }
    }
  }
}
