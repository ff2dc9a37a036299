#pragma once

#include "mill-table.h"

G_BEGIN_DECLS

/* The kind of a setting, with the type of the member that holds it and of its property. */
typedef enum
{
  MILL_SETTING_TEXT,    /* `char *`, never NULL */
  MILL_SETTING_LIST,    /* `GStrv`, never NULL */
  MILL_SETTING_BOOLEAN, /* `gboolean` */
  MILL_SETTING_INTEGER, /* `gint64` */
  MILL_SETTING_CHOICE,  /* any enum that counts @choices from 0; the property is a GEnum */
  MILL_SETTING_TABLE,   /* `MillTable *`, never NULL */
} MillSettingKind;

typedef enum
{
  /* A location to read or write. A relative one starts at the transformation's folder. */
  MILL_SETTING_INPUT_LOCATION = 1 << 0,
  MILL_SETTING_OUTPUT_LOCATION = 1 << 1,
  /* The name of an incoming field. */
  MILL_SETTING_FIELD_NAME = 1 << 2,
  /* The name of a step that a hop leads to from this one. It follows a rename. */
  MILL_SETTING_STEP_NAME = 1 << 3,
  /* A Java mask, for which a form offers the common ones. */
  MILL_SETTING_MASK = 1 << 4,
  MILL_SETTING_MULTILINE = 1 << 5,
  /* The runner leaves `${NAME}` as it is. In any other text it puts the variable's value. */
  MILL_SETTING_VERBATIM = 1 << 6,
  /* Never logged, and saved only as a reference to a variable. */
  MILL_SETTING_SECRET = 1 << 7,
  MILL_SETTING_REQUIRED = 1 << 8,
  /* A table that the query of the same name can fill: a form offers Get fields. */
  MILL_SETTING_SUGGESTED = 1 << 9,
  /* Saved, but not offered as a flag, and shown in a form only where it is set. */
  MILL_SETTING_HIDDEN = 1 << 10,
  /* A boolean that keeps the only behaviour that there was in version 1 of the transformation file.
   * Such a file opens with it on. */
  MILL_SETTING_ON_IN_VERSION_1 = 1 << 11,
} MillSettingFlags;

/* Holds while the setting of that name has one of @values, which are written as on a command line
 * and ended by NULL. With no @values, it holds while the setting differs from its default. */
typedef struct
{
  const char *setting;
  const char *const *values;
} MillSettingCondition;

/**
 * MillSettingGroup:
 * @title: The heading, marked with N_(). Groups with one title are shown as one.
 * @applies_if: Ended by one with no setting. The group's settings apply while any of these holds,
 *   or always if it is NULL.
 *
 * Where a form puts a setting. It hides one that does not apply and is at its default. A run takes
 * no notice of this: refusing settings that do not go together is for the step's check method.
 */
typedef struct
{
  const char *title;
  const MillSettingCondition *applies_if;

  /*< private >*/
  gpointer padding[2];
} MillSettingGroup;

typedef struct _MillSetting MillSetting;

/**
 * MillSetting:
 * @name: The name of the property, of the saved member and of the flag, such as `on-error`.
 * @label: A short label, marked with N_().
 * @help: One sentence, marked with N_().
 * @offset: Where the value is kept in the step's instance. Not used for a table's column.
 * @initial: The default, written as on a command line. NULL is empty, false, 0 or the first choice.
 * @minimum: The range of an integer. Both 0 means any that is not negative.
 * @choices: The words of a choice, ended by NULL. They match in any letter case. A table's cell may
 *   also be empty.
 * @columns: A table's columns, ended by one with no name. Cells are text whatever the kind: a
 *   boolean is `true` or empty, and a choice is spelled as in @choices.
 * @secret_lines: For the column of values in a table of names and values: the names whose value is
 *   a secret, in lower case, with `*` for any text, and ended by NULL. Names are the first column.
 *   For a list, the same of its items `name: value`.
 * @choice_labels: What a form shows for each of @choices, marked with N_(). NULL shows the words.
 * @group: May be NULL.
 *
 * The one declaration of a setting, in static memory. The property, the saved file, the command's
 * flags, `rowmill steps` and the default form all derive from it.
 */
struct _MillSetting
{
  const char *name;
  const char *label;
  const char *help;
  MillSettingKind kind;
  gsize offset;
  MillSettingFlags flags;
  const char *initial;
  gint64 minimum;
  gint64 maximum;
  const char *const *choices;
  const MillSetting *columns;
  const char *const *secret_lines;
  const char *const *choice_labels;
  const MillSettingGroup *group;

  /*< private >*/
  gpointer padding[1];
};

G_END_DECLS
