package org.apache.hop.ui.hopgui;

import org.apache.hop.core.gui.DPoint;
import org.eclipse.swt.widgets.Canvas;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class CanvasFacadeImpl extends CanvasFacade {
  @Override
  void setDataInternal(Canvas canvas, float magnification, DPoint offset, Object meta) {}
}
