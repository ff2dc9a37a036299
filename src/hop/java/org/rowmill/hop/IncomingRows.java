package org.rowmill.hop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;

/**
 * The rows that came in and that the step has not finished with. The step gets each row's number
 * and the fields that its settings name, so that all other values stay the objects they are.
 */
final class IncomingRows {
  static final String ROW_NUMBER = "Hop's row number";

  private static final int BATCH_ROWS = 1024;
  private static final int BATCH_BYTES = 4 << 20;
  private static final int BUFFERS = 3;

  private final IRowMeta rowMeta;
  private final List<Field> fields = new ArrayList<>();
  private final List<Object[]> rows = new ArrayList<>();
  private int pushedCount;
  private long waitingBytes;

  /** A column for the step, with the values that wait for the next push: Long or byte[]. */
  private record Field(String name, int index, boolean isInteger, List<Object> values) {}

  /** A name that no incoming field has is left for the step to report. */
  IncomingRows(IRowMeta rowMeta, Collection<String> names) {
    this.rowMeta = rowMeta;
    fields.add(new Field(ROW_NUMBER, -1, true, new ArrayList<>()));
    for (String name : names) {
      int index = rowMeta.indexOfValue(name);
      if (index >= 0) {
        boolean isInteger = rowMeta.getValueMeta(index).isInteger();
        fields.add(new Field(name, index, isInteger, new ArrayList<>()));
      }
    }
  }

  IRowMeta rowMeta() {
    return rowMeta;
  }

  int countColumns() {
    return fields.size();
  }

  /** The columns' names and Arrow formats, in turn. */
  List<String> describe() {
    List<String> texts = new ArrayList<>();
    for (Field field : fields) {
      texts.add(field.name());
      if (field.isInteger()) {
        texts.add("l");
      } else {
        texts.add(rowMeta.getValueMeta(field.index()).isBinary() ? "z" : "u");
      }
    }
    return texts;
  }

  void add(Object[] row) throws HopException {
    for (Field field : fields) {
      Object value = field.index() < 0 ? Long.valueOf(rows.size()) : read(field.index(), row);
      field.values().add(value);
      waitingBytes += value instanceof byte[] bytes ? bytes.length : 0;
    }
    rows.add(row);
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  boolean isBatchFull() {
    return rows.size() - pushedCount >= BATCH_ROWS || waitingBytes >= BATCH_BYTES;
  }

  Object[] get(long number) {
    return rows.get((int) number);
  }

  /** Gives the step the rows that it has not had yet. */
  void push(Step step) throws HopException {
    int count = rows.size() - pushedCount;
    if (count == 0) {
      return;
    }
    // Beside its bytes a value takes under 9, and each buffer under 16 for its end and padding.
    long sizeBytes = waitingBytes + fields.size() * (9L * count + 16 * BUFFERS);
    ByteBuffer data = ByteBuffer.allocate(Math.toIntExact(sizeBytes));
    int[] starts = new int[fields.size() * BUFFERS];
    data.order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < fields.size(); i++) {
      write(fields.get(i), data, starts, i * BUFFERS);
    }
    pushedCount = rows.size();
    waitingBytes = 0;
    step.push(count, data.array(), starts);
  }

  /** For when the step has given all that the rows yield. Numbers then start again. */
  void clear() {
    rows.clear();
    fields.forEach(field -> field.values().clear());
    pushedCount = 0;
    waitingBytes = 0;
  }

  private Object read(int index, Object[] row) throws HopException {
    IValueMeta meta = rowMeta.getValueMeta(index);
    if (meta.isInteger()) {
      return meta.getInteger(row[index]);
    }
    if (meta.isBinary()) {
      return meta.getBinary(row[index]);
    }
    // To Hop, empty text is null unless it is told otherwise.
    return meta.isNull(row[index]) ? null : meta.getString(row[index]).getBytes(UTF_8);
  }

  private static void write(Field field, ByteBuffer data, int[] starts, int at) {
    List<Object> values = field.values();
    byte[] validity = new byte[(values.size() + 7) / 8];
    for (int row = 0; row < values.size(); row++) {
      validity[row >> 3] |= (byte) (values.get(row) == null ? 0 : 1 << (row & 7));
    }
    starts[at] = align(data);
    data.put(validity);

    starts[at + 1] = align(data);
    if (field.isInteger()) {
      values.forEach(value -> data.putLong(value == null ? 0 : (Long) value));
      starts[at + 2] = -1;
    } else {
      int end = 0;
      data.putInt(end);
      for (Object value : values) {
        end += value == null ? 0 : ((byte[]) value).length;
        data.putInt(end);
      }
      starts[at + 2] = align(data);
      values.stream().filter(value -> value != null).forEach(value -> data.put((byte[]) value));
    }
    values.clear();
  }

  private static int align(ByteBuffer data) {
    return data.position((data.position() + 7) & -8).position();
  }
}
