#pragma once

#include "mill-where.h"

G_BEGIN_DECLS

typedef struct
{
  MillLogic logic;
  /* The rest is for a condition. */
  MillTest test;
  int left, right;
  GPtrArray *values;
  const char *place;
} MillWhereInstruction;

typedef struct
{
  char *text;
  const char *place;
  /* It is one name that stands where a value could: perhaps text that lacks its quotes. */
  gboolean is_bare;
  MillWhereUses uses;
} MillWherePath;

struct _MillWhere
{
  char *text;
  GArray *paths;
  /* In postfix order. */
  GArray *program;
};

/* @place points into the expression's text. */
char *mill_where_describe_place (const MillWhere *where, const char *place);
gboolean mill_where_fail_at_place (const MillWhere *where, const char *place, GError **error);

G_END_DECLS
