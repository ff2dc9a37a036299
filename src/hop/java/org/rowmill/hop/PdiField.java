package org.rowmill.hop;

import org.apache.hop.metadata.api.HopMetadataProperty;

/** A line of PDI's Avro Fields tab. The last three tags are those of PDI 8.0. */
public class PdiField {
  @HopMetadataProperty private String path;

  @HopMetadataProperty private String name;

  @HopMetadataProperty private String type;

  @HopMetadataProperty(key = "avro_type")
  private String avroType;

  @HopMetadataProperty private String format;

  @HopMetadataProperty(key = "indexed_vals")
  private String indexedValues;

  @HopMetadataProperty private String nullable;

  @HopMetadataProperty(key = "default")
  private String defaultValue;

  @HopMetadataProperty(key = "sourcetype")
  private String sourceType;

  public String getPath() {
    return path;
  }

  public void setPath(String path) {
    this.path = path;
  }

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public String getType() {
    return type;
  }

  public void setType(String type) {
    this.type = type;
  }

  public String getAvroType() {
    return avroType;
  }

  public void setAvroType(String avroType) {
    this.avroType = avroType;
  }

  public String getFormat() {
    return format;
  }

  public void setFormat(String format) {
    this.format = format;
  }

  public String getIndexedValues() {
    return indexedValues;
  }

  public void setIndexedValues(String indexedValues) {
    this.indexedValues = indexedValues;
  }

  public String getNullable() {
    return nullable;
  }

  public void setNullable(String nullable) {
    this.nullable = nullable;
  }

  public String getDefaultValue() {
    return defaultValue;
  }

  public void setDefaultValue(String defaultValue) {
    this.defaultValue = defaultValue;
  }

  public String getSourceType() {
    return sourceType;
  }

  public void setSourceType(String sourceType) {
    this.sourceType = sourceType;
  }
}
