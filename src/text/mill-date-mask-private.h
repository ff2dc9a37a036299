#pragma once

#include "mill-calendar.h"
#include "mill-date-mask.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_PART_LITERAL,
  MILL_PART_NUMBER,
  MILL_PART_NAME,
  MILL_PART_FRACTION,
  MILL_PART_ZONE,
} MillDatePartKind;

/* A run of one pattern letter, or one byte of literal text. */
typedef struct
{
  MillDatePartKind kind;
  char letter;
  int count;
  /* Digits follow with nothing between, so only @count says where this part ends. */
  gboolean is_before_digits;
  gboolean is_after_digits;
} MillDatePart;

struct _MillDateMask
{
  GArray *parts;
  /* With an era, years count from 1 in both directions. Without, they have a sign. */
  gboolean has_era;
  gboolean has_week;
};

/* The names for a letter, ended by NULL. The first stands for mill_date_mask_get_first_named(). */
const char *const *mill_date_mask_get_names (char letter);

static inline int
mill_date_mask_get_first_named (char letter)
{
  return letter == 'M' || letter == 'E';
}

/* The number that a letter of a NUMBER or NAME part stands for. @date is that of @moment. */
gint64 mill_date_mask_get_value (const MillDateMask *mask,
                                 char letter,
                                 const MillMoment *moment,
                                 MillCivilDate date);

/* The Sunday that starts the week of a day. */
static inline gint64
mill_date_mask_get_sunday (gint64 epoch_days)
{
  gint64 days_since;

  mill_divide_down (epoch_days + 4, 7, &days_since);
  return epoch_days - days_since;
}

G_END_DECLS
