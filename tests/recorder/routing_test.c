#include "recorder/record/routing.h"

#include "tests/unit.h"

static void test_a_url_among_the_hosts_is_opened_at_its_host_and_port(void **state)
{
    static const char text[] = "{\"network\": {}, \"routes\": [{\"about\": \"hosts\", \"hosts\": ["
                               "\"*.plain.test\", \"HTTPS://API.Model.test/v1\","
                               "\"http://me:p@ss@login.test\", \"https://[::1]:8443\","
                               "\"https://no-port.test:/\"]}]}";
    g_autoptr(cJSON) json = json_parse(text, strlen(text));
    g_autoptr(RecordSection) section = record_section_new(json);
    g_autoptr(Settings) settings =
        settings_new(section, (char *[]){"agent", NULL}, &(Folders){.home = "/", .workspace = "/"});
    g_autoptr(Routing) routing = routing_new(section, settings, &(RoutingSpec){0}, NULL);
    assert_non_null(routing);
    g_autofree char *hosts = g_strjoinv(" ", (char **)routing->needs.hosts->pdata);
    assert_string_equal(hosts, "*.plain.test api.model.test:443 login.test:80 [::1]:8443 "
                               "no-port.test:443");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_url_among_the_hosts_is_opened_at_its_host_and_port),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
