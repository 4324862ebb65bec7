"""What stands between the web server and Django, so that no request and no account can hold up another."""
