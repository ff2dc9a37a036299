#pragma once

/* Everything that a plugin, or a program that runs transformations, needs. */

#include "mill-batch.h"
#include "mill-error.h"
#include "mill-plugin.h"
#include "mill-run.h"
#include "mill-step.h"
#include "mill-stream.h"
#include "mill-table.h"
#include "mill-transformation.h"
#include "rowmill-embed.h"
