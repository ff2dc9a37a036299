#include "config.h"

#include "mill-plugin-private.h"

#include <dlfcn.h>
#include <glib/gi18n-lib.h>
#include <gmodule.h>

#include "mill-fail.h"
#include "mill-message.h"

#define MANIFEST "manifest.ini"

typedef struct
{
  char *path;
  /* The ids of its steps, or NULL if its folder's manifest does not list it. */
  GStrv step_ids;
  gboolean is_tried;
} Module;

/* Guards all of the below. A module registers its steps while it is held. */
static GRecMutex lock;
static GIOExtensionPoint *extension_point;
/* Every Module, in the order in which they are searched. */
static GPtrArray *modules;
/* From the id of a step that a build may lack to the option of configure that adds it. */
static GHashTable *optional_steps;
static GString *problems;

static GIOExtensionPoint *
get_extension_point (void)
{
  if (!extension_point)
    {
      extension_point = g_io_extension_point_register (MILL_STEP_EXTENSION_POINT);
      g_io_extension_point_set_required_type (extension_point, MILL_TYPE_STEP);
    }
  return extension_point;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const Module *const *) a)->path, (*(const Module *const *) b)->path);
}

static void
add_optional_steps (GKeyFile *manifest)
{
  g_auto (GStrv) ids = g_key_file_get_keys (manifest, "Optional", NULL, NULL);

  for (char **id = ids; id && *id; id++)
    g_hash_table_insert (optional_steps, g_strdup (*id),
                         g_key_file_get_value (manifest, "Optional", *id, NULL));
}

/* A module hides those of the same name in later folders, whose types would clash with its own. */
static void
add_folder (const char *folder, GHashTable *seen)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree char *manifest_path = g_build_filename (folder, MANIFEST, NULL);
  g_autoptr (GKeyFile) manifest = g_key_file_new ();
  GPtrArray *found = g_ptr_array_new ();
  const char *name;

  g_key_file_load_from_file (manifest, manifest_path, G_KEY_FILE_NONE, NULL);
  add_optional_steps (manifest);
  while (dir && (name = g_dir_read_name (dir)))
    if (g_str_has_suffix (name, "." G_MODULE_SUFFIX) && g_hash_table_add (seen, g_strdup (name)))
      {
        g_autofree char *path = g_build_filename (folder, name, NULL);
        Module *module = g_new0 (Module, 1);

        module->path = g_canonicalize_filename (path, NULL);
        module->step_ids = g_key_file_get_string_list (manifest, "Steps", name, NULL, NULL);
        g_ptr_array_add (found, module);
      }
  g_ptr_array_sort (found, compare_paths);
  g_ptr_array_extend_and_steal (modules, found);
}

