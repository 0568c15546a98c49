/* plugin_host PLUGIN [close|keep] runs plugin.c. With a second argument that has a race, and may then be unloaded. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  void *const plugin = argc >= 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  void (*run)(bool) = NULL;
  if (plugin != NULL) *(void **)&run = dlsym(plugin, "run_plugin");
  if (run == NULL) return 1;
  run(argc > 2);
  if (argc > 2 && strcmp(argv[2], "close") == 0) dlclose(plugin);
  puts("ended");
}
