/* A thread waits for the signals. Unlike a handler it may take locks and walk folders, and unlike a
 * flag it works whatever the other threads are blocked in. */
#include "cli/signals.h"

#include <signal.h>
#include <unistd.h>

#include "base/limits.h"

static sigset_t watched;

void cli_die_of(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
    _exit(128 + number);
}

static void *watch(void *stage) {
    int number = 0;
    while (sigwait(&watched, &number) != 0)
        continue;
    fc_stage_abandon(stage);
    cli_die_of(number);
}

/* Else somebody has a use for it, as nohup has for SIGHUP and a profiler for SIGPROF. */
static void watch_if_fatal(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaddset(&watched, number);
}

fc_status cli_watch_signals(fc_stage *stage, fc_error *error) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&watched);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    static const int others[] = {SIGHUP,    SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM,
                                 SIGVTALRM, SIGPROF, SIGIO,   SIGPWR,  SIGABRT};
    for (size_t i = 0; i < FC_COUNT(others); i++)
        watch_if_fatal(others[i]);
    pthread_sigmask(SIG_BLOCK, &watched, NULL);

    pthread_t thread;
    pthread_attr_t attributes;
    int code = pthread_attr_init(&attributes);
    if (code == 0) {
        (void)pthread_attr_setstacksize(&attributes, FC_MIB);
        (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        code = pthread_create(&thread, &attributes, watch, stage);
        pthread_attr_destroy(&attributes);
    }
    return code == 0 ? FC_OK : fc_fail_errno(error, code, "start", "a thread");
}
