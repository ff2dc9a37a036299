#pragma once

/* What became of one value that was parsed or converted. */
typedef enum
{
  MILL_OUTCOME_DONE,
  MILL_OUTCOME_MALFORMED,
  MILL_OUTCOME_OUT_OF_RANGE,
  MILL_OUTCOME_TOO_PRECISE,
  /* A whole number that lies between two floats. */
  MILL_OUTCOME_INEXACT,
  /* A count with no stated unit that gives a year before 1 or after 9999. */
  MILL_OUTCOME_IMPLAUSIBLE,
  /* A time of day that the zone's clocks jump over. */
  MILL_OUTCOME_SKIPPED_TIME,
  MILL_OUTCOME_NO_CONVERSION,
} MillOutcome;
