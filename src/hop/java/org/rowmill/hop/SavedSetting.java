package org.rowmill.hop;

import java.util.ArrayList;
import java.util.List;
import org.apache.hop.metadata.api.HopMetadataProperty;

/**
 * A setting as a pipeline file has it. A list has one of these for each item, and a table has one
 * with cells for each line.
 */
public class SavedSetting extends SavedValue {
  @HopMetadataProperty(key = "cell")
  private List<SavedValue> cells = new ArrayList<>();

  public List<SavedValue> getCells() {
    return cells;
  }

  public void setCells(List<SavedValue> cells) {
    this.cells = cells;
  }
}
