"""A client's own words: learning them, finding them in any form, and writing with them."""
