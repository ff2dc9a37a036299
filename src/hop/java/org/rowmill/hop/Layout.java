package org.rowmill.hop;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.RowMeta;
import org.apache.hop.core.row.value.ValueMetaBinary;
import org.apache.hop.core.row.value.ValueMetaNone;
import org.apache.hop.core.variables.IVariables;

/** Finds the fields that the transform adds, before any row moves. */
final class Layout {
  /** Hop asks on its designer's thread. With a field table, the files add only details. */
  private static final Duration WAIT_WITH_TABLE = Duration.ofSeconds(3);

  private static final Duration WAIT = Duration.ofSeconds(30);

  /** With all that are true or false, these decide the columns of a field table. */
  private static final Set<String> OF_THE_TABLE =
      Set.of(Settings.FIELDS, Settings.LOOKUPS, "siblings", Settings.PDI);

  private static final String NO_DATA = "no data";

  private Layout() {}

  /**
   * The fields as the schemas have them or, where those are not at hand, as the field table does.
   *
   * @param input the incoming fields, or null if no hop brings rows
   */
  static List<IValueMeta> find(
      Settings settings, IVariables variables, IRowMeta input, String origin) throws HopException {
    Request request = new Request(settings, variables, input);
    List<Column> columns;
    try {
      columns = describe(request, request.hasAllTypes() ? WAIT_WITH_TABLE : WAIT);
    } catch (HopException e) {
      // An earlier action may write the files, or a parameter name them.
      if (!request.hasAllTypes()) {
        throw e;
      }
      columns = null;
    }
    if (columns != null) {
      return columns.stream().map(column -> column.toValueMeta(origin)).toList();
    }
    return request.lines().isEmpty() ? List.of() : findInTable(settings, variables, input, origin);
  }

  /** Null if the columns depend on incoming rows. */
  static List<Column> describe(Request request) throws HopException {
    return describe(request, WAIT);
  }

  private static List<Column> describe(Request request, Duration wait) throws HopException {
    try (Step step = request.open(false)) {
      CompletableFuture<Void> deadline = new CompletableFuture<>();
      deadline
          .completeOnTimeout(null, wait.toMillis(), TimeUnit.MILLISECONDS)
          .thenRun(step::cancel);
      try {
        return awaitColumns(step) ? Column.list(step.getColumns(), request) : null;
      } catch (HopException e) {
        throw deadline.isDone()
            ? new HopException(Messages.get("Layout.TimedOut", wait.toSeconds()))
            : e;
      } finally {
        deadline.cancel(false);
      }
    }
  }

  /** The step still names the columns, as if for data from a field in which none comes. */
  private static List<IValueMeta> findInTable(
      Settings settings, IVariables variables, IRowMeta input, String origin) throws HopException {
    Settings alone = settings.copy();
    Map<String, Declaration> declarations = Declaration.ofStep();
    for (String name : settings.names()) {
      String kind = declarations.getOrDefault(name, Declaration.UNKNOWN).kind();
      if (!OF_THE_TABLE.contains(name) && !kind.equals("boolean")) {
        alone.remove(name);
      }
    }
    alone.set(Settings.SOURCE_FIELD, NO_DATA);
    IRowMeta fields = input == null ? new RowMeta() : input.clone();
    fields.addValueMeta(new ValueMetaBinary(NO_DATA));

    Request request = new Request(alone, variables, fields);
    List<IValueMeta> metas = new ArrayList<>();
    try (Step step = request.open(false)) {
      step.flush(true);
      awaitColumns(step);
      for (Column column : Column.list(step.getColumns(), request)) {
        boolean isOpen =
            metas.size() < request.lines().size()
                && request.lines().get(metas.size()).type().isEmpty();
        metas.add(isOpen ? new ValueMetaNone(column.name()) : column.toValueMeta(origin));
      }
    }
    return metas;
  }

  private static boolean awaitColumns(Step step) throws HopException {
    Step.Status status;
    do {
      status = step.describe();
    } while (status == Step.Status.TIMEOUT);
    return status == Step.Status.OK;
  }
}
