#pragma once

#include <glib.h>

/* Part of the stable interface: declared in an installed header. */
#define MILL_API __attribute__ ((visibility ("default")))

/* Exported for Rowmill's own programs and plugins. It may change in any release. */
#define MILL_INTERNAL __attribute__ ((visibility ("default")))
