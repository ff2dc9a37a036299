import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.apache.hop.core.Const;
import org.apache.hop.core.HopEnvironment;
import org.apache.hop.core.ICheckResult;
import org.apache.hop.core.ProgressNullMonitorListener;
import org.apache.hop.core.logging.HopLogStore;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.core.variables.Variables;
import org.apache.hop.core.xml.XmlHandler;
import org.apache.hop.metadata.serializer.memory.MemoryMetadataProvider;
import org.apache.hop.pipeline.PipelineMeta;

/** Hop for the tests: it answers each line of JSON on its input with one on its output. */
public final class Driver {
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  interface Handler {
    Object answer(JsonNode request) throws Exception;
  }

  private Driver() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream out = System.out;
    System.setOut(System.err);
    HopEnvironment.init();
    HopLogStore.getAppender().setMaxNrLines(2000);
    serve(out, Driver::answer);
  }

  static void serve(PrintStream out, Handler handler) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      Object answer;
      try {
        answer = Map.of("answer", handler.answer(JSON.readTree(line)));
      } catch (Exception | LinkageError e) {
        answer = Map.of("exception", Const.getStackTracker(e));
      }
      out.println(JSON.writeValueAsString(answer));
      out.flush();
    }
    Runtime.getRuntime().halt(0);
  }

  private static Object answer(JsonNode request) throws Exception {
    if (request.path("do").asText().equals("measure")) {
      return measure(request.path("library").asText());
    }
    TimeZone.setDefault(TimeZone.getTimeZone(request.path("zone").asText("UTC")));
    IVariables variables = new Variables();
    request
        .path("variables")
        .fields()
        .forEachRemaining(each -> variables.setVariable(each.getKey(), each.getValue().asText()));
    MemoryMetadataProvider metadata = new MemoryMetadataProvider();
    PipelineMeta pipeline =
        new PipelineMeta(
            XmlHandler.loadXmlString(request.path("xml").asText(), "pipeline"), metadata);
    pipeline.setMetadataProvider(metadata);
    return switch (request.path("do").asText()) {
      case "save" -> pipeline.getXml(variables);
      case "fields" -> Values.describe(pipeline.getTransformFields(variables, "Read"));
      case "verify" -> verify(pipeline, variables);
      default -> new Run(pipeline, variables, request).execute();
    };
  }

  private static Object verify(PipelineMeta pipeline, IVariables variables) {
    List<ICheckResult> remarks = new ArrayList<>();
    pipeline.findTransform("Read").setSelected(true);
    pipeline.checkTransforms(
        remarks,
        true,
        new ProgressNullMonitorListener(),
        variables,
        pipeline.getMetadataProvider());
    return remarks.stream().map(each -> List.of(each.getType(), each.getText())).toList();
  }

  /** The process's threads by name, its descriptors, and its native memory. */
  private static Object measure(String library) throws Exception {
    List<String> threads = new ArrayList<>();
    try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
      for (Path task : tasks.toList()) {
        try {
          threads.add(Files.readString(task.resolve("comm")).strip());
        } catch (IOException e) {
          threads.add("ending");
        }
      }
    }
    long descriptors =
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getOpenFileDescriptorCount();
    System.load(library);
    return Map.of("threads", threads, "descriptors", descriptors, "bytes", mallocBytes());
  }

  private static native long mallocBytes();
}
