#pragma once

#include "driver.h"

G_BEGIN_DECLS

void add_avro_dialog_tests (void);
void add_canvas_tests (void);
void add_crash_test (void);
void add_dialog_tests (void);
void add_file_tests (void);
void add_lost_work_tests (void);
void add_nested_tests (void);
void add_table_tests (void);
void add_window_tests (void);
void add_words_tests (void);

/* With this flag, the program is the designer that the test of a crash kills. */
#define VICTIM_FLAG "--work-until-killed"
G_NORETURN void work_until_killed (void);

void write_file (const char *path, const char *text);
char *read_file (const char *path);
char *read_clipboard (GtkWidget *widget);

/* Writes a transformation, given with ' for ", and opens it. */
GtkWidget *open_text (const char *path, const char *text);

/* Presses Save, and gives @name if it is not NULL. */
void save (GtkWidget *window, const char *name);

/* Runs a command line, and checks that it succeeds with this output. */
void expect_output (const char *command, const char *expected);

G_END_DECLS
