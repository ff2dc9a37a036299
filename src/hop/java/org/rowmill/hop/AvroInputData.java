package org.rowmill.hop;

import org.apache.hop.pipeline.transform.BaseTransformData;

/** Hop asks for this class. The state of a run is in {@link Reading}. */
public final class AvroInputData extends BaseTransformData {}
