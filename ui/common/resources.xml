<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/rowmill/Designer">
    <file>mill-notice.ui</file>
    <file>mill-picker.ui</file>
    <file>mill-viewer.ui</file>
    <file>mill-preview.ui</file>
    <file>mill-step-dialog.ui</file>
    <file>mill-table-editor.ui</file>
    <file>rowmill.css</file>
  </gresource>
</gresources>
