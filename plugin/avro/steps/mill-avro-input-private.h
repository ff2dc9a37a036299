#pragma once

#include "mill-avro-pdi.h"
#include "mill-avro-reader.h"
#include "mill-avro-steps.h"

G_BEGIN_DECLS

struct _MillAvroInput
{
  MillStep parent_instance;
  MillAvroOptions settings;
  gboolean pass_through;
  char *pass_field;
  char *druid_spec;
  MillAvroPdi pdi;

  /* What the settings come to. */
  MillAvroOptions *options;
  MillAvroReader *reader;
  /* What the first incoming rows suggest is wrong with the settings, or NULL. */
  const char *mixup;
  gboolean has_seen_rows;
};

extern const MillStepInfo mill_avro_input_info;

G_END_DECLS
