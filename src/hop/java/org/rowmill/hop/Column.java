package org.rowmill.hop;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.value.ValueMetaBigNumber;
import org.apache.hop.core.row.value.ValueMetaBinary;
import org.apache.hop.core.row.value.ValueMetaBoolean;
import org.apache.hop.core.row.value.ValueMetaDate;
import org.apache.hop.core.row.value.ValueMetaInteger;
import org.apache.hop.core.row.value.ValueMetaNumber;
import org.apache.hop.core.row.value.ValueMetaString;
import org.apache.hop.core.row.value.ValueMetaTimestamp;

/**
 * One of the step's columns.
 *
 * @param index its place in the step's batches
 * @param type Rowmill's row type, or Date where a step from PDI asks for one with a time of day
 * @param storage its Arrow format, without parameters
 * @param mask from the field table, or empty
 */
record Column(
    int index,
    String name,
    String type,
    String storage,
    int length,
    int scale,
    boolean isLocal,
    String mask) {

  /** The step also has masks that are words, which say how a value is stored. */
  private static final String NO_PATTERN = "(?i)|epoch-\\w+|base64|hex";

  /** The columns that follow the incoming row's number, if there is one. */
  static List<Column> list(JsonNode described, Request request) {
    List<Column> columns = new ArrayList<>();
    for (int i = request.incoming() == null ? 0 : 1; i < described.size(); i++) {
      JsonNode column = described.get(i);
      Request.Line line =
          columns.size() < request.lines().size()
              ? request.lines().get(columns.size())
              : new Request.Line("", "");
      columns.add(
          new Column(
              i,
              column.path("name").asText(),
              line.type().equalsIgnoreCase("Date") ? "Date" : column.path("type").asText(),
              column.path("storage").asText(),
              column.path("length").asInt(-1),
              column.path("scale").asInt(),
              column.path("local").asBoolean(),
              line.format()));
    }
    return columns;
  }

  /** A column of the step's own making, such as a row number or the reason for a reject. */
  static Column plain(int index, String type, String storage) {
    return new Column(index, "", type, storage, -1, 0, false, "");
  }

  IValueMeta toValueMeta(String origin) {
    IValueMeta meta =
        switch (type) {
          case "Integer" -> new ValueMetaInteger(name);
          case "Number" -> new ValueMetaNumber(name);
          case "BigNumber" -> new ValueMetaBigNumber(name);
          case "Boolean" -> new ValueMetaBoolean(name);
          case "Binary" -> new ValueMetaBinary(name);
          case "Date" -> new ValueMetaDate(name);
          case "Time", "Timestamp" -> new ValueMetaTimestamp(name);
          default -> new ValueMetaString(name);
        };
    if (storage.equals("d:")) {
      meta.setLength(length, scale);
    }
    String shown = mask.matches(NO_PATTERN) ? defaultMask() : mask;
    if (shown != null) {
      meta.setConversionMask(shown);
    }
    meta.setOrigin(origin);
    return meta;
  }

  /** Where Hop's own would pad or round a decimal, or give a day a time. */
  private String defaultMask() {
    return switch (storage) {
      case "d:" -> scale > 0 ? "0." + "0".repeat(scale) : "0";
      case "tdD" -> "yyyy-MM-dd";
      default -> null;
    };
  }
}
