#include "base/settings.h"

/* They are the names of Python's keywords, and of the spec's members where it has them. */
#define NAME(member) .member = #member,
const fc_settings FC_SETTINGS = {{FC_EACH_SETTING(NAME)}};
