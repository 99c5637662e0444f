/* Makes notes of the calls that release 0.2.0 sealed with each visit, and of its marks. */
#pragma once

#include "processor/store/database/conversions.h"

ConversionStep note_conversion_step;
