"""What is asked of a server: tables, calls, and the rows that combine them."""
