package org.rowmill.hop;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.RowDataUtil;
import org.apache.hop.core.row.RowMeta;
import org.apache.hop.pipeline.transform.IRowHandler;

/** One run of the step for one copy of the transform: it turns batches into Hop's rows. */
final class Reading implements AutoCloseable {
  /** As PDI's legacy step has it. */
  private static final String ERROR_CODE = "AvroInput001";

  private static final int MAX_WARNINGS = 20;

  /** Rows are built column by column, so few at a time that they stay in the processor's cache. */
  private static final int CHUNK_ROWS = 128;

  private final AvroInput transform;
  private final Request request;
  private final IncomingRows incoming;
  private final IRowMeta inputMeta;
  private final int passedCount;
  private final boolean hasErrorHop;
  private final Step step;
  private final ColumnReader rowNumbers;

  private IRowMeta outputMeta;
  private ColumnReader[] readers;
  private boolean hasEnded;
  private boolean isEndedEarly;
  private long lostCount;

  Reading(AvroInput transform, Request request) throws HopException {
    this.transform = transform;
    this.request = request;
    this.incoming = request.incoming();
    this.inputMeta = incoming == null ? new RowMeta() : incoming.rowMeta();
    this.passedCount = request.passesThrough() ? inputMeta.size() : 0;
    this.hasErrorHop = transform.getTransformMeta().isDoingErrorHandling();
    this.rowNumbers = new ColumnReader(Column.plain(0, "Integer", "l"));
    this.step = request.open(hasErrorHop);
  }

  /** Takes an incoming row. Once the step has reached its row limit, the rest are passed over. */
  void add(Object[] row, boolean isLastForNow) throws HopException {
    if (hasEnded) {
      return;
    }
    incoming.add(row);
    if (isLastForNow || incoming.isBatchFull()) {
      drain(false);
    }
  }

  /** Gives the rest of the rows, after the last incoming one. */
  void finish() throws HopException {
    drain(true);
  }

  /** Gives all that the incoming rows so far yield. Returns false if that took the step's end. */
  boolean completeBatch() throws HopException {
    if (!incoming.isEmpty()) {
      drain(false);
    }
    if (incoming.isEmpty()) {
      return true;
    }
    // The step waits for a row with a schema, and only the end of its input makes it give up.
    isEndedEarly = true;
    finish();
    return false;
  }

  /** Waits a moment for a batch, and passes it on. */
  Step.Status pull() throws HopException {
    Step.Status status = step.pull();
    if (status == Step.Status.ROWS) {
      putRows(step.countRows());
    } else if (status == Step.Status.REJECTS) {
      putRejects(step.countRows());
    }
    hasEnded = status == Step.Status.END;
    step.takeWarnings(transform::logMinimal);
    return status;
  }

  void cancel() {
    step.cancel();
  }

  @Override
  public void close() {
    step.takeWarnings(transform::logMinimal);
    step.close();
    if (lostCount > MAX_WARNINGS) {
      transform.logMinimal(Messages.get("Value.More", lostCount - MAX_WARNINGS));
    }
  }

  private void drain(boolean isLast) throws HopException {
    if (hasEnded) {
      return;
    }
    incoming.push(step);
    step.flush(isLast);
    Step.Status status;
    do {
      status = pull();
    } while (status != Step.Status.NEEDS_INPUT && !hasEnded && !transform.isStopped());
    // Until it knows its columns, the step keeps the rows that it has got.
    if (hasEnded || outputMeta != null || step.getColumns() != null) {
      incoming.clear();
    }
  }

  private void describe() throws HopException {
    // Hop's hops keep the layout of their first row, so it must not be a guess.
    if (isEndedEarly && !request.hasAllTypes()) {
      throw new HopException(Messages.get("Run.NoSchemaInBatch"));
    }
    JsonNode described = step.getColumns();
    List<ColumnReader> list = new ArrayList<>();
    outputMeta = passedCount > 0 ? inputMeta.clone() : new RowMeta();
    for (Column column : Column.list(described, request)) {
      outputMeta.addValueMeta(column.toValueMeta(transform.getTransformName()));
      list.add(new ColumnReader(column));
    }
    readers = list.toArray(ColumnReader[]::new);
  }

