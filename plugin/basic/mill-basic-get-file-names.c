#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-basic-recast.h"
#include "mill-fail.h"
#include "mill-location.h"
#include "mill-pattern.h"

#define ATTRIBUTES                                                                                 \
  "standard::name,standard::type,standard::size,standard::is-symlink,access::can-read,"            \
  "access::can-write,time::modified,time::modified-usec"

typedef enum
{
  KIND_FILES,
  KIND_FOLDERS,
  KIND_ALL,
} Kind;

G_DECLARE_FINAL_TYPE (MillGetFileNames, mill_get_file_names, MILL, GET_FILE_NAMES, MillStep)

struct _MillGetFileNames
{
  MillStep parent_instance;

  MillTable *files;
  /* Where the location and the two patterns come from, in that order. */
  char *field_names[3];
  gboolean subfolders;
  Kind kind;
  gboolean hidden;
  gint64 limit;
  char *row_number_column;

  MillMember *members[3];
  MillBatch *batch;
  gint64 n_rows;
};

G_DEFINE_FINAL_TYPE (MillGetFileNames, mill_get_file_names, MILL_TYPE_STEP)

#define AT(member) G_STRUCT_OFFSET (MillGetFileNames, member)

static const char *const kind_choices[] = { "files", "folders", "all", NULL };

static const MillSetting file_columns[] = {
  { "location", N_ ("Location"), N_ ("A file, a folder or a glob."),
    .flags = MILL_SETTING_INPUT_LOCATION },
  { "include", N_ ("Include"),
    N_ ("A regular expression that a name in the folder must match whole.") },
  { "exclude", N_ ("Exclude"), N_ ("A regular expression for the names to leave out.") },
  { "subfolders", N_ ("Subfolders"), N_ ("Also look in the folders below."), MILL_SETTING_BOOLEAN },
  { "optional", N_ ("Optional"), N_ ("It is no fault if nothing is found."), MILL_SETTING_BOOLEAN },
  { NULL },
};

static const MillSetting settings[] = {
  { "files", N_ ("Files"), N_ ("Where to look."), MILL_SETTING_TABLE, AT (files),
    .columns = file_columns },
  { "location-field", N_ ("Location field"),
    N_ ("The incoming field that holds where to look, in the place of the table."),
    MILL_SETTING_TEXT, AT (field_names[0]), MILL_SETTING_FIELD_NAME },
  { "include-field", N_ ("Include field"),
    N_ ("The incoming field with the regular expression for the names to list."), MILL_SETTING_TEXT,
    AT (field_names[1]), MILL_SETTING_FIELD_NAME },
  { "exclude-field", N_ ("Exclude field"),
    N_ ("The incoming field with the regular expression for the names to leave out."),
    MILL_SETTING_TEXT, AT (field_names[2]), MILL_SETTING_FIELD_NAME },
  { "subfolders", N_ ("Subfolders"), N_ ("Look in the folders below every location."),
    MILL_SETTING_BOOLEAN, AT (subfolders) },
  { "kind", N_ ("Kind"), N_ ("Whether files, folders or both are listed."), MILL_SETTING_CHOICE,
    AT (kind), .choices = kind_choices,
    .choice_labels = (const char *const[]){ N_ ("Files"), N_ ("Folders"), N_ ("Both"), NULL } },
  { "hidden", N_ ("Hidden names"),
    N_ ("Also list a folder’s names that start with a point or an underscore."),
    MILL_SETTING_BOOLEAN, AT (hidden) },
  { "limit", N_ ("Limit"), N_ ("The most rows to give; -1 is all."), MILL_SETTING_INTEGER,
    AT (limit), .initial = "-1", .minimum = -1, .maximum = G_MAXINT64 },
  { "row-number-column", N_ ("Row number column"),
    N_ ("Adds a column of this name that counts the rows from 1."), MILL_SETTING_TEXT,
    AT (row_number_column) },
  { NULL },
};

static const MillStepInfo info = {
  .id = "get-file-names",
  .title = N_ ("Get file names"),
  .summary = N_ ("Lists files, with their sizes and times."),
  .category = N_ ("Input"),
  .icon_name = "folder-symbolic",
  .gettext_domain = GETTEXT_PACKAGE,
  .flags = MILL_STEP_ONLY_LISTS,
  .settings = settings,
};

