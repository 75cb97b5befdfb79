"""Other ways to download: proxies, a user's own downloader, and a browser."""
