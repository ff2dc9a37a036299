import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Answers each line of its input, an Avro file and a schema file with a tab between them, of which
 * either may be empty. The answer is a line: the records as a list in Avro's JSON encoding, or "!"
 * and an error.
 */
public final class AvroJudge {
  private AvroJudge() {}

  /** Runs until the input ends. */
  public static void main(String[] arguments) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      String[] paths = line.split("\t", -1);
      try {
        Schema schema = paths[1].isEmpty() ? null : new Schema.Parser().parse(new File(paths[1]));
        out.println(paths[0].isEmpty() ? "[]" : read(new File(paths[0]), schema));
      } catch (IOException | RuntimeException e) {
        out.println("!" + e.toString().replace('\n', ' '));
      }
    }
  }

  private static String read(File file, Schema wanted) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileReader<Object> reader =
        new DataFileReader<>(file, new GenericDatumReader<>(null, wanted))) {
      Schema schema = wanted == null ? reader.getSchema() : wanted;
      GenericDatumWriter<Object> writer = new GenericDatumWriter<>(schema);
      Encoder encoder = EncoderFactory.get().jsonEncoder(schema, bytes);
      for (Object datum : reader) {
        writer.write(datum, encoder);
      }
      encoder.flush();
    }
    return "[" + bytes.toString(StandardCharsets.UTF_8).replace('\n', ',') + "]";
  }
}
