package org.rowmill.hop;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.hop.core.IProgressMonitor;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.ui.core.dialog.ProgressMonitorDialog;
import org.eclipse.swt.widgets.Shell;

/** Asks the step for the lines of a field table, off the designer's thread. */
final class FieldQuery {
  /** An answer that comes sooner needs no progress window. */
  private static final int QUIET_MILLIS = 500;

  private static final int POLL_MILLIS = 100;

  private FieldQuery() {}

  /**
   * Returns null if the user cancelled.
   *
   * @param sample incoming rows, for schemas that come with them
   */
  static List<Map<String, String>> ask(Shell shell, Request request, List<Object[]> sample)
      throws HopException {
    Step step = request.open(false);
    CompletableFuture<JsonNode> answer =
        CompletableFuture.supplyAsync(
            () -> query(step, request, sample), task -> new Thread(task, "Get fields").start());
    try {
      if (!await(answer, QUIET_MILLIS)) {
        new ProgressMonitorDialog(shell).run(true, monitor -> watch(answer, monitor));
      }
      return answer.isDone() ? toLines(answer.join()) : null;
    } catch (CompletionException | InvocationTargetException | InterruptedException e) {
      throw e.getCause() instanceof HopException fault ? fault : new HopException(e);
    } finally {
      step.cancel();
    }
  }

  private static JsonNode query(Step step, Request request, List<Object[]> sample) {
    try (step) {
      for (Object[] row : sample) {
        request.incoming().add(row);
      }
      if (!sample.isEmpty()) {
        request.incoming().push(step);
      }
      JsonNode answer;
      do {
        answer = step.query(Settings.FIELDS);
      } while (answer == null);
      return answer;
    } catch (HopException e) {
      throw new CompletionException(e);
    }
  }

  private static void watch(CompletableFuture<?> answer, IProgressMonitor monitor) {
    monitor.beginTask(Messages.get("Dialog.GettingFields"), 1);
    boolean isDone = false;
    while (!isDone && !monitor.isCanceled()) {
      isDone = await(answer, POLL_MILLIS);
    }
    monitor.done();
  }

  private static boolean await(CompletableFuture<?> answer, int millis) {
    return answer
        .handle((result, fault) -> true)
        .completeOnTimeout(false, millis, TimeUnit.MILLISECONDS)
        .join();
  }

  private static List<Map<String, String>> toLines(JsonNode answer) {
    List<Map<String, String>> lines = new ArrayList<>();
    for (JsonNode object : answer) {
      Map<String, String> line = new LinkedHashMap<>();
      object.fieldNames().forEachRemaining(name -> line.put(name, object.path(name).asText()));
      lines.add(line);
    }
    return lines;
  }
}
