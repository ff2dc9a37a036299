package org.apache.hop.ui.hopgui;

import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Display;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class TextSizeUtilFacadeImpl extends TextSizeUtilFacade {
  @Override
  Point textExtentInternal(String text) {
    GC graphics = new GC(Display.getCurrent());
    Point size = graphics.textExtent(text);
    graphics.dispose();
    return size;
  }
}
