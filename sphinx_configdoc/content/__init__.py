"""Say what a page and an entry contain, in a form that knows no markup."""