  private void putRows(int rowCount) throws HopException {
    if (outputMeta == null) {
      describe();
    }
    loadRowNumbers(rowCount);
    for (ColumnReader reader : readers) {
      reader.load(step, rowCount);
    }
    transform.countInput(rowCount);

    for (int first = 0; first < rowCount && !transform.isStopped(); first += CHUNK_ROWS) {
      putChunk(buildRows(first, Math.min(CHUNK_ROWS, rowCount - first)));
    }
  }

  /** A row is null if it was rejected or skipped. */
  private Object[][] buildRows(int first, int count) throws HopException {
    Object[][] rows = new Object[count][];
    for (int i = 0; i < count; i++) {
      rows[i] = RowDataUtil.allocateRowData(passedCount + readers.length);
      if (passedCount > 0) {
        System.arraycopy(getIncoming(first + i), 0, rows[i], 0, passedCount);
      }
    }
    boolean isWhole = true;
    for (int i = 0; i < readers.length; i++) {
      isWhole &= readers[i].fill(rows, passedCount + i, first);
    }
    for (int i = 0; i < count && !isWhole; i++) {
      rows[i] = settleMissingValues(rows[i], first + i);
    }
    return rows;
  }

  /** Hop's putRow checks the names of all fields for each row, and once for a chunk is enough. */
  private void putChunk(Object[][] rows) throws HopException {
    IRowHandler handler = transform.getRowHandler();
    boolean logsRows = transform.isRowLevel();
    boolean isChecked = false;
    for (Object[] row : rows) {
      if (row == null || transform.isStopped()) {
        continue;
      }
      if (logsRows) {
        transform.logRowlevel(Messages.get("Run.Row", outputMeta.getString(row)));
      }
      if (isChecked) {
        handler.putRow(outputMeta, row);
      } else {
        transform.putRow(outputMeta, row);
        isChecked = true;
      }
    }
  }

  private Object[] settleMissingValues(Object[] values, int row) throws HopException {
    for (int i = 0; i < readers.length; i++) {
      if (values[passedCount + i] instanceof ColumnReader.Missing missing) {
        values[passedCount + i] = null;
        if (!settleMissingValue(row, readers[i].name(), missing.reason())) {
          return null;
        }
      }
    }
    return values;
  }

  /**
   * A value that Hop's calendar lacks fares as one that does not convert. Returns whether its row
   * goes on, with a null.
   */
  private boolean settleMissingValue(int row, String field, String why) throws HopException {
    String reason = Messages.get("Value.Missing", field, why);
    String policy = request.get("field-error");
    boolean keepsRow = policy.equalsIgnoreCase("null");
    if (hasErrorHop && !keepsRow) {
      transform.putError(inputMeta, getIncoming(row), 1, reason, field, ERROR_CODE);
    } else if (!keepsRow && !policy.equalsIgnoreCase("skip")) {
      throw new HopException(reason);
    } else if (++lostCount <= MAX_WARNINGS) {
      transform.logMinimal(Messages.get(keepsRow ? "Value.MadeNull" : "Value.Skipped", reason));
    }
    return keepsRow;
  }

  /** The step's rejects have the columns that it was given, then the reason and the field. */
  private void putRejects(int rowCount) throws HopException {
    int first = incoming == null ? 0 : incoming.countColumns();
    ColumnReader reasons = new ColumnReader(Column.plain(first, "String", "u"));
    ColumnReader fields = new ColumnReader(Column.plain(first + 1, "String", "u"));
    loadRowNumbers(rowCount);
    reasons.load(step, rowCount);
    fields.load(step, rowCount);
    for (int row = 0; row < rowCount && !transform.isStopped(); row++) {
      String reason = Declaration.reword((String) reasons.get(row));
      String field = (String) fields.get(row);
      transform.putError(inputMeta, getIncoming(row), 1, reason, field, ERROR_CODE);
    }
  }

  private void loadRowNumbers(int rowCount) {
    if (incoming != null) {
      rowNumbers.load(step, rowCount);
    }
  }

  /** The incoming row behind a row of the batch. A fault of a file has none. */
  private Object[] getIncoming(int row) {
    Object number = incoming == null ? null : rowNumbers.get(row);
    return number == null ? new Object[inputMeta.size()] : incoming.get((Long) number);
  }
}
