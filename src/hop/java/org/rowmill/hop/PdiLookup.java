package org.rowmill.hop;

import org.apache.hop.metadata.api.HopMetadataProperty;

/** A line of PDI's Lookup Fields tab. */
public class PdiLookup {
  @HopMetadataProperty private String fieldName;

  @HopMetadataProperty private String variableName;

  @HopMetadataProperty private String defaultValue;

  public String getFieldName() {
    return fieldName;
  }

  public void setFieldName(String fieldName) {
    this.fieldName = fieldName;
  }

  public String getVariableName() {
    return variableName;
  }

  public void setVariableName(String variableName) {
    this.variableName = variableName;
  }

  public String getDefaultValue() {
    return defaultValue;
  }

  public void setDefaultValue(String defaultValue) {
    this.defaultValue = defaultValue;
  }
}
