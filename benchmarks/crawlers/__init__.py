"""The same crawl, written for each contender. BENCH_SITE and BENCH_PAGES describe the site."""
