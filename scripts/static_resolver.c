/* Linked into the static Linux binary.
 *
 * glibc has "files" and "dns" built in. For any other source in /etc/nsswitch.conf, such as myhostname or
 * mdns4, it would load the machine's own module, which is safe only if that machine has the very glibc
 * that the binary was linked with. */

#include <nss.h>

__attribute__((constructor)) static void use_built_in_sources(void) {
    __nss_configure_lookup("hosts", "files dns");
}
