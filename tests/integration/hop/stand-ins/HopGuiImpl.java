package org.apache.hop.ui.hopgui;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class HopGuiImpl implements ISingletonProvider {
  private HopGui instance;

  @Override
  public Object getInstanceInternal() {
    if (instance == null) {
      instance = new HopGui();
    }
    return instance;
  }
}
