package org.rowmill.hop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hop.core.exception.HopException;

/**
 * One run of Rowmill's Avro Input step: {@code rowmill-embed.h} in Java. One thread at a time makes
 * the calls, but any may cancel.
 */
final class Step implements AutoCloseable {
  /** How long a call waits before it returns {@link Status#TIMEOUT}. */
  private static final int WAIT_MILLIS = 100;

  private static final Status[] STATUSES = Status.values();
  private static final ObjectMapper JSON = new ObjectMapper();

  /** In the order of {@code MillEmbedStatus}. A call that fails throws instead. */
  enum Status {
    OK,
    ROWS,
    REJECTS,
    NEEDS_INPUT,
    TIMEOUT,
    END,
    FAILED
  }

  private enum Text {
    DECLARATION,
    COLUMNS,
    ANSWER,
    WARNING,
    ERROR
  }

  private final VfsFiles files;
  private long handle;

  /**
   * Reads nothing yet.
   *
   * @param input the names and Arrow formats of the incoming columns, in turn; none for a source
   */
  Step(
      JsonNode settings,
      Map<String, String> variables,
      String timeZone,
      List<String> input,
      boolean hasErrorHop,
      VfsFiles files)
      throws HopException {
    List<String> texts = new ArrayList<>(List.of(settings.toString(), timeZone));
    variables.forEach((name, value) -> texts.addAll(List.of(name, value)));
    NativeLibrary.load();
    this.files = files;
    this.handle = open(join(texts), join(input), hasErrorHop);
  }

  JsonNode getDeclaration() throws HopException {
    String declaration = getText(Text.DECLARATION);
    if (declaration == null) {
      throw NativeLibrary.unfit(getText(Text.ERROR));
    }
    return parse(declaration);
  }

  /** Works out the columns, which {@link #getColumns} has once this returns OK. */
  Status describe() throws HopException {
    return check(describe(live(), files, WAIT_MILLIS));
  }

  /** Null until they are known. */
  JsonNode getColumns() {
    return parse(getText(Text.COLUMNS));
  }

  /** The answer, or null if there is none yet. The rows pushed so far are the sample. */
  JsonNode query(String name) throws HopException {
    Status status = check(query(live(), files, name.getBytes(UTF_8), WAIT_MILLIS));
    return status == Status.OK ? parse(getText(Text.ANSWER)) : null;
  }

  /**
   * Hands over a batch of incoming rows.
   *
   * @param starts where each column's three Arrow buffers start in {@code data}, or -1
   */
  void push(int rowCount, byte[] data, int[] starts) throws HopException {
    check(push(live(), rowCount, data, starts));
  }

  void flush(boolean isLast) {
    flush(live(), isLast);
  }

  /** Fetches a batch, which lasts until the next pull. */
  Status pull() throws HopException {
    return check(pull(live(), files, WAIT_MILLIS));
  }

  int countRows() {
    return countRows(live());
  }

  /** Copies the start of one of the batch's Arrow buffers. Returns false if it has none such. */
  boolean copyBuffer(int column, int buffer, byte[] target, int sizeBytes) {
    return copyBuffer(live(), column, buffer, target, sizeBytes);
  }

  /** Copies a column of floats as doubles that have the same text. */
  void copyFloats(int column, byte[] target) {
    copyFloats(live(), column, target);
  }

  void takeWarnings(Consumer<String> consumer) {
    for (String warning; (warning = getText(Text.WARNING)) != null; ) {
      consumer.accept(Declaration.reword(warning));
    }
  }

  synchronized void cancel() {
    if (handle != 0) {
      cancel(handle);
      files.cancel();
    }
  }

  @Override
  public void close() {
    long closing;
    synchronized (this) {
      cancel();
      closing = handle;
      handle = 0;
    }
    if (closing != 0) {
      close(closing, files);
      files.shutDown();
    }
  }

  private long live() {
    if (handle == 0) {
      throw new IllegalStateException("The step is closed");
    }
    return handle;
  }

  private Status check(int status) throws HopException {
    if (STATUSES[status] == Status.FAILED) {
      throw new HopException(Declaration.reword(getText(Text.ERROR)));
    }
    return STATUSES[status];
  }

  private String getText(Text which) {
    byte[] bytes = text(live(), which.ordinal());
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  private static JsonNode parse(String json) {
    try {
      return json == null ? null : JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** As C strings, one after the other. */
  private static byte[] join(List<String> texts) throws HopException {
    StringBuilder joined = new StringBuilder();
    for (String text : texts) {
      if (text.indexOf('\0') >= 0) {
        throw new HopException(Messages.get("Step.Nul"));
      }
      joined.append(text).append('\0');
    }
    return joined.toString().getBytes(UTF_8);
  }

  private static native long open(byte[] texts, byte[] input, boolean hasErrorHop);

  private static native void close(long handle, VfsFiles files);

  private static native void cancel(long handle);

  private static native byte[] text(long handle, int which);

  private static native int describe(long handle, VfsFiles files, int timeoutMillis);

  private static native int query(long handle, VfsFiles files, byte[] name, int timeoutMillis);

  private static native int push(long handle, int rowCount, byte[] data, int[] starts);

  private static native void flush(long handle, boolean isLast);

  private static native int pull(long handle, VfsFiles files, int timeoutMillis);

  private static native int countRows(long handle);

  private static native boolean copyBuffer(
      long handle, int column, int buffer, byte[] target, int sizeBytes);

  private static native void copyFloats(long handle, int column, byte[] target);
}
