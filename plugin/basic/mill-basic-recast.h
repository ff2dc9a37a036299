#pragma once

#include "mill-member.h"
#include "mill-step.h"
#include "mill-storage.h"

G_BEGIN_DECLS

/* Typed columns that the lines of a `fields` table declare, and the conversion of rows to them. */

/* clang-format off */
/* The columns of a table setting that mill_basic_field_new() reads. */
#define MILL_BASIC_TYPE_COLUMNS \
  { "type", N_("Type"), N_("The row type of the values."), MILL_SETTING_CHOICE, \
    .choices = mill_field_type_names }, \
  MILL_BASIC_NOTATION_COLUMNS
#define MILL_BASIC_NOTATION_COLUMNS \
  { "format", N_("Format"), N_("The mask of a date or number, such as dd/MM/yyyy or #,##0.00."), \
    .flags = MILL_SETTING_MASK }, \
  { "decimal", N_("Decimal"), N_("The decimal symbol, if it is not a point.") }, \
  { "grouping", N_("Grouping"), N_("The symbol between groups of digits.") }, \
  { "currency", N_("Currency"), N_("The currency symbol that the mask stands for.") }, \
  { "timezone", N_("Time zone"), N_("The zone of a Timestamp’s text, if it is not the run’s.") }

#define MILL_BASIC_TRIM_COLUMN \
  { "trim", N_("Trim"), N_("Where a String loses its spaces, even inside quotes."), \
    MILL_SETTING_CHOICE, .choices = (const char *const[]){ "none", "left", "right", "both", NULL }, \
    .choice_labels = (const char *const[]){ N_("Nowhere"), N_("On the left"), N_("On the right"), \
                                            N_("On both sides"), NULL } }

/* The setting for a MillBasicFieldError. */
#define MILL_BASIC_FIELD_ERROR_SETTING(offset) \
  { "field-error", N_("Values that do not convert"), \
    N_("What becomes of a value that does not convert, or of its row."), MILL_SETTING_CHOICE, \
    offset, .choices = (const char *const[]){ "fail", "null", "skip", NULL }, \
    .choice_labels = (const char *const[]){ N_("Fail the run"), N_("Make them null"), \
                                            N_("Skip their rows"), NULL } }
/* clang-format on */

typedef enum
{
  MILL_BASIC_FIELD_ERROR_FAIL,
  MILL_BASIC_FIELD_ERROR_NULL,
  MILL_BASIC_FIELD_ERROR_SKIP,
} MillBasicFieldError;

void mill_basic_read_trim (const char *choice, gboolean *trims_left, gboolean *trims_right);

/* @text, or the tab that `tab` or `\t` stands for. */
const char *mill_basic_read_tab (const char *text);

/* A step's `query` that gives a line with the name of each incoming field. */
MillTable *mill_basic_list_incoming (MillStep *step,
                                     const char *name,
                                     const char *argument,
                                     MillBatch *sample,
                                     GCancellable *cancellable,
                                     GError **error);

/* The field that @line declares for values of @from, which is NULL for text. What the line leaves
 * empty stays as in @from. */
MillField *mill_basic_field_new (const MillTable *table,
                                 guint line,
                                 const char *name,
                                 const MillField *from,
                                 GError **error);

/* Appends a field for each line of @table to @typed, and a String of that name to @text. */
gboolean mill_basic_add_text_fields (const MillTable *table,
                                     MillLayout *text,
                                     MillLayout *typed,
                                     GError **error);

/* The String field or member that @setting names. Free it with g_free(). */
MillMember *mill_basic_find_text_field (const MillLayout *layout,
                                        const char *setting,
                                        const char *name,
                                        GError **error);

/* A value of a String column. Null is empty, and so is every row of a NULL @member. */
char *mill_basic_dup_text (const MillBatch *batch, const MillMember *member, gsize row);

/* What is wrong with one row. @column is borrowed, and may be NULL. */
typedef struct
{
  guint32 row;
  const char *column;
  char *reason;
} MillBasicFault;

/* An array of MillBasicFault that frees their reasons. */
GArray *mill_basic_faults_new (void);

/* @batch without the rows of @faults, which are in order. */
MillBatch *mill_basic_drop_faults (MillBatch *batch, const GArray *faults);

typedef struct _MillBasicRecast MillBasicRecast;

/* Column i of @to comes from column `sources[i]` of @from, or from column i if @sources is NULL. */
MillBasicRecast *mill_basic_recast_new (MillLayout *from,
                                        MillLayout *to,
                                        const guint *sources,
                                        GTimeZone *zone,
                                        GError **error);
void mill_basic_recast_free (MillBasicRecast *recast);

/* A value that does not convert is then no fault of its row: @step only counts it. */
void mill_basic_recast_allow_nulls (MillBasicRecast *recast, MillStep *step);

/* For column @index of the result: Numbers are made whole before they are converted, and an Integer
 * becomes the nearest Number. */
void mill_basic_recast_round (MillBasicRecast *recast, guint index);

/* Returns every row of @from, with null for a value that does not convert. Afterwards @faults holds
 * the first fault of each faulty row, in order; those that it held before come first. */
MillBatch *mill_basic_recast_apply (MillBasicRecast *recast, MillBatch *from, GArray *faults);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillBasicRecast, mill_basic_recast_free)

G_END_DECLS
