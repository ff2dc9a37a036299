package org.apache.hop.ui.hopgui;

import org.eclipse.swt.widgets.Listener;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class CanvasListenerImpl implements ISingletonProvider {
  @Override
  public Object getInstanceInternal() {
    return (Listener) event -> {};
  }
}
