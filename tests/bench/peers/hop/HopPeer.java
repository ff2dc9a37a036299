import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.RowDataUtil;
import org.apache.hop.pipeline.Pipeline;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.BaseTransform;
import org.apache.hop.pipeline.transform.BaseTransformMeta;
import org.apache.hop.pipeline.transform.ITransform;
import org.apache.hop.pipeline.transform.ITransformData;
import org.apache.hop.pipeline.transform.TransformMeta;
import org.apache.hop.pipeline.transforms.dummy.DummyData;

/**
 * A transform written for the two workloads alone, with Avro Java's fast reader: one reused record,
 * a reader's schema that has only the wanted fields, and fields taken by position.
 */
final class HopPeer extends BaseTransform<HopPeer.Meta, DummyData> {
  private static final int FLOOR_ROWS = 3_000_000;

  private final ZoneId zone = ZoneId.systemDefault();

  static final class Meta extends BaseTransformMeta<HopPeer, DummyData> {
    private final File file;
    private final Schema schema;
    private final IRowMeta rowMeta;

    Meta(File file, Schema schema, IRowMeta rowMeta) {
      this.file = file;
      this.schema = schema;
      this.rowMeta = rowMeta;
    }

    @Override
    public ITransform createTransform(
        TransformMeta transform, ITransformData data, int copy, PipelineMeta meta, Pipeline run) {
      return new HopPeer(transform, this, (DummyData) data, meta, run);
    }
  }

  private HopPeer(
      TransformMeta transform, Meta meta, DummyData data, PipelineMeta graph, Pipeline run) {
    super(transform, meta, data, 0, graph, run);
  }

  @Override
  public boolean processRow() throws HopException {
    if (meta.file == null) {
      return putSameRow();
    }
    GenericData model = new GenericData().setFastReaderEnabled(true);
    boolean isFlat = meta.schema.getName().equals("Event");
    try (DataFileReader<GenericRecord> reader =
        new DataFileReader<>(meta.file, new GenericDatumReader<>(null, meta.schema, model))) {
      GenericRecord record = null;
      while (reader.hasNext()) {
        record = reader.next(record);
        if (isFlat) {
          putEvent(record);
        } else {
          putOrderLines(record);
        }
      }
    } catch (IOException e) {
      throw new HopException(e);
    }
    setOutputDone();
    return false;
  }

  /** The floor: what Hop alone takes to move a row into a Dummy. */
  private boolean putSameRow() throws HopException {
    Object[] row = RowDataUtil.allocateRowData(meta.rowMeta.size());
    for (int i = 0; i < FLOOR_ROWS; i++) {
      getRowHandler().putRow(meta.rowMeta, row);
    }
    setOutputDone();
    return false;
  }

  private void putEvent(GenericRecord event) throws HopException {
    Object[] row = RowDataUtil.allocateRowData(12);
    ByteBuffer amount = (ByteBuffer) event.get(6);
    byte[] unscaled = Arrays.copyOfRange(amount.array(), amount.position(), amount.limit());
    row[0] = event.get(0);
    row[1] = new Timestamp((Long) event.get(1));
    row[2] = Date.from(LocalDate.ofEpochDay((Integer) event.get(2)).atStartOfDay(zone).toInstant());
    row[3] = (long) (Integer) event.get(3);
    row[4] = event.get(4).toString();
    row[5] = event.get(5).toString();
    row[6] = new BigDecimal(new BigInteger(unscaled), 2);
    row[7] = event.get(7);
    // By its text, as PDI does and as Avro Input does, so that 1.1 stays 1.1.
    row[8] = Double.valueOf(event.get(8).toString());
    row[9] = event.get(9);
    row[10] = event.get(10) == null ? null : event.get(10).toString();
    row[11] = event.get(11);
    putRow(meta.rowMeta, row);
  }

  private void putOrderLines(GenericRecord order) throws HopException {
    GenericRecord customer = (GenericRecord) order.get(1);
    String name = customer.get(0).toString();
    String city = ((GenericRecord) customer.get(1)).get(0).toString();
    for (Object each : (List<?>) order.get(2)) {
      GenericRecord item = (GenericRecord) each;
      Object[] row = RowDataUtil.allocateRowData(6);
      row[0] = order.get(0);
      row[1] = name;
      row[2] = city;
      row[3] = item.get(0).toString();
      row[4] = (long) (Integer) item.get(1);
      row[5] = item.get(2);
      putRow(meta.rowMeta, row);
    }
  }
}
