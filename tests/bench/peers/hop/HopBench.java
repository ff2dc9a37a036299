import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.avro.Schema;
import org.apache.hop.core.HopEnvironment;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.variables.Variables;
import org.apache.hop.core.xml.XmlHandler;
import org.apache.hop.metadata.serializer.memory.MemoryMetadataProvider;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.engines.local.LocalPipelineEngine;
import org.apache.hop.pipeline.transform.RowAdapter;

/**
 * usage: HopBench rowmill|peer|floor PIPELINE DATA SCHEMA RUNS
 *
 * <p>Runs a pipeline, with the peer in the place of its transform Read if so told. It prints the
 * count of rows and the CPU seconds of the process for each run, and then a checksum of the rows.
 */
public final class HopBench {
  private HopBench() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream out = System.out;
    System.setOut(System.err);
    HopEnvironment.init();
    MemoryMetadataProvider metadata = new MemoryMetadataProvider();
    String xml = Files.readString(Path.of(arguments[1]));
    PipelineMeta pipeline = new PipelineMeta(XmlHandler.loadXmlString(xml, "pipeline"), metadata);
    pipeline.setMetadataProvider(metadata);
    if (!arguments[0].equals("rowmill")) {
      IRowMeta fields = pipeline.getTransformFields(new Variables(), "Read");
      Schema schema = new Schema.Parser().parse(new File(arguments[3]));
      File data = arguments[0].equals("peer") ? new File(arguments[2]) : null;
      pipeline.findTransform("Read").setTransform(new HopPeer.Meta(data, schema, fields));
    }

    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    for (int i = 0; i < Integer.parseInt(arguments[4]); i++) {
      LocalPipelineEngine engine = prepare(pipeline);
      long start = system.getProcessCpuTime();
      long count = run(engine);
      out.println(count + " " + (system.getProcessCpuTime() - start) / 1e9);
    }
    out.println(checksum(pipeline));
    Runtime.getRuntime().halt(0);
  }

  private static LocalPipelineEngine prepare(PipelineMeta pipeline) throws HopException {
    LocalPipelineEngine engine = new LocalPipelineEngine(pipeline);
    engine.prepareExecution();
    return engine;
  }

  private static long run(LocalPipelineEngine engine) throws HopException {
    engine.startThreads();
    engine.waitUntilFinished();
    if (engine.getErrors() > 0) {
      throw new HopException("The pipeline failed");
    }
    return engine.getTransform("Out", 0).getLinesRead();
  }

  private static long checksum(PipelineMeta pipeline) throws HopException {
    AtomicLong sum = new AtomicLong();
    LocalPipelineEngine engine = prepare(pipeline);
    engine
        .getTransform("Out", 0)
        .addRowListener(
            new RowAdapter() {
              @Override
              public void rowReadEvent(IRowMeta meta, Object[] row) {
                sum.set(31 * sum.get() + Arrays.hashCode(row));
              }
            });
    run(engine);
    return sum.get();
  }
}
