#include "config.h"

#include "mill-filter.h"

#include "mill-fail.h"

typedef struct
{
  MillLogic logic;
  MillCondition *condition;
  char *place;
} Instruction;

struct _MillFilter
{
  GArray *program;
  /* The truths that wait for their operator, a byte to a row. */
  MillBuffer stack;
};

static void
clear_instruction (gpointer data)
{
  Instruction *instruction = data;

  g_clear_pointer (&instruction->condition, mill_condition_free);
  g_free (instruction->place);
}

MillFilter *
mill_filter_new (void)
{
  MillFilter *self = g_new0 (MillFilter, 1);

  self->program = g_array_new (FALSE, FALSE, sizeof (Instruction));
  g_array_set_clear_func (self->program, clear_instruction);
  return self;
}

void
mill_filter_free (MillFilter *self)
{
  g_array_unref (self->program);
  mill_buffer_clear (&self->stack);
  g_free (self);
}

void
mill_filter_add_condition (MillFilter *self, MillCondition *condition, const char *place)
{
  const Instruction instruction = { MILL_LOGIC_CONDITION, condition, g_strdup (place) };

  g_array_append_vals (self->program, &instruction, 1);
}

void
mill_filter_add_logic (MillFilter *self, MillLogic logic)
{
  g_array_append_vals (self->program, &(Instruction){ logic }, 1);
}

static inline guint8
truth_not (guint8 a)
{
  return (guint8) ((a & MILL_TRUTH_TRUE) << 1 | a >> 1);
}

static inline guint8
truth_and (guint8 a, guint8 b)
{
  return (a & b & MILL_TRUTH_TRUE) | ((a | b) & MILL_TRUTH_FALSE);
}

static inline guint8
truth_or (guint8 a, guint8 b)
{
  return ((a | b) & MILL_TRUTH_TRUE) | (a & b & MILL_TRUTH_FALSE);
}

static void
join (MillLogic logic, guint8 *restrict left, const guint8 *restrict right, gsize n_rows)
{
  if (logic == MILL_LOGIC_AND)
    for (gsize row = 0; row < n_rows; row++)
      left[row] = truth_and (left[row], right[row]);
  else if (logic == MILL_LOGIC_OR)
    for (gsize row = 0; row < n_rows; row++)
      left[row] = truth_or (left[row], right[row]);
  else
    for (gsize row = 0; row < n_rows; row++)
      left[row] = truth_and (truth_or (left[row], right[row]),
                             truth_not (truth_and (left[row], right[row])));
}

/* Leaves the truth of each row at the bottom of the stack. */
static gboolean
evaluate (MillFilter *self, MillColumn *const *columns, gsize n_rows, GError **error)
{
  MillBuffer *stack = &self->stack;

  stack->size_bytes = 0;
  for (guint i = 0; i < self->program->len; i++)
    {
      const Instruction *each = &g_array_index (self->program, Instruction, i);

      if (each->condition)
        {
          if (!mill_condition_run (each->condition, columns, n_rows,
                                   mill_buffer_reserve (stack, n_rows), error))
            return mill_fail_at (error, each->place);
          stack->size_bytes += n_rows;
          continue;
        }

      guint8 *top = stack->data + stack->size_bytes - n_rows;

      if (each->logic == MILL_LOGIC_NOT)
        for (gsize row = 0; row < n_rows; row++)
          top[row] = truth_not (top[row]);
      else
        {
          join (each->logic, top - n_rows, top, n_rows);
          stack->size_bytes -= n_rows;
        }
    }
  return TRUE;
}

gssize
mill_filter_select (MillFilter *self,
                    MillColumn *const *columns,
                    gsize n_rows,
                    guint32 *rows,
                    GError **error)
{
  gssize n_selected = 0;

  if (n_rows > 0 && !evaluate (self, columns, n_rows, error))
    return -1;

  const guint8 *truths = self->stack.data;

  /* A buffer has slack, so the last word may reach past the rows. */
  for (guint32 first = 0; first < n_rows; first += sizeof (guint64))
    {
      guint64 word;

      memcpy (&word, truths + first, sizeof word);
      if ((word & G_GUINT64_CONSTANT (0x0101010101010101) * MILL_TRUTH_TRUE) == 0)
        continue;
      for (guint32 row = first; row < MIN (first + sizeof word, n_rows); row++)
        {
          rows[n_selected] = row;
          n_selected += truths[row] & MILL_TRUTH_TRUE;
        }
    }
  return n_selected;
}
