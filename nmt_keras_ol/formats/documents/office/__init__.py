"""Word, PowerPoint and Excel: XML parts in a ZIP archive, which are edited in place."""
