package org.rowmill.hop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Date;
import org.apache.hop.core.exception.HopException;

/** Makes Hop's values from the Arrow buffers of one column, batch after batch. */
final class ColumnReader {
  private static final VarHandle INT = view(int[].class);
  private static final VarHandle LONG = view(long[].class);
  private static final int MAX_DECIMAL128_DIGITS = 38;
  private static final int CACHED_STRINGS = 32;
  private static final int SLOT_MASK = CACHED_STRINGS - 1;

  /** Stands for a value that Hop's calendar lacks. */
  record Missing(String reason) {}

  /** Each with the bytes that a value takes in the second buffer. */
  private enum Kind {
    STRING(4),
    BINARY(4),
    DECIMAL_TEXT(4),
    BOOLEAN(0),
    INT(4),
    LONG(8),
    FLOAT(8),
    DOUBLE(8),
    DECIMAL128(16),
    DECIMAL256(32),
    DATE(4),
    TIME_MILLIS(4),
    MOMENT_MILLIS(8),
    MOMENT_MICROS(8),
    MOMENT_NANOS(8);

    private final int widthBytes;

    Kind(int widthBytes) {
      this.widthBytes = widthBytes;
    }
  }

  private final Column column;
  private final Kind kind;
  private final boolean isLocal;
  private final boolean isDate;
  private final WallClock clock = new WallClock();

  private boolean hasNulls;
  private boolean isWhole;
  private byte[] validity = {};
  private byte[] values = {};
  private byte[] data = {};

  ColumnReader(Column column) throws HopException {
    this.column = column;
    this.kind = findKind(column);
    this.isLocal = column.isLocal() || column.type().equals("Time");
    this.isDate = column.type().equals("Date");
  }

  String name() {
    return column.name();
  }

  /** Copies the column out of the batch that the step gave last. */
  void load(Step step, int rowCount) {
    int bitmapBytes = (rowCount + 7) / 8;
    validity = reserve(validity, bitmapBytes);
    hasNulls = step.copyBuffer(column.index(), 0, validity, bitmapBytes);

    boolean hasOffsets = kind == Kind.STRING || kind == Kind.BINARY || kind == Kind.DECIMAL_TEXT;
    int sizeBytes =
        kind == Kind.BOOLEAN ? bitmapBytes : (rowCount + (hasOffsets ? 1 : 0)) * kind.widthBytes;
    values = reserve(values, sizeBytes);
    if (kind == Kind.FLOAT) {
      step.copyFloats(column.index(), values);
    } else {
      step.copyBuffer(column.index(), 1, values, sizeBytes);
    }
    if (hasOffsets) {
      data = reserve(data, intAt(rowCount));
      step.copyBuffer(column.index(), 2, data, intAt(rowCount));
    }
  }

  /**
   * Puts the values from row {@code first} on into the place {@code at} of {@code rows}. A loop for
   * each kind keeps the dispatch off the single value. Returns false if any is {@link Missing}.
   */
  boolean fill(Object[][] rows, int at, int first) {
    isWhole = true;
    switch (kind) {
      case STRING -> fillStrings(rows, at, first);
      case INT, LONG -> fillIntegers(rows, at, first);
      case FLOAT, DOUBLE -> fillNumbers(rows, at, first);
      default -> {
        for (int i = 0; i < rows.length; i++) {
          rows[i][at] = get(first + i);
        }
      }
    }
    return isWhole;
  }

  /** The value of a row, null, or {@link Missing}. */
  Object get(int row) {
    if (isNull(row)) {
      return null;
    }
    try {
      return switch (kind) {
        case STRING -> new String(data, intAt(row), intAt(row + 1) - intAt(row), UTF_8);
        case BINARY -> Arrays.copyOfRange(data, intAt(row), intAt(row + 1));
        case DECIMAL_TEXT -> decimalTextAt(row);
        case BOOLEAN -> Boolean.valueOf(bitAt(values, row));
        case INT, LONG -> Long.valueOf(integerAt(row));
        case FLOAT, DOUBLE -> Double.valueOf(Double.longBitsToDouble(longAt(row)));
        case DECIMAL128, DECIMAL256 -> decimalAt(row);
        case DATE -> new Date(clock.ofDay(intAt(row)));
        case TIME_MILLIS -> moment(intAt(row), 0);
        case MOMENT_MILLIS -> moment(longAt(row), 0);
        case MOMENT_MICROS ->
            moment(Math.floorDiv(longAt(row), 1000), Math.floorMod(longAt(row), 1000) * 1000);
        case MOMENT_NANOS ->
            moment(Math.floorDiv(longAt(row), 1_000_000), Math.floorMod(longAt(row), 1_000_000));
      };
    } catch (DateTimeException e) {
      isWhole = false;
      return new Missing(e.getMessage());
    }
  }

