"""Which hosts may see a site's credentials."""

import logging
from functools import lru_cache
from urllib.parse import urlsplit

from tldextract import TLDExtract

from webmagic_scrapy.errors import ConfigurationError
from webmagic_scrapy.site import Site

logger = logging.getLogger(__name__)

# The list that ships with the library; by default it would fetch one, on the event loop.
split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=4096)
def registrable_domain(host: str) -> str:
    """``example.co.uk`` for ``www.example.co.uk``. An address or a bare name stands alone."""
    parts = split_domain(host)
    if parts.suffix or not parts.subdomain:
        return parts.top_domain_under_public_suffix or host
    return ".".join(host.split(".")[-2:])  # The list's default rule, for suffixes such as "test".


def bare_host(place: str) -> str:
    """The host in a URL, or in a domain as people write it, such as ``.example.com:80``."""
    return (urlsplit(place if "://" in place else f"//{place}").hostname or "").lstrip(".")


def is_public_header(name: str) -> bool:
    lowered = name.lower()
    return lowered in ("user-agent", "referer", "content-type") or lowered.startswith("accept")


class Scope:
    """The registrable domain of ``set_domain``, or else those of the spider's own start URLs."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.private_headers = {n: v for n, v in site.headers.items() if not is_public_header(n)}
        self._has_secrets = bool(self.private_headers or site.cookies)
        self._domains: set[str] = set()
        self._warned: set[str] = set()
        if site.domain and self._has_secrets:
            self._domains.add(registrable_domain(bare_host(site.domain)))

    @property
    def is_settled(self) -> bool:
        """Whether requests can go out without wrongly lacking the site's credentials."""
        return bool(self._domains) or not self._has_secrets

    def add_start_url(self, url: str) -> None:
        if self._has_secrets and not self._site.domain:
            self._domains.add(registrable_domain(bare_host(url)))

    def require_settled(self) -> None:
        if not self.is_settled:
            names = ", ".join([*self.private_headers, *self._site.cookies])
            raise ConfigurationError(
                f"The site has headers or cookies ({names}), but the spider has no start URL to "
                "tell whose they are. Call set_domain(...) on the Site."
            )

    def admits(self, host: str) -> bool:
        """Whether ``host`` gets the site's private headers and cookies."""
        if not self._has_secrets:
            return False
        if registrable_domain(host) in self._domains:
            return True
        if host not in self._warned:
            self._warned.add(host)
            logger.info("Withholding the site's headers and cookies from %s, another domain.", host)
        return False

    def cookies_for(self, host: str) -> dict[str, str]:
        cookies = dict(self._site.cookies) if self.admits(host) else {}
        for domain, more in self._site.all_cookies.items():
            if f".{host}".endswith(f".{bare_host(domain)}"):
                cookies |= more
        return cookies
