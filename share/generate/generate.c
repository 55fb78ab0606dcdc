#include "generate.h"

void add_escaped(fc_buffer *out, const char *text, const char *special,
                 const char *const *escapes) {
    for (; *text != '\0'; text++) {
        const char *found = strchr(special, *text);
        if (found != NULL)
            fc_buffer_add(out, escapes[found - special]);
        else
            fc_buffer_append(out, text, 1);
    }
}

int main(int argc, char **argv) {
    const char *kind = argc == 2 ? argv[1] : "";
    fc_buffer text = {0};
    if (strcmp(kind, "man") == 0) {
        write_man_page(&text);
    } else if (strcmp(kind, "bash") == 0) {
        write_bash_completion(&text);
    } else if (strcmp(kind, "zsh") == 0) {
        write_zsh_completion(&text);
    } else if (strcmp(kind, "schema") == 0) {
        write_schema(&text);
    } else {
        cli_say("usage: generate man|bash|zsh|schema");
        return FC_BAD_USAGE;
    }
    fc_error error = {0};
    fc_status status = cli_print(&text, &error);
    if (status != FC_OK)
        cli_say("%s", error.message);
    return (int)status;
}
