#pragma once

#include "mill-avro-options.h"
#include "mill-layout.h"

G_BEGIN_DECLS

/* Which of Pentaho Data Integration's two Avro Input steps to behave as. */
typedef enum
{
  MILL_AVRO_PDI_NONE,
  MILL_AVRO_PDI_CURRENT,
  MILL_AVRO_PDI_LEGACY,
} MillAvroPdi;

/* Translates that step's habits into @options. @input is NULL if no rows come in. */
void mill_avro_pdi_apply (MillAvroPdi pdi, const MillLayout *input, MillAvroOptions *options);

G_END_DECLS