/* In the order in which append_file() fills them. */
static const struct
{
  const char *name;
  MillStorage storage;
} columns[] = {
  { "filename", MILL_STORAGE_UTF8 },
  { "short_filename", MILL_STORAGE_UTF8 },
  { "path", MILL_STORAGE_UTF8 },
  { "type", MILL_STORAGE_UTF8 },
  { "exists", MILL_STORAGE_BOOLEAN },
  { "ishidden", MILL_STORAGE_BOOLEAN },
  { "isreadable", MILL_STORAGE_BOOLEAN },
  { "iswriteable", MILL_STORAGE_BOOLEAN },
  { "lastmodifiedtime", MILL_STORAGE_TIMESTAMP_MILLIS },
  { "size", MILL_STORAGE_INT64 },
  { "extension", MILL_STORAGE_UTF8 },
  { "uri", MILL_STORAGE_UTF8 },
  { "rooturi", MILL_STORAGE_UTF8 },
};

/* One look for files. */
typedef struct
{
  GRegex *include;
  GRegex *exclude;
  gboolean subfolders;
  /* Each GFileInfo has its whole path as its name. */
  GPtrArray *found;
  GCancellable *cancellable;
} Search;

static void
clear_search (Search *search)
{
  g_clear_pointer (&search->include, g_regex_unref);
  g_clear_pointer (&search->exclude, g_regex_unref);
  g_clear_pointer (&search->found, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

static gboolean
init_search (Search *search, const char *include, const char *exclude, GError **error)
{
  search->found = g_ptr_array_new_with_free_func (g_object_unref);
  search->include = *include != '\0' ? mill_regex_new (include, error) : NULL;
  if (*include != '\0' && search->include == NULL)
    return FALSE;
  search->exclude = *exclude != '\0' ? mill_regex_new (exclude, error) : NULL;
  return *exclude == '\0' || search->exclude != NULL;
}

static gboolean
is_folder (GFileInfo *file_info)
{
  return g_file_info_get_file_type (file_info) == G_FILE_TYPE_DIRECTORY;
}

static void
offer (MillGetFileNames *self, Search *search, GFile *file, GFileInfo *file_info)
{
  g_autofree char *name = g_utf8_make_valid (g_file_info_get_name (file_info), -1);

  if ((self->kind != KIND_ALL && is_folder (file_info) != (self->kind == KIND_FOLDERS))
      || (search->include != NULL && !g_regex_match (search->include, name, 0, NULL))
      || (search->exclude != NULL && g_regex_match (search->exclude, name, 0, NULL)))
    return;
  g_file_info_set_name (file_info, g_file_peek_path (file));
  g_ptr_array_add (search->found, g_object_ref (file_info));
}

/* A link to a folder is listed but not entered, since it may lead in a circle. */
static gboolean
search_folder (MillGetFileNames *self, Search *search, GFile *folder, GError **error)
{
  g_autoptr (GFileEnumerator) entries
      = g_file_enumerate_children (folder, ATTRIBUTES, 0, search->cancellable, error);
  GFileInfo *file_info;
  GFile *file;

  while (entries != NULL
         && g_file_enumerator_iterate (entries, &file_info, &file, search->cancellable, error))
    {
      if (file_info == NULL)
        return TRUE;
      if (!self->hidden && strchr ("._", g_file_info_get_name (file_info)[0]) != NULL)
        continue;
      offer (self, search, file, file_info);
      if (search->subfolders && is_folder (file_info) && !g_file_info_get_is_symlink (file_info)
          && !search_folder (self, search, file, error))
        return FALSE;
    }
  return FALSE;
}

static gboolean
search_glob (MillGetFileNames *self, Search *search, const char *glob, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (!mill_location_expand (glob, paths, search->cancellable, error))
    return FALSE;
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_commandline_arg (paths->pdata[i]);
      g_autoptr (GFileInfo) file_info
          = g_file_query_info (file, ATTRIBUTES, 0, search->cancellable, error);

      if (file_info == NULL)
        return FALSE;
      offer (self, search, file, file_info);
    }
  return TRUE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (g_file_info_get_name (*(GFileInfo **) a),
                 g_file_info_get_name (*(GFileInfo **) b));
}

/* Finding nothing is no error here. */
static gboolean
search_location (MillGetFileNames *self, Search *search, const char *location, GError **error)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) failure = NULL;

  if (mill_location_is_remote (location))
    return mill_fail (error, _ ("only local files can be listed"));
  file = g_file_new_for_commandline_arg (location);
  if (g_file_query_file_type (file, 0, search->cancellable) == G_FILE_TYPE_DIRECTORY)
    {
      if (!search_folder (self, search, file, error))
        return FALSE;
    }
  else if (!search_glob (self, search, location, &failure)
           && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  g_ptr_array_sort (search->found, compare_names);
  return TRUE;
}

