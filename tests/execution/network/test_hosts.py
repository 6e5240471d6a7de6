import pytest

from arena_ls.errors import ArenaError
from arena_ls.execution.network.hosts import EVERYONE, Allowlist, Endpoint, HostRule
from arena_ls.execution.network.upstream import upstream_for


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (" PyPI.org. ", "pypi.org"),
        ("pypi.org.:443", "pypi.org:443"),
        ("*.Example.com:8443", "*.example.com:8443"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("my_host", "my_host"),
        ("10.0.0.7:80", "10.0.0.7:80"),
        ("0:0::1", "::1"),
        ("[::1]", "::1"),
        ("[::1]:80", "[::1]:80"),
        ("[::ffff:127.0.0.1]:80", "127.0.0.1:80"),
        ("0.0.0.0:11434", "localhost:11434"),
    ],
)
def test_a_host_has_one_spelling(written, meant):
    assert str(HostRule.parse(written)) == meant
    assert str(HostRule.parse(meant)) == meant


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("https://me:hunter2@PyPI.org/simple?x", "not a URL or a range. Write pypi.org alone"),
        ("pypi.org/simple", "Write pypi.org alone"),
        ("me:hunter2@", "not a URL"),
        ("*", "can only stand before a domain"),
        ("a.*.org", "can only stand before a domain"),
        ("*.10.0.0.1", "cannot stand before an address"),
        ("pypi.org:0", "between 1 and 65535"),
        ("pypi.org:70000", "between 1 and 65535"),
        ("pypi.org:https", "not HOST or HOST:PORT"),
        ("", "not HOST or HOST:PORT"),
        ("a b", "neither a host name nor an address"),
        ("a..b", "neither"),
        ("127.1", "neither"),
        ("0x7f000001", "neither"),
        ("a\x1b[0m", "neither"),
    ],
)
def test_what_is_no_host_is_refused_with_the_cause(written, said):
    with pytest.raises(ArenaError, match=said) as caught:
        HostRule.parse(written)
    assert "hunter2" not in str(caught.value)
    assert str(caught.value).isprintable()


@pytest.mark.parametrize(
    ("asked", "is_allowed"),
    [
        ("PYPI.org.:22", True),
        ("files.pypi.org:443", False),
        ("notpypi.org:443", False),
        ("pypi.org.evil.test:443", False),
        ("api.test:443", True),
        ("api.test:80", False),
        ("a.b.corp.test:1", True),
        ("corp.test:1", False),
        ("evilcorp.test:1", False),
    ],
)
def test_a_rule_covers_no_more_than_it_says(asked, is_allowed):
    allowlist = Allowlist.of(["pypi.org", "api.test:443", "*.corp.test"])
    assert allowlist.allows(Endpoint.parse(asked)) == is_allowed


@pytest.mark.parametrize(
    "address", ["127.0.0.9", "::1", "::ffff:127.0.0.1", "0.0.0.0", "169.254.0.7", "fe80::1%lo"]
)
def test_only_a_name_given_in_full_may_lead_to_this_machine_or_its_link(address):
    allowlist = Allowlist.of(["*.corp.test", "model.corp.test"])
    assert not allowlist.allows_at(Endpoint("any.corp.test", 443), address)
    assert allowlist.allows_at(Endpoint("any.corp.test", 443), "10.1.2.3")
    assert allowlist.allows_at(Endpoint("model.corp.test", 443), address)
    assert EVERYONE.allows_at(Endpoint("any.corp.test", 443), address)


@pytest.mark.parametrize(
    ("variables", "target", "proxy"),
    [
        ({}, "a.test:443", None),
        ({"HTTPS_PROXY": "p.test:3128"}, "a.test:443", "p.test:3128"),
        ({"HTTP_PROXY": "p.test:3128"}, "a.test:443", None),
        ({"HTTP_PROXY": "http://p.test/"}, "a.test:80", "p.test:80"),
        ({"https_proxy": "q.test:1", "HTTPS_PROXY": "p.test:1"}, "a.test:443", "q.test:1"),
        ({"HTTPS_PROXY": "", "ALL_PROXY": "socks5h://p.test"}, "a.test:443", "p.test:1080"),
        ({"ALL_PROXY": "p.test:1", "NO_PROXY": "*"}, "a.test:443", None),
        ({"ALL_PROXY": "p.test:1", "no_proxy": "x, .A.test"}, "b.a.test:443", None),
        ({"ALL_PROXY": "p.test:1", "NO_PROXY": "*.a.test"}, "b.a.test:443", None),
        ({"ALL_PROXY": "p.test:1", "NO_PROXY": "a.test"}, "ba.test:443", "p.test:1"),
        ({"ALL_PROXY": "p.test:1", "NO_PROXY": "a.test:8443"}, "a.test:443", "p.test:1"),
        ({"ALL_PROXY": "p.test:1", "NO_PROXY": "::1,<local>,10.0.0.0/8"}, "10.1.1.1:443", None),
        ({"ALL_PROXY": "p.test:1"}, "localhost:8080", None),
    ],
)
def test_the_users_proxy_is_chosen_as_their_own_tools_would(variables, target, proxy):
    endpoint = Endpoint.parse(target)
    found = upstream_for(endpoint, variables, is_plain=endpoint.port == 80)
    assert (found and str(found.endpoint)) == proxy


@pytest.mark.parametrize("url", ["ftp://me:hunter2@p.test:21", "me:hunter2@p.test:x", "http://"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(url):
    with pytest.raises(ConnectionError, match=r"^HTTPS_PROXY is not the URL of an HTTP, [^:]*$"):
        upstream_for(Endpoint("a.test", 443), {"HTTPS_PROXY": url}, is_plain=False)
