<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/rowmill/Designer">
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file>mill-canvas.ui</file>
    <file>mill-error-hop-dialog.ui</file>
    <file>mill-properties-dialog.ui</file>
    <file>mill-step-view.ui</file>
    <file>mill-window.ui</file>
    <file alias="icons/scalable/actions/rowmill-avro-input-symbolic.svg">icons/rowmill-avro-input-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-avro-output-symbolic.svg">icons/rowmill-avro-output-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-columns-symbolic.svg">icons/rowmill-columns-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-add-all-symbolic.svg">icons/rowmill-add-all-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-expand-symbolic.svg">icons/rowmill-expand-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-filter-symbolic.svg">icons/rowmill-filter-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-json-symbolic.svg">icons/rowmill-json-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-stream-symbolic.svg">icons/rowmill-stream-symbolic.svg</file>
    <file alias="icons/scalable/actions/rowmill-table-symbolic.svg">icons/rowmill-table-symbolic.svg</file>
    <file alias="icons/scalable/apps/org.rowmill.Designer.svg">../../data/org.rowmill.Designer.svg</file>
  </gresource>
</gresources>
