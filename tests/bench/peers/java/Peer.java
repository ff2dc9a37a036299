import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Apache Avro's Java library as a peer: the fast reader, one reused record, and no conversion of
 * logical types. ../../readers.py describes the variables and the output.
 */
public final class Peer {
  private static final int CONFLUENT_PREFIX_BYTES = 5;
  private static final long WARM_UP_NANOS = 1_000_000_000L;
  private static final GenericData MODEL = new GenericData().setFastReaderEnabled(true);

  private final Schema schema;
  private final List<String[]> paths = new ArrayList<>();
  private long records;
  private long checksum;

  private Peer() throws IOException {
    String file = setting("SCHEMA");
    schema = file.isEmpty() ? null : new Schema.Parser().parse(new File(file));
    if (!setting("CHECK").isEmpty()) {
      for (String path : setting("PATHS").split(",")) {
        paths.add(path.replace("[*]", ".*").split("\\."));
      }
    }
  }

  private static String setting(String name) {
    return System.getenv("BENCH_" + name);
  }

  private static byte[] bytesOf(Object value) {
    ByteBuffer buffer = (ByteBuffer) value;
    return Arrays.copyOfRange(buffer.array(), buffer.position(), buffer.limit());
  }

  private static long digest(Object value, String[] steps, int step) {
    long sum = 0;
    if (value instanceof GenericRecord record) {
      return digest(record.get(steps[step]), steps, step + 1);
    } else if (value instanceof List<?> items) {
      return items.stream().mapToLong(item -> digest(item, steps, step + 1)).sum();
    } else if (value == null) {
      return 0;
    } else if (value instanceof Float || value instanceof Double) {
      sum = Double.doubleToLongBits(((Number) value).doubleValue());
    } else if (value instanceof Number number) {
      sum = number.longValue();
    } else if (value instanceof Boolean flag) {
      sum = flag ? 1 : 0;
    } else if (value instanceof ByteBuffer) {
      sum = new BigInteger(bytesOf(value)).longValue();
    } else {
      for (byte each : value.toString().getBytes(StandardCharsets.UTF_8)) {
        sum += each & 0xff;
      }
    }
    return sum + 1;
  }

  private void take(GenericRecord record) {
    records++;
    for (int i = 0; i < paths.size(); i++) {
      checksum += (i + 1) * digest(record, paths.get(i), 0);
    }
  }

  private static void readContainers(File input, Schema wanted, Consumer<GenericRecord> sink)
      throws IOException {
    File[] files = input.isDirectory() ? input.listFiles() : new File[] {input};
    Arrays.sort(files);
    var datums = new GenericDatumReader<GenericRecord>(null, wanted, MODEL);
    for (File file : files) {
      try (var reader = new DataFileReader<>(file, datums)) {
        GenericRecord record = null;
        while (reader.hasNext()) {
          record = reader.next(record);
          sink.accept(record);
        }
      }
    }
  }

  private void readMessages(List<byte[]> messages) throws IOException {
    var datums = new GenericDatumReader<GenericRecord>(schema, schema, MODEL);
    BinaryDecoder decoder = null;
    GenericRecord record = null;
    for (byte[] message : messages) {
      int size = message.length - CONFLUENT_PREFIX_BYTES;
      decoder = DecoderFactory.get().binaryDecoder(message, CONFLUENT_PREFIX_BYTES, size, decoder);
      record = datums.read(record, decoder);
      take(record);
    }
  }

  private void readJson(File input) throws IOException {
    var datums = new GenericDatumReader<GenericRecord>(schema, schema, MODEL);
    try (InputStream stream = new FileInputStream(input)) {
      Decoder decoder = DecoderFactory.get().jsonDecoder(schema, stream);
      for (GenericRecord record = null; ; take(record)) {
        record = datums.read(record, decoder);
      }
    } catch (EOFException end) {
      // The decoder has no other way to say that the datums are over.
    }
  }

  private void copy(File input) throws IOException {
    var datums = new GenericDatumReader<GenericRecord>(null, null, MODEL);
    try (var reader = new DataFileReader<>(input, datums);
        var writer = new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(null, MODEL))) {
      writer.create(reader.getSchema(), new File(setting("OUTPUT")));
      for (GenericRecord record = null; reader.hasNext(); records++) {
        record = reader.next(record);
        writer.append(record);
      }
    }
  }

  /** Returns the seconds that the task took. */
  private double run(File input) throws IOException {
    String task = setting("TASK");
    List<byte[]> messages = new ArrayList<>();
    if (task.equals("messages")) {
      readContainers(input, null, envelope -> messages.add(bytesOf(envelope.get("message"))));
      System.gc();
    }
    records = 0;
    checksum = 0;
    long start = System.nanoTime();
    switch (task) {
      case "messages" -> readMessages(messages);
      case "copy" -> copy(input);
      case "json-datums" -> readJson(input);
      default -> readContainers(input, schema, this::take);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  public static void main(String[] arguments) throws IOException {
    Peer peer = new Peer();
    String warmUp = setting("WARM_UP");
    for (long end = System.nanoTime() + WARM_UP_NANOS; !warmUp.isEmpty(); ) {
      peer.run(new File(warmUp));
      if (System.nanoTime() > end) {
        break;
      }
    }
    double seconds = peer.run(new File(setting("INPUT")));
    System.out.println(seconds + " " + peer.records + " " + Long.toUnsignedString(peer.checksum));
  }
}
