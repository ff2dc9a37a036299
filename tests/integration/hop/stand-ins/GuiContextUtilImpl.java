package org.apache.hop.ui.hopgui.context;

import org.apache.hop.ui.hopgui.ISingletonProvider;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class GuiContextUtilImpl implements ISingletonProvider {
  private GuiContextUtil instance;

  @Override
  public Object getInstanceInternal() {
    if (instance == null) {
      instance = new GuiContextUtil();
    }
    return instance;
  }
}
