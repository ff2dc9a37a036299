package org.rowmill.hop;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hop.metadata.api.HopMetadataProperty;

/**
 * The tags of PDI's {@code AvroInputNew} in all its layouts, which Hop's importer leaves as they
 * are. They are text, so that each is saved as it was read. {@link PdiImport} gives their meaning.
 */
public class PdiStep {
  @HopMetadataProperty(key = "passing_through_fields")
  private String passThrough;

  @HopMetadataProperty private String dataLocation;

  @HopMetadataProperty private String dataLocationType;

  @HopMetadataProperty private String sourceFormat;

  @HopMetadataProperty private String schemaLocation;

  @HopMetadataProperty private String schemaLocationType;

  @HopMetadataProperty(key = "isCacheSchemas")
  private String cacheSchemas;

  @HopMetadataProperty private String allowNullForMissingFields;

  @HopMetadataProperty(key = "isDataBinaryEncoded")
  private String dataBinaryEncoded;

  @HopMetadataProperty private String filename;

  @HopMetadataProperty private String schemaFilename;

  @HopMetadataProperty private String useStreamField;

  @HopMetadataProperty(key = "stream_fieldname")
  private String streamFieldName;

  @HopMetadataProperty(groupKey = "fields", key = "field")
  private List<PdiField> fields = new ArrayList<>();

  @HopMetadataProperty(groupKey = "lookupFields", key = "lookupField")
  private List<PdiLookup> lookups = new ArrayList<>();

  /** Whether the transform had none of the tags of which each layout has at least one. */
  boolean isAbsent() {
    return fields.isEmpty()
        && Stream.of(passThrough, dataLocation, sourceFormat, filename, schemaFilename)
            .allMatch(Objects::isNull);
  }

  public String getPassThrough() {
    return passThrough;
  }

  public void setPassThrough(String passThrough) {
    this.passThrough = passThrough;
  }

  public String getDataLocation() {
    return dataLocation;
  }

  public void setDataLocation(String dataLocation) {
    this.dataLocation = dataLocation;
  }

  public String getDataLocationType() {
    return dataLocationType;
  }

  public void setDataLocationType(String dataLocationType) {
    this.dataLocationType = dataLocationType;
  }

  public String getSourceFormat() {
    return sourceFormat;
  }

  public void setSourceFormat(String sourceFormat) {
    this.sourceFormat = sourceFormat;
  }

  public String getSchemaLocation() {
    return schemaLocation;
  }

  public void setSchemaLocation(String schemaLocation) {
    this.schemaLocation = schemaLocation;
  }

  public String getSchemaLocationType() {
    return schemaLocationType;
  }

  public void setSchemaLocationType(String schemaLocationType) {
    this.schemaLocationType = schemaLocationType;
  }

  public String getCacheSchemas() {
    return cacheSchemas;
  }

  public void setCacheSchemas(String cacheSchemas) {
    this.cacheSchemas = cacheSchemas;
  }

  public String getAllowNullForMissingFields() {
    return allowNullForMissingFields;
  }

  public void setAllowNullForMissingFields(String allowNullForMissingFields) {
    this.allowNullForMissingFields = allowNullForMissingFields;
  }

  public String getDataBinaryEncoded() {
    return dataBinaryEncoded;
  }

  public void setDataBinaryEncoded(String dataBinaryEncoded) {
    this.dataBinaryEncoded = dataBinaryEncoded;
  }

  public String getFilename() {
    return filename;
  }

  public void setFilename(String filename) {
    this.filename = filename;
  }

  public String getSchemaFilename() {
    return schemaFilename;
  }

  public void setSchemaFilename(String schemaFilename) {
    this.schemaFilename = schemaFilename;
  }

  public String getUseStreamField() {
    return useStreamField;
  }

  public void setUseStreamField(String useStreamField) {
    this.useStreamField = useStreamField;
  }

  public String getStreamFieldName() {
    return streamFieldName;
  }

  public void setStreamFieldName(String streamFieldName) {
    this.streamFieldName = streamFieldName;
  }

  public List<PdiField> getFields() {
    return fields;
  }

  public void setFields(List<PdiField> fields) {
    this.fields = fields;
  }

  public List<PdiLookup> getLookups() {
    return lookups;
  }

  public void setLookups(List<PdiLookup> lookups) {
    this.lookups = lookups;
  }
}
