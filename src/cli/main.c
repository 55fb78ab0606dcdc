#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "arrow/library.h"
#include "cli/help.h"
#include "cli/job.h"
#include "cli/signals.h"
#include "public/featcol.h"

static void prepare_process(void) {
    /* Each tensor has a file open. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &files);
    }
    /* Else a tensor's file could take a closed stream's number, and messages would land in it. The
     * wrong direction keeps the stream failing as a closed one does. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    /* Workers seldom allocate, unless Arrow does for them, and a heap for each would reserve 64 MiB
     * of addresses. */
    if (FC_ARROW_READING == NULL)
        (void)mallopt(M_ARENA_MAX, 1);
}

static fc_status find_command(const char *name, const cli_command **command, fc_error *error) {
    fc_nearest nearest = {.wanted = fc_text_of(name)};
    for (size_t i = 0; (*command = CLI_COMMANDS[i]) != NULL; i++) {
        if (strcmp((*command)->name, name) == 0)
            return FC_OK;
        fc_nearest_offer(&nearest, fc_text_of((*command)->name));
    }
    return fc_fail(error, FC_BAD_USAGE, "there is no command %s; %s (see featcol --help)",
                   FC_NAME(name), FC_SUGGEST(&nearest));
}

static fc_status print_help(const cli_command *command, const cli_arguments *arguments,
                            fc_error *error) {
    fc_buffer text = {0};
    cli_write_help(command, arguments, &text);
    return cli_print(&text, error);
}

static fc_status run_command(int argc, char **argv, fc_stage *stage, fc_error *error) {
    const cli_command *command = NULL;
    cli_arguments arguments = {.stage = stage};
    FC_TRY(find_command(argv[0], &command, error));
    fc_status status = cli_parse(command, argc, argv, &arguments, error);
    if (status == FC_OK)
        status = cli_value(&arguments, "help") != NULL ? print_help(command, &arguments, error)
                                                       : command->main(&arguments, error);
    free(arguments.given);
    fc_buffer_free(&arguments.pairs);
    return status;
}

static fc_status dispatch(int argc, char **argv, fc_stage *stage, fc_error *error) {
    const char *first = argc > 1 ? argv[1] : "";
    fc_buffer text = {0};
    if (strcmp(first, "--version") == 0) {
        fc_simd simd = FC_SIMD_SCALAR;
        FC_TRY(fc_choose_simd(&simd, error));
        fc_buffer_format(&text, "featcol " FEATCOL_VERSION " (scanner: %s, ", fc_simd_name(simd));
        if (FC_ARROW_READING != NULL)
            fc_buffer_format(&text, "Arrow %s)\n", FC_ARROW_READING->version);
        else
            fc_buffer_add(&text, "without Arrow and Parquet)\n");
        return cli_print(&text, error);
    }
    if (strcmp(first, "help") == 0 && argc > 2)
        return run_command(2, (char *[]){argv[2], (char[]){"--help"}, NULL}, stage, error);
    if (argc > 1 && strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0 &&
        strcmp(first, "help") != 0)
        return run_command(argc - 1, argv + 1, stage, error);
    cli_write_overview(&text);
    if (argc > 1)
        return cli_print(&text, error);
    cli_say("%s", fc_buffer_string(&text));
    fc_buffer_free(&text);
    return fc_fail(error, FC_BAD_USAGE, "a command is needed");
}

int main(int argc, char **argv) {
    static fc_stage stage = FC_STAGE_INIT;
    fc_error error = {0};
    prepare_process();
    fc_status status = cli_watch_signals(&stage, &error);
    if (status == FC_OK)
        status = dispatch(argc, argv, &stage, &error);
    fc_stage_close(&stage);
    if (status == FC_PIPE_CLOSED)
        cli_die_of(SIGPIPE);
    /* A fault of a spec or of a row begins with its place, as a compiler's does. */
    if (status != FC_OK && error.message[0] != '\0')
        cli_say("%s%s%s", status == FC_BAD_USAGE || status == FC_SYSTEM ? "featcol: " : "",
                FC_PLACE(&error.where), error.message);
    return (int)status;
}
