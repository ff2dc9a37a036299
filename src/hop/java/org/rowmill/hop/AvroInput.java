package org.rowmill.hop;

import java.util.concurrent.locks.ReentrantLock;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.pipeline.Pipeline;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.BaseTransform;
import org.apache.hop.pipeline.transform.TransformMeta;

/** The transform as Hop drives it: on a thread of its own, or batch by batch on another's. */
public final class AvroInput extends BaseTransform<AvroInputMeta, AvroInputData> {
  /** Held while a call uses {@link #reading}, so that Stop closes it only in between. */
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Reading reading;
  private boolean hasInput;

  private interface Work {
    boolean run() throws HopException;
  }

  /** Hop makes one for each copy. */
  public AvroInput(
      TransformMeta transformMeta,
      AvroInputMeta meta,
      AvroInputData data,
      int copyNr,
      PipelineMeta pipelineMeta,
      Pipeline pipeline) {
    super(transformMeta, meta, data, copyNr, pipelineMeta, pipeline);
  }

  @Override
  public boolean init() {
    try {
      Declaration.ofStep();
    } catch (HopException e) {
      logError(Messages.of(e));
      return false;
    }
    return super.init();
  }

  @Override
  public boolean processRow() throws HopException {
    if (first) {
      first = false;
      hasInput = !getInputRowSets().isEmpty();
    }
    // The single-threaded executor calls once for each row that waits, so this takes just one.
    Object[] row = hasInput ? getRow() : null;
    boolean goesOn = attempt(() -> hasInput ? takeRow(row) : readFiles());
    if (!goesOn && getErrors() == 0) {
      setOutputDone();
    }
    return goesOn;
  }

  /** Kafka Consumer commits its offsets after this, so no row may be left in the step. */
  @Override
  public void batchComplete() throws HopException {
    attempt(
        () -> {
          if (hasInput && reading != null && !reading.completeBatch()) {
            closeReading();
          }
          return true;
        });
  }

  @Override
  public void finishBundle() throws HopException {
    batchComplete();
  }

  @Override
  public void stopRunning() {
    Reading current = reading;
    if (current != null) {
      current.cancel();
    }
    closeIfStopped();
  }

  @Override
  public void dispose() {
    lock.lock();
    try {
      closeReading();
    } finally {
      lock.unlock();
    }
    super.dispose();
  }

  /** Adds to the counter Input, and logs it as often as the run configuration asks. */
  void countInput(int rowCount) {
    long count = getLinesInput();
    for (int i = 0; i < rowCount; i++) {
      if (checkFeedback(++count)) {
        logBasic(Messages.get("Run.Progress", count));
      }
    }
    setLinesInput(count);
  }

  private boolean readFiles() throws HopException {
    if (reading == null) {
      Request request = new Request(meta.readSettings(), this, null);
      request.share(getCopy(), getTransformMeta().getCopies(this));
      reading = new Reading(this, request);
    }
    return reading.pull() != Step.Status.END;
  }

  private boolean takeRow(Object[] row) throws HopException {
    if (row == null) {
      if (reading != null) {
        reading.finish();
      }
      return false;
    }
    if (reading == null) {
      reading = new Reading(this, new Request(meta.readSettings(), this, getInputRowMeta()));
    }
    // Rows gather only while more are waiting, so a slow stream is not held up.
    reading.add(row, rowsetInputSize() == 0);
    return true;
  }

  /** Returns false once the transform has ended, failed or been stopped. */
  private boolean attempt(Work work) throws HopException {
    lock.lock();
    try {
      return !isStopped() && work.run();
    } catch (HopException e) {
      // Kafka Consumer may clear the error and go on, which opens the step anew.
      closeReading();
      if (!isStopped()) {
        fail(e);
      }
      return false;
    } finally {
      lock.unlock();
      closeIfStopped();
    }
  }

  /** Whoever runs a single-threaded pipeline counts the exception, and decides whether it ends. */
  private void fail(HopException fault) throws HopException {
    logError(Messages.of(fault));
    if (getPipelineMeta().getPipelineType() == PipelineMeta.PipelineType.SingleThreaded) {
      throw fault;
    }
    setErrors(1);
    stopAll();
    setOutputDone();
  }

  /** A single-threaded pipeline that is stopped may never be disposed of. */
  private void closeIfStopped() {
    if (isStopped() && !lock.isHeldByCurrentThread() && lock.tryLock()) {
      try {
        closeReading();
      } finally {
        lock.unlock();
      }
    }
  }

  private void closeReading() {
    Reading closing = reading;
    reading = null;
    if (closing != null) {
      closing.close();
    }
  }
}
