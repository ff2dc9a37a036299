#include "config.h"

#include "mill-line.h"

typedef struct
{
  const char *column;
  char *parts[MILL_CELL_ERROR + 1];
} Cell;

struct _MillLine
{
  GObject parent_instance;

  GArray *cells;
};

G_DEFINE_FINAL_TYPE (MillLine, mill_line, G_TYPE_OBJECT)

static guint changed_signal;

static void
cell_clear (gpointer data)
{
  Cell *cell = data;

  for (gsize i = 0; i < G_N_ELEMENTS (cell->parts); i++)
    g_free (cell->parts[i]);
}

static Cell *
find_cell (MillLine *self, const char *column)
{
  for (guint i = 0; i < self->cells->len; i++)
    if (g_str_equal (g_array_index (self->cells, Cell, i).column, column))
      return &g_array_index (self->cells, Cell, i);
  return NULL;
}

static void
mill_line_finalize (GObject *object)
{
  g_array_unref (MILL_LINE (object)->cells);
  G_OBJECT_CLASS (mill_line_parent_class)->finalize (object);
}

static void
mill_line_class_init (MillLineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = mill_line_finalize;
  changed_signal = g_signal_new ("changed", MILL_TYPE_LINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  g_signal_new ("focus", MILL_TYPE_LINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
}

static void
mill_line_init (MillLine *self)
{
  self->cells = g_array_new (FALSE, TRUE, sizeof (Cell));
  g_array_set_clear_func (self->cells, cell_clear);
}

const char *
mill_line_get (MillLine *self, const char *column, MillCellPart part)
{
  const Cell *cell = find_cell (self, column);

  return cell && cell->parts[part] ? cell->parts[part] : "";
}

gboolean
mill_line_set (MillLine *self, const char *column, MillCellPart part, const char *text)
{
  Cell *cell = find_cell (self, column);

  if (g_str_equal (mill_line_get (self, column, part), text))
    return FALSE;

  if (cell == NULL)
    {
      g_array_set_size (self->cells, self->cells->len + 1);
      cell = &g_array_index (self->cells, Cell, self->cells->len - 1);
      cell->column = column;
    }
  g_free (cell->parts[part]);
  cell->parts[part] = g_strdup (text);
  g_signal_emit (self, changed_signal, 0);
  return TRUE;
}

gboolean
mill_line_is_blank (MillLine *self)
{
  for (guint i = 0; i < self->cells->len; i++)
    {
      const char *value = g_array_index (self->cells, Cell, i).parts[MILL_CELL_VALUE];

      if (value != NULL && *value != '\0')
        return FALSE;
    }
  return TRUE;
}
