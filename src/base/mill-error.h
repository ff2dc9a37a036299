#pragma once

#include "mill-api.h"

G_BEGIN_DECLS

#define MILL_ERROR (mill_error_quark ())

/**
 * MillError:
 * @MILL_ERROR_SETTINGS: The command, a setting or the transformation is wrong.
 * @MILL_ERROR_DATA: The input is damaged or passes a limit. Only this kind may be skipped.
 * @MILL_ERROR_FAILED: Any other fault of the run, such as a server that is down.
 * @MILL_ERROR_ENOUGH: Not a fault: nobody wants more rows. A step passes it
 *   up like any other error, and the runner ends that source with success.
 *
 * Errors of other domains, such as `G_IO_ERROR`, count as @MILL_ERROR_FAILED.
 */
typedef enum
{
  MILL_ERROR_SETTINGS,
  MILL_ERROR_DATA,
  MILL_ERROR_FAILED,
  MILL_ERROR_ENOUGH,
} MillError;

MILL_API GQuark mill_error_quark (void);

G_END_DECLS
