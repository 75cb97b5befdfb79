"""Everything that touches Scrapy."""