static void
append_text (MillColumn *column, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  mill_column_append_bytes (column, valid, strlen (valid));
}

static void
append_file (MillGetFileNames *self, MillColumn **column, GFileInfo *file_info)
{
  const char *path = g_file_info_get_name (file_info);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  const char *point = strrchr (name + 1, '.');
  const gint64 seconds
      = (gint64) g_file_info_get_attribute_uint64 (file_info, G_FILE_ATTRIBUTE_TIME_MODIFIED);
  const guint32 micros
      = g_file_info_get_attribute_uint32 (file_info, G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC);

  append_text (*column++, path);
  append_text (*column++, name);
  append_text (*column++, folder);
  append_text (*column++, is_folder (file_info) ? "folder" : "file");
  mill_column_append_boolean (*column++, TRUE);
  mill_column_append_boolean (*column++, name[0] == '.');
  mill_column_append_boolean (
      *column++, g_file_info_get_attribute_boolean (file_info, G_FILE_ATTRIBUTE_ACCESS_CAN_READ));
  mill_column_append_boolean (
      *column++, g_file_info_get_attribute_boolean (file_info, G_FILE_ATTRIBUTE_ACCESS_CAN_WRITE));
  mill_column_append_integer (*column++, seconds * 1000 + micros / 1000);
  if (is_folder (file_info))
    mill_column_append_nulls (*column++, 1);
  else
    mill_column_append_integer (*column++, g_file_info_get_size (file_info));
  append_text (*column++, point != NULL ? point + 1 : "");
  append_text (*column++, uri);
  append_text (*column++, "file:///");
  self->n_rows++;
  if (*self->row_number_column != '\0')
    mill_column_append_integer (*column, self->n_rows);
}

static gboolean
emit_batch (MillGetFileNames *self, GError **error)
{
  g_autoptr (MillBatch) batch = self->batch;

  self->batch = mill_batch_new (batch->layout);
  return mill_step_emit (MILL_STEP (self), batch, error);
}

