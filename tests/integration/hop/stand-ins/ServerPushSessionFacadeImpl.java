package org.apache.hop.ui.hopgui;

/** Stands in for the class of hop-ui-rcp, a jar that the tests do without. */
public class ServerPushSessionFacadeImpl extends ServerPushSessionFacade {
  @Override
  void startInternal() {}

  @Override
  void stopInternal() {}
}