static void
find_modules (void)
{
  const char *path = g_getenv ("ROWMILL_PLUGIN_PATH");
  g_auto (GStrv) folders = g_strsplit (path ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Dl_info library;

  modules = g_ptr_array_new ();
  optional_steps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (char **folder = folders; *folder; folder++)
    add_folder (*folder, seen);

  if (dladdr (&lock, &library) && library.dli_fname)
    {
      g_autofree char *libdir = g_path_get_dirname (library.dli_fname);
      g_autofree char *installed = g_build_filename (libdir, PACKAGE, "plugins", NULL);

      add_folder (installed, seen);
    }
}

static void
add_problem (const char *path, const char *reason)
{
  g_autofree char *text = g_strdup_printf (_ ("the plugin %s was not loaded: %s"), path, reason);
  g_autofree char *escaped = mill_message_escape (text, -1);

  if (problems)
    g_string_append_printf (problems, "\n%s", escaped);
  else
    problems = g_string_new (escaped);
}

static void
load_module (const char *path)
{
  GModule *module = g_module_open (path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gpointer abi, load;

  if (!module)
    {
      add_problem (path, g_module_error ());
      return;
    }

  g_module_make_resident (module);
  if (!g_module_symbol (module, "mill_plugin_abi", &abi)
      || !g_module_symbol (module, "mill_plugin_load", &load))
    add_problem (path, _ ("it is not a Rowmill plugin"));
  else if (*(const int *) abi != MILL_PLUGIN_ABI)
    add_problem (path, _ ("it was built for another version of Rowmill"));
  else
    ((void (*) (void)) load) ();
}

/* Loads the first module that was not tried yet and may have the step @id, which is NULL for any.
 * Returns FALSE if there is none. */
static gboolean
load_next_module (const char *id)
{
  if (!modules)
    find_modules ();
  for (guint i = 0; i < modules->len; i++)
    {
      Module *module = modules->pdata[i];

      if (module->is_tried
          || (id && module->step_ids && !g_strv_contains ((gconstpointer) module->step_ids, id)))
        continue;
      module->is_tried = TRUE;
      load_module (module->path);
      return TRUE;
    }
  return FALSE;
}

void
mill_plugin_register_step (GType step_type)
{
  g_return_if_fail (g_type_is_a (step_type, MILL_TYPE_STEP));

  /* The reference is kept, as the module is. */
  const MillStepClass *step_class = g_type_class_ref (step_type);

  g_return_if_fail (step_class->info);

  g_rec_mutex_lock (&lock);
  if (!g_io_extension_point_get_extension_by_name (get_extension_point (), step_class->info->id))
    g_io_extension_point_implement (MILL_STEP_EXTENSION_POINT, step_type, step_class->info->id, 0);
  g_rec_mutex_unlock (&lock);
}

static const char *
find_build_option (const char *id)
{
  g_rec_mutex_lock (&lock);
  if (!modules)
    find_modules ();
  g_rec_mutex_unlock (&lock);
  return g_hash_table_lookup (optional_steps, id);
}

gboolean
mill_plugin_is_optional_step (const char *id)
{
  return find_build_option (id) != NULL;
}

static void
fail_unknown_step (const char *id, GError **error)
{
  g_autoptr (GPtrArray) steps = mill_plugin_list_steps ();
  g_autofree const char **ids = g_new0 (const char *, steps->len + 1);
  g_autofree char *unloaded = mill_plugin_dup_problems ();
  g_autoptr (GError) unknown = NULL;

  for (guint i = 0; i < steps->len; i++)
    ids[i] = ((const MillStepInfo *) steps->pdata[i])->id;
  if (find_build_option (id))
    mill_fail (
        &unknown,
        _ ("this build of Rowmill lacks the step %s; run it as ./dev rowmill in a clone, which adds the step, or configure it with %s as install.md describes"),
        id, find_build_option (id));
  else
    mill_fail_unknown (&unknown, _ ("no installed plugin has a step of type %s"), id, ids);
  mill_fail (error, "%s%s%s", unknown->message, unloaded ? "\n" : "", unloaded ? unloaded : "");
}

MillStep *
mill_plugin_new_step (const char *id, GError **error)
{
  g_return_val_if_fail (id, NULL);

  GIOExtension *extension;

  g_rec_mutex_lock (&lock);
  do
    extension = g_io_extension_point_get_extension_by_name (get_extension_point (), id);
  while (!extension && load_next_module (id));
  g_rec_mutex_unlock (&lock);

  if (extension)
    return g_object_new (g_io_extension_get_type (extension), NULL);
  if (error)
    fail_unknown_step (id, error);
  return NULL;
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const MillStepInfo *const *) a)->id, (*(const MillStepInfo *const *) b)->id);
}

GPtrArray *
mill_plugin_list_steps (void)
{
  GPtrArray *steps = g_ptr_array_new ();

  g_rec_mutex_lock (&lock);
  while (load_next_module (NULL))
    ;
  for (GList *each = g_io_extension_point_get_extensions (get_extension_point ()); each;
       each = each->next)
    {
      const MillStepClass *step_class = g_type_class_peek (g_io_extension_get_type (each->data));

      g_ptr_array_add (steps, (gpointer) step_class->info);
    }
  g_rec_mutex_unlock (&lock);

  g_ptr_array_sort (steps, compare_ids);
  return steps;
}

char *
mill_plugin_dup_problems (void)
{
  char *text;

  g_rec_mutex_lock (&lock);
  text = problems ? g_strdup (problems->str) : NULL;
  g_rec_mutex_unlock (&lock);
  return text;
}
