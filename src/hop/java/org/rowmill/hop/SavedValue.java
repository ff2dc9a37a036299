package org.rowmill.hop;

import org.apache.hop.metadata.api.HopMetadataProperty;

/** A name with its text, as a pipeline file has it. A secret is saved as Hop saves passwords. */
public class SavedValue {
  @HopMetadataProperty private String name;

  @HopMetadataProperty private String value;

  @HopMetadataProperty(password = true)
  private String secret;

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  public String getValue() {
    return value;
  }

  public void setValue(String value) {
    this.value = value;
  }

  public String getSecret() {
    return secret;
  }

  public void setSecret(String secret) {
    this.secret = secret;
  }
}
