import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.exception.HopTransformException;
import org.apache.hop.core.logging.HopLogStore;
import org.apache.hop.core.logging.LoggingObjectType;
import org.apache.hop.core.logging.SimpleLoggingObject;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.RowProducer;
import org.apache.hop.pipeline.SingleThreadedPipelineExecutor;
import org.apache.hop.pipeline.engines.local.LocalPipelineEngine;
import org.apache.hop.pipeline.transform.ITransform;
import org.apache.hop.pipeline.transform.RowAdapter;

/**
 * One run of a pipeline. Batches of rows go into its transform In, and those that reach Out and Bad
 * are collected. {@code hop_host.py} describes the request.
 */
final class Run {
  private static final int PATIENCE_SECONDS = 60;

  private final LocalPipelineEngine engine;
  private final JsonNode request;
  private final Map<String, Object> result = Collections.synchronizedMap(new HashMap<>());
  private final List<Object> rows = Collections.synchronizedList(new ArrayList<>());
  private final List<Object> rejects = Collections.synchronizedList(new ArrayList<>());
  private final List<Integer> countsAfterBatches = new ArrayList<>();
  private final Map<Object, String> injected = Collections.synchronizedMap(new IdentityHashMap<>());
  private final Semaphore arrivals = new Semaphore(0);
  private RowProducer producer;

  Run(PipelineMeta pipeline, IVariables variables, JsonNode request) {
    if (request.path("single").asBoolean()) {
      pipeline.setPipelineType(PipelineMeta.PipelineType.SingleThreaded);
    }
    this.request = request;
    this.engine =
        new LocalPipelineEngine(
            pipeline, variables, new SimpleLoggingObject("test", LoggingObjectType.GENERAL, null));
  }

  Map<String, Object> execute() throws Exception {
    engine.setMetadataProvider(engine.getPipelineMeta().getMetadataProvider());
    try {
      engine.prepareExecution();
    } catch (HopException e) {
      return report(1);
    }
    listen("Out", "fields", rows);
    listen("Bad", "reject_fields", rejects);
    producer = request.has("input") ? engine.addRowProducer("In", 0) : null;
    engine.startThreads();
    return report(request.path("single").asBoolean() ? runOnThisThread() : runOnThreads());
  }

  private long runOnThreads() throws Exception {
    for (JsonNode batch : request.path("batches")) {
      inject(batch);
      if (request.has("awaits_rows")) {
        awaitRows(batch.size());
      }
    }
    if (request.has("stop_after_rows")) {
      awaitRows(request.path("stop_after_rows").asInt());
      engine.stopAll();
    } else if (request.has("stop_after_fifo")) {
      Files.readAllBytes(Path.of(request.path("stop_after_fifo").asText()));
      engine.stopAll();
    } else if (producer != null) {
      producer.finished();
    }
    long start = System.nanoTime();
    for (ITransform copy : engine.getTransforms("Read")) {
      while (copy.isRunning() && engine.isStopped()) {
        Thread.sleep(1);
      }
    }
    result.put("seconds_to_stop", (System.nanoTime() - start) / 1e9);
    engine.waitUntilFinished();
    return engine.getErrors();
  }

  /** As Kafka Consumer does, which also goes on after an error. */
  private long runOnThisThread() throws Exception {
    SingleThreadedPipelineExecutor executor = new SingleThreadedPipelineExecutor(engine, true);
    long errors = executor.init() ? 0 : 1;
    for (JsonNode batch : request.path("batches")) {
      inject(batch);
      try {
        executor.oneIteration();
      } catch (HopException e) {
        result.put("thrown", e.getMessage());
      }
      errors += Math.min(executor.getErrors(), 1);
      executor.clearError();
      countsAfterBatches.add(rows.size() + rejects.size());
    }
    if (request.has("is_abandoned")) {
      engine.stopAll();
    } else {
      executor.dispose();
    }
    return errors;
  }

  private void awaitRows(int count) throws InterruptedException {
    if (!arrivals.tryAcquire(count, PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      engine.stopAll();
      throw new IllegalStateException("The rows did not come");
    }
  }

  private void inject(JsonNode batch) throws Exception {
    IRowMeta meta = Values.toRowMeta(request.path("input"));
    for (JsonNode json : batch) {
      Object[] row = new Object[meta.size()];
      for (int i = 0; i < row.length; i++) {
        row[i] = Values.fromJson(meta.getValueMeta(i), json.get(i));
        if (request.has("tracks_objects")) {
          injected.put(row[i], "the same " + meta.getValueMeta(i).getName());
        }
      }
      while (!producer.putRow(meta, row, false) && !engine.isStopped()) {
        Thread.onSpinWait();
      }
    }
  }

  private void listen(String name, String fieldsKey, List<Object> target) {
    for (ITransform transform : engine.getTransforms(name)) {
      transform.addRowListener(
          new RowAdapter() {
            @Override
            public void rowReadEvent(IRowMeta meta, Object[] row) throws HopTransformException {
              result.computeIfAbsent(fieldsKey, key -> Values.describe(meta));
              target.add(toJson(meta, row));
              arrivals.release();
            }
          });
    }
  }

  private List<Object> toJson(IRowMeta meta, Object[] row) throws HopTransformException {
    List<Object> values = new ArrayList<>();
    try {
      for (int i = 0; i < meta.size(); i++) {
        if (injected.containsKey(row[i])) {
          values.add(injected.get(row[i]));
        } else if (request.has("as_text")) {
          values.add(meta.getString(row, i));
        } else {
          values.add(Values.toJson(meta.getValueMeta(i), row[i]));
        }
      }
    } catch (Exception e) {
      throw new HopTransformException(e);
    }
    return values;
  }

  private Map<String, Object> report(long errors) {
    List<Object> counters = new ArrayList<>();
    for (ITransform copy : engine.getTransforms("Read")) {
      counters.add(
          Map.of(
              "input", copy.getLinesInput(),
              "read", copy.getLinesRead(),
              "written", copy.getLinesWritten(),
              "rejected", copy.getLinesRejected()));
    }
    result.put("errors", errors);
    result.put("rows", rows);
    result.put("rejects", rejects);
    result.put("counters", counters);
    result.put("counts_after_batches", countsAfterBatches);
    result.put("log", HopLogStore.getAppender().getBuffer(engine.getLogChannelId(), false));
    HopLogStore.discardLines(engine.getLogChannelId(), true);
    return result;
  }
}
