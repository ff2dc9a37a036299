#pragma once

#include "mill-where.h"

/* A column from the texts of its values, where NULL is null. @description is for new_field(). */
typedef struct
{
  const char *path;
  const char *description;
  const char *const *texts;
} TestColumn;

/* The numbers of the rows that pass, each with a space after it, or `! ` and the error. @columns
 * ends with one that has no path. One with no description is not known yet. @variables has names
 * and values in turn. */
char *select_rows (const char *expression,
                   const TestColumn *columns,
                   gsize n_rows,
                   const char *const *variables);
