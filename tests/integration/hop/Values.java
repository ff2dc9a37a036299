import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.row.RowMeta;
import org.apache.hop.core.row.value.ValueMetaFactory;
import org.apache.hop.core.row.value.ValueMetaString;

/** Hop's fields and values, to and from JSON. */
final class Values {
  private Values() {}

  static List<Object> describe(IRowMeta row) {
    List<Object> fields = new ArrayList<>();
    for (IValueMeta meta : row.getValueMetaList()) {
      fields.add(
          Map.of(
              "name", meta.getName(),
              "type", meta.getTypeDesc(),
              "length", meta.getLength(),
              "precision", meta.getPrecision(),
              "mask", Objects.toString(meta.getConversionMask(), "")));
    }
    return fields;
  }

  /** From names to types. The type Lazy is text that is not converted yet, as CSV input gives. */
  static IRowMeta toRowMeta(JsonNode fields) throws Exception {
    IRowMeta row = new RowMeta();
    for (String name : (Iterable<String>) fields::fieldNames) {
      String type = fields.path(name).asText();
      IValueMeta meta = new ValueMetaString(name);
      if (type.equals("Lazy")) {
        meta.setStorageType(IValueMeta.STORAGE_TYPE_BINARY_STRING);
        meta.setStorageMetadata(new ValueMetaString(name));
      } else {
        meta = ValueMetaFactory.createValueMeta(name, ValueMetaFactory.getIdForValueMeta(type));
      }
      row.addValueMeta(meta);
    }
    return row;
  }

  static Object fromJson(IValueMeta meta, JsonNode json) throws Exception {
    if (json.isNull()) {
      return null;
    }
    if (meta.isStorageBinaryString()) {
      return json.asText().getBytes(StandardCharsets.UTF_8);
    }
    return switch (meta.getType()) {
      case IValueMeta.TYPE_STRING -> json.asText();
      case IValueMeta.TYPE_INTEGER -> json.asLong();
      case IValueMeta.TYPE_NUMBER -> json.asDouble();
      case IValueMeta.TYPE_BOOLEAN -> json.asBoolean();
      case IValueMeta.TYPE_BINARY -> json.binaryValue();
      case IValueMeta.TYPE_BIGNUMBER -> new BigDecimal(json.asText());
      case IValueMeta.TYPE_DATE -> new Date(json.asLong());
      case IValueMeta.TYPE_TIMESTAMP -> new Timestamp(json.asLong());
      case IValueMeta.TYPE_INET -> InetAddress.getLoopbackAddress();
      default -> new StringBuilder(json.asText());
    };
  }

  /** Fails if the value's class is not that of its type. */
  static Object toJson(IValueMeta meta, Object value) throws Exception {
    if (value == null) {
      return null;
    }
    if (meta.isStorageBinaryString()) {
      return meta.getString(value);
    }
    if (value.getClass() != meta.getNativeDataTypeClass()) {
      throw new IllegalStateException(meta + " holds a " + value.getClass());
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value instanceof Date date ? show(date) : value;
  }

  /** As the JVM's calendar has it, with nine places, and with 1 BC as the year 0. */
  private static String show(Date date) {
    Calendar calendar = new GregorianCalendar();
    calendar.setTime(date);
    int year = calendar.get(Calendar.YEAR);
    year = calendar.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year;
    int nanos =
        date instanceof Timestamp timestamp
            ? timestamp.getNanos()
            : calendar.get(Calendar.MILLISECOND) * 1_000_000;
    String sign = year < 0 ? "-" : year > 9999 ? "+" : "";
    return String.format("%s%04d-%tm-%<td %<tT.%09d", sign, Math.abs(year), calendar, nanos);
  }
}