  /**
   * Allocation is most of the cost, so equal strings share an object: those of an enum, and those
   * that an expansion repeats. The cache is new for each call, which keeps stores into it cheap for
   * the garbage collector.
   */
  private void fillStrings(Object[][] rows, int at, int first) {
    String[] cached = new String[CACHED_STRINGS];
    int[] cachedRows = new int[CACHED_STRINGS];
    for (int i = 0, row = first; i < rows.length; i++, row++) {
      if (isNull(row)) {
        continue;
      }
      int start = intAt(row);
      int end = intAt(row + 1);
      int slot = end == start ? 0 : (data[start] * 5 + data[end - 1] + end - start) & SLOT_MASK;
      int other = cachedRows[slot];
      if (cached[slot] == null
          || intAt(other + 1) - intAt(other) != end - start
          || !Arrays.equals(data, start, end, data, intAt(other), intAt(other + 1))) {
        cached[slot] = new String(data, start, end - start, UTF_8);
        cachedRows[slot] = row;
      }
      rows[i][at] = cached[slot];
    }
  }

  private void fillIntegers(Object[][] rows, int at, int first) {
    Long last = 0L;
    for (int i = 0, row = first; i < rows.length; i++, row++) {
      if (!isNull(row)) {
        long value = integerAt(row);
        last = last == value ? last : Long.valueOf(value);
        rows[i][at] = last;
      }
    }
  }

  private void fillNumbers(Object[][] rows, int at, int first) {
    for (int i = 0, row = first; i < rows.length; i++, row++) {
      if (!isNull(row)) {
        rows[i][at] = Double.longBitsToDouble(longAt(row));
      }
    }
  }

  private boolean isNull(int row) {
    return hasNulls && !bitAt(validity, row);
  }

  private long integerAt(int row) {
    return kind == Kind.INT ? intAt(row) : longAt(row);
  }

  private long longAt(int row) {
    return (long) LONG.get(values, row * 8);
  }

  private int intAt(int row) {
    return (int) INT.get(values, row * 4);
  }

  private Date moment(long millis, int furtherNanos) {
    long shown = isLocal ? clock.ofLocal(millis) : clock.ofInstant(millis);
    if (isDate) {
      return new Date(shown);
    }
    Timestamp timestamp = new Timestamp(shown);
    timestamp.setNanos(timestamp.getNanos() + furtherNanos);
    return timestamp;
  }

  private BigDecimal decimalTextAt(int row) {
    return new BigDecimal(new String(data, intAt(row), intAt(row + 1) - intAt(row), ISO_8859_1));
  }

  private BigDecimal decimalAt(int row) {
    if (kind == Kind.DECIMAL128 && longAt(2 * row + 1) == longAt(2 * row) >> 63) {
      return BigDecimal.valueOf(longAt(2 * row), column.scale());
    }
    byte[] bigEndian = new byte[kind.widthBytes];
    for (int i = 0; i < bigEndian.length; i++) {
      bigEndian[i] = values[(row + 1) * bigEndian.length - 1 - i];
    }
    return new BigDecimal(new BigInteger(bigEndian), column.scale());
  }

  private static Kind findKind(Column column) throws HopException {
    return switch (column.storage()) {
      case "u" -> column.type().equals("BigNumber") ? Kind.DECIMAL_TEXT : Kind.STRING;
      case "z" -> Kind.BINARY;
      case "b" -> Kind.BOOLEAN;
      case "i" -> Kind.INT;
      case "l" -> Kind.LONG;
      case "f" -> Kind.FLOAT;
      case "g" -> Kind.DOUBLE;
      case "d:" -> column.length() > MAX_DECIMAL128_DIGITS ? Kind.DECIMAL256 : Kind.DECIMAL128;
      case "tdD" -> Kind.DATE;
      case "ttm" -> Kind.TIME_MILLIS;
      case "tsm:" -> Kind.MOMENT_MILLIS;
      case "ttu", "tsu:" -> Kind.MOMENT_MICROS;
      case "ttn", "tsn:" -> Kind.MOMENT_NANOS;
      default -> throw new HopException(Messages.get("Column.NoType", column.name()));
    };
  }

  private static boolean bitAt(byte[] bitmap, int row) {
    return (bitmap[row >> 3] >> (row & 7) & 1) != 0;
  }

  private static byte[] reserve(byte[] buffer, int sizeBytes) {
    return buffer.length >= sizeBytes ? buffer : new byte[sizeBytes];
  }

  private static VarHandle view(Class<?> arrayClass) {
    return MethodHandles.byteArrayViewVarHandle(arrayClass, ByteOrder.LITTLE_ENDIAN);
  }
}
