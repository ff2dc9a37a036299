package org.apache.hop.ui.core.gui;

import org.apache.hop.ui.hopgui.ISingletonProvider;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class GuiResourceImpl implements ISingletonProvider {
  private GuiResource instance;

  @Override
  public Object getInstanceInternal() {
    if (instance == null) {
      instance = new GuiResource();
    }
    return instance;
  }
}
