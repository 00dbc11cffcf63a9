"""The HTTP application: routes put together behind access control."""
