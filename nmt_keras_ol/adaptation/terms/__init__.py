"""A client's terms: learning them, finding them in any form, and writing with them.

A `language` in these modules is a bare code, such as `de`. Their entry points see to that.
"""
