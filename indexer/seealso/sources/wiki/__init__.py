"""MediaWiki dumps and WordPress exports."""
