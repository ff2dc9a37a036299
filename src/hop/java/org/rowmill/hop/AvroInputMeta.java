package org.rowmill.hop;

import java.util.ArrayList;
import java.util.List;
import org.apache.hop.core.CheckResult;
import org.apache.hop.core.ICheckResult;
import org.apache.hop.core.annotations.Transform;
import org.apache.hop.core.exception.HopException;
import org.apache.hop.core.exception.HopTransformException;
import org.apache.hop.core.row.IRowMeta;
import org.apache.hop.core.row.IValueMeta;
import org.apache.hop.core.variables.IVariables;
import org.apache.hop.metadata.api.HopMetadataProperty;
import org.apache.hop.metadata.api.IHopMetadataProvider;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.transform.BaseTransformMeta;
import org.apache.hop.pipeline.transform.TransformMeta;

/**
 * What a pipeline file says of the transform: the step's settings by name or, until it is edited,
 * the tags of a step that came from PDI. Both are replaced and never changed, so clones share them.
 */
@Transform(
    id = "RowmillAvroInput,AvroInputNew",
    name = "i18n::AvroInput.Name",
    description = "i18n::AvroInput.Description",
    keywords = "i18n::AvroInput.Keywords",
    categoryDescription = "i18n:org.apache.hop.pipeline.transform:BaseTransform.Category.Input",
    image = "avro-input.svg")
public final class AvroInputMeta extends BaseTransformMeta<AvroInput, AvroInputData> {
  @HopMetadataProperty(groupKey = "settings", key = "setting")
  private List<SavedSetting> settings = new ArrayList<>();

  @HopMetadataProperty(inline = true)
  private PdiStep pdi;

  public List<SavedSetting> getSettings() {
    return settings;
  }

  /** A secret that a file had as plain text is one from here on. */
  public void setSettings(List<SavedSetting> settings) {
    try {
      this.settings =
          settings.isEmpty() ? settings : Settings.load(settings).save(Declaration.ofStep());
    } catch (HopException e) {
      // A pipeline opens and saves without the native library. Running it says what is missing.
      this.settings = settings;
    }
  }

  public PdiStep getPdi() {
    return pdi;
  }

  public void setPdi(PdiStep pdi) {
    this.pdi = pdi == null || pdi.isAbsent() ? null : pdi;
  }

  /** Settings that a file has beside PDI's tags go before those. */
  Settings readSettings() {
    Settings own = Settings.load(settings);
    if (pdi != null) {
      own.addMissing(PdiImport.translate(pdi));
    }
    return own;
  }

  void writeSettings(Settings edited) throws HopException {
    settings = edited.save(Declaration.ofStep());
    pdi = null;
  }

  @Override
  public boolean supportsErrorHandling() {
    return true;
  }

  @Override
  public void getFields(
      IRowMeta row,
      String name,
      IRowMeta[] info,
      TransformMeta nextTransform,
      IVariables variables,
      IHopMetadataProvider metadataProvider)
      throws HopTransformException {
    Settings read = readSettings();
    if (!read.has(Settings.SOURCE) && !read.has(Settings.SOURCE_FIELD)) {
      return;
    }
    try {
      IRowMeta input = row.isEmpty() ? null : row;
      List<IValueMeta> own = Layout.find(read, variables, input, name);
      if (!new Request(read, variables, input).passesThrough()) {
        row.clear();
      }
      own.forEach(row::addValueMeta);
    } catch (HopException e) {
      throw new HopTransformException(name + ": " + Messages.of(e));
    }
  }

  @Override
  public void check(
      List<ICheckResult> remarks,
      PipelineMeta pipelineMeta,
      TransformMeta transformMeta,
      IRowMeta previous,
      String[] input,
      String[] output,
      IRowMeta info,
      IVariables variables,
      IHopMetadataProvider metadataProvider) {
    int kind = ICheckResult.TYPE_RESULT_OK;
    String text;
    try {
      Request request = new Request(readSettings(), variables, input.length > 0 ? previous : null);
      List<Column> columns = Layout.describe(request);
      if (columns != null || request.hasAllTypes()) {
        text =
            Messages.get("Check.Good", columns == null ? request.lines().size() : columns.size());
      } else {
        kind = ICheckResult.TYPE_RESULT_WARNING;
        text = Messages.get("Check.ColumnsFromRows");
      }
    } catch (HopException e) {
      kind = ICheckResult.TYPE_RESULT_ERROR;
      text = Messages.of(e);
    }
    remarks.add(new CheckResult(kind, text, transformMeta));
  }
}