/* Each file follows the columns of @row of @input, which may be NULL. */
static gboolean
add_found (MillGetFileNames *self,
           const Search *search,
           MillBatch *input,
           gsize row,
           GError **error)
{
  const guint n_inputs = input != NULL ? input->n_columns : 0;

  for (guint i = 0; i < search->found->len && self->n_rows != self->limit; i++)
    {
      for (guint j = 0; j < n_inputs; j++)
        mill_column_append_range (self->batch->columns[j], input->columns[j], row, 1);
      append_file (self, self->batch->columns + n_inputs, search->found->pdata[i]);
      self->batch->n_rows++;
      if (mill_batch_is_full (self->batch) && !emit_batch (self, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
init_line (MillGetFileNames *self, guint line, Search *search, GError **error)
{
  search->subfolders
      = self->subfolders || *mill_table_get (self->files, line, "subfolders") != '\0';
  if (*mill_table_get (self->files, line, "location") == '\0')
    mill_fail (error, _ ("the location is empty"));
  else if (init_search (search, mill_table_get (self->files, line, "include"),
                        mill_table_get (self->files, line, "exclude"), error))
    return TRUE;
  g_prefix_error (error, _ ("files: line %u: "), line + 1);
  return FALSE;
}

static gboolean
check (MillStep *step, GError **error)
{
  MillGetFileNames *self = MILL_GET_FILE_NAMES (step);
  const gboolean has_field = *self->field_names[0] != '\0';
  const char *fault = NULL;

  if (has_field == (mill_table_get_n_lines (self->files) > 0))
    fault = _ ("set either `files` or location-field");
  else if (has_field != mill_step_has_input (step))
    fault = _ ("location-field and a hop that leads to this step need each other");
  else if (!has_field && (*self->field_names[1] != '\0' || *self->field_names[2] != '\0'))
    fault = _ ("include-field and exclude-field need location-field");
  if (fault != NULL)
    return mill_fail (error, "%s", fault);

  for (guint line = 0; line < mill_table_get_n_lines (self->files); line++)
    {
      g_auto (Search) search = { 0 };

      if (!init_line (self, line, &search, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
describe (MillStep *step, MillLayout *input, GCancellable *cancellable, GError **error)
{
  static const char *const field_settings[]
      = { "location-field", "include-field", "exclude-field" };
  MillGetFileNames *self = MILL_GET_FILE_NAMES (step);
  g_autoptr (MillLayout) layout = input != NULL ? mill_layout_copy (input) : mill_layout_new ();

  for (guint i = 0; i < G_N_ELEMENTS (field_settings); i++)
    {
      const char *name = self->field_names[i];

      self->members[i] = *name != '\0'
                             ? mill_basic_find_text_field (input, field_settings[i], name, error)
                             : NULL;
      if (*name != '\0' && self->members[i] == NULL)
        return FALSE;
    }
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    mill_layout_add (layout, mill_field_new (columns[i].name, columns[i].storage));
  if (*self->row_number_column != '\0')
    mill_layout_add (layout, mill_field_new (self->row_number_column, MILL_STORAGE_INT64));
  self->batch = mill_batch_new (layout);
  return mill_step_set_layout (step, layout, error);
}

static gboolean
produce (MillStep *step, GCancellable *cancellable, GError **error)
{
  MillGetFileNames *self = MILL_GET_FILE_NAMES (step);

  for (guint line = 0; line < mill_table_get_n_lines (self->files); line++)
    {
      const char *location = mill_table_get (self->files, line, "location");
      g_auto (Search) search = { .cancellable = cancellable };

      if (!init_line (self, line, &search, error)
          || !search_location (self, &search, location, error))
        return FALSE;
      if (search.found->len == 0 && *mill_table_get (self->files, line, "optional") == '\0')
        {
          g_autofree char *name = mill_location_dup_display_name (location);

          g_set_error (
              error, MILL_ERROR, MILL_ERROR_FAILED,
              _ ("files: line %u: nothing was found at %s; set `optional` if that is no fault"),
              line + 1, name);
          return FALSE;
        }
      if (!add_found (self, &search, NULL, 0, error))
        return FALSE;
    }
  return emit_batch (self, error);
}

static gboolean
process (MillStep *step, MillBatch *batch, GCancellable *cancellable, GError **error)
{
  MillGetFileNames *self = MILL_GET_FILE_NAMES (step);

  for (gsize row = 0; row < batch->n_rows; row++)
    {
      g_autofree char *text = mill_basic_dup_text (batch, self->members[0], row);
      g_autofree char *include = mill_basic_dup_text (batch, self->members[1], row);
      g_autofree char *exclude = mill_basic_dup_text (batch, self->members[2], row);
      g_autofree char *location = *text != '\0' ? mill_step_resolve_location (step, text) : NULL;
      g_auto (Search) search = { .subfolders = self->subfolders, .cancellable = cancellable };

      if (!init_search (&search, include, exclude, error)
          || (location != NULL && !search_location (self, &search, location, error))
          || !add_found (self, &search, batch, row, error))
        return FALSE;
    }
  return emit_batch (self, error);
}

static void
stop (MillStep *step)
{
  MillGetFileNames *self = MILL_GET_FILE_NAMES (step);

  g_clear_pointer (&self->batch, mill_batch_unref);
  for (gsize i = 0; i < G_N_ELEMENTS (self->members); i++)
    g_clear_pointer (&self->members[i], g_free);
}

static void
mill_get_file_names_class_init (MillGetFileNamesClass *klass)
{
  MillStepClass *step_class = MILL_STEP_CLASS (klass);

  step_class->check = check;
  step_class->describe = describe;
  step_class->produce = produce;
  step_class->process = process;
  step_class->stop = stop;
  mill_step_class_set_info (step_class, &info);
}

static void
mill_get_file_names_init (MillGetFileNames *self)
{
}
