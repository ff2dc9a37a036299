package org.rowmill.hop;

import org.apache.hop.ui.core.PropsUi;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.FormAttachment;
import org.eclipse.swt.layout.FormData;
import org.eclipse.swt.layout.FormLayout;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.layout.GridLayout;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Group;
import org.eclipse.swt.widgets.Label;

/** Lays widgets out in Hop's manner, one under the other, so that any can be hidden. */
final class Widgets {
  private static final int WIDTH_HINT = 200;

  private Widgets() {}

  /** Makes {@code composite} stack its children. */
  static <T extends Composite> T stack(T composite, int margin) {
    GridLayout layout = new GridLayout();
    layout.marginWidth = margin;
    layout.marginHeight = margin;
    layout.verticalSpacing = PropsUi.getMargin();
    composite.setLayout(layout);
    PropsUi.setLook(composite);
    return composite;
  }

  /** Gives a control the width that its parent has left. */
  static <T extends Control> T fill(T control) {
    GridData data = new GridData(SWT.FILL, SWT.CENTER, true, false);
    data.widthHint = WIDTH_HINT;
    control.setLayoutData(data);
    PropsUi.setLook(control);
    return control;
  }

  static Group addGroup(Composite parent, String title) {
    Group group = fill(stack(new Group(parent, SWT.SHADOW_NONE), PropsUi.getFormMargin()));
    group.setText(literal(title));
    return group;
  }

  /** Adds a label that ends in the middle, and returns the place to its right. */
  static Composite addLine(Composite parent, String text, String help) {
    int middle = PropsUi.getInstance().getMiddlePct();
    Composite line = fill(new Composite(parent, SWT.NONE));
    line.setLayout(new FormLayout());
    Label label = new Label(line, SWT.RIGHT);
    label.setText(literal(text));
    label.setToolTipText(literal(help));
    PropsUi.setLook(label);

    Composite right = stack(new Composite(line, SWT.NONE), 0);
    FormData rightData = new FormData();
    rightData.left = new FormAttachment(middle);
    rightData.right = new FormAttachment(100);
    right.setLayoutData(rightData);

    FormData labelData = new FormData();
    labelData.left = new FormAttachment(0);
    labelData.right = new FormAttachment(middle, -PropsUi.getMargin());
    labelData.top = new FormAttachment(right, 0, SWT.CENTER);
    label.setLayoutData(labelData);
    return right;
  }

  /** Adds a button to the right of what {@code parent} has. */
  static Button addButton(Composite parent, int style, String key, Runnable action) {
    if (parent.getLayout() instanceof GridLayout layout) {
      layout.numColumns = parent.getChildren().length + 1;
    }
    Button button = new Button(parent, style);
    button.setText(Messages.get(key));
    button.addListener(SWT.Selection, event -> action.run());
    PropsUi.setLook(button);
    return button;
  }

  /** Returns whether that changed anything. */
  static boolean show(Control control, boolean isShown) {
    GridData data = (GridData) control.getLayoutData();
    boolean changes = data.exclude == isShown;
    data.exclude = !isShown;
    control.setVisible(isShown);
    return changes;
  }

  /** SWT takes an ampersand for the mark of a shortcut. */
  static String literal(String text) {
    return text.replace("&", "&&");
  }
}
