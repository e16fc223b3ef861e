/* Unloads the plugin, and then does all that runs the library's handlers: a fork, a thread's exit and the exit. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *use(void *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        exit(2);
    if (!getenv("WORK_AT_UNLOAD"))
        ((void (*)(void))dlsym(plugin, "work"))();
    dlclose(plugin);
    if (fork() == 0)
        _exit(0);
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t thread;
    return count != 2 || pthread_create(&thread, NULL, use, arguments[1]) || pthread_join(thread, NULL);
}
