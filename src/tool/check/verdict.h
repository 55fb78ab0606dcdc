/* Holds what was measured against the gates. Findings go to the document's diagnostics. */
#pragma once

#include "tool/check/summary.h"

/* `limits` are by the nodes' indexes. */
void fc_judge_rates(fc_data_summary *summary, const fc_limits *limits, fc_json_document *document);
/* For a column that could not be measured. */
void fc_judge_unfitted(const fc_node *column, const fc_limits *limits, fc_json_document *document);
