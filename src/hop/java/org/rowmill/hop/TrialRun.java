package org.rowmill.hop;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.core.xml.XmlHandler;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.ITransformMeta;
import org.apache.hop.pipeline.transform.TransformMeta;
import org.apache.hop.pipeline.transforms.dummy.DummyMeta;
import org.apache.hop.ui.core.dialog.EnterTextDialog;
import org.apache.hop.ui.pipeline.dialog.PipelinePreviewProgressDialog;
import org.eclipse.swt.widgets.Shell;

/**
 * The first rows that a transform gives in a copy of its pipeline. Only the transforms that lead to
 * it run, so nothing after it is written.
 *
 * @param rowMeta null if there are no rows
 */
record TrialRun(IRowMeta rowMeta, List<Object[]> rows, String log) {
  /**
   * Runs behind Hop's progress window. Returns null if that was cancelled, or the log of a failure
   * was shown.
   *
   * @param standIn what runs in the place of the transform {@code name}
   */
  static TrialRun run(
      Shell shell,
      IVariables variables,
      PipelineMeta original,
      String name,
      ITransformMeta standIn,
      int rowCount)
      throws HopException {
    PipelineMeta copy = isolate(variables, original, name, standIn);
    PipelinePreviewProgressDialog progress =
        new PipelinePreviewProgressDialog(
            shell, variables, copy, new String[] {name}, new int[] {rowCount});
    progress.open();
    if (progress.isCancelled() || progress.getPipelineDebugMeta() == null) {
      return null;
    }
    if (progress.getPipeline().getErrors() > 0) {
      EnterTextDialog log =
          new EnterTextDialog(
              shell,
              Messages.get("System.Dialog.PreviewError.Title"),
              Messages.get("System.Dialog.PreviewError.Message"),
              progress.getLoggingText(),
              true);
      log.setReadOnly();
      log.open();
      return null;
    }
    return new TrialRun(
        progress.getPreviewRowsMeta(name),
        progress.getPreviewRows(name),
        progress.getLoggingText());
  }

  /** The others become dummies and stay, since a transform before this one may name them. */
  private static PipelineMeta isolate(
      IVariables variables, PipelineMeta original, String name, ITransformMeta standIn)
      throws HopException {
    PipelineMeta copy =
        new PipelineMeta(
            XmlHandler.loadXmlString(original.getXml(variables), PipelineMeta.XML_TAG),
            original.getMetadataProvider());
    copy.setFilename(original.getFilename());
    copy.setMetadataProvider(original.getMetadataProvider());

    TransformMeta own = copy.findTransform(name);
    Set<TransformMeta> leading = new HashSet<>();
    Deque<TransformMeta> open = new ArrayDeque<>(List.of(own));
    while (!open.isEmpty()) {
      for (TransformMeta previous : copy.findPreviousTransforms(open.pop(), true)) {
        if (leading.add(previous)) {
          open.push(previous);
        }
      }
    }
    for (TransformMeta transform : copy.getTransforms()) {
      if (!leading.contains(transform)) {
        transform.setTransform(transform == own ? standIn : new DummyMeta());
      }
    }
    own.setCopies(1);
    return copy;
  }
}
